"""Reduces label cells to integer labelsets, and stores them with their labels.

Each batch is reduced by itself, so memory follows the batch and not the source. Equal labelsets from different
batches keep separate ids; the SQL that counts them adds them up.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlsql.arrays import CodedLists, encode, to_numpy
from mlsql.catalog import Entry
from mlsql.engine import Engine
from mlsql.errors import InputError, listing
from mlsql.loading.writer import TableWriter
from mlsql.messages import note
from mlsql.parallel import ordered_map
from mlsql.quoting import call, literal
from mlsql.readers.label_columns import Cells
from mlsql.readers.spool import Spool

CELLS = "temp._mlsql_cells"


class Reduced(NamedTuple):
    """A batch's distinct cells, and which of them each row holds."""

    which: np.ndarray
    distinct: Cells


def reduce_cells(cells: Cells) -> Reduced:
    """Touches no database, and so may run on any thread."""
    if isinstance(cells, CodedLists):
        return Reduced(*cells.as_sets().distinct())
    which, texts = encode(cells)
    return Reduced(which, texts.cast(pa.large_string()))


class LabelsetStore:
    def __init__(
        self, engine: Engine, entry: Entry, separator: str | None, ignore_case: bool, label_names: list[str] | None
    ) -> None:
        self.engine, self.separator, self.ignore_case, self.label_names = engine, separator, ignore_case, label_names
        self._labels = TableWriter(engine, entry, "_labels")
        self._sets = TableWriter(engine, entry, "_labelsets")
        self._next_id = self._sets.next_number("set_id")
        self._lists = Spool()
        self._spellings: list[pa.Array] = []
        self._declared: dict[str, None] = {}
        self._has_text = False
        self.splitting = ""  # how text cells were split, once that is known

    def declare(self, labels: list[str]) -> None:
        self._declared.update(dict.fromkeys(labels))

    def add(self, reduced: Reduced) -> np.ndarray:
        """The labelset id of each row."""
        first, cells = self._next_id, reduced.distinct
        self._next_id += len(cells.offsets) - 1 if isinstance(cells, CodedLists) else len(cells)
        ids = pa.array(np.arange(first, self._next_id, dtype=np.int32))
        if isinstance(cells, CodedLists):
            self._keep(ids, cells)
        else:
            used = np.bincount(reduced.which, minlength=len(cells)) > 0
            with self.engine.scanning(pa.table({"set_id": ids, "cell": cells}).filter(used)) as name:
                self.engine.run(
                    f"INSERT INTO {CELLS} FROM {name}"
                    if self._has_text
                    else f"CREATE TEMP TABLE {CELLS} AS FROM {name}"
                )
            self._has_text = True
        return reduced.which + np.int32(first)

    def _keep(self, ids: pa.Array, lists: CodedLists) -> None:
        self._spellings.append(lists.names.filter(np.bincount(lists.codes, minlength=len(lists.names)) > 0))
        codes = pa.LargeListArray.from_arrays(lists.offsets, lists.codes)
        self._lists.add(pa.table({"set_id": ids, "codes": codes}))
        self._lists.add(pa.table({"names": lists.names}))

    def _kept(self) -> Iterator[tuple[pa.Array, CodedLists]]:
        batches = iter(self._lists)
        for sets, names in zip(batches, batches, strict=True):
            codes = sets["codes"].chunk(0) if len(sets) else pa.array([], sets["codes"].type)
            yield sets["set_id"], CodedLists(to_numpy(codes.offsets), to_numpy(codes.values), names["names"])

    def _pieces_query(self) -> str:
        """The query that splits the cells of text."""
        if self._labels.exists and self.separator is None:  # a stored label with a comma in it stays whole
            self.engine.run(
                f"INSERT INTO {CELLS} SELECT -1, label || '|' FROM {self._labels.target} WHERE regexp_matches(label, "
                "'^[^|]*[;,][^|]*$')"
            )
        if self.separator is None:
            mark = self.engine.value(
                f"SELECT _ml_separator(min(_ml_separator_rank(cell))) FROM {CELLS} "
                "HAVING min(_ml_separator_rank(cell)) > 0"
            )
            self.splitting = f', split on "{mark}"' if mark else ""
        return f"SELECT set_id, pieces {call('_ml_split_cells', CELLS, self.separator)} WHERE set_id >= 0"

    def _split_text(self) -> None:
        for batch in self.engine.batches(self._pieces_query()):
            self._keep(batch["set_id"], CodedLists.from_arrow(batch["pieces"]))
        self.engine.run(f"DROP TABLE {CELLS}")

    def _meanings(self, spellings: list[str]) -> list[str]:
        """With `label_names`, a label is one of those names or its number from 0."""
        if self.label_names is None:
            return spellings
        known = {name: name for name in self.label_names} | {"": ""}
        if not all(spelling.strip() in known for spelling in spellings):
            known |= {str(place): name for place, name in enumerate(self.label_names)}
        if unknown := [spelling for spelling in spellings if spelling.strip() not in known]:
            raise InputError(
                f"--label-names has {len(self.label_names)} names, for the labels 0 to {len(self.label_names) - 1}, "
                f"but the data also has {listing(unknown)}."
            )
        return [known[spelling.strip()] for spelling in spellings]

    def _meant(self, spellings: pa.Array) -> pa.Array:
        return (
            spellings if self.label_names is None else pa.array(self._meanings(spellings.to_pylist()), spellings.type)
        )

    def _vocabulary(self, spellings: pa.Array) -> pa.Table:
        """The label and its id for each stored label, then each declared one, then each spelling."""
        stored = (
            self.engine.rows(f"SELECT label, declared FROM {self._labels.target} ORDER BY label_id")
            if self._labels.exists
            else []
        )
        declared = [*(self.label_names or []), *self._meanings(list(self._declared))]
        meant = self._meant(spellings)
        known = pa.array([*(label for label, _ in stored), *declared], spellings.type)
        is_declared = np.zeros(len(known) + len(meant), bool)
        is_declared[: len(known)] = [*(flag for _, flag in stored), *itertools.repeat(True, len(declared))]
        entries = {
            "place": np.arange(len(is_declared)),
            "piece": pa.concat_arrays([known, meant]),
            "declared": is_declared,
        }
        with self.engine.scanning(pa.table(entries)) as name:
            return self.engine.arrow(call("_ml_vocabulary", name, self.ignore_case))

    def finish(self) -> None:
        if self._has_text:
            self._split_text()
        spellings = pa.concat_arrays([pa.array([], pa.large_string()), *self._spellings]).unique().drop_null()
        vocabulary = self._vocabulary(spellings)
        ids = to_numpy(vocabulary["label_id"].fill_null(0))
        old_ids = ids[: self._labels.next_number("label_id - 1")]
        if (old_ids != np.arange(1, len(old_ids) + 1)).any():
            renumbered = (
                f"list_sort(list_transform(label_ids, lambda id: ({literal(old_ids.tolist())}::INTEGER[])[id]))"
            )
            self.engine.run(
                f"CREATE OR REPLACE TABLE {self._sets.target} AS SELECT set_id, {renumbered} AS label_ids "
                f"FROM {self._sets.target}"
            )
        present, firsts = np.unique(ids, return_index=True)
        labels = vocabulary.take(firsts[present > 0])
        self._labels.clear()
        self._labels.write(labels)
        id_of_spelling = np.append(ids[len(ids) - len(spellings) :], np.int32(0))

        def renumber(kept: tuple[pa.Array, CodedLists]) -> pa.Table:
            set_ids, lists = kept
            id_of_code = id_of_spelling[to_numpy(pc.index_in(lists.names, spellings).fill_null(len(spellings)))]
            lists = CodedLists(lists.offsets, id_of_code[lists.codes], labels["label"])
            lists = (lists if lists.codes.all() else lists.where(lists.codes > 0)).as_sets()
            return pa.table({"set_id": set_ids, "label_ids": pa.LargeListArray.from_arrays(lists.offsets, lists.codes)})

        for sets in ordered_map(renumber, self._kept(), self.engine.threads):
            self._sets.write(sets)
        if not self._sets.exists:
            self._sets.write(pa.schema({"set_id": pa.int32(), "label_ids": pa.large_list(pa.int32())}).empty_table())
        self._report_doubts(labels["label"])

    def _report_doubts(self, labels: pa.ChunkedArray) -> None:
        codes, lowered = encode(pc.utf8_lower(labels))
        if len(lowered) < len(labels):
            twins = np.flatnonzero(np.bincount(codes)[codes] > 1)
            names = labels.take(twins[np.argsort(codes[twins], kind="stable")]).to_pylist()
            note(
                f"Labels that differ only in case are kept apart: {listing(names)}. To merge them, pass --ignore-case."
            )
        if self.splitting and len(marked := labels.filter(pc.match_substring_regex(labels, "[;,]"))):
            note(
                f"Some labels hold a comma or semicolon, and are kept whole: {listing(marked.to_pylist(), 3)}. "
                "See --separator."
            )
