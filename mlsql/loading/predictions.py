"""Loads predictions into `_labels`, `_labelsets`, `_instances` and `_score_keys`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from mlsql.arrays import CodedLists
from mlsql.catalog import Entry
from mlsql.engine import Engine
from mlsql.errors import InputError, listing
from mlsql.loading.beside import Side, lined_up
from mlsql.loading.classes import ClassStore
from mlsql.loading.labelsets import Reduced, reduce_cells
from mlsql.loading.lone_score import positive_class
from mlsql.loading.options import PredictionOptions, as_spec, is_source
from mlsql.loading.single_classes import check_single_classes
from mlsql.loading.writer import TableWriter, id_values, other_columns, weight_values
from mlsql.messages import note
from mlsql.parallel import ordered_map
from mlsql.readers.label_columns import LabelColumns, chosen_labels, infer_labels
from mlsql.readers.prediction_columns import (
    ACTUAL_NAMES,
    PREDICTED_NAMES,
    ScoreColumns,
    class_columns,
    not_found,
    without_affixes,
)
from mlsql.readers.sources import open_tables
from mlsql.readers.table import Table

_RESERVED = (
    "instance_id",
    "actual",
    "predicted",
    "correct",
    "_set_id",
    "_predicted",
    "_weight",
    "_score",
    "_scores",
    "_score_keys",
)


class _PredictionLoad:
    def __init__(self, engine: Engine, entry: Entry, given: Mapping[str, Any]) -> None:
        self.engine, self.entry, self.settings = engine, entry, entry.settings
        self.options = options = PredictionOptions.merged(self.settings.get("options", {}), given)
        options.require_same_keys(entry)
        self.instances, self.keys = (TableWriter(engine, entry, name) for name in ("_instances", "_score_keys"))
        self.next_number = 0 if options.id else self.instances.next_number("instance_id")
        self.first_key = max(1, self.keys.next_number("score_key"))
        self.store = ClassStore(engine, entry, options, self.settings.get("multilabel", options.multilabel))
        named = [options.actual, options.predicted, options.weight, *ACTUAL_NAMES, *PREDICTED_NAMES]
        self.reading = options.for_reading(engine.threads, named, missing=options.missing)
        self.inferences: dict[str, str] = {}
        self.shares_table = False  # whether 0/1 columns carry a prefix that tells their role

    def _beside(self, truth: Table, source: Any) -> Side:
        """A separate table, lined up with the truth by id where both have one, and otherwise row by row."""
        table, *more = open_tables(source, replace(self.reading, columns=None), self.engine)
        if more:
            raise InputError("Separate predictions or scores must be in one file.")
        self.options.id = self.options.id or ("id" if truth.find("id") and table.find("id") else None)
        return lined_up(truth, table, self.options.id)

    def _classes(self, table: Table, role: str, is_alone: bool) -> LabelColumns | None:
        """In a table of its own, a role may be anywhere that labels could be."""
        spec, roles = (
            getattr(self.options, role),
            [self.options.id and table.find(self.options.id), self.options.weight and table.find(self.options.weight)],
        )
        if spec is None and table.label_columns and is_alone:
            return chosen_labels(table, table.label_columns)
        found = class_columns(table, spec, role)
        if found is None and is_alone:
            found = class_columns(table, None, "actual") or infer_labels(table, roles, role)
        return found

    def add(self, table: Table) -> None:
        options = self.options
        guesses = Side(table) if options.predictions is None else self._beside(table, options.predictions)
        scored = self._beside(table, options.scores) if is_source(options.scores) else Side(table)
        key, weight = (
            name and table.column(name, option) for name, option in ((options.id, "id"), (options.weight, "weight"))
        )
        actual = self._classes(table, "actual", guesses.rows is not None or scored.rows is not None)
        predicted = self._classes(guesses.table, "predicted", guesses.rows is not None)
        if scored.rows is None:
            scores = ScoreColumns.find(table, as_spec(options.scores))
        else:
            given = [
                name
                for name in scored.table.columns
                if name != "column0" and not (key and name == scored.table.find(key))
            ]
            scores = ScoreColumns.find(scored.table, given or scored.table.columns)
        if actual is None:
            raise not_found(table, "the true classes are", "--actual")
        if predicted is None and scores is None:
            raise not_found(table, "the predictions are", "--predicted or --scores")
        self._settle_form(table, actual, predicted, scores, guesses.rows is None)
        own = [
            *actual.names,
            *(predicted.names if predicted and guesses.rows is None else []),
            *(scores.names if scores and scored.rows is None else []),
        ]
        if options.threshold is not None:
            predicted = None
        start = self.next_number
        self.store.declare(table.declared_labels or [])

        def classes(columns: LabelColumns, side: Side, batch: pa.Table, row: int) -> tuple[Reduced, list[str]]:
            cells, declared = columns.read(side.table, side.batch(batch, row), row, options.missing)
            if isinstance(cells, CodedLists) and columns.is_one_hot and self.shares_table:
                declared = without_affixes(declared)
                cells = cells._replace(names=pa.array(declared, pa.large_string()))
            return reduce_cells(cells), declared

        def prepare(
            numbered: tuple[int, pa.Table],
        ) -> tuple[dict[str, tuple[Reduced, list[str]]], Any, dict[str, pa.Array]]:
            row, batch = numbered
            sets = {"_set_id": classes(actual, Side(table), batch, row)}
            if predicted:
                sets["_predicted"] = classes(predicted, guesses, batch, row)
            rest = {"instance_id": id_values(table, batch, key, row, start + row)}
            if weight:
                rest["_weight"] = weight_values(table, batch, weight, row)
            if scores and scores.is_lone:
                rest["_score"] = scores.lone(scored.table, scored.batch(batch, row), row)
            listed = (
                scores.listed(scored.table, scored.batch(batch, row), row) if scores and not scores.is_lone else None
            )
            return sets, listed, rest | other_columns(table, batch, {key, weight, *own}, _RESERVED)

        encoded = [
            name for columns in (actual, predicted) if columns and not columns.is_one_hot for name in columns.names
        ]
        for sets, listed, rest in ordered_map(prepare, table.numbered_batches(encoded), self.engine.threads):
            ids = {name: self.store.add_classes(reduced, name == "_set_id") for name, (reduced, _) in sets.items()}
            for _, declared in sets.values():
                self.store.declare(declared)
            self.instances.write(pa.table({**ids, **rest, **(self._score_lists(*listed) if listed else {})}))
            self.next_number += len(ids["_set_id"])

    def _settle_form(
        self,
        table: Table,
        actual: LabelColumns,
        predicted: LabelColumns | None,
        scores: ScoreColumns | None,
        is_one_table: bool,
    ) -> None:
        """Checks that the columns fit each other, and any rows stored before."""
        self.shares_table = bool(is_one_table and (predicted or scores) and (not predicted or predicted.is_one_hot))
        if self.shares_table and not predicted:
            self.shares_table = bool(scores and len(scores.names) > 1 and without_affixes(scores.names) != actual.names)
        if predicted and actual.is_one_hot and predicted.is_one_hot:
            sides = [
                set(without_affixes(side.names) if self.shares_table else side.names) for side in (actual, predicted)
            ]
            if odd := sorted(sides[0] ^ sides[1]):
                raise InputError(
                    f"The truth and the predictions must have the same 0/1 columns, but only one has {listing(odd)}."
                )
        if self.options.threshold is not None and not scores:
            raise InputError("--threshold needs scores. Name them with --scores.")
        form = {
            "predicted": bool(predicted) and self.options.threshold is None,
            "scores": scores and ("lone" if scores.is_lone else "listed"),
        }
        if self.settings.setdefault("form", form) != form:
            raise InputError(f"{table.name} must have predictions and scores in the same form as the rows before it.")
        roles = {"actual": actual, "predicted": predicted, "scores": scores}
        inferred = [
            f"{role} in {listing(found.names, 2)}"
            for role, found in roles.items()
            if found and getattr(self.options, role) is None
        ]
        if inferred and inferred != ['actual in "actual"', 'predicted in "predicted"']:
            self.inferences.setdefault("found " + "; ".join(inferred), table.name)

    def _score_lists(self, labels: CodedLists, scores: np.ndarray) -> dict[str, pa.Array]:
        names = self.store.score_names
        keys = np.array(
            [names.setdefault(name, self.first_key + len(names)) for name in labels.names.to_pylist()], np.int32
        )
        return {
            name: pa.LargeListArray.from_arrays(labels.offsets, values)
            for name, values in (("_score_keys", keys[labels.codes]), ("_scores", scores))
        }

    def finish(self) -> None:
        options, settings, store = self.options, self.settings, self.store
        self.instances.finish()
        if options.id:
            self.instances.require_unique(
                "instance_id", "The id", "Load with no --id if it repeats for each model or fold."
            )
        store.finish()
        if (
            settings.setdefault("multilabel", store.has_lists if options.multilabel is None else options.multilabel)
            is False
        ):
            if store.has_lists and options.multilabel is None:
                raise InputError(
                    f'Dataset "{self.entry.name}" is single-label, so lists of labels cannot be appended to it.'
                )
            check_single_classes(self.engine, self.entry.schema, settings["form"]["predicted"])
        labels = store.score_labels
        if settings["form"]["scores"] == "lone":
            told = options.positive if options.positive is not None else settings.get("positive")
            has_predictions = settings["form"]["predicted"]
            is_optional = has_predictions and options.scores is None
            settings["positive"] = positive_class(
                self.engine, self.entry.schema, told, settings["multilabel"], has_predictions, is_optional
            )
            labels = [settings["positive"]]
            self.keys.clear()
            self.first_key = 1
        elif "" in labels:
            raise InputError("A score has no label.")
        self.keys.write(
            pa.table({"score_key": np.arange(len(labels)) + self.first_key, "label": pa.array(labels, pa.string())})
        )
        for inference, name in self.inferences.items():
            note(f"{name}: {inference}{store.splitting}.")
        settings["options"] = options.to_store() | (
            {"scores": as_spec(options.scores)} if options.scores is not None and not is_source(options.scores) else {}
        )


def load_predictions(engine: Engine, entry: Entry, source: Any, given: Mapping[str, Any]) -> None:
    load = _PredictionLoad(engine, entry, given)
    tables = open_tables(source, load.reading, engine)
    for place, table in enumerate(tables):
        if place and (load.options.predictions is not None or is_source(load.options.scores)):
            raise InputError("With predictions or scores in a file of their own, the truth must be one file too.")
        load.add(table)
    load.finish()
