"""How the base tables of predictions become the relations that evaluations read."""

from contextlib import AbstractContextManager
from typing import Any, Self

import numpy as np
import pyarrow as pa

from mlsql.arrays import to_numpy
from mlsql.dataset import By, Dataset
from mlsql.errors import InputError
from mlsql.quoting import Inlined, call, literal, with_relations
from mlsql.result import Result

_CURVES = call("_ml_label_curves", "_ml_rankings", "_ml_truth", "_ml_names")
_POOLED = call("_ml_pooled_curves", "_ml_rankings", "_ml_truth", "_ml_names")
_KERNEL_ROWS = range(100_000, 30_000_000)  # fewer gain nothing, and more are left to SQL, which can spill


class PredictionRows(Dataset):
    ROWS, KEY = "_instances", "instance_id"

    @property
    def is_multilabel(self) -> bool:
        return bool(self.settings["multilabel"])

    @property
    def has_scores(self) -> bool:
        settings = self.settings
        return settings["form"]["scores"] == "listed" or settings.get("positive") is not None

    def _relations(self, by: By = None, rows: str | None = None, weight: str | None = None) -> dict[str, str]:
        settings, weight = self.settings, weight or self._weight_column()
        is_lone, threshold = settings["form"]["scores"] == "lone", settings["options"].get("threshold")
        has_lists, positive = settings["multilabel"], settings.get("positive")
        relations = {
            "_ml_rows": Inlined(rows or self._rows()),
            "_ml_labelsets": Inlined(f"FROM {self._table('_labelsets')}"),
            "_ml_stored_names": f"FROM {self._table('_labels')}",
            "_ml_names": call("_ml_stored_classes", "_ml_stored_names", has_lists, positive, not self._conditions),
            "_ml_truth": call("_ml_stored_sets", "_ml_rows", "_ml_labelsets", weight, by),
        }
        if self.has_scores:
            sources = "_ml_rows", "_ml_labelsets", "_ml_names", "_ml_keys"
            relations |= {
                "_ml_keys": f"FROM {self._table('_score_keys')}",
                "_ml_rankings": Inlined(call("_ml_stored_rankings", *sources, is_lone, weight, by)),
                "_ml_curves": Inlined(_CURVES),
                "_ml_pooled": Inlined(_POOLED) if is_lone else _POOLED,
            }
        if settings["form"]["predicted"]:
            relations["_ml_pairs"] = call("_ml_stored_pairs", "_ml_rows", "_ml_labelsets", weight, by)
        else:
            relations["_ml_pairs"] = call("_ml_decided_pairs", "_ml_rankings", "_ml_names", threshold)
        return relations | self._held

    def counted_once(self) -> AbstractContextManager[Self]:
        return self._holding("_ml_pairs", with_relations(self._relations(), "FROM _ml_pairs"))

    def _sorted_curve(self) -> tuple[pa.Table, str] | None:
        """The curve of a lone score by NumPy's sort, where that beats the SQL."""
        from mlsql.udfs.curves import running_counts

        if self.row_count() not in _KERNEL_ROWS:
            return None
        engine = self._engine
        positive = engine.value(
            f"SELECT label_id FROM {self._table('_labels')} WHERE label = {literal(self.settings['positive'])}"
        )
        is_positive = f"_set_id IN (SELECT set_id FROM {self._table('_labelsets')} WHERE label_ids[1] = {positive})"
        scores, is_true = engine.arrow(f"SELECT _score, ({is_positive})::UTINYINT FROM ({self._rows()})").columns
        curve = running_counts(to_numpy(scores), to_numpy(is_true).view(np.bool_), engine.threads)
        return curve, f"SELECT _ml_whole() AS grp, {positive} AS label_id, * FROM {{}}"

    def _evaluation(self, macro: str, by: By, *arguments: object, **form: Any) -> Result:
        is_sortable = self.settings.get("positive") is not None and not by and not self._weight_column()
        stand_ins = {
            part: self._sorted_curve
            for name, part in (("_ml_curves", _CURVES), ("_ml_pooled", _POOLED))
            if is_sortable and name in arguments
        }
        relations = self._relations(by) | form.pop("relations", {})
        return self._grouped(relations, by, macro, *arguments, stand_ins=stand_ins, **form)

    def _of_scores(self, macro: str, by: By, *arguments: object, **form: Any) -> Result:
        if not self.has_scores:
            raise InputError(f'Dataset "{self.name}" has no scores. Name them with --scores when loading it.')
        return self._evaluation(macro, by, *arguments, **form)
