import json

import numpy as np
import pandas as pd
import pytest
from helpers import assert_has, column, one, rows
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.preprocessing import MultiLabelBinarizer

import mlsql

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
AVERAGED = {
    "precision": metrics.precision_score,
    "recall": metrics.recall_score,
    "f1": metrics.f1_score,
    "jaccard": metrics.jaccard_score,
}


def averages(truth, guess, kinds, **options):
    return {
        f"{name}_{kind}": score(truth, guess, average=kind, **options)
        for name, score in AVERAGED.items()
        for kind in kinds
    }


def single_label(truth, guess, **options):
    plain = {
        "accuracy": metrics.accuracy_score,
        "balanced_accuracy": metrics.balanced_accuracy_score,
        "kappa": metrics.cohen_kappa_score,
        "mcc": metrics.matthews_corrcoef,
    }
    return {name: score(truth, guess, **options) for name, score in plain.items()} | averages(
        truth, guess, ["micro", "macro", "weighted"], **options
    )


def multi_label(truth, guess, **options):
    plain = {
        "subset_accuracy": metrics.accuracy_score(truth, guess),
        "hamming_loss": metrics.hamming_loss(truth, guess),
    }
    return plain | averages(truth, guess, ["micro", "macro", "weighted", "samples"], **options)


@pytest.mark.parametrize("name", ["iris", "20news", "cifar10", "imagenet", "imdb"])
def test_single_label_files(shared, name):
    frame = pd.read_csv(path := shared / f"data/predictions/{name}.csv")
    predictions = mlsql.load_predictions(path)
    assert_has(one(predictions.summary()), single_label(frame.actual, frame.predicted))
    assert (
        predictions.confusion_matrix().matrix().to_numpy() == metrics.confusion_matrix(frame.actual, frame.predicted)
    ).all()
    assert column(predictions.class_metrics(), "f1") == pytest.approx(
        metrics.f1_score(frame.actual, frame.predicted, average=None)
    )


@pytest.mark.parametrize("rows_", [300, 150_000])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_one_score_with_ties(rows_, is_weighted):
    chance = np.random.default_rng(1)
    score = chance.random(rows_).round(2)
    truth, weight = (chance.random(rows_) < score).astype(int), chance.random(rows_) if is_weighted else None
    predictions = mlsql.load_predictions(
        {"y_true": truth, "score": score, "w": chance.random(rows_) if weight is None else weight},
        weight="w" if is_weighted else None,
    )
    scored = {
        "roc_auc": metrics.roc_auc_score,
        "average_precision": metrics.average_precision_score,
        "log_loss": metrics.log_loss,
        "brier_score": metrics.brier_score_loss,
    }
    expected = {name: function(truth, score, sample_weight=weight) for name, function in scored.items()}
    assert_has(
        one(predictions.summary()), expected | single_label(truth, (score >= 0.5).astype(int), sample_weight=weight)
    )
    false_rate, true_rate, _ = metrics.roc_curve(truth, score, sample_weight=weight, drop_intermediate=False)
    assert np.allclose(
        predictions.roc_curve().ordered().df()[["false_positive_rate", "true_positive_rate"]].T, [false_rate, true_rate]
    )
    precision, recall, thresholds = metrics.precision_recall_curve(truth, score, sample_weight=weight)
    assert column(predictions.precision_recall_curve().ordered(), "precision") == pytest.approx(precision[-2::-1])
    assert (
        one(predictions.best_thresholds())["threshold"]
        == thresholds[np.nanargmax((precision * recall / (precision + recall))[:-1])]
    )
    if not is_weighted:
        assert column(predictions.calibration(), "positive_share") == pytest.approx(
            calibration_curve(truth, score, n_bins=10)[0]
        )


def test_scores_of_real_files(shared):
    imdb = pd.read_csv(path := shared / "data/predictions/imdb.csv")
    expected = {
        "roc_auc": metrics.roc_auc_score(imdb.actual, imdb.score),
        "log_loss": metrics.log_loss(imdb.actual, imdb.score.clip(0, 1)),
    }
    assert_has(one(mlsql.load_predictions(path).summary()), expected)
    cifar = pd.read_csv(path := shared / "data/predictions/cifar10.csv")
    scores, predictions = cifar.filter(like="p_").to_numpy(), mlsql.load_predictions(path)
    expected = {
        "roc_auc": metrics.roc_auc_score(pd.get_dummies(cifar.actual), scores),
        "log_loss": metrics.log_loss(cifar.actual, scores.clip(0, 1)),
    }
    assert_has(one(predictions.summary()), expected)
    assert column(predictions.top_k([1, 3]), "top_k_accuracy") == pytest.approx(
        [metrics.top_k_accuracy_score(cifar.actual, scores, k=k) for k in (1, 3)]
    )
    by_argmax = mlsql.load_predictions(cifar.drop(columns="predicted"))
    assert one(by_argmax.summary())["accuracy"] == one(predictions.summary())["accuracy"]


