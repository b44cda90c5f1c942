"""A multi-label dataset."""

from typing import TYPE_CHECKING, Any

from mlsql.dataset import By
from mlsql.label_comparisons import LabelComparisons
from mlsql.label_splits import LabelSplits
from mlsql.loading.labels import load_labels
from mlsql.quoting import with_relations
from mlsql.result import Axes, Result
from mlsql.set_matrix import set_matrix

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


class LabelDataset(LabelSplits, LabelComparisons):
    """Instances that each carry a set of labels. Methods that take `by` answer for each value of those columns."""

    KIND = "labels"
    VIEWS = (
        "summary", "label_stats", "labelsets", "unique_labelsets", "label_count_histogram",
        "instance_label_counts", "instance_labels", "instances", "contingency", "similarity", "concurrence",
        "findings",
    )  # fmt: skip
    NEED_ROWS = ("instance_label_counts", "instance_labels", "instances", "indicator", "split")
    TEXT_VIEWS = ("label_terms", "duplicates")
    load = staticmethod(load_labels)

    def _statistic(self, macro: str, by: By, *options: object, **form: Any) -> Result:
        return self._grouped(self._relations(by), by, macro, "_ml_sets", "_ml_names", *options, **form)

    def summary(self, by: By = None) -> Result:
        """One row: size, labelsets, cardinality, density, imbalance and SCUMBLE."""
        relations = self._relations(by) | {"_ml_features": f"SELECT {int(self.settings['features'])} AS feature_total"}
        return self._grouped(relations, by, "_ml_label_summary", "_ml_sets", "_ml_names", "_ml_features", by is None)

    def label_stats(self, by: By = None) -> Result:
        """Each label's frequency, imbalance, SCUMBLE and entropy."""
        return self._statistic("_ml_label_stats", by)

    def labelsets(self, by: By = None) -> Result:
        """Each distinct combination of labels, and how often it occurs."""
        return self._statistic("_ml_labelsets", by)

    def unique_labelsets(self, by: By = None) -> Result:
        """The combinations that occur once."""
        return self._statistic("_ml_unique_labelsets", by)

    def label_count_histogram(self, by: By = None) -> Result:
        """How many instances carry each number of labels."""
        return self._statistic("_ml_label_count_histogram", by)

    def instance_label_counts(self, by: By = None) -> Result:
        """Each instance's number of labels and its SCUMBLE."""
        return self._statistic("_ml_instance_label_counts", by, "_ml_members", order="instance_id")

    def instance_labels(self, by: By = None) -> Result:
        """A row for each instance and label."""
        instances = with_relations(self._relations(), "SELECT instance_id FROM _ml_members ORDER BY instance_id")
        axes = Axes("instance_id", "label", None, instances, self._label_order())
        return self._statistic("_ml_instance_labels", by, "_ml_members", order="instance_id, label", axes=axes)

    def instances(self) -> Result:
        """The rows as loaded: id, labels as a list, and the source's other columns."""
        return self._result(
            self._relations(), "_ml_instances", "_ml_rows", "_ml_labelsets", "_ml_names", order="instance_id"
        )

    def findings(self) -> Result:
        """What to know before modelling, in plain words: each finding's number, and what to do."""
        found = self._statistic("_ml_label_findings", None)
        if "text_column" not in self.settings:
            return found
        relations = {"_ml_of_labels": found.sql, "_ml_repeated": self.duplicates().sql}
        return self._result(relations, "_ml_text_findings", *relations)

    def view_names(self) -> list[str]:
        return [*super().view_names(), *(self.TEXT_VIEWS if "text_column" in self.settings else ())]

    def label_terms(self, text: str | None = None, k: int = 10) -> Result:
        """The k terms of a text column that are most typical of each label."""
        return self._on_instances("_ml_label_terms", self._text_column(text), self._weight_column(), k)

    def indicator(self) -> "tuple[csr_matrix, list[str]]":
        """A sparse 0/1 matrix with a row for each instance, in the source's order, and its columns' labels."""
        sets, places = set_matrix(self._engine, self.schema)
        ids = dict(self._engine.rows(f"SELECT label, label_id FROM {self._table('_labels')} ORDER BY label_id"))
        names = list(ids) if self._kept_labels is None else self.label_names()
        return sets[:, [ids[name] for name in names]][
            places[self._in_source_order("_set_id")["_set_id"].to_numpy()]
        ].astype("int64"), names
