import json

import numpy as np
import pandas as pd
import pytest
from helpers import assert_has, assert_same_rows, column, one, random_label_lists, rows
from scipy.stats import binomtest

import mlsql


@pytest.fixture(scope="module")
def iris():
    return mlsql.load_predictions(mlsql.sample("iris"), id="flower")


@pytest.fixture(scope="module")
def tagger():
    return mlsql.load_predictions(mlsql.sample("recipes"), id="id")


def load(actual, predicted, **options):
    return mlsql.load_predictions({"actual": actual, "predicted": predicted}, **options)


def test_iris(iris):
    assert iris.confusion_matrix().matrix().to_numpy().tolist() == [[16, 0, 0], [0, 11, 7], [0, 0, 11]]
    assert_has(
        one(iris.most_confused()),
        {"count": 7, "share_of_actual": 7 / 18, "share_of_predicted": 7 / 18, "share_of_all": 7 / 45},
    )
    assert "of the actual versicolor, 39% were predicted virginica" in " ".join(
        repr(iris.confusion_matrix("true")).split()
    )
    assert iris.confusion_matrix(sparse=True).count() == 4
    assert iris.errors("versicolor", "virginica").count() == iris.errors().count() == 7
    interval = binomtest(38, 45).proportion_ci(method="wilson")
    assert_has(one(iris.summary()), {"accuracy_low": interval.low, "accuracy_high": interval.high})
    assert iris.confusion_matrix("true", labels=["versicolor"]).matrix().to_numpy().tolist() == [[11 / 18]]


def test_classes_merge_by_value_and_by_spelling():
    assert one(load(["0", "1"], ["0.0", "1.0"]).summary())["accuracy"] == 1
    assert one(load([True, False], [1, 0]).summary())["accuracy"] == 1
    assert one(load(["cat", "dog"], ["Cat ", "dog"]).summary())["accuracy"] == 1
    assert one(load(["cat", "Cat"], ["Cat", "Cat"]).summary())["accuracy"] == 0.5
    assert column(load([10, 2], [10, 2]).class_metrics(), "label") == ["2", "10"]
    assert column(load(["tench, Tinca tinca", "[unk]", "accuracy"], ["accuracy"] * 3).class_metrics(), "support") == [
        1,
        1,
        1,
    ]


def test_undefined_and_missing(caplog):
    predictions = load(["a", "b", "b"], ["a", "a", None])
    assert "No prediction for 1 row" in caplog.text
    assert column(predictions.class_metrics(), "precision") == [0.5, None]
    assert predictions.confusion_matrix().matrix().to_numpy().tolist() == [[1, 0, 0], [1, 0, 1], [0, 0, 0]]
    assert [one(predictions.summary(zero_division=filler))["precision_macro"] for filler in (0, 1, "skip")] == [
        0.25,
        0.75,
        0.5,
    ]
    assert column(predictions.errors(predicted=None), "instance_id") == [2]
    with pytest.raises(mlsql.Error, match="No actual class for 1 row"):
        load(["a", None], ["a", "a"])


def test_a_group_averages_over_its_own_labels():
    frame = {"actual": ["a|b", "c"], "predicted": ["a|b", "c"], "segment": [1, 2]}
    assert column(mlsql.load_predictions(frame).summary(by="segment"), "f1_macro") == [1, 1]


def test_separate_files_join_by_id_and_by_name(write):
    truth = write("truth.csv", "id,a,b\n1,1,0\n2,0,1\n3,1,1\n")
    guess = write("guess.csv", "id,b,a\n3,1,1\n1,0,1\n2,1,0\n")
    scores = write("scores.csv", "b,a,id\n0.9,0.2,2\n0.8,0.7,3\n0.1,0.6,1\n")
    assert_has(
        one(mlsql.load_predictions(truth, predictions=guess, scores=scores).summary()), {"accuracy": 1, "roc_auc": 1}
    )
    with pytest.raises(mlsql.Error, match='line 4: the id "3" is not in other.csv'):
        mlsql.load_predictions(truth, predictions=write("other.csv", "id,a,b\n1,1,0\n2,0,1\n4,1,1\n"))


def test_prefixed_one_hot_columns():
    frame = {"true_a": [1, 0], "true_b": [1, 1], "pred_b": [1, 1], "pred_a": [0, 0]}
    assert column(mlsql.load_predictions(frame).class_metrics(), "recall") == [0, 1]


