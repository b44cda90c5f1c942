"""A hierarchical clustering, and what can be read off it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.cluster import hierarchy

from mlsql.engine import Engine
from mlsql.errors import InputError
from mlsql.output.tree_text import tree_lines
from mlsql.result import Result
from mlsql.udfs import linkage as linkages


@dataclass(repr=False, eq=False)
class Tree:
    """Made by `.cluster()`. `items` are in name order, which the merges' negative numbers count from 1."""

    engine: Engine
    items: list[Any]
    distances: np.ndarray
    distance: str
    linkage: str
    basis: str = ""  # what the distances were taken on
    properties: Callable[[str], dict[Any, Any]] | None = None  # a column's value for each item

    def __post_init__(self) -> None:
        self.linkage = linkages.linkage_name(self.linkage)
        self._merges = linkages.cluster(self.distances, self.linkage, list(map(str, self.items)), self.distance)

    @property
    def caption(self) -> str:
        """The choices that made the tree."""
        return f"{len(self.items):,} items, {self.distance} distance{self.basis}, {self.linkage} linkage."

    def _result(self, **columns: Any) -> Result:
        return Result.of(self.engine, pa.table(columns), caption=self.caption)

    def merges(self) -> Result:
        """A row for each step. A negative child is an item, and a positive one an earlier step."""
        left, right = linkages.children(self._merges).T
        named = [pa.array(self.items).take(pa.array(-side - 1, mask=side > 0)) for side in (left, right)]
        return self._result(
            step=np.arange(1, len(self.items)),
            left_child=left,
            right_child=right,
            height=self._merges[:, 2],
            size=self._merges[:, 3].astype(np.int64),
            left_item=named[0],
            right_item=named[1],
        )

    def cut(self, k: int | None = None, height: float | None = None) -> Result:
        """Each item's cluster, for exactly k clusters or for a cut at a height."""
        return self._result(item=self.items, cluster=linkages.cut(self._merges, k, height))

    def order(self) -> list[Any]:
        """The items as the leaves of the dendrogram, from left to right."""
        return [self.items[leaf] for leaf in hierarchy.leaves_list(self._merges)]

    def cophenetic_correlation(self) -> float | None:
        """How faithfully the heights keep the distances: 1 is perfect. None if either does not vary."""
        with np.errstate(all="ignore"):
            value = hierarchy.cophenet(self._merges, self.distances)[0]
        return float(value) if np.isfinite(value) else None

    def silhouette(self, max_k: int = 50) -> Result:
        """The mean silhouette width for each k from 2 to max_k. Higher is better."""
        most = min(max_k, len(self.items) - 1)
        widths = linkages.silhouettes(self._merges, self.distances, most) if most > 1 else np.empty(0)
        return self._result(k=np.arange(2, 2 + len(widths)), silhouette=widths)

    def best_k(self, max_k: int = 10) -> int:
        """The k with the highest silhouette."""
        widths = self.silhouette(max_k).arrow()["silhouette"].to_numpy()
        return 2 + int(widths.argmax()) if len(widths) else 2

    def linkage_matrix(self) -> np.ndarray:
        """The tree as SciPy's functions take it."""
        return self._merges.copy()

    def newick(self) -> str:
        """The tree in Newick format. A branch's length is the difference of the heights at its ends."""
        names = [
            name if re.fullmatch(r"[^\s()\[\]':;,_]+", name) else "'" + name.replace("'", "''") + "'"
            for name in map(str, self.items)
        ]
        texts, heights = dict(enumerate(names)), [0.0] * len(names) + self._merges[:, 2].tolist()
        for node, pair in enumerate(self._merges[:, :2].astype(int).tolist(), len(names)):
            texts[node] = (
                "(" + ",".join(f"{texts.pop(child)}:{heights[node] - heights[child]:.12g}" for child in pair) + ")"
            )
        return texts.popitem()[1] + ";"

    def column(self, name: str) -> list[Any]:
        """A document column's value for each item."""
        if self.properties is None:
            raise InputError(f'These items have no columns, so "{name}" cannot name or colour them.')
        values = self.properties(name)
        return [values[item] for item in self.items]

    def relinked(self, linkage: str) -> "Tree":
        """The tree of the same distances under another linkage."""
        return replace(self, linkage=linkage)

    def chart(self, k: int | None = None, names: str | None = None, color: str | None = None) -> Any:
        """A dendrogram with k clusters marked. A document column can name or colour the leaves."""
        from mlsql import drawing

        return drawing.tree_chart([self], self.best_k() if k is None else k, names=names, color=color)

    def text(self, clusters: list[int] | None = None) -> str:
        """The tree drawn in characters, with each item's cluster if those are given."""
        return "\n".join([*tree_lines(self._merges, list(map(str, self.items)), clusters), self.caption])

    def __repr__(self) -> str:
        return self.text() if len(self.items) <= 60 else f"<mlsql tree of {self.caption[:-1]}>"
