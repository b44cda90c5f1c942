"""How the base tables of predictions become the relations that evaluations read."""

from contextlib import AbstractContextManager
from functools import partial
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlsql.arrays import to_numpy
from mlsql.dataset import By, Dataset
from mlsql.errors import InputError
from mlsql.quoting import Inlined, call, with_relations
from mlsql.result import Result
from mlsql.set_matrix import set_marks

_CURVES = call("_ml_label_curves", "_ml_rankings", "_ml_truth", "_ml_names")
_POOLED = call("_ml_pooled_curves", "_ml_rankings", "_ml_truth", "_ml_names")
_KERNEL_SCORES = range(50_000, 30_000_000)  # fewer gain nothing, and more are left to SQL, which can spill


class PredictionRows(Dataset):
    ROWS, KEY = "_instances", "instance_id"

    @property
    def is_multilabel(self) -> bool:
        return bool(self.settings["multilabel"])

    @property
    def has_scores(self) -> bool:
        settings = self.settings
        return settings["form"]["scores"] == "listed" or settings.get("positive") is not None

    def _relations(self, by: By = None) -> dict[str, str]:
        return self._relations_of(self._rows(), self._weight_column(), by)

    def _relations_of(self, rows: str, weight: str | None, by: By) -> dict[str, str]:
        settings = self.settings
        is_lone, threshold = settings["form"]["scores"] == "lone", settings["options"].get("threshold")
        has_lists, positive = settings["multilabel"], settings.get("positive")
        relations = {
            "_ml_rows": Inlined(rows),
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

    def _score_grid(self) -> tuple[list[int], np.ndarray, np.ndarray] | None:
        """The scored labels' ids, each instance's labelset id, and its scores, if all score the same labels alike."""
        engine, is_lone = self._engine, self.settings["form"]["scores"] == "lone"
        keyed = (
            f"FROM {self._table('_labels')} {'' if is_lone else 'FULL'} JOIN {self._table('_score_keys')} USING (label)"
        )
        pairs = engine.rows(f"SELECT score_key, label_id {keyed}")
        if any(None in pair for pair in pairs) or self.row_count() * len(pairs) not in _KERNEL_SCORES:
            return None
        rows = engine.arrow(f"SELECT _set_id, {'_score' if is_lone else '_scores, _score_keys'} FROM ({self._rows()})")
        id_of_key, set_ids = dict(pairs), to_numpy(rows["_set_id"])
        if is_lone:
            return list(id_of_key.values()), set_ids, to_numpy(rows["_score"])[:, None]
        keys, scores = (to_numpy(pc.list_flatten(rows[name])) for name in ("_score_keys", "_scores"))
        width = len(set(id_of_key.values()))
        if len(keys) != len(rows) * width or (keys.reshape(-1, width) != keys[:width]).any():
            return None
        label_ids = [id_of_key[key] for key in keys[:width].tolist()]
        return (label_ids, set_ids, scores.reshape(-1, width)) if len(set(label_ids)) == width else None

    def _sorted_curves(self, is_pooled: bool) -> tuple[pa.Table, str] | None:
        """The curves by NumPy's sort, where that beats the SQL."""
        from mlsql.udfs.curves import curves

        if (grid := self._score_grid()) is None:
            return None
        label_ids, set_ids, scores = grid
        marks, places = set_marks(self._engine, self.schema)
        is_true = marks.take(label_ids, axis=1).take(places[set_ids], axis=0)
        pooled = [(0, scores.ravel(), is_true.ravel())] if is_pooled and self.settings.get("positive") is None else []
        rows = curves([*pooled, *zip(label_ids, scores.T, is_true.T, strict=True)], self._engine.threads)
        totals = "positives::BIGINT AS positives, negatives::BIGINT AS negatives"
        return rows, f"SELECT _ml_whole() AS grp, * REPLACE ({totals}) FROM {{}}"

    def _evaluation(self, macro: str, by: By, *arguments: object, **form: Any) -> Result:
        stand_ins = {
            part: partial(self._sorted_curves, part == _POOLED)
            for name, part in (("_ml_curves", _CURVES), ("_ml_pooled", _POOLED))
            if name in arguments and not by and not self._weight_column()
        }
        relations = self._relations(by) | form.pop("relations", {})
        return self._grouped(relations, by, macro, *arguments, stand_ins=stand_ins, **form)

    def _of_scores(self, macro: str, by: By, *arguments: object, **form: Any) -> Result:
        if not self.has_scores:
            raise InputError(f'Dataset "{self.name}" has no scores. Name them with --scores when loading it.')
        return self._evaluation(macro, by, *arguments, **form)