@pytest.mark.parametrize(
    "scores",
    [
        [[("a", 0.9), ("b", 0.2)], [("c", 0.8), ("b", 0.6)]],
        ["a:0.9|b:0.2", "c:0.8|b:0.6"],
        [{"a": 0.9, "b": 0.2}, {"c": 0.8, "b": 0.6}],
        [
            [{"label": "a", "score": 0.9}, {"label": "b", "score": 0.2}],
            [{"label": "c", "score": 0.8}, {"label": "b", "score": 0.6}],
        ],
        [[0.9, 0.2, 0.0], [0.0, 0.6, 0.8]],
    ],
)
def test_ranked_scores(scores):
    predictions = mlsql.load_predictions({"actual": [["a"], ["b"]], "scores": scores}, label_names=list("abc"))
    assert column(predictions.instances().ordered(), "predicted") == [["a"], ["b", "c"]]
    assert column(predictions.top_k([1, 2]), "recall") == [0.5, 1]


def test_propensity_scored_precision():
    train = mlsql.load_labels([["a"]] * 90 + [["b"]] * 10)
    worth = {label: 1 + (np.log(100) - 1) * (2.5 / (count + 1.5)) ** 0.55 for label, count in (("a", 90), ("b", 10))}
    predictions = mlsql.load_predictions({"actual": [["a", "b"]], "p_a": [0.9], "p_b": [0.1]})
    assert one(predictions.top_k(1, train=train))["psp"] == pytest.approx(worth["a"] / worth["b"])


def test_dataset_statistics_beside_errors(tagger, recipes):
    difficulty = {row["label"]: row for row in rows(tagger.label_difficulty())}
    for stats in rows(recipes.label_stats()):
        assert_has(difficulty[stats["label"]], {name: stats[name] for name in ("frequency", "irlbl", "scumble")})
    assert column(tagger.errors_by_label_count(), "instances") == column(recipes.label_count_histogram(), "instances")
    novelty = load([["a"], ["a", "b"]], [["a"], ["a"]]).errors_by_novelty(mlsql.load_labels([["a"]]))
    assert [(row["seen"], row["error_rate"]) for row in rows(novelty)] == [(True, 0), (False, 1)]


SCORES = str(
    [f"score_{tag}" for tag in "baked breakfast dessert meat quick seafood soup spicy vegan vegetarian".split()]
)
MACROS = {
    "summary": f"ml_prediction_summary(TABLE, 'tags', 'predicted', scores := {SCORES}",
    "confusion_matrix": "ml_confusion_matrix(TABLE, 'tags', 'predicted'",
    **{
        name: f"ml_{name}(TABLE, 'tags', 'predicted'"
        for name in ("class_metrics", "most_confused", "label_difficulty", "errors_by_label_count")
    },
    **{name: f"ml_{name}(TABLE, 'tags', {SCORES}" for name in mlsql.Predictions.SCORE_VIEWS},
}


@pytest.mark.parametrize("view", MACROS)
def test_macro_view_and_method_agree(tagger, stock, view):
    macro = "FROM " + MACROS[view].replace("TABLE", f"'{mlsql.sample('recipes')}'")
    is_ordered = "curve" not in view and view != "threshold_counts"

    def in_order(query):
        return query if is_ordered else f"FROM ({query}) ORDER BY ALL"

    assert_same_rows(
        tagger.database.sql(in_order(f"FROM ml_recipes.{view}")), stock.sql(in_order(macro + ")")), ["value"]
    )
    grouped = tagger.view(view, "language")
    assert_same_rows(
        tagger.database.sql(in_order(grouped.sql)), stock.sql(in_order(macro + ", by := 'language')")), ["value"]
    )


def test_weights_equal_repeats_in_any_order_and_appends_add_up():
    frame = pd.DataFrame({"actual": random_label_lists(1), "predicted": random_label_lists(2), "n": [1, 2, 3] * 20})
    repeated = frame.loc[frame.index.repeat(frame.n)].sample(frac=1, random_state=0)
    weighted, plain = (
        mlsql.load_predictions(frame, weight="n"),
        mlsql.load_predictions(repeated[:7]).append(repeated[7:]),
    )
    for view in ("summary", "class_metrics", "confusion_matrix"):
        assert_same_rows(weighted.view(view), plain.view(view))


def test_a_row_of_weight_0_is_listed_but_is_no_error():
    run = mlsql.load_predictions({"actual": list("abab"), "predicted": list("aabb"), "n": [1, 0, 2, 1]}, weight="n")
    assert column(run.instances().ordered(), "correct") == [True, False, False, True]
    assert column(run.errors(), "instance_id") == column(run.errors(actual="a"), "instance_id") == [2]
    assert not rows(run.errors(actual="b"))
    without = run.filter("n > 0")
    assert_same_rows(run.compare(without, 20), without.compare(without, 20))


