"""A multi-label dataset."""

from typing import TYPE_CHECKING, Any

from mlsql.dataset import By, Dataset
from mlsql.loading.labels import load_labels
from mlsql.quoting import call, with_relations
from mlsql.result import Axes, Result

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


class LabelDataset(Dataset):
    """Instances that each carry a set of labels. Methods that take `by` answer for each value of those columns."""

    KIND = "labels"
    ROWS, KEY = "_instances", "instance_id"
    VIEWS = (
        "summary", "label_stats", "labelsets", "unique_labelsets", "label_count_histogram",
        "instance_label_counts", "instance_labels", "instances",
    )  # fmt: skip
    load = staticmethod(load_labels)

    def _all_rows(self) -> str:
        if not self.settings.get("has_sparse_features"):
            return super()._all_rows()
        return f"(SELECT * EXCLUDE (_features), map_from_entries(_features) AS features FROM {super()._all_rows()})"

    def _filterable_rows(self) -> str:
        stored = {
            "_ml_all_sets": f"FROM {self._table('_labelsets')}",
            "_ml_all_names": f"FROM {self._table('_labels')}",
        }
        named = with_relations(stored, call("_ml_named_sets", *stored))
        return f"{self._all_rows()} LEFT JOIN ({named}) USING (_set_id)"

    def _relations(self, by: By = None) -> dict[str, str]:
        weight = self._weight_column()
        return {
            "_ml_rows": self._rows(),
            "_ml_labelsets": f"FROM {self._table('_labelsets')}",
            "_ml_names": f"FROM {self._table('_labels')}",
            "_ml_sets": call("_ml_stored_sets", "_ml_rows", "_ml_labelsets", weight, by),
            "_ml_members": call("_ml_stored_members", "_ml_rows", weight, by),
        }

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

    def _label_order(self) -> str:
        frequencies = call("_ml_label_frequencies", "_ml_sets", "_ml_names")
        return with_relations(self._relations(), f"SELECT label {frequencies} ORDER BY label_id")

    def indicator(self) -> "tuple[csr_matrix, list[str]]":
        """A sparse 0/1 matrix with a row for each instance, in the source's order, and its columns' labels."""
        import numpy as np
        from scipy.sparse import csr_matrix

        from mlsql.arrays import to_numpy, whole

        engine = self._engine
        sets = engine.arrow(f"FROM {self._table('_labelsets')}")
        ids = whole(sets["label_ids"])
        names = [label for (label,) in engine.rows(f"SELECT label FROM {self._table('_labels')} ORDER BY label_id")]
        codes = to_numpy(ids.flatten()) - 1
        distinct = csr_matrix((np.ones(len(codes), np.int64), codes, to_numpy(ids.offsets)), (len(sets), len(names)))
        set_ids = to_numpy(sets["set_id"])
        place = np.zeros(set_ids.max(initial=0) + 1, np.int64)
        place[set_ids] = np.arange(len(sets))
        return distinct[place[self._row_sets()]], names

    def _row_sets(self) -> Any:
        """The labelset id of each row, in the order in which the rows were loaded."""
        where = f" WHERE instance_id IN (SELECT instance_id FROM ({self._rows()}))" if self._conditions else ""
        query = f"SELECT _set_id FROM {self._table(self.ROWS)}{where} ORDER BY rowid"
        return self._engine.arrow(query)["_set_id"].to_numpy()
