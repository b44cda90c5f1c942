"""Confusion matrices and metrics."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.harness import Case, Job, command
from benchmarks.inputs import chunk_sizes, parquet, tag_lists


def class_pairs(chance: np.random.Generator, rows: int, classes: int = 20) -> tuple[np.ndarray, np.ndarray]:
    truth = chance.integers(0, classes, rows)
    return truth, np.where(chance.random(rows) < 0.8, truth, chance.integers(0, classes, rows))


def confusion(name: str, title: str, pairs: Callable[[], tuple[Any, Any]], targets: tuple[float | None, ...]) -> Case:
    case = Case(name, f"{title}, to a confusion matrix", repeats=5)

    @case.add("mlsql")
    def python() -> Job:
        import mlsql

        truth, guess = pairs()
        return lambda: np.trace(mlsql.confusion_matrix(truth, guess).matrix())

    @case.add("scikit-learn", targets[0])
    def with_sklearn() -> Job:
        from sklearn.metrics import confusion_matrix

        truth, guess = pairs()
        return lambda: np.trace(confusion_matrix(truth, guess))

    @case.add("Polars group-by", targets[1])
    def with_polars() -> Job:
        import polars as pl

        truth, guess = pairs()
        return lambda: (
            pl.DataFrame({"a": truth, "p": guess})
            .group_by("a", "p")
            .len()
            .filter(pl.col("a") == pl.col("p"))["len"]
            .sum()
        )

    return case


def integers() -> tuple[np.ndarray, np.ndarray]:
    return class_pairs(np.random.default_rng(0), 20_000_000)


def texts() -> tuple[Any, ...]:
    names = pa.array([f"class {number}" for number in range(20)])
    return tuple(names.take(side).to_pandas() for side in class_pairs(np.random.default_rng(0), 5_000_000))


@confusion("confusion-integers", "20 million integer pairs", integers, (10, 2)).add("np.bincount")
def with_bincount() -> Job:
    truth, guess = integers()
    return lambda: np.trace(np.bincount(truth * 20 + guess).reshape(20, 20))


confusion("confusion-text", "5 million text pairs in pandas Series", texts, (30, None))


def script(*lines: str) -> Job:
    """Runs Python on a small file of predictions, in a new process."""
    truth, guess = class_pairs(np.random.default_rng(0), 100_000, 2)
    path = parquet("two_classes", lambda: [pa.table({"actual": truth, "predicted": guess})])
    line = [sys.executable, "-c", "\n".join([f"path = {str(path)!r}", *lines])]
    return lambda: int(subprocess.run(line, check=True, capture_output=True).stdout)


whole_script = Case("confusion-script", "A script on 100,000 pairs, imports included", repeats=5)
whole_script.add("mlsql")(
    lambda: script("import mlsql", "print(mlsql.load_predictions(path).confusion_matrix().matrix().iloc[0, 0])")
)
whole_script.add("pandas and scikit-learn")(
    lambda: script(
        "import pandas, sklearn.metrics",
        "rows = pandas.read_parquet(path)",
        "print(sklearn.metrics.confusion_matrix(rows.actual, rows.predicted)[0, 0])",
    )
)


def label_pairs(chance: np.random.Generator, rows: int, labels: int = 100) -> pa.Table:
    truth = tag_lists(chance, rows, labels, 3)
    return pa.table(
        {"actual": truth, "predicted": pc.if_else(chance.random(rows) < 0.6, truth, tag_lists(chance, rows, labels, 3))}
    )


def multilabel_file(rows: int) -> Path:
    return parquet(f"multilabel_{rows}", lambda: map(partial(label_pairs, np.random.default_rng(0)), chunk_sizes(rows)))


million = partial(multilabel_file, 1_000_000)
multilabel = Case(
    "evaluate-multilabel",
    "a million multi-label predictions, from Parquet to summary and per-label metrics",
    inputs=million,
)


@multilabel.add("mlsql")
def multilabel_python() -> Job:
    import mlsql

    def job() -> list[float]:
        predictions = mlsql.load_predictions(million())
        return [predictions.summary().rows()[0]["f1_samples"], len(predictions.class_metrics().arrow())]

    return job


@multilabel.add("mlsql, SQL macros on the file")
def multilabel_sql() -> Job:
    import mlsql

    def job() -> list[float]:
        db, columns = mlsql.connect(), f"('{million()}', 'actual', 'predicted')"
        return [
            db.sql(f"FROM ml_prediction_summary{columns}").rows()[0]["f1_samples"],
            len(db.sql(f"FROM ml_class_metrics{columns}").arrow()),
        ]

    return job


multilabel.add("mlsql evaluate", compared=False)(lambda: lambda: command("evaluate", million()))


@multilabel.add("MultiLabelBinarizer and classification_report", 5)
def multilabel_sklearn() -> Job:
    import pandas as pd
    from sklearn.metrics import classification_report
    from sklearn.preprocessing import MultiLabelBinarizer

    def job() -> list[float]:
        frame, binarizer = pd.read_parquet(million()), MultiLabelBinarizer(sparse_output=True)
        report = classification_report(
            binarizer.fit_transform(frame["actual"]), binarizer.transform(frame["predicted"]), output_dict=True
        )
        return [report["samples avg"]["f1-score"], len(binarizer.classes_)]

    return job


auc = Case("evaluate-auc", "10 million scores, to ROC AUC")


def scored() -> dict[str, np.ndarray]:
    chance = np.random.default_rng(0)
    score = chance.random(10_000_000)
    return {"actual": (chance.random(len(score)) < score).astype(int), "score": score}


@auc.add("mlsql")
def auc_python() -> Job:
    import mlsql

    columns = scored()
    return lambda: mlsql.load_predictions(columns).score_metrics().rows()[0]["roc_auc"]


@auc.add("mlsql, the whole summary")
def auc_summary() -> Job:
    import mlsql

    columns = scored()
    return lambda: mlsql.load_predictions(columns).summary().rows()[0]["roc_auc"]


@auc.add("scikit-learn", 2)
def auc_sklearn() -> Job:
    from sklearn.metrics import roc_auc_score

    columns = scored()
    return lambda: roc_auc_score(columns["actual"], columns["score"])
