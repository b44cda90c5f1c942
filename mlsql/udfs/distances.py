"""Distances between the rows of a matrix, as R's `dist` defines them. An undefined distance is NaN."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import coo_matrix, csr_matrix
from scipy.spatial.distance import pdist, squareform

from mlsql import limits
from mlsql.arrays import runs_costing
from mlsql.errors import InputError, LimitError, one_of

DISTANCES = (
    "euclidean",
    "sqeuclidean",
    "manhattan",
    "maximum",
    "canberra",
    "binary",
    "minkowski",
    "cosine",
    "correlation",
)
_ALIASES = {"cityblock": "manhattan", "chebyshev": "maximum", "jaccard": "binary"}
_SCIPY_NAMES = {name: alias for alias, name in _ALIASES.items()}
_DENSE_SHARE = 0.3  # from here a dense matrix is about as small as a sparse one
_COMMON_SHARE = 0.06  # of the rows: from here a column is quicker in a dense product
_BLOCK_CELLS = 1 << 22


def require_few_items(count: int) -> None:
    if count > limits.CLUSTERED_ITEMS:
        raise LimitError(
            f"{count:,} items need {count * count * 8 / 1e9:,.0f} GB of distances; the limit is "
            f"{limits.CLUSTERED_ITEMS:,} items. Take fewer, or ask for neighbors(k), or for top_k similar labels."
        )


def _row_blocks(costs: np.ndarray) -> list[slice]:
    return runs_costing(costs, _BLOCK_CELLS)


def _row_sums(matrix: csr_matrix, values: np.ndarray) -> np.ndarray:
    return np.bincount(np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr)), values, matrix.shape[0])


def _products(matrix: csr_matrix) -> np.ndarray:
    """The dot product of every two rows. BLAS takes the columns that many rows share, which hold most of the work."""
    count = matrix.shape[0]
    is_common = matrix.getnnz(axis=0) > _COMMON_SHARE * count
    common, rest = matrix[:, is_common].tocsc(), matrix[:, ~is_common]
    products, transposed = np.zeros((count, count)), rest.T.tocsr()
    for columns in _row_blocks(np.full(common.shape[1], min(count, _BLOCK_CELLS // 512))):
        block = common[:, columns].toarray()
        for rows in _row_blocks(np.full(count, count)):
            products[rows] += block[rows] @ block.T
    for rows in _row_blocks(np.full(count, count)):
        products[rows] += (rest[rows] @ transposed).toarray()
    return products


def _shared_column_sums(matrix: csr_matrix, term: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
    """For each two rows, the sum of a term over the columns in which neither is zero."""
    count, by_column = matrix.shape[0], matrix.T.tocsr()
    sums = np.empty((count, count))
    for rows in _row_blocks(count + _row_sums(matrix, np.diff(by_column.indptr)[matrix.indices])):
        block = matrix[rows].tocoo()
        met = by_column[block.col]
        lengths = np.diff(met.indptr)
        cells = np.repeat(block.row.astype(np.int64) * count, lengths) + met.indices
        sums[rows] = np.bincount(cells, term(np.repeat(block.data, lengths), met.data), sums[rows].size).reshape(
            -1, count
        )
    return sums


def _power_sums(matrix: csr_matrix, p: float) -> np.ndarray:
    """The sum of |x − y|^p: each row's own sum, corrected where rows overlap."""
    own = _row_sums(matrix, np.abs(matrix.data) ** p)
    if p == 2:
        sums = _products(matrix)
        sums *= -2
    else:
        sums = _shared_column_sums(matrix, lambda x, y: np.abs(x - y) ** p - (np.abs(x) ** p + np.abs(y) ** p))
    for rows in _row_blocks(np.full(len(own), len(own) * (1 + matrix.nnz // (4 * len(own))))):
        scale = own[rows, None] + own
        sums[rows] += scale
        near, other = np.nonzero(sums[rows] < 1e-5 * scale)  # the subtraction has lost their digits
        difference = matrix[near + rows.start] - matrix[other]
        sums[near + rows.start, other] = _row_sums(difference, np.abs(difference.data) ** p)
    return sums


def _largest_differences(matrix: csr_matrix) -> np.ndarray:
    count, by_column = matrix.shape[0], matrix.T.tocsr()
    largest, lengths = np.zeros((count, count)), np.diff(matrix.indptr)
    owners = np.repeat(np.arange(count), lengths)
    for entries in _row_blocks(np.full(matrix.nnz, count)):
        gaps = np.abs(by_column[matrix.indices[entries]].toarray() - matrix.data[entries, None])
        rows, starts = np.unique(owners[entries], return_index=True)
        largest[rows] = np.maximum(largest[rows], np.maximum.reduceat(gaps, starts))
    return np.maximum(largest, largest.T)


def _overlaps(matrix: csr_matrix) -> tuple[np.ndarray, np.ndarray]:
    """How many columns are non-zero in both rows, and in either."""
    both, lengths = _products(matrix.astype(bool).astype(float)), np.diff(matrix.indptr)
    return both, lengths[:, None] + lengths - both


def _angles(matrix: csr_matrix, centred: bool) -> np.ndarray:
    products = _products(matrix)
    squares = products.diagonal().copy()
    if centred:
        sums = _row_sums(matrix, matrix.data)
        products -= np.outer(sums, sums / matrix.shape[1])
    lengths = np.sqrt(np.where(products.diagonal() > 1e-14 * squares, products.diagonal(), np.nan))
    products /= lengths
    products /= lengths[:, None]
    return np.subtract(1, products, out=products)


def _sparse_square(matrix: csr_matrix, distance: str, p: float) -> np.ndarray:
    if distance in ("cosine", "correlation"):
        return _angles(matrix, distance == "correlation")
    if distance == "maximum":
        return _largest_differences(matrix)
    if distance == "binary":
        both, either = _overlaps(matrix)
        return (either - both) / np.maximum(either, 1)
    if distance == "canberra":
        both, either = _overlaps(matrix)
        shared = _shared_column_sums(matrix, lambda x, y: np.abs(x - y) / (np.abs(x) + np.abs(y)))
        return (either - both + shared) * matrix.shape[1] / either
    power = {"euclidean": 2, "sqeuclidean": 2, "manhattan": 1}.get(distance, p)
    sums = _power_sums(matrix, power)
    return sums if distance == "sqeuclidean" else np.power(sums, 1 / power, out=sums)


def _dense_condensed(matrix: csr_matrix, distance: str, p: float) -> np.ndarray:
    dense = matrix.toarray()
    if distance == "correlation":
        dense[np.ptp(dense, axis=1) == 0] = 0  # rounding would give a constant row a direction
    options = {"p": p} if distance == "minkowski" else {}
    values = pdist(dense != 0 if distance == "binary" else dense, _SCIPY_NAMES.get(distance, distance), **options)
    if distance == "canberra" and not dense.all():
        is_zero = (dense == 0).astype(np.float32)
        values *= dense.shape[1] / (dense.shape[1] - squareform(is_zero @ is_zero.T, checks=False).astype(float))
    return values


def condensed(matrix: csr_matrix, distance: str, p: float = 2) -> np.ndarray:
    """The upper triangle, as SciPy lays it out."""
    distance = one_of("distance", _ALIASES.get(str(distance).lower(), str(distance).lower()), DISTANCES)
    if not (isinstance(p, int | float) and 0 < p < np.inf):
        raise InputError(f"Minkowski's p must be a number above 0, not {p}.")
    require_few_items(matrix.shape[0])
    if matrix.shape[0] < 2:
        return np.empty(0)
    matrix = matrix.astype(float)
    matrix.eliminate_zeros()
    with np.errstate(all="ignore"):
        if matrix.nnz > _DENSE_SHARE * matrix.shape[0] * matrix.shape[1]:
            values = _dense_condensed(matrix, distance, p)
        else:
            values = squareform(_sparse_square(matrix, distance, p), checks=False)
    if distance in ("cosine", "correlation"):
        values[values < 1e-15] = 0
    return values


def square(matrix: csr_matrix, distance: str, p: float) -> np.ndarray:
    count = matrix.shape[0]
    values = squareform(condensed(matrix, distance, p), checks=False)[:count, :count]
    if count and matrix.shape[1] and distance.lower() in ("cosine", "correlation"):
        low, high = (extreme.toarray().ravel() for extreme in (matrix.min(axis=1), matrix.max(axis=1)))
        has_no_direction = (low == high) & ((high == 0) | (distance.lower() == "correlation"))
        np.fill_diagonal(values, np.where(has_no_direction, np.nan, 0))
    return values


def precomputed(cells: coo_matrix, rows: list[str], columns: list[str]) -> np.ndarray:
    """From a table of (x, y, distance) that names every item as an x."""
    require_few_items(len(rows))
    place = {name: number for number, name in enumerate(rows)}
    if strangers := [name for name in columns if name not in place]:
        raise InputError(f'"{strangers[0]}" occurs only as y. Precomputed distances need every item as an x too.')
    values = np.full((len(rows), len(rows)), np.nan)
    values[cells.row, np.array([place[name] for name in columns], int)[cells.col]] = cells.data
    upper, lower = squareform(values, checks=False), squareform(values.T, checks=False)
    if (np.abs(upper - lower) > 1e-9 * np.abs(upper)).any() or (cells.data < 0).any():
        raise InputError("Precomputed distances must be 0 or more, and the same from x to y as from y to x.")
    return np.fmin(upper, lower)