def test_compare():
    chance = np.random.default_rng(3)
    truth = chance.integers(0, 2, 400)
    scores = [np.clip(truth * 0.3 + 0.35 + chance.normal(0, noise, 400), 0, 1) for noise in (0.4, 0.15)]
    a, b = (mlsql.load_predictions({"actual": truth, "score": score}) for score in scores)
    found = {row["metric"]: row for row in rows(a.compare(b, samples=400))}
    gain = ((scores[1] >= 0.5) == truth).astype(int) - ((scores[0] >= 0.5) == truth)
    margin = 1.96 * gain.std() / 20
    assert_has(
        found["accuracy"],
        {"difference": gain.mean(), "mcnemar_p": binomtest(int((gain > 0).sum()), int((gain != 0).sum())).pvalue},
    )
    assert [found["accuracy"]["low"], found["accuracy"]["high"]] == pytest.approx(
        [gain.mean() - margin, gain.mean() + margin], abs=0.012
    )
    assert 0 < found["roc_auc"]["low"] < found["roc_auc"]["difference"] < found["roc_auc"]["high"]
    assert_same_rows(a.compare(b, 20), a.compare(b, 20))
    with pytest.raises(mlsql.Error, match="in only one"):
        a.compare(b.filter("instance_id > 0"))


def test_compare_two_slices_of_one_table():
    frame = pd.DataFrame(
        {
            "actual": random_label_lists(1) * 2,
            "predicted": random_label_lists(1) + random_label_lists(2),
            "case": [*range(60)] * 2,
        }
    )
    both = mlsql.load_predictions(frame)
    found = {
        row["metric"]: row
        for row in rows(both.filter("instance_id < 60").compare(both.filter("instance_id >= 60"), 50, key="case"))
    }
    assert found["f1_micro"]["a"] == 1 and found["f1_micro"]["high"] < 0


def test_command(cli, iris):
    path = mlsql.sample("iris")
    printed = " ".join(cli("evaluate", path, "--normalize", "true").split())
    assert printed.startswith("iris: 45 instances, 3 classes Accuracy 0.8444")
    assert "of the actual versicolor, 39% were predicted virginica" in printed
    assert json.loads(cli("evaluate", path, "--format", "json")) == rows(iris.summary())
    assert cli("evaluate", mlsql.sample("recipes"), "--by", "language").split()[:3] == [
        "language",
        "instances",
        "accuracy",
    ]


def test_arrays_that_are_easy_to_misread():
    for convert in (np.array, list):
        report = mlsql.classification_report(convert([[1, 0], [0, 1]]), convert([[1, 0], [1, 0]]))
        assert column(report, "recall")[:2] == [1, 0]
    assert mlsql.confusion_matrix([0, 1], [0, 1], labels=[1, 2]).matrix().to_numpy().tolist() == [[1, 0], [0, 0]]
    with pytest.raises(mlsql.Error, match="look like scores"):
        mlsql.confusion_matrix([0, 1], [0.2, 0.7])


@pytest.mark.parametrize("is_multilabel", [False, True])
def test_sorted_curves_of_many_scores_equal_the_sql(is_multilabel):
    chance = np.random.default_rng(4)
    scores, truth = chance.random((20_000, 3)).round(2), chance.random((20_000, 3)) < [0.5, 0.1, 0]
    actual = [np.flatnonzero(row) for row in truth] if is_multilabel else truth[:, 0].astype(int)
    frame = pd.DataFrame({"actual": actual, **{f"p_{label}": scores[:, label] for label in (2, 0, 1)}})
    run = mlsql.load_predictions(frame)
    for result in (run.summary(), run.threshold_counts().ordered(), run.roc_curve().ordered(), run.best_thresholds()):
        with result.runnable() as query:
            assert query != result.sql
        assert_same_rows(result, run.database.sql(result.sql))


def test_a_list_column_beside_text_is_multilabel_in_sql_too(db):
    db.sql("CREATE TABLE t AS FROM (VALUES (['a', 'b, c'], 'a'), (['d'], 'e'), (NULL, NULL)) AS v (actual, predicted)")
    assert_same_rows(
        db.sql("FROM ml_class_metrics('t', 'actual', 'predicted')"), db.load_predictions("t").class_metrics()
    )


def test_groups_share_the_million_cells_that_zeros_may_fill():
    frame = pd.DataFrame({"actual": np.arange(3000) % 600, "predicted": 0, "model": np.arange(3000) // 600})
    run = mlsql.load_predictions(frame)
    assert run.confusion_matrix().count() == 600**2
    assert run.confusion_matrix(by="model").count() == 3000


def test_no_rows_have_no_interval(iris):
    assert_has(one(iris.filter("false").summary()), {"instances": 0, "accuracy_low": None, "accuracy_high": None})


def test_score_headers_in_words(write):
    run = mlsql.load_predictions(write("run.csv", "Actual,Predicted,P Cat,P Dog\ncat,cat,0.9,0.1\ndog,cat,0.6,0.4\n"))
    assert one(run.summary())["roc_auc"] == 1
