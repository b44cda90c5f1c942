"""Stores the classes of predictions as labelsets: a single class is a set of one, and a missing one is empty."""

import re

import numpy as np
import pyarrow as pa

from mlsql.arrays import CodedLists, to_numpy
from mlsql.catalog import Entry
from mlsql.engine import Engine
from mlsql.errors import InputError, listing
from mlsql.loading.labelsets import CELLS, LabelsetStore, Reduced
from mlsql.loading.options import LabelCellOptions
from mlsql.quoting import call
from mlsql.readers.prediction_columns import without_affixes

_WHOLE, _FRACTION = re.compile(r"-?\d+(\.0*)?|true|false"), re.compile(r"0?\.\d*[1-9]\d*")


class ClassStore(LabelsetStore):
    """Spellings merge as `_ml_class_spellings` says, which needs to know the ones that the truth uses."""

    def __init__(self, engine: Engine, entry: Entry, options: LabelCellOptions, is_multilabel: bool | None) -> None:
        super().__init__(engine, entry, options.separator, options.ignore_case, options.label_names)
        self.is_multilabel = is_multilabel
        self.has_lists = False
        self.score_names: dict[str, int] = {}  # each with its key, from 1
        self.score_labels: list[str] = []
        self._runs: list[tuple[int, bool]] = []  # where each batch's ids start, and whether it is the truth's
        self._true: set[str] = set()

    def add_classes(self, reduced: Reduced, is_actual: bool) -> np.ndarray:
        self._runs.append((self._next_id, is_actual))
        if isinstance(reduced.distinct, CodedLists):
            self.has_lists = True
        return self.add(reduced)

    def _keep(self, ids: pa.Array, lists: CodedLists) -> None:
        super()._keep(ids, lists)
        starts, is_actual = map(np.array, zip(*self._runs, strict=True))
        is_true = is_actual[np.searchsorted(starts, to_numpy(ids), "right") - 1][lists.rows()]
        self._true.update(
            lists.names.filter(np.bincount(lists.codes[is_true], minlength=len(lists.names)) > 0).to_pylist()
        )

    def _pieces_query(self) -> str:
        self.has_lists = self.has_lists or bool(self.separator) or self.engine.value(call("_ml_holds_lists", CELLS))
        is_split = self.has_lists if self.is_multilabel is None else self.is_multilabel
        return super()._pieces_query() if is_split else f"SELECT set_id, [cell] AS pieces FROM {CELLS}"

    def _classes_of(self, pieces: list[str], true: set[str]) -> dict[str, str | None]:
        rows = pa.table(
            {
                "piece": pa.array(pieces, pa.string()),
                "is_actual": pa.array([piece in true for piece in pieces], pa.bool_()),
            }
        )
        with self.engine.scanning(rows) as name:
            return dict(self.engine.rows(call("_ml_class_spellings", name)))

    def _name_scores(self, classes: list[str]) -> list[str]:
        """Score columns stand for classes by name, by name less a shared prefix, or by place."""
        names, known = list(self.score_names), {name.strip().lower() for name in classes}
        by_place = names == [str(place) for place in range(len(names))]
        if by_place and self.label_names:
            return self._meanings(names)
        for candidate in (names, without_affixes(names)):
            if not names or not known or known & {name.strip().lower() for name in candidate}:
                return candidate
        if by_place and len(names) == len(classes):
            return sorted(classes)
        raise InputError(
            f"The scores are for {listing(names, 4)}, which are none of the classes {listing(classes, 4)}. "
            "See --scores."
        )

    def _meant(self, spellings: pa.Array) -> pa.Array:
        stored = (
            [label for (label,) in self.engine.rows(f"SELECT label FROM {self._labels.target}")]
            if self._labels.exists
            else []
        )
        known = [*stored, *(self.label_names or []), *self._meanings(list(self._declared))]
        pieces = super()._meant(spellings).to_pylist()
        true = {
            *known,
            *(piece for piece, spelling in zip(pieces, spellings.to_pylist(), strict=True) if spelling in self._true),
        }
        if all(map(_WHOLE.fullmatch, true)) and (
            fractions := [piece for piece in pieces if _FRACTION.fullmatch(piece)]
        ):
            raise InputError(
                f"The predictions hold {listing(fractions, 3)}, which look like scores, not classes. "
                "Name them with --scores."
            )
        meant = self._classes_of([*pieces, *known], true)
        scored = self._name_scores(sorted(set(filter(None, meant.values()))))
        if not meant.keys() >= set(scored):
            meant = self._classes_of([*pieces, *known, *scored], true)
        labels = (meant.get(name) or "" for name in scored)
        self.score_labels = [label.lower() if self.ignore_case else label for label in labels]
        return pa.array([*self.score_labels, *map(meant.get, pieces)], spellings.type)
