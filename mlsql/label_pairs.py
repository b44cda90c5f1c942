"""The methods of a label dataset that work on pairs of labels."""

from typing import TYPE_CHECKING, Any

import numpy as np

from mlsql import library
from mlsql.dataset import By
from mlsql.errors import InputError, listing, one_of
from mlsql.label_rows import LabelRows
from mlsql.measures import Measure
from mlsql.messages import note
from mlsql.pair_square import PairSquare
from mlsql.quoting import call, with_relations
from mlsql.result import Axes, Result

if TYPE_CHECKING:
    import pyarrow as pa

    from mlsql.tree import Tree

_PAIRS = call("_ml_cooccurrences", "_ml_sets")
_KERNEL_FROM = 300_000  # pairs to count; below this, SQL is done before SciPy is imported
_MATRIX_NAMES = {"binary": "jaccard", "correlation": "phi", "sqeuclidean": "hamming"}


class LabelPairs(LabelRows):
    def _measure(self, name: str) -> Measure:
        known = {
            alias: measure
            for measure in [*library.measures(), *self.database.own_measures.by_name.values()]
            for alias in measure.names
        }
        return known[one_of("measure", str(name).lower(), known)]

    def _counted_pairs(self) -> "tuple[pa.Table, str] | None":
        """The pair counts by a matrix product, where that beats the SQL."""
        sizes = "SELECT sum(len(label_ids) ^ 2), max(len(label_ids)) ^ 2 <= _ml_pair_limit()"
        [(work, is_allowed)] = self._engine.rows(f"{sizes} FROM {self._table('_labelsets')}")
        if not is_allowed or work < _KERNEL_FROM:
            return None
        from mlsql.udfs.cooccurrence import count_pairs

        sets, weights = self._weighted_sets()
        return count_pairs(sets, weights, self._engine.threads), "SELECT _ml_whole() AS grp, * FROM {}"

    def _pair_statistic(self, macro: str, by: By, *options: object, **form: Any) -> Result:
        relations = self._relations(by) | {"_ml_pairs": _PAIRS}
        stand_ins = {} if by or self._kept_labels is not None else {_PAIRS: self._counted_pairs}
        return self._grouped(
            relations, by, macro, "_ml_sets", "_ml_names", "_ml_pairs", *options, stand_ins=stand_ins, **form
        )

    def _pairs(
        self, macro: str, value: str, measure: str, top_k: int | None, least: float | None, by: By, **form: Any
    ) -> Result:
        chosen = self._measure(measure)
        if top_k is not None and (not isinstance(top_k, int | np.integer) or top_k < 1):
            raise InputError(f"top_k must be a whole number, 1 or more, not {top_k}.")
        closeness = chosen.call if value != "value" else value
        order = "x, y" if top_k is None else f"x, {closeness} {'ASC' if chosen.kind == 'distance' else 'DESC'}, y"
        axes = Axes("x", "y", value, self._label_order(), self._label_order(), absent=np.nan)
        return self._pair_statistic(macro, by, chosen.name, top_k, least, order=order, axes=axes, **form)

    def _as_square(self, pairs: Result, formulas: dict[str, str], diagonal: float | None = None) -> PairSquare:
        return PairSquare(
            **vars(pairs),
            tables=self._pair_statistic("_ml_distinct_tables", None),
            label_ids=f"SELECT label, label_id FROM {self._table('_labels')}",
            formulas=formulas,
            diagonal=diagonal,
        )

    def contingency(
        self,
        min_cooccurrence: float | None = None,
        top_k: int | None = None,
        measure: str = "intersection",
        by: By = None,
    ) -> Result:
        """a, b, c, d and their sums for each ordered pair. `.matrix("b")` gives any of them as a square."""
        pairs = self._pairs("_ml_contingency", "a", measure, top_k, min_cooccurrence, by)
        return pairs if top_k or min_cooccurrence or by else self._as_square(pairs, {cell: cell for cell in "abcd"})

    def similarity(
        self, measure: str = "jaccard", min_cooccurrence: float | None = None, top_k: int | None = None, by: By = None
    ) -> Result:
        """One measure for each ordered pair, or for each label's `top_k` closest others."""
        chosen = self._measure(measure)
        caption = (
            f"{measure}: {chosen.shown_formula}. {'Smaller' if chosen.kind == 'distance' else 'Larger'} is closer."
        )
        pairs = self._pairs("_ml_similarity", "value", measure, top_k, min_cooccurrence, by)
        pairs = pairs.described(caption=caption, is_distance=chosen.kind == "distance")
        return pairs if top_k or min_cooccurrence or by else self._as_square(pairs, {"value": chosen.call})

    def _similarity_view(
        self, by: By = None, top_k: int | None = None, min_cooccurrence: float | None = None
    ) -> Result:
        return self._pairs("_ml_common_measures", "jaccard", "jaccard", top_k, min_cooccurrence, by)

    def strongest_pairs(
        self, measure: str = "jaccard", limit: int = 25, min_cooccurrence: float | None = None
    ) -> Result:
        """The closest pairs of all, each once, with how often they occur together."""
        chosen = self._measure(measure)
        value, direction = chosen.call, "ASC" if chosen.kind == "distance" else "DESC"
        once = "WHERE x < y" if chosen.is_symmetric else ""
        pairs = self.contingency(min_cooccurrence, limit, measure)
        strongest = pairs.select(
            f"x, y, {value} AS value, a AS together", f"{once} ORDER BY value {direction}, x, y LIMIT {int(limit)}"
        )
        return strongest.described(caption=self.similarity(measure).caption)

    def concurrence(self, by: By = None) -> Result:
        """Which rare labels ride along with which frequent ones."""
        return self._pair_statistic("_ml_concurrence", by)

    def as_distance(self, name: str, value: str = "value") -> str:
        """The SQL that makes a measure's `value` a distance: a similarity is taken from its maximum."""
        measure = self._measure(_MATRIX_NAMES.get(name, name))
        if measure.is_symmetric is False:
            reason = "it differs from x to y and from y to x"
        elif measure.name == "chi_square_p":
            reason = "it is small for labels that avoid each other too"
        elif measure.kind == "similarity" and measure.maximum is None:
            reason = "it has no maximum to subtract it from"
        else:
            return value if measure.kind == "distance" else f"abs({measure.maximum} - {value})"
        raise InputError(f"{name} makes no distance: {reason}. Try jaccard, cosine, phi or hamming.")

    def distances(self, distance: str = "jaccard") -> PairSquare:
        """A measure as a distance between every two labels."""
        columns = f"x, y, CASE WHEN x = y THEN 0 ELSE {self.as_distance(distance)} END AS value"
        measure = _MATRIX_NAMES.get(distance, distance)
        pairs = self.similarity(measure).select(columns)
        pairs = pairs.described(order="x, y", caption=f"{distance} distance.", is_distance=True)
        return self._as_square(pairs, {"value": self.as_distance(distance, self._measure(measure).call)}, diagonal=0)

    def neighbors(self, k: int = 10) -> Result:
        """Each label's k nearest others by cosine, with their rank."""
        rank = "row_number() OVER (PARTITION BY x ORDER BY value DESC, y) AS rank"
        return self.similarity("cosine", 1e-300, k).select(f"*, {rank}").described(order="x, rank")

    def cluster(self, distance: str = "jaccard", linkage: str = "average") -> "Tree":
        """A hierarchical clustering of the labels that occur."""
        from scipy.spatial.distance import squareform

        from mlsql.tree import Tree
        from mlsql.udfs.distances import require_few_items

        frequencies = with_relations(self._relations(), call("_ml_label_frequencies", "_ml_sets", "_ml_names"))
        occurs = dict(self._engine.rows(f"SELECT label, frequency > 0 FROM ({frequencies}) ORDER BY label"))
        if unused := [label for label, is_used in occurs.items() if not is_used]:
            note(f"Labels that never occur are left out of the tree: {listing(unused)}.")
        items = [label for label, is_used in occurs.items() if is_used]
        require_few_items(len(items))
        square = self.distances(distance).filled(items, items)
        return Tree(self._engine, items, squareform(square, checks=False), distance, linkage)
