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


def computed_results(dataset: Any, skip: list[str]) -> Iterator[tuple[str, Result]]:
    """The neighbours and clusters of a dataset that has them, by name."""
    if hasattr(dataset, "neighbors") and "neighbors" not in skip:
        about = f"The {_NEIGHBORS} nearest others y of each x, by cosine similarity. One row per x and rank."
        yield "neighbors", dataset.neighbors(_NEIGHBORS).described(help=about)
    wanted = {
        name: make for name, make in {"cluster_merges": _merges, "cluster_cuts": _cuts}.items() if name not in skip
    }
    if hasattr(dataset, "cluster") and wanted:
        try:
            tree = dataset.cluster()
        except InputError as error:  # too few items, or too many
            note(f"{dataset.schema} is published without clusters: {error}")
        else:
            yield from ((name, make(tree)) for name, make in wanted.items())