def test_flags_in_three_files(shared):
    paths = [shared / f"data/predictions/flags-{part}.csv" for part in ("expected", "bipartition", "scores")]
    truth, guess, scores = (pd.read_csv(path).to_numpy() for path in paths)
    predictions = mlsql.load_predictions(paths[0], predictions=paths[1], scores=paths[2])
    summary = one(predictions.summary())
    ranked = {
        "coverage": metrics.coverage_error,
        "ranking_loss": metrics.label_ranking_loss,
        "roc_auc": metrics.roc_auc_score,
        "label_ranking_average_precision": metrics.label_ranking_average_precision_score,
        "average_precision": metrics.average_precision_score,
    }
    assert_has(
        summary, multi_label(truth, guess) | {name: function(truth, scores) for name, function in ranked.items()}
    )
    assert one(predictions.top_k(3))["ndcg"] == pytest.approx(metrics.ndcg_score(truth, scores, k=3))
    mldr = json.loads((shared / "reference/flags_metrics_mldr.json").read_text())
    names = {
        "jaccard_samples": "accuracy",
        "f1_samples": "fmeasure",
        "f1_macro": "macro_fmeasure",
        "hamming_loss": "hamming_loss",
        "one_error": "one_error",
    }
    assert_has(summary, {ours: mldr[theirs] for ours, theirs in names.items()})
    assert summary["coverage"] == pytest.approx(mldr["coverage"] + 1, abs=0.01)  # mldr breaks ties by order
    mulan = pd.read_csv(shared / "reference/flags_metrics_mulan.csv", index_col=0)["value"]
    assert [summary["roc_auc_micro"], summary["precision_macro"]] == pytest.approx(
        [mulan["Micro-AUC"], mulan["Macro-Precision"]], abs=1e-4
    )


def test_audioset_and_its_confusion_matrices(shared):
    frame = pd.read_csv(path := shared / "data/predictions/audioset_multilabel.csv", dtype=str, keep_default_na=False)
    sides = [[set(filter(None, cell.split("|"))) for cell in frame[name]] for name in ("actual", "predicted")]
    binarizer = MultiLabelBinarizer(sparse_output=True).fit(sides[0] + sides[1])
    for filler in (0, 1):
        assert_has(
            one(mlsql.load_predictions(path).summary(zero_division=filler)),
            multi_label(*map(binarizer.transform, sides), zero_division=filler),
        )
    reference = json.loads((shared / "reference/audioset_top10_multilabel_confusion.json").read_text())
    kept = set(map(str, reference["labels"]))
    narrowed = mlsql.load_predictions(
        {
            name: [sorted(labels & kept) for labels in side]
            for name, side in zip(("actual", "predicted"), sides, strict=True)
        }
    )
    for method, year in (("krstinic", 2020), ("heydarian", 2022)):
        assert np.allclose(narrowed.confusion_matrix(method=method).matrix(), reference[f"{method}{year}"])


@pytest.mark.parametrize("convert", [list, np.array, pd.Series, lambda values: pd.Categorical(list(map(str, values)))])
@pytest.mark.parametrize("rows_", [50, 300_000])
def test_shortcuts(convert, rows_):
    truth, guess = np.random.default_rng(2).integers(0, 12, (2, rows_))
    for normalize in (None, "true"):
        expected = metrics.confusion_matrix(truth, guess, normalize=normalize)
        assert np.allclose(
            mlsql.confusion_matrix(convert(truth), convert(guess), normalize).matrix().fillna(0), expected
        )
    macro = rows(mlsql.classification_report(convert(truth), convert(guess)))[-2]
    assert_has(macro, {"average": "macro", "f1": metrics.f1_score(truth, guess, average="macro")})


@pytest.mark.parametrize("seed", range(6))
def test_best_thresholds_against_trying_each(seed):
    chance = np.random.default_rng(seed)
    score = chance.integers(8, size=24) / 8
    truth = (chance.random(24) < (score if seed % 2 else 0.8 - score)).astype(int)  # half rank worse than chance
    run = mlsql.load_predictions({"actual": truth, "score": score})
    for name, metric in {
        "f1": metrics.f1_score,
        "youden": lambda *sides: 2 * metrics.balanced_accuracy_score(*sides) - 1,
        "mcc": metrics.matthews_corrcoef,
        "accuracy": metrics.accuracy_score,
    }.items():
        cuts = np.unique(score)[name == "mcc" :]  # MCC is undefined when all are predicted
        value, threshold = max((round(metric(truth, (score >= cut).astype(int)), 12), cut) for cut in cuts)
        assert_has(one(run.best_thresholds(name)), {"value": value, "threshold": threshold})
