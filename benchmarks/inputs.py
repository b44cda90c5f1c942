"""Seeded inputs, made once and kept in benchmarks/data."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

DATA = Path(__file__).parent / "data"
SHARED = Path(__file__).resolve().parents[2] / "shared/data"
_CHUNK = 1_000_000


def parquet(name: str, chunks: Callable[[], Iterable[pa.Table]]) -> Path:
    path = DATA / f"{name}.parquet"
    if not path.exists():
        DATA.mkdir(exist_ok=True)
        tables = iter(chunks())
        first, draft = next(tables), path.with_suffix(".draft")
        with pq.ParquetWriter(draft, first.schema) as writer:
            writer.write_table(first)
            for table in tables:
                writer.write_table(table)
        draft.rename(path)
    return path


def chunk_sizes(rows: int) -> list[int]:
    return [min(_CHUNK, rows - start) for start in range(0, rows, _CHUNK)]


def zipf(chance: np.random.Generator, values: int, draws: int, exponent: float = 1.0) -> np.ndarray:
    weights = np.cumsum(np.arange(1, values + 1) ** -exponent)
    return np.searchsorted(weights, chance.random(draws) * weights[-1])


def tag_lists(
    chance: np.random.Generator, rows: int, labels: int, mean: float, exponent: float = 1.0, prefix: str = "tag"
) -> pa.Array:
    """Lists of distinct tags in no order, with Zipf frequencies."""
    owners = np.repeat(np.arange(rows), 1 + chance.poisson(mean - 1, rows))
    keys = np.unique(owners * labels + zipf(chance, labels, len(owners), exponent))
    keys = keys[np.argsort(keys // labels + chance.random(len(keys)))]
    names = pa.array([f"{prefix}{number}" for number in range(labels)])
    return pa.ListArray.from_arrays(np.searchsorted(keys // labels, np.arange(rows + 1)), names.take(keys % labels))


def tags_file(rows: int, labels: int, mean: float, exponent: float = 1.0) -> Path:
    chance = np.random.default_rng(0)
    return parquet(
        f"tags_{rows}_{labels}_{mean}_{exponent}",
        lambda: (pa.table({"tags": tag_lists(chance, size, labels, mean, exponent)}) for size in chunk_sizes(rows)),
    )
