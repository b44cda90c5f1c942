"""Joins a table of document properties to documents by name."""

import unicodedata
from collections.abc import Collection
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlsql.arrays import to_numpy, whole
from mlsql.engine import Engine
from mlsql.errors import InputError, counted, listing
from mlsql.loading.writer import other_columns
from mlsql.messages import note
from mlsql.readers.sources import open_tables
from mlsql.readers.table import ReadOptions, folded

_KEY_NAMES = frozenset(["document", "doc", "doc_id", "id", "name", "file", "filename", "file_name"])


def _as_names(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Names as they are compared: a file's name stands for its document."""
    texts = pc.replace_substring_regex(
        pc.utf8_trim_whitespace(whole(column).cast(pa.string())), r"(?i)\.(txt|text|md|rst)$", ""
    )
    return pa.array([text and unicodedata.normalize("NFC", text) for text in texts.to_pylist()], pa.string())


class Metadata:
    def __init__(self, engine: Engine, source: Any, reserved: Collection[str]) -> None:
        self.table, *more = open_tables(source, ReadOptions(expected=_KEY_NAMES), engine)
        if more:
            raise InputError("--metadata takes one table.")
        self.rows, self.reserved = pa.concat_tables(self.table.read([]), promote_options="permissive"), reserved
        self._keys: pa.Array | None = None
        self._is_used = np.zeros(len(self.rows), bool)
        self._unmatched: list[str] = []

    def _choose_key(self, names: pa.Array) -> pa.Array:
        """The column that names the most documents."""
        plain = [field.name for field in self.rows.schema if not pa.types.is_nested(field.type)]
        matches = {name: pc.sum(pc.is_in(names, _as_names(self.rows[name]))).as_py() or 0 for name in plain}
        key = max(plain, key=lambda name: (matches[name], folded(name) in _KEY_NAMES), default=None)
        if key is None or not (matches[key] or folded(key) in _KEY_NAMES):
            raise InputError(
                f"No column of {self.table.name} holds the documents' names, such as {listing(names[:2].to_pylist())}."
            )
        keys = _as_names(self.rows[key])
        if repeated := [pair["values"] for pair in keys.drop_null().value_counts().to_pylist() if pair["counts"] > 1]:
            raise InputError(f"{self.table.name} has more than one row for {listing(repeated)}.")
        self._columns = other_columns(self.table, self.rows, [key], self.reserved)
        return keys

    def columns_for(self, documents: pa.Array) -> dict[str, pa.ChunkedArray]:
        names = _as_names(documents)
        if self._keys is None:
            self._keys = self._choose_key(names)
        places = pc.index_in(names, self._keys)
        self._is_used[to_numpy(places.drop_null())] = True
        self._unmatched += names.filter(places.is_null()).to_pylist()
        return {name: column.take(places) for name, column in self._columns.items()}

    def report(self) -> None:
        if self._unmatched:
            note(
                f"{self.table.name} has no row for {counted(len(self._unmatched), 'document')}: "
                f"{listing(self._unmatched, 5)}."
            )
        if self._keys is not None and (spare := self._keys.filter(~self._is_used).to_pylist()):
            note(f"{self.table.name} has {counted(len(spare), 'row')} for no document: {listing(spare, 5)}.")
