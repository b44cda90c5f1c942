"""Data larger than memory: the limit is 1 GB, and the whole may take at most 12 times as long as a tenth."""

import itertools
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.evaluation import class_pairs
from benchmarks.harness import Case, Job, command
from benchmarks.inputs import DATA, chunk_sizes, parquet, tags_file
from benchmarks.text import documents


def predictions_file(rows: int) -> Path:
    chance, names = np.random.default_rng(0), pa.array([f"class {number}" for number in range(20)])
    pairs = (class_pairs(chance, size) for size in chunk_sizes(rows))
    return parquet(
        f"predictions_{rows}",
        lambda: (pa.table(list(map(names.take, pair)), names=["actual", "predicted"]) for pair in pairs),
    )


def text_file(megabytes: int) -> Path:
    """The same real text, over and over, in row groups of 10 MB."""

    def chunks() -> list[pa.Table]:
        texts = itertools.cycle(documents(2500))
        return [pa.table({"text": list(itertools.islice(texts, 4000))}) for _ in range(megabytes // 10)]

    return parquet(f"text_{megabytes}", chunks)


def growth(name: str, title: str, source: Callable[[int], Path], size: int, *arguments: object) -> None:
    case = Case(
        f"large-{name}", f"{title}, with --memory-limit 1GB", 1, 2000, True, lambda: (source(size // 10), source(size))
    )

    def run(amount: int) -> Job:
        return lambda: len(command(name, source(amount), "--memory-limit", "1GB", *arguments))

    case.add("mlsql, the whole")(partial(run, size))
    case.add("mlsql, a tenth", 1 / 12, compared=False)(partial(run, size // 10))


growth("profile", "100 million tag lists over 500 labels", lambda rows: tags_file(rows, 500, 2.5, 1.2), 100_000_000)
growth("evaluate", "200 million predictions", predictions_file, 200_000_000)
growth("tfidf", "1 GB of text, to a Parquet file of weights", text_file, 1000, "-o", DATA / "weights.parquet")
