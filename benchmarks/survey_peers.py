"""The usual pandas and scikit-learn code for the survey's jobs, each from the Parquet file."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import MultiLabelBinarizer


def tags(path: Path) -> pd.Series:
    return pd.read_parquet(path)["tags"]


def indicator(path: Path) -> Any:
    return MultiLabelBinarizer(sparse_output=True).fit_transform(tags(path))


def labelsets(path: Path) -> pd.Series:
    return tags(path).map(lambda cell: "|".join(sorted(cell))).value_counts()


def scumble(path: Path) -> pd.DataFrame:
    long = tags(path).explode().to_frame()
    counts = long["tags"].value_counts()
    long["ir"] = long["tags"].map(counts.max() / counts)
    long["scumble"] = 1 - np.exp(np.log(long["ir"]).groupby(level=0).mean()) / long["ir"].groupby(level=0).mean()
    return long


def jaccard(path: Path) -> pd.DataFrame:
    matrix = indicator(path)
    both = (matrix.T @ matrix).toarray()
    return pd.DataFrame(both / (both.diagonal()[:, None] + both.diagonal() - both))


def pair_table(path: Path) -> pd.DataFrame:
    matrix = indicator(path)
    both = pd.DataFrame((matrix.T @ matrix).toarray())
    pairs, sizes = both.stack().rename("a").rename_axis(["x", "y"]).reset_index(), np.diag(both)
    pairs["b"], pairs["c"] = sizes[pairs.x] - pairs.a, sizes[pairs.y] - pairs.a
    return pairs.assign(
        d=matrix.shape[0] - pairs.a - pairs.b - pairs.c, jaccard=pairs.a / (pairs.a + pairs.b + pairs.c)
    )


def counts(path: Path) -> Any:
    return CountVectorizer(token_pattern=r"\w+").fit_transform(pd.read_parquet(path)["text"])


def weights(path: Path) -> Any:
    return TfidfVectorizer(token_pattern=r"\w+").fit_transform(pd.read_parquet(path)["text"])


def classes(function: Callable[..., Any]) -> Callable[[Path], Any]:
    return lambda path: function(*(column for _, column in pd.read_parquet(path)[["actual", "predicted"]].items()))


def binarized(function: Callable[..., Any]) -> Callable[[Path], Any]:
    def run(truth: pd.Series, guess: pd.Series) -> Any:
        binarizer = MultiLabelBinarizer(sparse_output=True).fit(pd.concat([truth, guess]))
        return function(binarizer.transform(truth), binarizer.transform(guess))

    return classes(run)


def each_class(function: Callable[..., Any]) -> Callable[[Path], Any]:
    def run(path: Path) -> list[Any]:
        frame = pd.read_parquet(path)
        return [function(frame["actual"] == place, frame[f"p_{place}"]) for place in range(5)]

    return run


def overall(truth: Any, guess: Any) -> list[Any]:
    scores = (metrics.precision_recall_fscore_support, metrics.jaccard_score)
    return [
        score(truth, guess, average=kind, zero_division=0)
        for score in scores
        for kind in ("micro", "macro", "weighted")
    ]


def report(truth: Any, guess: Any) -> Any:
    return metrics.classification_report(truth, guess, zero_division=0)


def areas(truth: Any, score: Any) -> tuple[float, float]:
    return metrics.roc_auc_score(truth, score), metrics.average_precision_score(truth, score)


SINGLE = {
    "summary": classes(overall),
    "confusion_matrix": classes(metrics.confusion_matrix),
    "class_metrics": classes(report),
    "classification_report": classes(report),
}
PEERS: dict[str, dict[str, Callable[[Path], Any]]] = {
    "labels": {
        "summary": lambda path: (scumble(path), labelsets(path)),
        "label_stats": lambda path: scumble(path).groupby("tags")["scumble"].agg(["size", "mean", "std"]),
        "labelsets": labelsets,
        "unique_labelsets": labelsets,
        "label_count_histogram": lambda path: tags(path).map(len).value_counts(),
        "instance_label_counts": scumble,
        "instance_labels": lambda path: tags(path).explode(),
        "contingency": pair_table,
        "similarity": pair_table,
        "indicator": indicator,
        "top_k": lambda path: np.argsort(-jaccard(path).to_numpy())[:, :6],
        "cluster": lambda path: linkage(squareform(1 - jaccard(path), checks=False), "average"),
    },
    "corpus": {
        **dict.fromkeys(
            ["summary", "documents", "term_frequencies", "document_frequencies", "lexical_diversity"], counts
        ),
        **dict.fromkeys(["tfidf", "top_terms", "sparse", "search"], weights),
    },
    "many-classes": SINGLE,
    "scored-classes": SINGLE
    | {
        "summary": lambda path: (classes(overall)(path), each_class(areas)(path)),
        "score_metrics": each_class(areas),
        "roc_curve": each_class(metrics.roc_curve),
        "precision_recall_curve": each_class(metrics.precision_recall_curve),
        "calibration": each_class(calibration_curve),
    },
    "multi-label": {
        "summary": binarized(overall),
        "class_metrics": binarized(report),
        "classification_report": binarized(report),
    },
}
