"""Term weights and neighbours. The text is Debian's linux-doc-6.1 and dict-gcide."""

import gzip
import itertools
import math
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.harness import Case, Job, command
from benchmarks.inputs import DATA, parquet

WORD = r"[^\W_]+"
_TO_CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопщрстувшжыз")


@cache
def real_text() -> str:
    """Some 60 MB of English, in ASCII so that every tool's rule gives the same tokens."""
    files = [*sorted(Path("/usr/share/doc/linux-doc-6.1").rglob("*.rst.gz")), Path("/usr/share/dictd/gcide.dict.dz")]
    if not files[-1].exists() or len(files) < 2:
        raise SystemExit("These benchmarks need: apt-get install linux-doc-6.1 dict-gcide")
    return "".join(gzip.decompress(file.read_bytes()).decode("ascii", "ignore") for file in files)


def documents(length: int, count: int | None = None) -> list[str]:
    text = real_text()
    return [text[start : start + length] for start in itertools.islice(range(0, len(text), length), count)]


def text_file(name: str, texts: Callable[[], list[str]]) -> Path:
    return parquet(name, lambda: [pa.table({"text": texts()})])


def folder() -> Path:
    path = DATA / "small_files"
    if not path.exists():
        path.mkdir(parents=True)
        for number, text in enumerate(documents(2000, 10_000)):
            (path / f"{number}.txt").write_text(text)
    return path


def _digest(weights: Any) -> Job:
    return lambda: [len(weights), float(np.asarray(weights).sum())]


def weigh(name: str, title: str, source: Callable[[], Path], targets: tuple[float | None, ...] = (None, None)) -> None:
    case = Case(name, f"{title}, to all weights", inputs=source)

    def texts() -> list[str]:
        return (
            [file.read_text() for file in source().iterdir()]
            if source().is_dir()
            else pq.read_table(source())["text"].to_pylist()
        )

    @case.add("mlsql")
    def python() -> Job:
        import mlsql

        return lambda: _digest(mlsql.load_corpus(source()).tfidf("sklearn", norm="none").arrow()["weight"])

    if name == "text-english":

        @case.add("mlsql, SQL macro on the file")
        def sql() -> Job:
            import mlsql

            numbered = f"WITH texts AS (SELECT row_number() OVER () AS id, text FROM '{source()}')"
            query = f"{numbered} FROM ml_tfidf('texts', 'id', 'text', scheme := 'sklearn', norm := 'none')"
            return lambda: _digest(mlsql.connect().sql(query).arrow()["weight"])

        @case.add("mlsql tfidf -o weights.parquet", compared=False)
        def shell() -> Job:
            return lambda: command("tfidf", source(), "-o", DATA / "weights.parquet")

    @case.add("TfidfVectorizer", targets[0])
    def with_sklearn() -> Job:
        from sklearn.feature_extraction.text import TfidfVectorizer

        return lambda: _digest(TfidfVectorizer(token_pattern=WORD, norm=None).fit_transform(texts()).data)

    @case.add("Polars", targets[1])
    def with_polars() -> Job:
        import polars as pl

        def job() -> Job:
            frame = pl.DataFrame({"text": texts()}) if source().is_dir() else pl.read_parquet(source())
            words = pl.col("text").str.to_lowercase().str.extract_all(WORD).alias("term")
            counts = (
                frame.lazy()
                .select(words)
                .with_row_index()
                .explode("term")
                .drop_nulls()
                .group_by("index", "term")
                .len("tf")
            )
            idf = math.log(1 + len(frame)) - (1 + pl.len().over("term")).log() + 1
            return _digest(counts.with_columns(weight=pl.col("tf") * idf).collect()["weight"])

        return job


english = partial(text_file, "english", lambda: documents(3000))
weigh("text-english", "English in 3 kB documents, from Parquet", english, (5, 2))
cyrillic = partial(
    text_file, "cyrillic", lambda: [text.lower().translate(_TO_CYRILLIC) for text in documents(3000, 11_000)]
)
weigh("text-cyrillic", "50 MB of it spelt in Cyrillic", cyrillic)
weigh("text-files", "a folder of 10,000 files of 2 kB", folder)

short = partial(text_file, "short", lambda: documents(200, 50_000))
nearest = Case("text-neighbors", "ten neighbours for each of 50,000 short documents", 1, 1000, inputs=short)


@nearest.add("mlsql")
def neighbors_python() -> Job:
    import mlsql

    return lambda: mlsql.load_corpus(short()).neighbors(10, "sklearn").arrow()["value"].to_numpy().sum()


@nearest.add("TfidfVectorizer and sparse-dot-topn", 1 / 1.2)
def neighbors_direct() -> Job:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sparse_dot_topn import sp_matmul_topn

    def job() -> float:
        weights = TfidfVectorizer(token_pattern=WORD).fit_transform(pq.read_table(short())["text"].to_pylist())
        best = sp_matmul_topn(weights, weights.T.tocsr(), 11, n_threads=2)
        return best.sum() - (weights.getnnz(axis=1) > 0).sum()

    return job
