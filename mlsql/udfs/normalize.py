"""Rescales a sparse matrix by row, by column or overall."""

import numpy as np
from scipy.sparse import coo_matrix

from mlsql import limits
from mlsql.errors import LimitError, one_of

METHODS = ("sum", "l2", "max", "minmax", "zscore")
_AXES = {
    "row": "row",
    "rows": "row",
    "1": "row",
    "column": "column",
    "columns": "column",
    "0": "column",
    "all": "all",
    "overall": "all",
}


def _shift_and_scale(
    method: str, values: np.ndarray, owner: np.ndarray, groups: int, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each group of `size` cells, what to subtract and what to divide by."""
    absent, nothing = size - np.bincount(owner, minlength=groups), np.zeros(groups)
    if method == "sum":
        return nothing, np.bincount(owner, values, groups)
    if method == "l2":
        return nothing, np.sqrt(np.bincount(owner, values**2, groups))
    low, high = np.where(absent > 0, 0, np.inf), np.where(absent > 0, 0, -np.inf)
    np.minimum.at(low, owner, values)
    np.maximum.at(high, owner, values)
    if method == "max":
        return nothing, np.maximum(high, -low)
    if method == "minmax":
        return low, high - low
    mean = np.bincount(owner, values, groups) / size
    squares = np.bincount(owner, (values - mean[owner]) ** 2, groups) + absent * mean**2
    return mean, np.sqrt(squares / max(size - 1, 1)) * (high > low)


def normalize(cells: coo_matrix, method: str, axis: object) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows, columns and values. A value is NaN where its divisor is 0."""
    method = one_of("method", str(method).lower().replace("-", "").replace("_", ""), METHODS)
    axis = _AXES[one_of("axis", "all" if axis is None else str(axis), _AXES)]
    cells = cells.tocsr().tocoo()  # adds up repeated cells, much faster than sum_duplicates
    (height, width), rows, columns, values = cells.shape, cells.row, cells.col, cells.data

    def owners() -> np.ndarray:
        return rows if axis == "row" else columns if axis == "column" else np.zeros_like(rows)

    groups, size = {"row": (height, width), "column": (width, height), "all": (1, height * width)}[axis]
    shift, scale = _shift_and_scale(method, values, owners(), groups, max(size, 1))
    if shift.any() and len(values) < height * width:
        if height * width > limits.MATRIX_CELLS // 4:
            raise LimitError(
                f"{method} makes all {height * width:,} cells of this matrix non-zero, past the limit of "
                f"{limits.MATRIX_CELLS // 4:,}. sum, l2 and max keep it sparse."
            )
        rows, columns = np.indices((height, width), np.int32).reshape(2, -1)
        values = cells.toarray().ravel()
    return rows, columns, (values - shift[owners()]) / np.where(scale == 0, np.nan, scale)[owners()]
