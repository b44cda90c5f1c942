"""Finds the table in a grid of cells, as delimited files and spreadsheets hold it: its header, its empty rows."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlsql import limits
from mlsql.arrays import is_number, to_numpy
from mlsql.errors import InputError, LimitError, counted
from mlsql.messages import note
from mlsql.readers.cells import typed
from mlsql.readers.table import ReadOptions, folded, unique_names

Rows = Sequence[Sequence[str]]
_MOST_TITLE_ROWS = 30
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|soma|合計):?", re.IGNORECASE)
_NUMBER = re.compile(r"-?\d+([.,]\d+)*")


@dataclass
class Layout:
    names: list[str]
    first_data_row: int
    unnamed: list[str]


def filled(row: Sequence[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def names_expected_column(row: Sequence[str], options: ReadOptions) -> bool:
    return any(folded(cell) in options.expected for cell in row)


def header_row(rows: Rows, options: ReadOptions) -> int:
    """Where the table starts, below any title."""
    occupied = [place for place, row in enumerate(rows) if filled(row)]
    if not occupied:
        return 0
    body = [rows[place] for place in occupied[len(occupied) // 2 :]]
    width = Counter(map(len, body)).most_common(1)[0][0]
    used = sorted({column for row in body for column, cell in enumerate(row) if cell.strip()})

    def is_title(row: Sequence[str]) -> bool:
        """Alone in the first column of a wider table."""
        return filled(row) == 1 and len(used) > 1 and not filled(row[used[0] + 1 :])

    def is_full(row: Sequence[str]) -> bool:
        return len(row) == width and 2 * filled(row) >= len(used) and not is_title(row)

    candidates = occupied[:_MOST_TITLE_ROWS]
    first_full = next((place for place in candidates if is_full(rows[place])), occupied[0])
    for place in candidates:
        follows_title = place <= first_full or not filled(rows[place - 1]) or (len(used) == 1 and place == occupied[1])
        if follows_title and names_expected_column(rows[place], options):
            later = (rows[other] for other in candidates if other > place)
            if not (is_title(rows[place]) and any(names_expected_column(row, options) for row in later)):
                return place
    return first_full


def looks_like_data(row: Sequence[str], below: Rows) -> bool:
    """Whether a first row holds values rather than names."""
    cells = [cell.strip() for cell in row]
    numbers = [cell for cell in cells if _NUMBER.fullmatch(cell)]
    if len(numbers) > 1 and len(set(numbers)) == len(numbers) and all(map(str.isdigit, numbers)):
        return False  # numbered columns
    if numbers and len(numbers) == filled(cells):
        return True
    return any(
        cell and cell == other[column].strip()
        for other in below[:200]
        if len(other) == len(row) and list(other) != list(row)
        for column, cell in enumerate(cells[:50])
    )


def find_layout(name: str, rows: Rows, options: ReadOptions) -> Layout:
    if not any(map(filled, rows)):
        raise InputError(f"{name} is empty.")
    has_header = options.header
    if has_header is None and options.columns is not None:
        first = next(filter(filled, rows))
        has_header = list(map(folded, first)) == list(map(folded, options.columns))
    start = header_row(rows, options) if has_header is not False else 0
    if has_header is None:
        has_header = names_expected_column(rows[start], options) or not looks_like_data(rows[start], rows[start + 1 :])
        if not has_header:
            note(f"{name}: the first row looks like data, so the columns are named column0, column1, … (see --header).")
    if skipped := sum(1 for row in rows[:start] if filled(row)):
        note(f"{name}: skipped {counted(skipped, 'line')} above the table.")
    first = next(filter(filled, rows[start:]))
    if len(first) > limits.COLUMNS:
        raise LimitError(f"{name} has {len(first):,} columns; the limit is {limits.COLUMNS:,}.")
    given = list(options.columns or ([cell.strip() for cell in first] if has_header else [""] * len(first)))
    if len(given) != len(first):
        raise InputError(f"{name} has {counted(len(first), 'column')}, but --columns names {len(given)}.")
    written = [cell or f"column{place}" for place, cell in enumerate(given)]
    names = unique_names(written)
    if repeated := [old for old, new in zip(written, names, strict=True) if old != new]:
        note(f'{name}: more than one column is called "{repeated[0]}"; the later ones are numbered.')
    unnamed = [new for new, cell in zip(names, given, strict=True) if not cell]
    return Layout(names, start + has_header, unnamed)


def _is_blank(column: pa.ChunkedArray) -> np.ndarray:
    return to_numpy(pc.or_(pc.equal(column, ""), pc.utf8_is_space(column)))


def without_empty_columns(rows: pa.Table, layout: Layout) -> pa.Table:
    empty = [name for name in layout.unnamed if _is_blank(rows[name]).all()]
    return rows.drop_columns(empty) if len(empty) < rows.num_columns else rows


def without_empty_rows(name: str, batches: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """Rows with nothing in any cell are spacing. In a table of one column they are empty values, and stay."""
    dropped = 0
    for batch in batches:
        empty = np.arange(len(batch) if batch.num_columns > 1 else 0)
        for column in batch.columns:
            if not len(empty):
                break
            empty = empty[_is_blank(column if len(empty) == len(column) else column.take(empty))]
        dropped += len(empty)
        yield batch.take(np.delete(np.arange(len(batch)), empty)) if len(empty) else batch
    if dropped:
        note(f"{name}: skipped {counted(dropped, 'empty row')}.")


def without_total_row(name: str, rows: pa.Table) -> pa.Table:
    """A last row that says "Total" and holds a column's sum is a spreadsheet's, and no instance."""
    last = {
        column: cell.strip() for row in rows.slice(max(0, len(rows) - 1)).to_pylist() for column, cell in row.items()
    }
    words = [cell for cell in last.values() if cell and not _NUMBER.fullmatch(cell)]
    if len(rows) < 3 or len(words) != 1 or not _TOTAL.fullmatch(words[0]):
        return rows
    for column, cell in last.items():
        values = typed(rows[column], decimal_comma=True) if _NUMBER.fullmatch(cell) else None
        if (
            values is not None
            and is_number(values.type)
            and math.isclose(pc.sum(values).as_py(), 2 * values[-1].as_py(), rel_tol=1e-4)
        ):
            note(f'{name}: skipped the last row, "{words[0]}", which adds up the others.')
            return rows.slice(0, len(rows) - 1)
    return rows


def tidied(name: str, rows: pa.Table, layout: Layout) -> pa.Table:
    """A whole grid without its empty columns, empty rows and totals."""
    [filled_rows] = without_empty_rows(name, iter([without_empty_columns(rows, layout)]))
    return without_total_row(name, filled_rows)
