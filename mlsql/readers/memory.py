"""Reads what is already in Python: data frames, Arrow data, matrices and plain lists."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from mlsql.arrays import CodedLists, whole
from mlsql.errors import InputError
from mlsql.readers.table import Table, unique_names

VALUES = "values"  # the column of a source that has no column names
_CONTAINERS = (list, tuple, set, frozenset, np.ndarray)


def _as_texts(values: Any) -> list[Any]:
    return [_as_texts(value) if isinstance(value, _CONTAINERS) else _as_text(value) for value in values]


def _as_text(value: Any) -> str | None:
    if isinstance(value, _CONTAINERS):
        return json.dumps(_as_texts(value), ensure_ascii=False)
    if value is None or type(value).__name__ in ("NAType", "NaTType") or value != value:
        return None
    return json.dumps(value, default=str) if isinstance(value, dict) else str(value)


def column_of(values: Any) -> pa.Array:
    """Values as one Arrow column. Values of mixed types become text, and lists among them list text."""
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return whole(values)
    if hasattr(values, "to_arrow"):
        return whole(values.to_arrow())
    if str(getattr(values, "dtype", "")).startswith("Sparse"):
        values = np.asarray(values)
    try:
        column = whole(pa.array(values, from_pandas=True))
        # Arrow would spell out a bare string among lists, letter by letter.
        if not (pa.types.is_list(column.type) and str in set(map(type, values))):
            return column
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError):
        pass
    texts = (_as_text(value) for value in values)
    return pa.array([text and text.encode(errors="replace") for text in texts], pa.large_string())


def rows_of(name: str, rows: Sequence[Any]) -> pa.Table:
    """Records by their keys; anything else as one column."""
    if not rows or not any(isinstance(row, Mapping) for row in rows):
        return pa.table({VALUES: column_of(rows)})
    if not all(isinstance(row, Mapping) for row in rows):
        raise InputError(f"{name} mixes records with other values.")
    keys = dict.fromkeys(key for row in rows for key in row)
    if not keys:
        return pa.table({VALUES: pa.nulls(len(rows))})
    return pa.table({str(key): column_of([row.get(key) for row in rows]) for key in keys})


def _frame(frame: Any) -> pa.Table:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    columns = [column_of(column) for _, column in frame.items()]
    return pa.table(columns, names=unique_names([str(name) for name in frame.columns]))


def _sparse_indicator(matrix: Any) -> Table:
    rows = matrix.tocsr(copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    if (stray := np.flatnonzero(rows.data != 1)).size:
        row = np.searchsorted(rows.indptr, stray[0], side="right")
        label, value = rows.indices[stray[0]], rows.data[stray[0]]
        raise InputError(f'The matrix, row {row}: label "{label}" is "{value}", but a label must be 0 or 1.')
    names = [str(column) for column in range(rows.shape[1])]
    lists = CodedLists(rows.indptr.astype(np.int64), rows.indices.astype(np.int32), pa.array(names, pa.large_string()))
    table = Table.of("The matrix", pa.table({VALUES: lists.to_arrow()}))
    table.label_columns, table.declared_labels = [VALUES], names
    return table


def _arrow_rows(source: Any) -> pa.Table:
    library = type(source).__module__.partition(".")[0]
    if library == "polars" and hasattr(source, "collect"):
        source = source.collect()
    if library == "pandas" and hasattr(source, "columns"):
        return _frame(source)
    if isinstance(source, pa.ChunkedArray) or getattr(source, "ndim", 0) == 1 or type(source).__name__ == "Series":
        return pa.table({VALUES: column_of(source)})
    if library == "polars":
        return source.to_arrow()
    if hasattr(source, "__arrow_c_stream__") or isinstance(source, pa.RecordBatch):
        return pa.table(source)
    if isinstance(source, Mapping):
        try:
            return pa.table({str(key): column_of(values) for key, values in source.items()})
        except (pa.ArrowInvalid, TypeError):
            raise InputError("A dictionary of columns needs lists of one length.") from None
    if isinstance(source, pa.Array):
        return pa.table({VALUES: source})
    if isinstance(source, Iterable) and not isinstance(source, bytes):
        return rows_of("The list", list(source))
    raise InputError(f"mlsql cannot read a {type(source).__name__}. Give a path, a data frame, a matrix or a list.")


def read_memory(source: Any) -> Table:
    if hasattr(source, "tocsr"):
        return _sparse_indicator(source)
    if isinstance(source, np.ndarray) and source.ndim > 1:
        if source.ndim > 2:
            raise InputError(f"An array must have one or two dimensions, not {source.ndim}.")
        if source.dtype.kind not in "biuf":
            return read_memory(source.tolist())
        columns = np.ascontiguousarray(np.asarray(source).T)
        table = Table.of("The matrix", pa.table({str(place): column for place, column in enumerate(columns)}))
        table.label_columns = table.columns
        return table
    table = Table.of("The table", _arrow_rows(source))
    if table.columns == [VALUES]:
        table.name, table.label_columns = "The list", [VALUES]
    return table
