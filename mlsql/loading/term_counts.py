"""Stores term counts, giving each term one id across batches and appends."""

import numpy as np
import pyarrow as pa

from mlsql.arrays import encode, whole
from mlsql.catalog import Entry
from mlsql.engine import Engine
from mlsql.loading.writer import TableWriter

_PENDING_COUNTS = 8_000_000


class CountStore:
    def __init__(self, engine: Engine, entry: Entry) -> None:
        self._terms, self._counts = TableWriter(engine, entry, "_terms"), TableWriter(engine, entry, "_counts")
        stored = (
            engine.arrow(f"SELECT term FROM {self._terms.target} ORDER BY term_id")["term"]
            if self._terms.exists
            else pa.array([])
        )
        self._vocabulary = whole(stored).cast(pa.large_string())
        self._pending: list[tuple[np.ndarray, np.ndarray, np.ndarray, pa.Array]] = []

    def add(self, documents: np.ndarray, codes: np.ndarray, counts: np.ndarray, names: pa.Array) -> None:
        self._pending.append((documents, codes, counts, names))
        if sum(len(batch[0]) for batch in self._pending) >= max(_PENDING_COUNTS, 4 * len(self._vocabulary)):
            self.flush()

    def flush(self) -> None:
        """Known terms come first in the encoding, and so keep their ids."""
        known = start = len(self._vocabulary)
        ids, self._vocabulary = encode(pa.concat_arrays([self._vocabulary, *(names for *_, names in self._pending)]))
        self._terms.write(
            pa.table(
                {"term_id": np.arange(known, len(self._vocabulary), dtype=np.int32), "term": self._vocabulary[known:]}
            )
        )
        tables = []
        for documents, codes, counts, names in self._pending:
            tables.append(pa.table({"document_id": documents, "term_id": ids[start:][codes], "tf": counts}))
            start += len(names)
        self._pending = []
        empty = pa.schema(dict.fromkeys(["document_id", "term_id", "tf"], pa.int32())).empty_table()
        self._counts.write(pa.concat_tables([empty, *tables], promote_options="permissive"))
