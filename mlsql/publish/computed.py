"""The results that need Python, which are computed afresh for each publish."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from mlsql.errors import InputError
from mlsql.messages import note
from mlsql.result import Result

if TYPE_CHECKING:
    from mlsql.tree import Tree

COMPUTED = ("neighbors", "cluster_merges", "cluster_cuts")
_NEIGHBORS = 10
_MOST_CLUSTERS = 10


def _merges(tree: "Tree") -> Result:
    return tree.merges().described(help=f"The cluster tree. One row per merge. {tree.caption}")


def _cuts(tree: "Tree") -> Result:
    best, places = tree.best_k(_MOST_CLUSTERS), {item: place for place, item in enumerate(tree.order(), 1)}
    positions = pa.array([places[item] for item in tree.items])
    cuts = [
        tree.cut(k)
        .select(f"{k} AS k, item, cluster, {k == best} AS is_best")
        .arrow()
        .append_column("position", positions)
        for k in range(2, min(_MOST_CLUSTERS, len(tree.items)) + 1)
    ]
    about = f"The cluster tree cut into 2 to {_MOST_CLUSTERS} clusters. One row per k and item. {tree.caption}"
    return Result.of(tree.engine, pa.concat_tables(cuts), help=about)


def _has_items(dataset: Any) -> bool:
    """Whether the dataset is of a kind that clusters, and any label or term occurs in it."""
    if not hasattr(dataset, "cluster"):
        return False
    [summary] = dataset.summary().rows()
    return bool(summary.get("cardinality") or summary.get("terms"))


def computed_results(dataset: Any, skip: list[str]) -> Iterator[tuple[str, Result]]:
    """The neighbours and clusters of a dataset that has them, by name."""
    if not _has_items(dataset):
        return
    if "neighbors" not in skip:
        about = f"The {_NEIGHBORS} nearest others y of each x, by cosine similarity. One row per x and rank."
        yield "neighbors", dataset.neighbors(_NEIGHBORS).described(help=about)
    from_tree = {"cluster_merges": _merges, "cluster_cuts": _cuts}
    if wanted := [name for name in from_tree if name not in skip]:
        try:
            tree = dataset.cluster()
        except InputError as error:  # too few items, or too many
            note(f"{dataset.schema} is published without clusters: {error}")
        else:
            yield from ((name, from_tree[name](tree)) for name in wanted)
