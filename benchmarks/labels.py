"""Loading and profiling label datasets."""

import bz2
import json
import subprocess
import sys
from functools import partial

from benchmarks.harness import Case, Job, command
from benchmarks.inputs import SHARED, tags_file


def count_labelsets(
    name: str, title: str, shape: tuple[int, int, float, float], targets: tuple[float | None, ...]
) -> None:
    path = partial(tags_file, *shape)
    case = Case(name, f"{title}, from Parquet to labelset and label counts", inputs=path)

    @case.add("mlsql")
    def python() -> Job:
        import mlsql

        def job() -> list[int]:
            dataset = mlsql.load_labels(path(), "tags")
            sets, labels = (
                result.arrow()
                for result in (
                    dataset.labelsets().select("labels, frequency"),
                    dataset.label_stats().select("label, frequency"),
                )
            )
            return [len(sets), sets["frequency"][0].as_py(), len(labels), labels["frequency"][0].as_py()]

        return job

    @case.add("mlsql, every column of both views")
    def whole_views() -> Job:
        import mlsql

        def job() -> list[int]:
            dataset = mlsql.load_labels(path(), "tags")
            sets, labels = dataset.labelsets().arrow(), dataset.label_stats().arrow()
            return [len(sets), sets["frequency"][0].as_py(), len(labels), labels["frequency"][0].as_py()]

        return job

    @case.add("mlsql, SQL macros on the file")
    def sql() -> Job:
        import mlsql

        def job() -> list[int]:
            db = mlsql.connect()
            sets = db.sql(f"SELECT labels, frequency FROM ml_labelsets('{path()}', 'tags')").arrow()
            labels = db.sql(f"SELECT label, frequency FROM ml_label_stats('{path()}', 'tags')").arrow()
            return [len(sets), sets["frequency"][0].as_py(), len(labels), labels["frequency"][0].as_py()]

        return job

    @case.add("mlsql profile, the whole summary", compared=False)
    def shell() -> Job:
        return lambda: json.loads(command("profile", path(), "--format", "json"))[0]["labelsets"]

    @case.add("pandas", targets[0])
    def with_pandas() -> Job:
        import pandas as pd

        def job() -> list[int]:
            tags = pd.read_parquet(path())["tags"]
            sets, labels = tags.map(lambda cell: tuple(sorted(set(cell)))).value_counts(), tags.explode().value_counts()
            return [len(sets), sets.iloc[0], len(labels), labels.iloc[0]]

        return job

    @case.add("Polars", targets[1])
    def with_polars() -> Job:
        import polars as pl

        def job() -> list[int]:
            tags = pl.scan_parquet(path()).select(pl.col("tags").list.unique().list.sort())
            sets = tags.group_by("tags").len().sort("len", descending=True).collect()
            labels = sets.explode("tags").group_by("tags").agg(pl.col("len").sum()).sort("len", descending=True)
            return [len(sets), sets["len"][0], len(labels), labels["len"][0]]

        return job


count_labelsets("labels-5m", "5 million tag lists over 50 labels", (5_000_000, 50, 2.5, 1.0), (10, 3))
count_labelsets("labels-3m", "3 million tag lists over 500 labels", (3_000_000, 500, 2.5, 1.2), (10, 3))
count_labelsets(
    "labels-distinct", "3 million tag lists, most of them distinct", (3_000_000, 3000, 5, 0.8), (None, None)
)


def summarise_arff(name: str, file: str) -> None:
    case = Case(name, f"{file} loaded and summarised, against parsing alone")

    @case.add("mlsql")
    def python() -> Job:
        import mlsql

        return lambda: mlsql.load_labels(SHARED / file).summary().rows()[0]["instances"]

    @case.add("liac-arff", 2)
    def liac() -> Job:
        import arff

        def job() -> int:
            with (bz2.open if file.endswith("bz2") else open)(SHARED / file, "rt") as text:
                return len(arff.load(text, return_type=arff.LOD)["data"])

        return job


summarise_arff("arff-delicious", "mulan/delicious.arff")
summarise_arff("arff-imdb", "meka/Imdb.arff.bz2")

start = Case("start-up", "`mlsql profile flags.arff`, against importing the libraries", repeats=7)
start.add("mlsql")(lambda: lambda: command("profile", SHARED / "mulan/flags.arff"))
start.add("import duckdb, pyarrow, numpy", 1 / 3, compared=False)(
    lambda: lambda: subprocess.run([sys.executable, "-c", "import duckdb, pyarrow, numpy"], check=True).returncode
)
