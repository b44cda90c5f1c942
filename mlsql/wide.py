"""Folds a long (row, column, value) result into a labelled matrix."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlsql import limits
from mlsql.arrays import to_numpy, whole
from mlsql.engine import Engine
from mlsql.errors import InputError, LimitError, one_of
from mlsql.quoting import identifier

if TYPE_CHECKING:
    import pandas as pd
    from scipy.sparse import csr_matrix

    from mlsql.result import Axes


class SparseMatrix(NamedTuple):
    matrix: "csr_matrix"
    rows: list[Any]
    columns: list[Any]


def _keys(engine: Engine, query: str | None) -> pa.Array | None:
    return None if query is None else whole(engine.arrow(query).column(0))


def _places(column: pa.ChunkedArray, keys: pa.Array | None) -> tuple[np.ndarray, pa.Array]:
    keys = column.unique().sort() if keys is None else keys
    return to_numpy(pc.index_in(column, keys)), keys


def _require_room(rows: pa.Array | None, columns: pa.Array | None) -> None:
    if rows is not None and columns is not None and len(rows) * len(columns) > limits.MATRIX_CELLS:
        raise LimitError(
            f"A {len(rows):,} × {len(columns):,} matrix is past the limit of {limits.MATRIX_CELLS:,} cells. "
            "Use .sparse(), or the long form with top_k or min_cooccurrence."
        )


def _cells(
    engine: Engine, query: str, axes: "Axes", is_dense: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray, pa.Array, pa.Array]:
    row_keys, column_keys = _keys(engine, axes.row_keys), _keys(engine, axes.column_keys)
    if is_dense:
        _require_room(row_keys, column_keys)
    value = identifier(one_of("column", axes.value, engine.column_types(query))) if axes.value else "1::BIGINT"
    cells = engine.arrow(f"SELECT {identifier(axes.row)}, {identifier(axes.column)}, {value} FROM ({query}\n)")
    rows, row_keys = _places(cells.column(0), row_keys)
    columns, column_keys = _places(cells.column(1), column_keys)
    values = cells.column(2)
    if pa.types.is_decimal(values.type):
        values = values.cast(pa.float64())
    if not (pa.types.is_integer(values.type) or pa.types.is_floating(values.type)):
        raise InputError(f'Column "{axes.value}" holds {values.type}, and a matrix needs numbers.')
    return rows, columns, to_numpy(values), row_keys, column_keys


def dense(engine: Engine, query: str, axes: "Axes") -> "pd.DataFrame":
    import pandas as pd

    rows, columns, values, row_keys, column_keys = _cells(engine, query, axes, is_dense=True)
    _require_room(row_keys, column_keys)
    shape = len(row_keys), len(column_keys)
    is_written = np.zeros(shape, bool)
    is_written[rows, columns] = True
    if np.count_nonzero(is_written) < len(values):
        raise InputError(f"Some pairs of {axes.row} and {axes.column} occur twice, so they make no matrix.")
    has_gaps = np.isnan(axes.absent) and len(values) < is_written.size
    grid = np.full(shape, np.nan) if has_gaps else np.zeros(shape, values.dtype)
    grid[rows, columns] = values
    index, header = pd.Index(row_keys.to_pylist(), name=axes.row), pd.Index(column_keys.to_pylist(), name=axes.column)
    return pd.DataFrame(grid, index, header, copy=False)


def sparse(engine: Engine, query: str, axes: "Axes") -> SparseMatrix:
    from scipy.sparse import csr_matrix

    rows, columns, values, row_keys, column_keys = _cells(engine, query, axes, is_dense=False)
    matrix = csr_matrix((values, (rows, columns)), shape=(len(row_keys), len(column_keys)))
    matrix.eliminate_zeros()
    return SparseMatrix(matrix, row_keys.to_pylist(), column_keys.to_pylist())
