"""Holds Arrow batches for a second pass: in memory while they are few, and on disk after that."""

import tempfile
import weakref
from collections.abc import Iterator
from pathlib import Path
from shutil import rmtree

import pyarrow as pa

_MEMORY_BYTES = 192 << 20


class Spool:
    def __init__(self) -> None:
        self._batches: list[pa.Table | Path] = []
        self._held = 0
        self._folder: Path | None = None

    def add(self, batch: pa.Table) -> None:
        self._held += batch.get_total_buffer_size()
        if self._held <= _MEMORY_BYTES:
            self._batches.append(batch)
            return
        if self._folder is None:
            self._folder = Path(tempfile.mkdtemp(prefix="mlsql-"))
            weakref.finalize(self, rmtree, self._folder, ignore_errors=True)
        path = self._folder / str(len(self._batches))
        with pa.ipc.new_stream(str(path), batch.schema) as writer:
            writer.write_table(batch)
        self._batches.append(path)

    def __iter__(self) -> Iterator[pa.Table]:
        for batch in self._batches:
            if isinstance(batch, Path):
                with pa.OSFile(str(batch)) as file:
                    batch = pa.ipc.open_stream(file).read_all()
            yield batch
