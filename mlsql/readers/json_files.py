"""Reads JSON Lines and whole JSON documents."""

import json
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.json

from mlsql.errors import InputError
from mlsql.readers.files import TextFile, read_errors
from mlsql.readers.memory import column_of, rows_of
from mlsql.readers.table import Table


def _parse(name: str, data: bytes, first_line: int) -> Any:
    try:
        with read_errors(name):
            return json.loads(data.decode())
    except json.JSONDecodeError as error:
        raise InputError(f"{name}, line {first_line + error.lineno - 1}: not valid JSON ({error.msg}).") from None
    except RecursionError:
        raise InputError(f"{name}, line {first_line}: the JSON is nested too deeply.") from None


def _lines_block(name: str, first_line: int, block: bytes) -> pa.Table:
    """Arrow reads records of one shape. Python reads the rest, and text that Arrow would take for a time."""
    if block.lstrip().startswith(b"{") and b"[" * 100 not in block and block.count(b"{") < 1000 * block.count(b"\n"):
        try:
            rows = pyarrow.json.read_json(pa.BufferReader(block))
            rows.validate(full=True)
            if not any("timestamp" in str(field.type) for field in rows.schema if pa.types.is_nested(field.type)):
                return rows
        except pa.ArrowException:
            pass
    lines = enumerate(block.split(b"\n"), first_line)
    return rows_of(name, [_parse(name, line, number) for number, line in lines if line.strip()])


def _document(name: str, document: Any) -> pa.Table:
    if isinstance(document, dict):
        values = list(document.values())
        records = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
        if len(records) == 1:
            return rows_of(name, records[0])
        if values and all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values):
            return pa.table({key: column_of(list(value.values())) for key, value in document.items()})
        if values and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
            return pa.table({key: column_of(value) for key, value in document.items()})
    return rows_of(name, document if isinstance(document, list) else [document])


def _is_json_lines(text: TextFile) -> bool:
    first, _, rest = text.head.lstrip().partition(b"\n")
    first = first.rstrip()
    if text.file.suffix in (".jsonl", ".ndjson"):
        return first != b"["  # an array under the wrong suffix
    return bool(rest.strip()) and first[:1] + first[-1:] in (b"{}", b"[]")


def read_json(text: TextFile) -> Table:
    if not text.head.strip():
        raise InputError(f"{text.name} is empty.")
    if not _is_json_lines(text):
        return Table.of(text.name, _document(text.name, _parse(text.name, text.open().read(text.size), 1)))
    blocks = text.blocks()
    sample = _lines_block(text.name, *next(blocks))

    def read(_: object) -> Iterator[pa.Table]:
        yield sample
        for line, block in text.blocks():
            if line > 1 and block.strip():
                rows = _lines_block(text.name, line, block)
                for name in set(sample.column_names) - set(rows.column_names):
                    rows = rows.append_column(name, pa.nulls(len(rows)))
                yield rows

    def locate(row: int) -> str:
        return f"line {[number for numbers, _ in text.lines() for number in numbers][row]}"

    return Table(text.name, sample, read, locate=locate)
