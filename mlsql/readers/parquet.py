"""Reads Parquet a few row groups at a time, keeping repeated text dictionary-encoded."""

from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.parquet as pq

from mlsql.errors import InputError
from mlsql.parallel import ordered_map
from mlsql.readers.files import File
from mlsql.readers.table import BATCH_ROWS, ReadOptions, Table

_BATCH_BYTES = 12 << 20


def _runs(metadata: pq.FileMetaData, most_rows: int) -> Iterator[list[int]]:
    """Neighbouring row groups that together make about one batch."""
    run: list[int] = []
    rows = size = 0
    for index in range(metadata.num_row_groups):
        group = metadata.row_group(index)
        if run and (rows + group.num_rows > most_rows or size + group.total_byte_size > _BATCH_BYTES):
            yield run
            run, rows, size = [], 0, 0
        run.append(index)
        rows, size = rows + group.num_rows, size + group.total_byte_size
    if run:
        yield run


def read_parquet(file: File, options: ReadOptions) -> Table:
    def failure(error: Exception) -> InputError:
        return InputError(f"{file.name} cannot be read as Parquet: {error}")

    try:
        opened = pq.ParquetFile(file.path, buffer_size=1 << 20, pre_buffer=False)
        metadata, empty = opened.metadata, opened.schema_arrow.empty_table()
        first = next(opened.iter_batches(1000, [0]), None) if metadata.num_row_groups else None
    except (pa.ArrowException, OSError) as error:
        raise failure(error) from None

    def read(encoded: Sequence[str]) -> Iterator[pa.Table]:
        leaves = [metadata.schema.column(index).path for index in range(metadata.num_columns)]
        paths = [path for path in leaves if any(path == name or path.startswith(f"{name}.list.") for name in encoded)]

        def batches_of(run: list[int]) -> Iterator[pa.Table]:
            own = pq.ParquetFile(
                file.path, metadata=metadata, read_dictionary=paths, buffer_size=1 << 20, pre_buffer=False
            )
            group = metadata.row_group(run[0])
            if group.total_byte_size <= 2 * _BATCH_BYTES and group.num_rows <= 2 * BATCH_ROWS:
                return iter(
                    [pa.concat_tables(own.read_row_group(index, use_threads=options.threads > 1) for index in run)]
                )
            rows = min(BATCH_ROWS, max(1, group.num_rows * _BATCH_BYTES // max(1, group.total_byte_size)))
            return (
                pa.Table.from_batches([batch]) for batch in own.iter_batches(rows, run, use_threads=options.threads > 1)
            )

        try:
            for batches in ordered_map(batches_of, _runs(metadata, BATCH_ROWS), options.threads):
                yield from batches
        except (pa.ArrowException, OSError) as error:
            raise failure(error) from None

    if not metadata.num_rows:
        return Table.of(file.name, empty)
    return Table(file.name, empty if first is None else pa.Table.from_batches([first]), read)
