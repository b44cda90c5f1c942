"""R's `hclust` and `cutree` on SciPy. A tree is a SciPy linkage matrix with R's heights."""

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from mlsql.errors import InputError, listing, one_of
from mlsql.messages import note

LINKAGES = ("ward.D", "ward.D2", "single", "complete", "average", "mcquitty", "median", "centroid")
_BY_ANY_NAME = {name.lower(): name for name in LINKAGES} | {"ward": "ward.D2", "weighted": "mcquitty"}
_SCIPY_NAMES = {"ward.D": "ward", "ward.D2": "ward", "mcquitty": "weighted"}
_ON_SQUARES = ("ward.D", "median", "centroid")  # SciPy squares its input for these, and R does not


def linkage_name(name: str) -> str:
    return one_of("linkage", _BY_ANY_NAME.get(str(name).lower(), name), LINKAGES)


def cluster(distances: np.ndarray, linkage: str, names: list[str], distance: str) -> np.ndarray:
    linkage = linkage_name(linkage)
    if len(names) < 2:
        raise InputError(f"Clustering needs at least 2 items, and there {'is 1' if names else 'are 0'}.")
    if np.isnan(distances.sum()):
        gaps = squareform(np.isnan(distances)).sum(axis=1)
        culprits = [names[place] for place in np.flatnonzero(gaps == gaps.max())]
        raise InputError(
            f"The {distance} distance is undefined for {listing(culprits)}, as it is for an empty, all-zero or "
            "constant item. Leave those out, or choose another distance."
        )
    merges = hierarchy.linkage(
        np.sqrt(distances) if linkage in _ON_SQUARES else distances, _SCIPY_NAMES.get(linkage, linkage)
    )
    if linkage in _ON_SQUARES:
        merges[:, 2] **= 2
    merges[:, :2].sort(axis=1)
    return merges


def children(merges: np.ndarray) -> np.ndarray:
    """Each step's two children in R's notation: -i for item i, and s for step s, both from 1."""
    nodes, count = merges[:, :2].astype(np.int64), len(merges) + 1
    return np.where(nodes < count, -nodes - 1, nodes - count + 1)


def roots_after(merges: np.ndarray, steps: int) -> np.ndarray:
    """The node that holds each item once the first steps are taken."""
    count = len(merges) + 1
    parent = np.arange(2 * count - 1)
    parent[merges[:steps, :2].astype(np.int64)] = count + np.arange(steps)[:, None]
    for _ in range(count.bit_length()):
        parent = parent[parent]
    return parent[:count]


def clusters(merges: np.ndarray, k: int) -> np.ndarray:
    """Each item's cluster, numbered from 1 by first member."""
    _, first, which = np.unique(roots_after(merges, len(merges) + 1 - k), return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[which] + 1


def cut(merges: np.ndarray, k: int | None, height: float | None) -> np.ndarray:
    count, heights = len(merges) + 1, merges[:, 2]
    if (k is None) == (height is None):
        raise InputError("Cut a tree either by k or by height.")
    if k is None:
        if (np.diff(heights) < -1e-12 * heights.max()).any():
            raise InputError(
                "This tree's heights do not only rise, as can happen with centroid and median linkage. Cut it by k."
            )
        return clusters(merges, count - int(np.count_nonzero(heights * (1 - 1e-14) <= np.float64(height))))
    if k != int(k) or not 1 <= k <= count:
        raise InputError(f"k must be a whole number from 1 to {count}, the number of items, not {k}.")
    k = int(k)
    if 1 < k < count and np.isclose(heights[count - k - 1], heights[count - k], rtol=1e-12, atol=0):
        note(
            f"The cut into {k} clusters falls among merges tied at height {heights[count - k]:.6g}, so it is arbitrary."
        )
    return clusters(merges, k)


def silhouettes(merges: np.ndarray, distances: np.ndarray, most_k: int) -> np.ndarray:
    """The mean silhouette width for k = 2, 3, …, most_k. An item alone in its cluster has width 0."""
    count = len(merges) + 1
    nodes, member = np.unique(roots_after(merges, count - most_k), return_inverse=True)
    sums, sizes = squareform(distances) @ (member[:, None] == np.arange(most_k)), np.bincount(member).astype(float)
    slot, items, widths = {node: place for place, node in enumerate(nodes)}, np.arange(count), []
    for step in range(count - most_k, count - 1):
        within = sums[items, member] / np.maximum(sizes[member] - 1, 1)
        means = sums / sizes
        means[items, member] = np.inf
        between = means.min(axis=1)
        scale = np.maximum(within, between)
        widths.append(
            np.divide(between - within, scale, out=np.zeros(count), where=(sizes[member] > 1) & (scale > 0)).mean()
        )
        kept, gone = (slot[node] for node in merges[step, :2].astype(int))
        sums[:, kept] += sums[:, gone]
        sizes[kept] += sizes[gone]
        sums[:, gone], member[member == gone], slot[count + step] = np.inf, kept, kept
    return np.array(widths[::-1])
