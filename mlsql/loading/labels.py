"""Loads a label dataset into `_labels`, `_labelsets` and `_instances`."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import pyarrow as pa

from mlsql.catalog import Entry
from mlsql.engine import Engine
from mlsql.errors import InputError
from mlsql.loading.labelsets import LabelsetStore, Reduced, reduce_cells
from mlsql.loading.options import LabelOptions
from mlsql.loading.writer import TableWriter, id_values, other_columns, weight_values
from mlsql.messages import note
from mlsql.parallel import ordered_map
from mlsql.readers.documents import prose_columns
from mlsql.readers.label_columns import USUAL_NAMES, LabelColumns, chosen_labels, infer_labels
from mlsql.readers.sources import open_tables
from mlsql.readers.table import SPARSE_FEATURES, Table

_RESERVED = ("instance_id", "labels", "_set_id", "_weight")


class _LabelLoad:
    def __init__(self, engine: Engine, entry: Entry, given: Mapping[str, Any]) -> None:
        self.engine, self.entry = engine, entry
        self.options = options = LabelOptions.merged(entry.settings.get("options", {}), given)
        self.is_told_labels = given.get("labels") is not None
        self.instances = TableWriter(engine, entry, "_instances")
        options.require_same_keys(entry)
        self.next_number = 0 if options.id else self.instances.next_number("instance_id")
        self.store = LabelsetStore(engine, entry, options.separator, options.ignore_case, options.label_names)
        self.inferences: dict[str, str] = {}

    def tables(self, source: Any) -> Iterable[Table]:
        options = self.options
        named = [options.labels] if isinstance(options.labels, str) else options.labels or []
        reading = options.for_reading(
            self.engine.threads,
            [*named, options.weight, *USUAL_NAMES],
            xml=options.xml,
            missing=options.missing,
            labels=options.labels if self.is_told_labels else None,
        )
        tables = open_tables(source, reading, self.engine)
        if not options.long:
            return tables
        from mlsql.loading.long_form import gathered

        return [gathered(self.engine, tables, options.id, named[0] if named else None, options.weight)]

    def _label_columns(self, table: Table, taken: list[str | None]) -> LabelColumns:
        spec = self.options.labels
        if table.label_columns and (spec is None or not self.is_told_labels or table.declared_labels is not None):
            if table.description:
                self.inferences.setdefault(f"labels are taken {table.description}", table.name)
            return chosen_labels(table, table.label_columns)
        if spec is not None:
            with suppress(*([] if self.is_told_labels else [InputError])):
                return chosen_labels(table, spec)
        columns = infer_labels(table, taken)
        self.inferences.setdefault(columns.describe(), table.name)
        return columns

    def add(self, table: Table) -> None:
        options = self.options
        key = options.id and table.column(options.id, "id")
        weight = options.weight and table.column(options.weight, "weight")
        columns = self._label_columns(table, [key, weight])
        used, start = {key, weight, *columns.names}, self.next_number
        self.store.declare(table.declared_labels or [])

        def prepare(numbered: tuple[int, pa.Table]) -> tuple[Reduced, list[str], dict[str, pa.Array]]:
            row, batch = numbered
            cells, declared = columns.read(table, batch, row, options.missing)
            rest = {"instance_id": id_values(table, batch, key, row, start + row)}
            if weight:
                rest["_weight"] = weight_values(table, batch, weight, row)
            return reduce_cells(cells), declared, rest | other_columns(table, batch, used, _RESERVED)

        batches = table.numbered_batches([] if columns.is_one_hot else columns.names)
        for reduced, declared, rest in ordered_map(prepare, batches, self.engine.threads):
            self.store.declare(declared)
            self.instances.write(pa.table({"_set_id": self.store.add(reduced), **rest}))
            self.next_number += len(reduced.which)
        if table.features is not None and SPARSE_FEATURES in table.columns:
            self.entry.settings["has_sparse_features"] = True
        texts = (
            [table.column(options.text_column, "text-column")] if options.text_column else prose_columns(table, used)
        )
        if len(texts) == 1 and texts[0].lower() not in _RESERVED:
            self.entry.settings.setdefault("text_column", texts[0])
        roles = bool(key) + bool(weight)
        features = len(table.columns) - len(used - {None}) if table.features is None else table.features - roles
        self.entry.settings["features"] = max(features, self.entry.settings.get("features", 0))
        if options.labels is None and not table.label_columns and not columns.is_one_hot:
            self.options.labels = columns.names[0]

    def finish(self) -> None:
        self.instances.finish()
        if self.options.id:
            self.instances.require_unique(
                "instance_id", "The id", "If each row holds one label of an instance, pass --long."
            )
        self.store.finish()
        for inference, name in self.inferences.items():
            note(f"{name}: {inference}{self.store.splitting}.")
        self.entry.settings["options"] = self.options.to_store()


def load_labels(engine: Engine, entry: Entry, source: Any, given: Mapping[str, Any]) -> None:
    load = _LabelLoad(engine, entry, given)
    for table in load.tables(source):
        load.add(table)
    load.finish()
