"""Gives types to columns of text: numbers, with a decimal point or comma, booleans and dates."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlsql.arrays import first_true, is_number, is_text, to_numpy
from mlsql.readers.table import Table

_MISSING = ["", "NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null", "None", "?"]
_INTEGER = r"-?(0|[1-9]\d{0,17})"
_DECIMAL = r"[-+]?((0|[1-9]\d{0,14})(\.\d*)?|\.\d+)([eE][-+]?\d+)?"
_COMMA_DECIMAL = _DECIMAL.replace(r"\.", ",")
_MAYBE_THOUSANDS = r"-?[1-9]\d{0,2},\d{3}"
_PATTERNS = [
    (_INTEGER, pa.int64()),
    (_DECIMAL, pa.float64()),
    (_COMMA_DECIMAL, pa.float64()),
    (r"true|false|True|False|TRUE|FALSE", pa.bool_()),
    (r"\d{4}-\d\d-\d\d", pa.date32()),
    (r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d(\.\d{1,6})?)?", pa.timestamp("us")),
]


def _matches(column: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    return pc.match_substring_regex(column, f"^({pattern})$")


def _blanked(column: pa.ChunkedArray, missing: list[str]) -> pa.ChunkedArray:
    is_missing = pc.is_in(column, pa.array(missing, column.type))
    return pc.if_else(is_missing, None, column) if pc.any(is_missing).as_py() else column


def _is_plainly_decimal(column: pa.ChunkedArray) -> bool:
    """Whether some comma cannot be a thousands mark, as the one in 1,234 could."""
    return bool(pc.any(pc.and_not(pc.match_substring(column, ","), _matches(column, _MAYBE_THOUSANDS))).as_py())


def typed(column: pa.ChunkedArray, decimal_comma: bool = False, integers_only: bool = False) -> pa.ChunkedArray:
    """The column in the narrowest type that changes no value. Codes such as 007 stay text."""
    if not is_text(column.type):
        return column
    probe = [cell for raw in column[:20].to_pylist() if raw and (cell := raw.strip()) not in _MISSING]
    patterns = _PATTERNS[:1] if integers_only else _PATTERNS
    fitting = [(pattern, kind) for pattern, kind in patterns if all(re.fullmatch(pattern, cell) for cell in probe)]
    if fitting:
        cells = _blanked(pc.ascii_trim_whitespace(column), [""] if integers_only else _MISSING)
        for pattern, kind in fitting:
            if not pc.all(_matches(cells, pattern)).as_py():
                continue
            if pattern == _COMMA_DECIMAL:
                if not (decimal_comma or _is_plainly_decimal(cells)):
                    continue
                cells = pc.replace_substring(cells, ",", ".")
            try:
                return cells.cast(kind)
            except pa.ArrowInvalid:  # such as the 30th of February
                break
    text = _blanked(column, [""])
    return pa.chunked_array([pa.nulls(len(text))]) if text.null_count == len(text) else text


def numbers(table: Table, batch: pa.Table, name: str, first_row: int) -> pa.ChunkedArray:
    """A column that must hold a finite number in every row, as BIGINT if all are whole and DOUBLE if not."""
    raw = batch[name]
    if pa.types.is_dictionary(raw.type):
        raw = raw.cast(raw.type.value_type)
    column = typed(raw, table.decimal_comma)
    if not len(column) or pa.types.is_boolean(column.type):
        return column.cast(pa.int64())
    if is_number(column.type):
        column = column.cast(pa.int64() if pa.types.is_integer(column.type) else pa.float64(), safe=False)
        is_finite = np.isfinite(to_numpy(column))
        if is_finite.all():
            return column
        row = int(np.argmin(is_finite))
    elif is_text(column.type):
        cells = pc.ascii_trim_whitespace(raw).fill_null("")
        stray = first_true(pc.invert(pc.or_(_matches(cells, _DECIMAL), _matches(cells, _COMMA_DECIMAL))))
        row = stray if stray is not None else first_true(pc.match_substring(cells, ",")) or 0
        if stray is None:
            raise table.error(
                first_row + row,
                f'"{name}" is "{cells[row]}", where the comma may mark decimals or thousands. '
                "Write every number with a decimal point and no thousands mark.",
            )
    else:
        row = 0
    value = raw[row].as_py()
    raise table.error(first_row + row, f'"{name}" is {"empty" if value in (None, "") else f"{value!r}"}, not a number.')
