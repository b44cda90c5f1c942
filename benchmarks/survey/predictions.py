"""The tasks on predictions, whose files have the columns actual and predicted, and any scores as p_<class>."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.preprocessing import MultiLabelBinarizer

import mlsql
from benchmarks.survey.task import Job, Task

_SAMPLES = 100


def classes(path: Path) -> tuple[Any, Any]:
    """As scikit-learn takes them: lists of labels become indicator matrices."""
    frame = pd.read_parquet(path)
    truth, guess = frame["actual"], frame["predicted"]
    if truth.dtype != object:
        return truth.to_numpy(), guess.to_numpy()
    binarizer = MultiLabelBinarizer(sparse_output=True).fit(pd.concat([truth, guess]))
    return binarizer.transform(truth), binarizer.transform(guess)


def scores(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """A 0/1 column and a column of scores for each scored class."""
    frame = pd.read_parquet(path)
    given = frame.filter(regex="^p_")
    names = [int(name.removeprefix("p_")) for name in given]
    if frame["actual"].dtype == object:
        return MultiLabelBinarizer(classes=names).fit_transform(frame["actual"]), given.to_numpy()
    return frame[["actual"]].to_numpy() == names, given.to_numpy()


def each_class(function: Callable[..., Any]) -> Job:
    return lambda path: list(map(function, *(side.T for side in scores(path))))


def overall(truth: Any, guess: Any) -> list[Any]:
    kinds = (metrics.precision_recall_fscore_support, metrics.jaccard_score)
    averages = ("micro", "macro", "weighted")
    return [kind(truth, guess, average=average, zero_division=0) for kind in kinds for average in averages]


def report(path: Path) -> Any:
    return metrics.classification_report(*classes(path), zero_division=0)


def areas(truth: np.ndarray, score: np.ndarray) -> tuple[float, float]:
    return metrics.roc_auc_score(truth, score), metrics.average_precision_score(truth, score)


def scored_summary(path: Path) -> list[Any]:
    truth, given = scores(path)
    figures = [overall(*classes(path)), list(map(areas, truth.T, given.T))]
    if truth.shape[1] > 1:
        rankings = (metrics.coverage_error, metrics.label_ranking_loss)
        figures += [areas(truth.ravel(), given.ravel()), *(ranking(truth, given) for ranking in rankings)]
    return figures


def best_threshold(truth: np.ndarray, score: np.ndarray) -> float:
    precision, recall, thresholds = metrics.precision_recall_curve(truth, score)
    return thresholds[np.nanargmax((precision * recall / (precision + recall))[:-1])]


def square(path: Path) -> np.ndarray:
    truth, guess = classes(path)
    return (truth.T @ guess).toarray() if truth.ndim > 1 else metrics.confusion_matrix(truth, guess)


def confusion_cells(path: Path) -> pd.DataFrame:
    cells = pd.DataFrame(square(path)).stack().rename("n").rename_axis(["actual", "predicted"]).reset_index()
    shares = {f"of_{side}": cells.n / cells.groupby(side).n.transform("sum") for side in ("actual", "predicted")}
    return cells.assign(**shares, of_all=cells.n / cells.n.sum())


def most_confused(path: Path) -> pd.DataFrame:
    return confusion_cells(path).query("actual != predicted and n > 0").sort_values("n")


def outcomes(path: Path) -> pd.DataFrame:
    frame = pd.read_parquet(path)
    sides = frame[["actual", "predicted"]]
    sides = sides.map(frozenset) if frame["actual"].dtype == object else sides
    return frame.assign(correct=sides["actual"] == sides["predicted"])


def error_rates(path: Path) -> pd.Series:
    frame = outcomes(path)
    return frame.groupby(frame["actual"].map(len))["correct"].mean()


def bootstrap(path: Path) -> list[float]:
    """Of one metric only, where mlsql gives them all."""
    models, chance = [classes(path), classes(path)], np.random.default_rng(0)
    count = models[0][0].shape[0]
    draws = (chance.integers(count, size=count) for _ in range(_SAMPLES))
    return [
        metrics.f1_score(truth[rows], guess[rows], average="macro", zero_division=0)
        for rows in draws
        for truth, guess in models
    ]


def evaluation(name: str, peer: Job | None, second: str = "'predicted'", **rest: Any) -> Task:
    return Task(f"Predictions.{name}", peer, f"FROM ml_{name}({{0}}, 'actual', {second})", **rest)


def _shortcut(function: Callable[..., Any]) -> Job:
    return lambda path: function(*(column for _, column in pd.read_parquet(path)[["actual", "predicted"]].items()))


def tasks(is_multilabel: bool, score_columns: list[str]) -> list[Task]:
    given = repr(score_columns if len(score_columns) != 1 else score_columns[0])
    found = [
        Task("mlsql.load_predictions", method=lambda run: run),
        Task(
            "Predictions.summary",
            scored_summary if score_columns else lambda path: overall(*classes(path)),
            f"FROM ml_prediction_summary({{0}}, 'actual', 'predicted', scores := {given if score_columns else 'NULL'})",
            command="evaluate {0}" + " --scores 'p_*'" * bool(score_columns),
        ),
        evaluation("confusion_matrix", confusion_cells),
        Task(
            "mlsql.confusion_matrix",
            square,
            of_file=lambda path: _shortcut(mlsql.confusion_matrix)(path).matrix(),
            polars=None
            if is_multilabel
            else lambda path: pl.scan_parquet(path).group_by("actual", "predicted").len().collect(),
        ),
        Task("mlsql.classification_report", report, of_file=_shortcut(mlsql.classification_report)),
        evaluation("class_metrics", report),
        evaluation("most_confused", most_confused),
        Task("Predictions.classification_report", report),
        Task("Predictions.findings"),
        Task("Predictions.instances", outcomes),
        Task("Predictions.errors", lambda path: outcomes(path).query("not correct")),
        Task("Predictions.compare", bootstrap, twice=lambda a, b: a.compare(b, _SAMPLES)),
        Task("Predictions.report"),
    ]
    if is_multilabel:
        found += [
            evaluation("label_difficulty", report),
            evaluation("errors_by_label_count", error_rates),
            Task(
                "Predictions.errors_by_novelty",
                error_rates,
                method=lambda run: run.errors_by_novelty(
                    mlsql.load_labels(run.instances().head(1000).select("actual"))
                ),
            ),
        ]
    else:
        found += [
            Task("Predictions.filter", report, method=lambda run: run.filter("instance_id > 9").class_metrics()),
        ]
    if not score_columns:
        found.append(Task("Predictions.append", twice=lambda a, b: a.append(b.instances().select("actual, predicted"))))
    else:
        found += [
            evaluation("score_metrics", each_class(areas), given),
            evaluation("roc_curve", each_class(metrics.roc_curve), given),
            evaluation("precision_recall_curve", each_class(metrics.precision_recall_curve), given),
            evaluation("threshold_counts", each_class(metrics.confusion_matrix_at_thresholds), given),
            evaluation("best_thresholds", each_class(best_threshold), given),
            evaluation("calibration", each_class(calibration_curve), given),
        ]
    if len(score_columns) > 1:
        found.append(
            evaluation("top_k", lambda path: [metrics.ndcg_score(*scores(path), k=k) for k in (1, 3, 5)], given)
        )
    return found
