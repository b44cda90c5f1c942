import numpy as np
import pytest
import vl_convert
from helpers import column, rows

import mlsql
from mlsql.charts.saving import missing_scripts


def drawn(chart):
    return vl_convert.vegalite_to_svg(chart.to_dict())  # to_dict checks the chart against Vega-Lite's schema


def test_every_label_chart_draws(recipes):
    charts = [
        recipes.label_stats().chart(),
        recipes.label_stats().chart("imbalance"),
        recipes.labelsets().chart(),
        recipes.similarity("phi").chart(),
        recipes.distances().chart(),
        recipes.contingency().chart(),
        recipes.label_terms().chart(),
        recipes.cluster().chart(3),
    ]
    for chart in charts:
        assert "seafood" in drawn(chart)
    with pytest.raises(mlsql.Error, match="no chart"):
        recipes.summary().chart()


def test_large_inputs_show_the_top_and_say_so():
    dataset = mlsql.load_labels(np.random.default_rng(0).random((300, 120)) < 0.1)
    assert "The 30 most frequent labels, of 120." in drawn(dataset.label_stats().chart())
    assert "The 5 most frequent labels, of 120." in drawn(dataset.similarity().chart(top=5))
    assert "The top 80 branches are drawn." in drawn(dataset.cluster().chart(2))


def test_leaves_named_and_coloured_by_columns():
    corpus = mlsql.load_corpus(
        {"text": ["a b", "a c", "d e"], "title": ["羅生門", "Ação", "Third"], "author": ["Ana", "Ana", "Bo"]}, "text"
    )
    picture = drawn(corpus.cluster().chart(2, names="title", color="author"))
    assert all(text in picture for text in ("羅生門", "Ação", "Bo", "L2-normalised plain weights"))
    assert "Ana" in drawn(corpus.keyness("author").chart())
    assert "Distances" in drawn(corpus.distances().chart())


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<svg"), ("html", b"<!DOCTYPE")])
def test_commands_save_charts(cli, tmp_path, suffix, start):
    for command in ("profile", "cluster"):
        cli(command, mlsql.sample("recipes"), "-o", path := tmp_path / f"{command}.{suffix}")
        assert path.read_bytes().lstrip().startswith(start)


def test_a_missing_font_is_noticed():
    assert missing_scripts("ação λ \U00013000") == {"EGYPTIAN": "\U00013000"}


def test_label_findings(stock):
    lists = [["Sci-Fi"]] * 30 + [["scifi"], [], ["x", "y"], ["x", "y"], ["1.1"], ["11"]]
    findings = {row["finding"]: row for row in rows(mlsql.load_labels(lists).findings())}
    assert {name: row["number"] for name, row in findings.items()} == {
        "rare_labels": 5, "always_together": 1, "spelling_variants": 1, "imbalance": 30,
        "mostly_single_label": 33, "many_unique_labelsets": 4, "unlabelled_instances": 1,
    }  # fmt: skip
    assert '"x" = "y"' in findings["always_together"]["message"]
    stock.execute("CREATE TEMP TABLE t AS SELECT unnest(?) AS tags", [lists])
    assert rows(stock.sql("FROM ml_label_findings('t', 'tags')")) == list(findings.values())


def test_corpus_and_prediction_findings():
    assert column(mlsql.load_corpus(["a b", "B, a", "", "c d"]).findings(), "message") == [
        '1 document has no term: "2"', '1 document repeats the words of another: "0" = "1"',
    ]  # fmt: skip
    predictions = mlsql.load_predictions({"actual": ["a", "b", "b"], "predicted": ["a", "a", "a"]})
    assert column(predictions.findings(), "message") == [
        '1 class is never predicted: "b"',
        '"b" is taken for "a" 2 times, 100% of its row.',
    ]


def test_comparisons_have_a_chart_and_a_place_in_the_report(db):
    train, test = db.load_labels([["a"], ["a", "b"]], name="x_train"), db.load_labels([["b"]], name="x_test")
    assert "x_test" in drawn(train.compare(test).chart())
    assert 'data-panel="shifts"' in db.report().html


def test_prediction_charts_draw():
    tagger = mlsql.load_predictions(mlsql.sample("recipes"))
    assert "Each column adds up to 100%" in drawn(tagger.confusion_matrix("pred").chart())
    for curve in (tagger.roc_curve(), tagger.precision_recall_curve(), tagger.calibration()):
        assert "The 8 most frequent classes, of 10." in drawn(curve.chart())


def test_reports_on_next_to_nothing(db):
    db.load_labels([[], []], name="no_labels")
    db.load_labels([["a"]], name="one_label")
    db.load_corpus([""], name="no_terms")
    db.load_corpus(["a"], name="one_term")
    db.load_predictions({"actual": ["a"], "predicted": ["a"]}, name="one_class")
    assert db.report().html.count("<h2>Findings</h2>") == 5
