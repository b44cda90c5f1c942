"""Label similarity and clustering."""

from functools import partial
from typing import Any

import numpy as np

from benchmarks.harness import Case, Job, command
from benchmarks.inputs import DATA, tags_file

tags = partial(tags_file, 2_000_000, 3000, 3, 1.0)
pairs = Case(
    "pairs-sparse", "2 million tag lists over 3,000 labels, from Parquet to Jaccard for co-occurring pairs", inputs=tags
)


def _digest(values: Any) -> Job:
    return lambda: [len(values), float(np.asarray(values).sum())]


@pairs.add("mlsql")
def python() -> Job:
    import mlsql

    return lambda: _digest(mlsql.load_labels(tags(), "tags").similarity(min_cooccurrence=1).arrow()["value"])


@pairs.add("mlsql, SQL macro on the file")
def sql() -> Job:
    import mlsql

    return lambda: _digest(
        mlsql.connect().sql(f"FROM ml_similarity('{tags()}', 'tags', min_cooccurrence := 1)").arrow()["value"]
    )


@pairs.add("mlsql similarity -o pairs.parquet", compared=False)
def shell() -> Job:
    return lambda: command("similarity", tags(), "--min-cooccurrence", 1, "-o", DATA / "pairs.parquet")


@pairs.add("MultiLabelBinarizer and a SciPy product", 5)
def with_scipy() -> Job:
    import pandas as pd
    from sklearn.preprocessing import MultiLabelBinarizer

    def job() -> Job:
        matrix = MultiLabelBinarizer(sparse_output=True).fit_transform(pd.read_parquet(tags())["tags"])
        both = (matrix.T @ matrix).tocoo()
        sizes = both.diagonal()
        return _digest(both.data / (sizes[both.row] + sizes[both.col] - both.data))

    return job


@pairs.add("Polars self-join", 2)
def with_polars() -> Job:
    import polars as pl

    def job() -> Job:
        long = (
            pl.scan_parquet(tags())
            .with_row_index()
            .explode("tags")
            .with_columns(pl.col("tags").cast(pl.Categorical))
            .collect()
            .lazy()
        )
        sizes = long.group_by("tags").len("size")
        both = long.join(long, on="index").group_by("tags", "tags_right").len("a")
        cells = both.join(sizes, on="tags").join(sizes, left_on="tags_right", right_on="tags", suffix="_y")
        return _digest(
            cells.with_columns(value=pl.col("a") / (pl.col("size") + pl.col("size_y") - pl.col("a"))).collect()["value"]
        )

    return job


dense = Case("pairs-dense", "a 300,000 × 150 DataFrame at 20%, to the Jaccard matrix")


def _frame() -> Any:
    import pandas as pd

    return pd.DataFrame((np.random.default_rng(0).random((300_000, 150)) < 0.2).astype(np.int8)).add_prefix("tag_")


@dense.add("mlsql")
def dense_python() -> Job:
    import mlsql

    frame = _frame()
    return lambda: mlsql.load_labels(frame, "tag_*").similarity().matrix().to_numpy().sum()


@dense.add("SciPy pdist", 5)
def dense_pdist() -> Job:
    from scipy.spatial.distance import pdist, squareform

    frame = _frame()
    return lambda: (1 - squareform(pdist(np.ascontiguousarray(frame.to_numpy(bool).T), "jaccard"))).sum()


@dense.add("a bare BLAS product")
def dense_blas() -> Job:
    frame = _frame()

    def job() -> float:
        matrix = frame.to_numpy(np.float32)
        both = (matrix.T @ matrix).astype(float)
        return (both / (both.diagonal()[:, None] + both.diagonal() - both)).sum()

    return job


many = partial(tags_file, 1_000_000, 100_000, 5, 0.9)
top = Case("pairs-top", "1 million instances over 100,000 labels, to each label's top 10", 1, 2000, inputs=many)
for measure in ("jaccard", "sokal_michener"):

    @top.add(f"mlsql, {measure}")
    def top_ten(measure: str = measure) -> Job:
        import mlsql

        return lambda: len(mlsql.load_labels(many(), "tags").similarity(measure, top_k=10).arrow())


clustering = Case("cluster", "5,000 items of 50 numbers, to a ward.D2 tree")
POINTS = np.random.default_rng(0).normal(size=(5000, 50))


@clustering.add("mlsql")
def cluster_python() -> Job:
    import pyarrow as pa

    import mlsql

    db, (rows, columns) = mlsql.connect(), np.indices(POINTS.shape).reshape(2, -1)
    db.connection.register("cells", pa.table({"r": rows, "c": columns, "v": POINTS.ravel()}))
    return lambda: db.sql("SELECT max(height) AS top FROM ml_hclust('cells', 'r', 'c', 'v')").rows()[0]["top"]


@clustering.add("SciPy", 1 / 1.3)
def cluster_scipy() -> Job:
    from scipy.cluster.hierarchy import linkage

    return lambda: linkage(POINTS, "ward")[-1, 2]
