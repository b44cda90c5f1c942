"""Folds a long (row, column, value) result into a labelled matrix."""

from collections.abc import Sized
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlsql import limits
from mlsql.arrays import is_number, to_numpy, whole
from mlsql.errors import InputError, LimitError
from mlsql.quoting import identifier

if TYPE_CHECKING:
    import pandas as pd
    from scipy.sparse import coo_matrix, csr_matrix

    from mlsql.result import Axes, Result


class SparseMatrix(NamedTuple):
    matrix: "csr_matrix"
    rows: list[Any]
    columns: list[Any]


class _Cells(NamedTuple):
    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    row_keys: pa.Array
    column_keys: pa.Array

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.row_keys), len(self.column_keys)


def _keys(result: "Result", axes: "Axes") -> list[pa.Array | None]:
    queries = axes.row_keys, axes.column_keys
    keys = {query: whole(result.engine.arrow(query).column(0)) for query in set(queries) if query}
    return [keys[query] if query else None for query in queries]


def require_room(rows: Sized | None, columns: Sized | None) -> None:
    if rows is not None and columns is not None and len(rows) * len(columns) > limits.MATRIX_CELLS:
        raise LimitError(
            f"A {len(rows):,} × {len(columns):,} matrix is past the limit of {limits.MATRIX_CELLS:,} cells. "
            "Use .sparse(), or the long form with top_k or min_cooccurrence."
        )


def _cells(result: "Result", axes: "Axes", row_keys: pa.Array | None, column_keys: pa.Array | None) -> _Cells:
    """The cells under the given keys, or under all that occur, in order."""
    value = identifier(axes.value) if axes.value else "1::BIGINT"
    rows, columns, values = result.select(f"{identifier(axes.row)}, {identifier(axes.column)}, {value}").arrow().columns
    if pa.types.is_decimal(values.type):
        values = values.cast(pa.float64())
    if not is_number(values.type):
        raise InputError(f'Column "{axes.value}" holds {values.type}, and a matrix needs numbers.')
    keys = [
        column.unique().sort() if given is None else given
        for column, given in ((rows, row_keys), (columns, column_keys))
    ]
    places = pa.table(
        [pc.index_in(rows, keys[0]), pc.index_in(columns, keys[1]), values], names=["row", "column", "value"]
    )
    if places["row"].null_count or places["column"].null_count:
        places = places.filter(pc.and_(places["row"].is_valid(), places["column"].is_valid()))
    return _Cells(to_numpy(places["row"]), to_numpy(places["column"]), to_numpy(places["value"]), *keys)


def array(
    result: "Result", axes: "Axes", row_keys: pa.Array | None, column_keys: pa.Array | None
) -> tuple[np.ndarray, _Cells]:
    require_room(row_keys, column_keys)
    cells = _cells(result, axes, row_keys, column_keys)
    require_room(cells.row_keys, cells.column_keys)
    is_written = np.zeros(cells.shape, bool)
    is_written[cells.rows, cells.columns] = True
    if np.count_nonzero(is_written) < len(cells.values):
        raise InputError(f"Some pairs of {axes.row} and {axes.column} occur twice, so they make no matrix.")
    has_gaps = np.isnan(axes.absent) and len(cells.values) < is_written.size
    grid = np.full(cells.shape, np.nan) if has_gaps else np.zeros(cells.shape, cells.values.dtype)
    grid[cells.rows, cells.columns] = cells.values
    return grid, cells


def labelled(grid: np.ndarray, axes: "Axes", rows: list[Any], columns: list[Any]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(grid, pd.Index(rows, name=axes.row), pd.Index(columns, name=axes.column), copy=False)


def frame(result: "Result", axes: "Axes") -> "pd.DataFrame":
    grid, cells = array(result, axes, *_keys(result, axes))
    return labelled(grid, axes, cells.row_keys.to_pylist(), cells.column_keys.to_pylist())


def sparse(result: "Result", axes: "Axes") -> SparseMatrix:
    from scipy.sparse import csr_matrix

    cells = _cells(result, axes, *_keys(result, axes))
    matrix = csr_matrix((cells.values, (cells.rows, cells.columns)), cells.shape)
    matrix.eliminate_zeros()
    return SparseMatrix(matrix, cells.row_keys.to_pylist(), cells.column_keys.to_pylist())


def cells_by_name(result: "Result", axes: "Axes") -> "tuple[coo_matrix, list[Any], list[Any]]":
    """The cells that are not NULL, with rows in name order, as the matrix macros take them."""
    from scipy.sparse import coo_matrix

    row_keys, column_keys = _keys(result, axes)
    cells = _cells(result, axes, None if row_keys is None else row_keys.sort(), column_keys)
    known = ~np.isnan(cells.values)
    if np.isinf(cells.values).any():
        raise InputError("A matrix must hold finite numbers, but one value is infinite.")
    matrix = coo_matrix((cells.values[known], (cells.rows[known], cells.columns[known])), cells.shape)
    return matrix, cells.row_keys.to_pylist(), cells.column_keys.to_pylist()
