"""The tasks on label datasets. The labels are in column `tags`."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from scipy.stats import chi2, chi2_contingency, false_discovery_control
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import chi2 as term_chi2
from sklearn.preprocessing import MultiLabelBinarizer

from benchmarks.survey.task import Task
from mlsql import library


def frame(path: Path) -> pd.DataFrame:
    if path.suffix == ".parquet":
        return pd.read_parquet(path)
    rows = pd.read_csv(path)
    return rows.assign(tags=rows["tags"].str.split("|"))


def lazy(path: Path) -> pl.LazyFrame:
    if path.suffix == ".parquet":
        return pl.scan_parquet(path)
    return pl.scan_csv(path).with_columns(pl.col("tags").str.split("|"))


def indicator(path: Path) -> tuple[Any, np.ndarray]:
    binarizer = MultiLabelBinarizer(sparse_output=True)
    return binarizer.fit_transform(frame(path)["tags"]), binarizer.classes_


def labelsets(path: Path) -> pd.Series:
    return frame(path)["tags"].map(lambda cell: "|".join(sorted(cell))).value_counts()


def polars_labelsets(path: Path) -> pl.DataFrame:
    sets = lazy(path).group_by(pl.col("tags").list.sort().list.join("|")).len()
    return sets.sort("len", "tags", descending=[True, False]).collect()


def scumble(path: Path) -> pd.DataFrame:
    long = frame(path)["tags"].explode().to_frame()
    counts = long["tags"].value_counts()
    long["ir"] = long["tags"].map(counts.max() / counts)
    long["scumble"] = 1 - np.exp(np.log(long["ir"]).groupby(level=0).mean()) / long["ir"].groupby(level=0).mean()
    return long


def label_stats(path: Path) -> pd.DataFrame:
    return scumble(path).groupby("tags")["scumble"].agg(["size", "mean", "std"])


def together(path: Path) -> tuple[pd.DataFrame, int]:
    matrix, names = indicator(path)
    return pd.DataFrame((matrix.T @ matrix).toarray(), names, names), matrix.shape[0]


def jaccard(path: Path) -> pd.DataFrame:
    both = together(path)[0]
    return both / (np.add.outer(np.diag(both), np.diag(both)) - both)


def cells(path: Path) -> pd.DataFrame:
    both, instances = together(path)
    pairs, sizes = both.stack().rename("a").rename_axis(["x", "y"]).reset_index(), np.diag(both)
    pairs["b"], pairs["c"] = np.repeat(sizes, len(sizes)) - pairs.a, np.tile(sizes, len(sizes)) - pairs.a
    return pairs.assign(d=instances - pairs.a - pairs.b - pairs.c)


def contingency(path: Path) -> pd.DataFrame:
    pairs = cells(path)
    sums = {first + second: pairs[first] + pairs[second] for first, second in ("ab", "ac", "ad", "bc", "bd", "cd")}
    return pairs.assign(n=sums["ab"] + sums["cd"], **sums)


def common_measures(path: Path) -> pd.DataFrame:
    pairs = cells(path)
    a, b, c, d = (pairs[name].astype(float) for name in "abcd")
    n, x, y = a + b + c + d, a + b, a + c
    pmi = np.log(lift := a * n / (x * y))
    return pairs.assign(
        jaccard=a / (x + c),
        dice=2 * a / (x + y),
        cosine=a / np.sqrt(x * y),
        overlap=a / np.minimum(x, y),
        confidence=a / x,
        lift=lift,
        pmi=pmi,
        npmi=pmi / -np.log(a / n),
        phi=(a * d - b * c) / np.sqrt(x * y * (n - x) * (n - y)),
        yule_q=(a * d - b * c) / (a * d + b * c),
        simple_matching=(a + d) / n,
        hamming=b + c,
    )


def concurrence(path: Path) -> pd.DataFrame:
    stats, pairs = label_stats(path), cells(path)
    ratios = stats["size"].max() / stats["size"]
    rare = ratios.index[ratios > ratios.mean()]
    return pairs[pairs.x.isin(rare) & ~pairs.y.isin(rare) & (pairs.a > 0)].join(stats, on="x").sort_values("mean")


def closest(path: Path) -> np.ndarray:
    return np.argsort(-jaccard(path).to_numpy())[:, :6]


def tree(path: Path) -> np.ndarray:
    return linkage(squareform(1 - jaccard(path), checks=False), "average")


def folds(path: Path) -> list[Any]:
    from iterstrat.ml_stratifiers import MultilabelStratifiedKFold

    matrix = indicator(path)[0].astype(bool).toarray()
    return list(MultilabelStratifiedKFold(5).split(matrix, matrix))


def label_shifts(path: Path) -> np.ndarray:
    sides = [frame(path)["tags"] for _ in "ab"]
    counts = pd.concat([side.explode().value_counts() for side in sides], axis=1).fillna(0).to_numpy()
    tables = ([row, len(sides[0]) - row] for row in counts)
    return false_discovery_control([chi2_contingency(table).pvalue for table in tables])


def only_in_one(path: Path) -> pd.Index:
    return labelsets(path).index.symmetric_difference(labelsets(path).index)


def pair_changes(path: Path) -> pd.DataFrame:
    pairs = cells(path).query("a > 0 and x < y").merge(cells(path), on=["x", "y"])
    counts = pairs.drop(columns=["x", "y"]) + 0.5
    gap = np.log(
        counts.a_x * counts.d_x * counts.b_y * counts.c_y / (counts.a_y * counts.d_y * counts.b_x * counts.c_x)
    )
    p_values = chi2.sf(gap**2 / (1 / counts).sum(axis=1), 1)
    return pairs.assign(p=p_values, q=false_discovery_control(p_values)).sort_values("p")


def part_shares(path: Path) -> pd.DataFrame:
    long = (rows := frame(path)).explode("tags", ignore_index=True)
    return pd.crosstab(long["tags"], long["part"]) / rows["part"].value_counts()


def label_terms(path: Path) -> list[np.ndarray]:
    terms = CountVectorizer(token_pattern=r"\w+", binary=True).fit_transform(frame(path)["text"])
    return [np.argsort(-term_chi2(terms, column)[0])[:10] for column in indicator(path)[0].toarray().T]


def duplicates(path: Path) -> pd.DataFrame:
    rows = frame(path)
    repeated = rows[rows.duplicated("text", keep=False)]
    return repeated["tags"].map(frozenset).groupby(repeated["text"]).agg(["size", "nunique"])


def own_measure(dataset: Any) -> pd.DataFrame:
    dataset.database.register_measure("own", lambda a, b, c, d: a / (a + b + c))
    return dataset.similarity("own").matrix()


def statistic(name: str, peer: Any, macro: str = "", **rest: Any) -> Task:
    return Task(f"LabelDataset.{name}", peer, f"FROM ml_{macro or name}({{0}}, 'tags')", **rest)


def method(name: str, peer: Any = None, call: Any = None, **rest: Any) -> Task:
    return Task(f"LabelDataset.{name}", peer, method=call, **rest)


def _polars(query: Any, path: Path) -> pl.DataFrame:
    return query(lazy(path)).collect()


EVERY_SHAPE = [
    Task("mlsql.load_labels", method=lambda dataset: dataset),
    statistic(
        "summary",
        lambda path: (scumble(path), labelsets(path)),
        "label_summary",
        command="profile {0} --labels tags",
    ),
    statistic("label_stats", label_stats),
    statistic("labelsets", labelsets, polars=polars_labelsets),
    statistic("unique_labelsets", lambda path: labelsets(path).loc[lambda counts: counts == 1]),
    statistic(
        "label_count_histogram",
        lambda path: frame(path)["tags"].map(lambda cell: len(set(cell))).value_counts(),
        polars=partial(_polars, lambda rows: rows.group_by(pl.col("tags").list.n_unique()).len()),
    ),
    statistic("instance_label_counts", scumble),
    statistic(
        "instance_labels",
        lambda path: frame(path)["tags"].explode(),
        polars=partial(_polars, lambda rows: rows.select("tags").with_row_index().explode("tags")),
    ),
    statistic("contingency", contingency),
    statistic("concurrence", concurrence),
    statistic("findings", None, "label_findings"),
    method("instances", frame),
    method("indicator", indicator),
    Task(
        "LabelDataset.similarity",
        jaccard,
        method=lambda dataset: dataset.similarity().matrix(),
        command="similarity {0} --labels tags",
    ),
    Task(peer=lambda path: jaccard(path).stack().reset_index(), macro="FROM ml_similarity({0}, 'tags')"),
    Task(peer=common_measures, view="similarity"),
    method("neighbors", closest, lambda dataset: dataset.neighbors(5)),
    method("strongest_pairs", lambda path: jaccard(path).stack().nlargest(25)),
    method("distances", lambda path: 1 - jaccard(path), lambda dataset: dataset.distances().matrix()),
    method("cluster", tree, command="cluster {0} --labels tags"),
    method("split", folds, command="split {0} --labels tags"),
    Task("Comparison.label_shifts", label_shifts, twice=lambda a, b: a.compare(b).label_shifts()),
    Task("Comparison.only_in_one", only_in_one, twice=lambda a, b: a.compare(b).only_in_one()),
    Task("Comparison.pair_changes", pair_changes, twice=lambda a, b: a.compare(b).pair_changes()),
    Task(
        "Comparison.findings",
        lambda path: (label_shifts(path), only_in_one(path), pair_changes(path)),
        twice=lambda a, b: a.compare(b).findings(),
        command="compare {0} {0} --labels tags",
    ),
]

_EVERY_MEASURE = ", ".join(f"ml_{measure.name}(a, b, c, d)" for measure in library.measures())

# For the shape that has the columns `text` and `part` too.
WITH_TEXTS = [
    method("label_terms", label_terms, macro="FROM ml_label_terms({0}, 'tags', 'text')"),
    method("duplicates", duplicates, macro="FROM ml_duplicates({0}, 'tags', 'text')"),
    method(
        "filter", lambda path: frame(path).query("part < 3"), lambda dataset: dataset.filter("part < 3").instances()
    ),
    method("most_frequent", jaccard, lambda dataset: dataset.most_frequent(20).similarity().matrix()),
    method("label_names", lambda path: frame(path)["tags"].explode().unique()),
    method("append", twice=lambda a, b: a.append(b.instances().select("labels AS tags, text, part"))),
    method("report", command="report {0} --labels tags -o report.html"),
    Task(peer=part_shares, macro="FROM ml_split_quality({0}, 'tags', 'part')"),
    Task(peer=part_shares, macro="FROM ml_split_summary({0}, 'tags', 'part')"),
    Task(peer=frame, macro="SELECT ml_labels(tags) FROM {0}"),
    Task(macro=f"SELECT {_EVERY_MEASURE} FROM ml_contingency({{0}}, 'tags')"),
    *(
        Task(f"Split.{name}", folds, method=lambda dataset, name=name: getattr(dataset.split(), name)())
        for name in ("summary", "quality", "missing_labels")
    ),
    Task("Split.split", folds, method=lambda dataset: list(dataset.split().split())),
    Task("Split.positions", folds, method=lambda dataset: dataset.split().positions(0)),
    Task("Split.rows_of", folds, method=lambda dataset: dataset.split().rows_of(0)),
    Task("Split.write_parts", method=lambda dataset: dataset.split().write_parts("parts", replace=True)),
    Task(
        "Comparison.leakage",
        lambda path: frame(path).merge(frame(path), on="text"),
        twice=lambda a, b: a.compare(b).leakage(),
    ),
    *(
        Task(f"Comparison.{name}", twice=lambda a, b, name=name: getattr(a.compare(b), name)())
        for name in ("summaries", "chart", "report")
    ),
    Task("LabelDataset.compare", twice=lambda a, b: repr(a.compare(b))),
    Task("Database.register_measure", jaccard, method=own_measure),
    Task("Database.summaries", method=lambda dataset: dataset.database.summaries()),
    Task("Database.datasets", method=lambda dataset: dataset.database.datasets()),
    Task("Database.drop", method=lambda dataset: dataset.database.drop(dataset.name)),
    Task("Database.report", method=lambda dataset: dataset.database.report()),
    Task("Database.publish", method=lambda dataset: dataset.database.publish("published")),
    # These share one file, and run in this order.
    Task(command="load labels {0} --labels tags --db stored.duckdb --name stored --replace"),
    Task(peer=label_stats, command="query 'FROM ml_stored.label_stats' --db stored.duckdb"),
    Task(command="list --db stored.duckdb"),
    Task(command="publish stored.duckdb published.duckdb"),
    Task(command="load labels {0} --labels tags --db stored.duckdb --name gone\ndrop gone --db stored.duckdb"),
]
