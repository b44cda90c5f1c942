"""Nearest neighbours by cosine, in memory that grows with rows × k."""

import numpy as np
from scipy.sparse import csr_matrix
from sparse_dot_topn import sp_matmul_topn

from mlsql.errors import InputError

_DIGITS = 12  # similarities that agree this far are tied


def unit_rows(matrix: csr_matrix) -> csr_matrix:
    matrix.eliminate_zeros()
    lengths = np.sqrt(np.asarray(matrix.multiply(matrix).sum(axis=1)).ravel())
    return csr_matrix(
        (matrix.data / np.repeat(lengths, np.diff(matrix.indptr)), matrix.indices, matrix.indptr), matrix.shape
    )


def neighbors(matrix: csr_matrix, k: int, threads: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Rows, their neighbours, the similarities, and ranks from 1."""
    if not isinstance(k, int) or k < 1:
        raise InputError(f"k must be a whole number, 1 or more, not {k}.")
    if not matrix.count_nonzero():
        return (np.empty(0),) * 4
    # With the commonest column first, the product meets rows in order, which is much kinder to the processor's cache.
    unit = unit_rows(matrix[:, np.argsort(-matrix.getnnz(axis=0), kind="stable")].sorted_indices())
    threshold = -2.0 if unit.data.min() < 0 else None
    best = sp_matmul_topn(unit, unit.T.tocsr(), min(k + 1, unit.shape[0]), threshold, n_threads=threads).tocoo()
    is_other = best.row != best.col
    rows, others, values = best.row[is_other], best.col[is_other], np.clip(best.data[is_other], -1, 1)
    order = np.lexsort((others, -values.round(_DIGITS), rows))
    ranks = np.arange(len(rows)) - np.searchsorted(rows, rows) + 1
    kept = order[ranks <= k]
    return rows[kept], others[kept], values[kept], ranks[ranks <= k]
