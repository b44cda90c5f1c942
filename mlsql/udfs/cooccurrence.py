"""Counts label pairs with NumPy and SciPy. It stands in for the SQL of `_ml_cooccurrences` on large inputs."""

import numpy as np
import pyarrow as pa
from scipy.sparse import coo_matrix, csr_matrix, triu

from mlsql.parallel import ordered_map

_BLAS_ADVANTAGE = 900  # dense multiply-adds in the time of one sparse one
_CELL_COST = 500  # and in the time of filling one dense cell
_SQUARE_CELLS = 1 << 25
_BLOCK_CELLS = 1 << 22


def _dense_product(sets: csr_matrix, weights: np.ndarray) -> csr_matrix:
    step = max(256, _BLOCK_CELLS // sets.shape[1])
    total = np.zeros((sets.shape[1],) * 2)
    for start in range(0, sets.shape[0], step):
        part = weights[start : start + step]
        is_exact_in_float32 = weights.dtype.kind == "i" and part.sum() < 1 << 24
        kind = np.float32 if is_exact_in_float32 else np.float64
        block = sets[start : start + step].toarray().astype(kind)
        total += block.T @ (block if (part == 1).all() else block * part[:, None].astype(kind))
    return csr_matrix(np.triu(total).astype(weights.dtype))


def _tallied(sets: csr_matrix, weights: np.ndarray) -> coo_matrix:
    """Adds each label and the one 0, 1, 2, … places after it into a square of counts."""
    width, lengths, codes = sets.shape[1], np.diff(sets.indptr), sets.indices
    total, amounts = np.zeros(width * width, weights.dtype), np.repeat(weights, lengths)
    has_next = np.ones(len(codes), bool)
    has_next[sets.indptr[1:][lengths > 0] - 1] = False
    np.add.at(total, codes * (width + 1), amounts)
    partners = np.flatnonzero(has_next)
    starts, amounts = codes[partners] * width, amounts[partners]
    while len(partners):
        partners += 1
        np.add.at(total, starts + codes[partners], amounts)
        going_on = np.flatnonzero(has_next[partners])
        partners, starts, amounts = partners[going_on], starts[going_on], amounts[going_on]
    cells = np.flatnonzero(total != 0).astype(np.int32)
    return coo_matrix((total[cells], np.divmod(cells, width)), (width, width))


def _sparse_product(sets: csr_matrix, weights: np.ndarray, threads: int) -> csr_matrix:
    def product(rows: slice) -> csr_matrix:
        part = sets[rows]
        by_label = part.T.tocsr()
        by_label.data = weights[rows][by_label.indices]
        return by_label @ part

    step = -(-sets.shape[0] // threads)
    first, *rest = ordered_map(
        product, (slice(start, start + step) for start in range(0, sets.shape[0], step)), threads
    )
    return triu(sum(rest, first), format="coo")


def count_pairs(sets: csr_matrix, weights: np.ndarray, threads: int) -> pa.Table:
    """`sets` has a 0/1 row for each labelset, and a column for each label id. The pair (0, 0) counts all instances."""
    sparse_work = np.square(np.diff(sets.indptr), dtype=float).sum()
    is_dense = (
        sets.shape[0] * sets.shape[1] * (sets.shape[1] + _CELL_COST) < _BLAS_ADVANTAGE * sparse_work
        and sets.shape[1] <= 8000
    )
    if is_dense:
        pairs = _dense_product(sets, weights).tocoo()
    elif sets.shape[1] ** 2 < min(_SQUARE_CELLS, 4 * sparse_work):
        pairs = _tallied(sets, weights)
    else:
        pairs = _sparse_product(sets, weights, threads)
    pairs.eliminate_zeros()
    zero = np.zeros(1, np.int32)
    return pa.table(
        {
            "x_id": np.append(pairs.row, zero),
            "y_id": np.append(pairs.col, zero),
            "a": np.append(pairs.data, weights.sum()),
        }
    )
