"""Reads CSV and its relatives. Every cell is read as text, so that nothing is changed by a guess at its type."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.csv

from mlsql import limits
from mlsql.arrays import text_buffers
from mlsql.errors import InputError, LimitError, counted
from mlsql.readers import grid
from mlsql.readers.files import TextFile
from mlsql.readers.table import ReadOptions, Table

_ONE_COLUMN = "\x1f"
_SAMPLE_ROWS = 200
_SAMPLE_BYTES = 1 << 19
_IN_MEMORY_BYTES = 128 << 20
_SEP_LINE = re.compile(r'"?sep=(.)"?[;,\t]*\r?\n', re.IGNORECASE)


@dataclass
class _Dialect:
    delimiter: str
    quoted: bool = True

    def reader(self, lines: Iterator[str] | list[str], strict: bool = False) -> Any:
        quoting: Any = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        return csv.reader(lines, delimiter=self.delimiter, quoting=quoting, strict=strict)


def _sample_lines(text: TextFile) -> list[str]:
    end = _SAMPLE_BYTES
    for _ in range(3):  # however wide the table, a few whole lines
        end = text.head.find(b"\n", end) + 1 or len(text.head)
    if text.size > len(text.head) and b"\n" not in text.head:
        raise LimitError(f"{text.name}, line 1: a header may hold at most {len(text.head) >> 20} MB.")
    return io.StringIO(text.head[:end].decode(), newline="").readlines()


def _sample_rows(lines: list[str], dialect: _Dialect) -> list[list[str]]:
    return list(itertools.islice(dialect.reader(lines), _SAMPLE_ROWS))


def _find_delimiter(lines: list[str], options: ReadOptions) -> str:
    """The delimiter that gives the most convincing header and the most even rows, unless one column fits better."""
    if options.columns is not None and len(options.columns) == 1:
        return _ONE_COLUMN
    alone = [row for row in _sample_rows(lines, _Dialect(_ONE_COLUMN)) if grid.filled(row)]
    ranked = []
    for preference, delimiter in enumerate("\t;,|"):
        rows = _sample_rows(lines, _Dialect(delimiter))
        start = grid.header_row(rows, options)
        if not rows or len(header := rows[start]) < 2:
            continue
        body = [row for row in rows[start + 1 :] if grid.filled(row)]
        evenness = sum(len(row) == len(header) for row in body) / len(body) if body else 1.0
        is_named = grid.names_expected_column(header, options) or len(header) == len(options.columns or ())
        is_doubtful = delimiter == "|" or (bool(alone) and delimiter not in alone[0][0])
        if is_doubtful and not is_named:
            values = {cell.strip() for row in body for cell in row}
            recurs = any(cell.strip() in values for cell in header if cell.strip())
            is_one_column = any(grid.names_expected_column(row, options) for row in alone[:2])
            if recurs or is_one_column or evenness < 0.9 or not body or options.header is False:
                continue
        ranked.append((is_named, evenness, -start, -preference, delimiter))
    return max(ranked)[-1] if ranked else _ONE_COLUMN


def _quotes_are_sound(lines: list[str], dialect: _Dialect, is_whole_file: bool) -> bool:
    reader = dialect.reader(lines, strict=True)
    try:
        for _ in reader:
            pass
    except csv.Error:
        return reader.line_num == len(lines) and not is_whole_file
    return True


class _Reader:
    def __init__(self, text: TextFile, options: ReadOptions) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
        self.text, self.is_parallel = text, options.threads > 1
        lines = _sample_lines(text)
        declared = _SEP_LINE.fullmatch(lines[0]) if lines else None
        self.skipped = 1 if declared else 0
        body = lines[self.skipped :]
        delimiter = options.delimiter or (declared[1] if declared else _find_delimiter(body, options))
        self.dialect = _Dialect({"\\t": "\t", "tab": "\t"}.get(delimiter, delimiter))
        if len(self.dialect.delimiter.encode()) != 1 or self.dialect.delimiter in '"\r\n':
            raise InputError(f'The delimiter must be one character such as ; or "tab", not "{delimiter}".')
        if self.dialect.delimiter == "\t":  # tab-separated files are often written with no quoting at all
            self.dialect.quoted = _quotes_are_sound(body, self.dialect, text.size <= _SAMPLE_BYTES)
        self.layout = grid.find_layout(text.name, _sample_rows(body, self.dialect), options)
        above = self.dialect.reader(body)
        for _ in range(self.layout.first_data_row):
            next(above)
        self.skipped += above.line_num
        self.offset = len("".join(lines[: self.skipped]).encode())
        self.longest = max(map(len, lines))
        self.width = len(self.layout.names)
        self._is_checked = False

    def records(self, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Each record with the line that it starts on. Slow, and so kept for finding and ruling out faults."""
        reader = self.dialect.reader(io.TextIOWrapper(self.text.open(self.offset), "utf-8", newline=""), strict)
        line = self.skipped + 1
        try:
            for record in reader:
                yield line, record
                line = self.skipped + reader.line_num + 1
        except csv.Error as error:
            if "field limit" in str(error):
                raise LimitError(
                    f"{self.text.name}, line {line}: a cell may hold at most {limits.LINE_BYTES >> 20} MB."
                ) from None
            raise InputError(
                f'{self.text.name}, line {line}: a quote is not closed where its cell ends. Inside quotes, write "".'
            ) from None
        except UnicodeError:
            raise InputError(f"{self.text.name} is not UTF-8 throughout. Name its encoding with --encoding.") from None

    def locate(self, row: int) -> str:
        lines = (line for line, record in self.records() if self.width == 1 or grid.filled(record))
        return f"line {next(itertools.islice(lines, row, None), '?')}"

    def fault(self, cause: Exception) -> InputError:
        for line, record in self.records(strict=True):
            if len(record) != self.width and grid.filled(record):
                return InputError(
                    f"{self.text.name}, line {line}: {counted(len(record), 'cell')} where the table has "
                    f"{self.width}. Put quotes round a cell that holds the delimiter, or name it with --delimiter."
                )
        return InputError(f"Cannot read {self.text.name}: {str(cause)[:200]}")

    def _parse(self, block_bytes: int) -> Iterator[pa.Table]:
        names = self.layout.names
        settings = (
            pyarrow.csv.ReadOptions(column_names=names, block_size=block_bytes, use_threads=self.is_parallel),
            pyarrow.csv.ParseOptions(
                delimiter=self.dialect.delimiter,
                quote_char='"' if self.dialect.quoted else False,
                newlines_in_values=self.dialect.quoted,
                ignore_empty_lines=self.width > 1,
                invalid_row_handler=lambda row: "error" if row.text.strip(" \t" + self.dialect.delimiter) else "skip",
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
        if self.offset >= self.text.size:
            yield pa.schema([(name, pa.string()) for name in names]).empty_table()
        elif self.text.size <= _IN_MEMORY_BYTES:
            yield pyarrow.csv.read_csv(self.text.open(self.offset), *settings)
        else:
            for batch in pyarrow.csv.open_csv(self.text.open(self.offset), *settings):
                yield pa.Table.from_batches([batch])

    def batches(self) -> Iterator[pa.Table]:
        is_large = self.text.size > _IN_MEMORY_BYTES
        usual = min(limits.LINE_BYTES, max(16 << 20 if is_large else 1 << 20, 1000 * self.width, 4 * self.longest))
        done = 0
        for block_bytes in (usual, limits.LINE_BYTES):  # the second try is for a line longer than a block
            try:
                position = 0
                for batch in self._parse(block_bytes):
                    self._check_quotes(batch)
                    position += len(batch)
                    if position > done or not position:
                        yield batch.slice(len(batch) - (position - done))
                        done = position
                return
            except pa.ArrowInvalid as error:
                if "straddl" not in str(error) or block_bytes == limits.LINE_BYTES:
                    raise self.fault(error) from None

    def _check_quotes(self, batch: pa.Table) -> None:
        """A cell of several lines may be a stray quote swallowing rows, which only a strict pass can rule out."""
        if self._is_checked or not self.dialect.quoted:
            return
        chunks = (chunk for column in batch.columns for chunk in column.chunks if len(chunk))
        if any(b"\n" in text_buffers(chunk)[1].tobytes() for chunk in chunks):
            self._is_checked = True
            for _ in self.records(strict=True):
                pass


def read_delimited(text: TextFile, options: ReadOptions) -> Table:
    if (place := text.head.find(b"\0", 0, 4096)) >= 0:
        line = 1 + text.head.count(b"\n", 0, place)
        raise InputError(
            f"{text.name}, line {line}: a NUL byte, so it is not a text file, or not in a format that mlsql reads."
        )
    reader = _Reader(text, options)
    if text.size <= _IN_MEMORY_BYTES:
        [rows] = reader.batches()
        rows = grid.tidied(text.name, rows, reader.layout)
        table = Table.of(text.name, rows)
    else:
        table = Table(text.name, next(reader.batches()), lambda _: grid.without_empty_rows(text.name, reader.batches()))
    table.untyped, table.locate, table.decimal_comma = True, reader.locate, reader.dialect.delimiter == ";"
    return table
