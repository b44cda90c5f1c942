"""How a label dataset's base tables become the relations, and the matrices, that its statistics read."""

import copy
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from mlsql.arrays import to_numpy
from mlsql.dataset import By, Dataset
from mlsql.errors import InputError, listing, one_of
from mlsql.quoting import Inlined, call, literal, with_relations
from mlsql.result import Result
from mlsql.set_matrix import set_matrix

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


class LabelRows(Dataset):
    ROWS, KEY = "_instances", "instance_id"
    _kept_labels: str | None = None  # as `_ml_is_kept` reads them

    def counted_once(self) -> AbstractContextManager[Self]:
        distinct = f"SELECT row_number() OVER () AS set_id, * {call('_ml_distinct_sets', '_ml_sets')}"
        return self._holding("_ml_sets", with_relations(self._relations(), distinct))

    def most_frequent(self, labels: int) -> Self:
        """The dataset as it would be with only its most frequent labels. Nothing is copied."""
        frequencies = call("_ml_label_frequencies", "_ml_sets", "_ml_names")
        best = f"SELECT label_id {frequencies} WHERE frequency > 0 ORDER BY frequency DESC, label LIMIT {int(labels)}"
        narrowed = copy.copy(self)
        ids = [label_id for (label_id,) in self._engine.rows(with_relations(self._relations(), best))]
        narrowed._kept_labels = "".join(map(str, np.bincount(np.array(ids, int), minlength=1).tolist()))
        return narrowed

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
        sets, names = f"FROM {self._table('_labelsets')}", f"FROM {self._table('_labels')}"
        if self._kept_labels is not None:
            kept = self._kept_labels
            sets = with_relations({"_ml_every_set": sets}, call("_ml_only_labels", "_ml_every_set", kept))
            names = f"SELECT * REPLACE (declared AND _ml_is_kept(label_id, {literal(kept)}) AS declared) {names}"
        return {
            "_ml_rows": Inlined(self._rows()),
            "_ml_labelsets": sets,
            "_ml_names": names,
            "_ml_sets": call("_ml_stored_sets", "_ml_rows", "_ml_labelsets", weight, by),
            "_ml_members": call("_ml_stored_members", "_ml_rows", weight, by),
        } | self._held

    def _text_column(self, text: str | None) -> str:
        name = text or self.settings.get("text_column")
        if name is None:
            raise InputError(
                f"Name the column of text with text=. The columns are {listing(self.columns()) or 'none'}."
            )
        return one_of("column", name, self.columns())

    def _on_instances(self, macro: str, *arguments: object, **form: Any) -> Result:
        labelled = Inlined(call("_ml_instances", "_ml_rows", "_ml_labelsets", "_ml_names"))
        return self._result(self._relations() | {"_ml_listed": labelled}, macro, "_ml_listed", *arguments, **form)

    def _label_order(self) -> str:
        """The query for the labels of this dataset or slice, in their order."""
        if not self._conditions and not self._weight_column() and self._kept_labels is None:
            return f"SELECT label FROM {self._table('_labels')} ORDER BY label_id"
        frequencies = call("_ml_label_frequencies", "_ml_sets", "_ml_names")
        return with_relations(self._relations(), f"SELECT label {frequencies} ORDER BY label_id")

    def label_names(self) -> list[str]:
        """The labels, in their order."""
        return [label for (label,) in self._engine.rows(self._label_order())]

    def _weighted_sets(self) -> "tuple[csr_matrix, np.ndarray]":
        """The matrix of the stored labelsets, and the frequency of each of its rows."""
        (sets, places), weight = set_matrix(self._engine, self.schema), self._weight_column()
        totals, kind = np.zeros(sets.shape[0]), np.dtype(np.int64)
        for batch in self._engine.batches(f"SELECT _set_id, {weight or 'NULL'} FROM ({self._rows()})", 1 << 22):
            weights = to_numpy(batch[1]) if weight else None
            kind = kind if weights is None else weights.dtype
            totals += np.bincount(places[to_numpy(batch[0])], weights, len(totals))
        return sets, totals.astype(kind)
