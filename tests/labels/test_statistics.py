import math
import random

import numpy as np
import pandas as pd
import pytest
from helpers import assert_same_rows, column, one, random_label_lists, rows

import mlsql

MACROS = {
    "summary": "ml_label_summary",
    "label_stats": "ml_label_stats",
    "labelsets": "ml_labelsets",
    "unique_labelsets": "ml_unique_labelsets",
    "label_count_histogram": "ml_label_count_histogram",
    "instance_label_counts": "ml_instance_label_counts",
    "instance_labels": "ml_instance_labels",
}
AGGREGATES = list(MACROS)[:5]


def test_a_table_small_enough_to_check_by_eye():
    dataset = mlsql.load_labels([["a", "b"], ["b", "a"], ["a"], [], ["a", "c"]])
    summary = one(dataset.summary())
    assert (summary["cardinality"], summary["density"], summary["mean_ir"]) == pytest.approx((7 / 5, 7 / 15, 7 / 3))
    assert summary["label_count_sd"] == pytest.approx(np.std([2, 2, 1, 0, 2], ddof=1))
    assert summary["scumble"] == pytest.approx((2 * (1 - math.sqrt(2) / 1.5) + 1 - 2 / 2.5) / 5)
    assert (summary["features"], summary["tcs"], summary["unlabelled_instances"]) == (0, None, 1)
    assert [(row["labelset"], row["bits"], row["frequency"]) for row in rows(dataset.labelsets())] == [
        ("a|b", "110", 2), ("", "000", 1), ("a", "100", 1), ("a|c", "101", 1),
    ]  # fmt: skip
    b = rows(dataset.label_stats())[1]
    assert (b["entropy"], b["positive_negative_ratio"], b["scumble_cv"]) == pytest.approx(
        (0.9709505944546686, 2 / 3, 0)
    )


@pytest.mark.parametrize("view", MACROS)
@pytest.mark.parametrize("as_text", [False, True])
def test_macro_view_and_method_agree(db, stock, view, as_text):
    lists = random_label_lists(1)
    frame = pd.DataFrame(
        {"labels": ["| ".join(labels) for labels in lists] if as_text else lists, "grp": [0, 1, None] * 20}
    )
    dataset = db.load_labels(frame, "labels")
    stock.register("names", frame)
    method = getattr(dataset, view)
    assert_same_rows(method(), db.sql(f"FROM ml_data.{view}"), ordered=view in AGGREGATES)
    assert_same_rows(method(), stock.sql(f"FROM {MACROS[view]}('names', 'labels')"), ordered=view in AGGREGATES)
    assert_same_rows(
        method(by="grp"), stock.sql(f"FROM {MACROS[view]}('names', 'labels', by := 'grp')"), ordered=view in AGGREGATES
    )


@pytest.mark.parametrize("seed", range(3))
def test_order_and_weighting_change_no_statistic(seed):
    chance, lists = random.Random(seed), random_label_lists(seed)
    counts = [chance.randrange(4) for _ in lists]
    repeated = [
        chance.sample(labels, len(labels)) for labels, count in zip(lists, counts, strict=True) for _ in range(count)
    ]
    chance.shuffle(repeated)
    weighted, plain = mlsql.load_labels({"tags": lists, "n": counts}, weight="n"), mlsql.load_labels(repeated)
    for view in AGGREGATES:
        assert_same_rows(weighted.view(view), plain.view(view))


def test_a_group_equals_its_slice(recipes):
    grouped = [
        row for row in rows(recipes.summary(by=["language", "year"])) if (row["language"], row["year"]) == ("pt", 2023)
    ]
    sliced = one(recipes.filter("language = 'pt'").filter("year = 2023").summary())
    assert grouped == [pytest.approx({"language": "pt", "year": 2023, **sliced})]
    assert 0 < sliced["instances"] < 240
    assert one(recipes.filter("id <= 5").summary())["instances"] == 5
    assert rows(recipes.filter("'soup' IN labels").label_stats().select(rest="WHERE label = 'soup'"))[0]["share"] == 1


def test_counts_are_bigint_and_fractional_weights_make_them_double(stock):
    stock.execute("CREATE TEMP TABLE t AS FROM (VALUES ('a|b', 2, 0.5), ('a', 1, 1.25)) v(tags, whole, part)")
    for weight, kind, total in (("whole", "BIGINT", 3), ("part", "DOUBLE", 1.75)):
        result = stock.sql(f"SELECT instances FROM ml_label_summary('t', 'tags', weight := '{weight}')")
        assert (str(result.types[0]), result.fetchall()) == (kind, [(total,)])


@pytest.mark.parametrize("weight", [-1, None, math.inf])
def test_a_bad_weight_is_an_error(db, weight):
    frame = pd.DataFrame({"tags": ["a", "b"], "n": [1, weight]})
    with pytest.raises(mlsql.Error, match="row 2"):
        db.load_labels(frame, weight="n")
    db.connection.register("t", frame)
    with pytest.raises(mlsql.Error, match="A weight must be"):
        db.sql("FROM ml_labelsets('t', 'tags', weight := 'n')").arrow()


def test_empty_and_null_input(stock):
    stock.execute("CREATE TEMP TABLE t (tags VARCHAR[])")
    summary = one(stock.sql("FROM ml_label_summary('t', 'tags')"))
    assert (summary["instances"], summary["labels"], summary["cardinality"]) == (0, 0, None)
    assert one(mlsql.load_labels([]).summary()) == summary
    stock.execute("INSERT INTO t VALUES (NULL), ([]), ([NULL, ''])")
    summary = one(stock.sql("FROM ml_label_summary('t', 'tags')"))
    assert (summary["unlabelled_instances"], summary["labelsets"], summary["density"]) == (3, 1, None)


def test_scumble_is_finite_with_200_rare_labels():
    dataset = mlsql.load_labels([["common", *(f"rare{number}" for number in range(300))]] + [["common"]] * 5000)
    assert 0 < one(dataset.summary())["scumble"] < 1
    assert column(dataset.labelsets(), "bits") == [None, None]


@pytest.mark.parametrize(
    "cell",
    [
        "['a', 'b']",
        '["a","b"]',
        "a|b",
        "a; b",
        "a, b",
        "b|a",
        "a|b|a",
        " a | b ",
        "['a' 'b']",
        "{a,b}",
        """{"a": 1, "c": 0, 'b': True}""",
        "('a', 'b')",
    ],
)
def test_ml_labels(stock, cell):
    assert stock.execute("SELECT ml_labels(?)", [cell]).fetchall() == [(["a", "b"],)]


def test_indicator_round_trip(recipes):
    matrix, names = recipes.indicator()
    assert matrix.shape == (240, 10)
    assert_same_rows(mlsql.load_labels(matrix, label_names=names).labelsets(), recipes.labelsets())
    assert (recipes.instance_labels().matrix().to_numpy() == matrix.toarray()).all()
    assert recipes.filter("id > 200").indicator()[0].toarray().tolist() == matrix[200:].toarray().tolist()


def test_macros_can_read_views_that_use_macros(db):
    db.load_labels([["a", "b"], ["a"]])
    db.sql("CREATE VIEW sets AS FROM ml_labelsets('ml_data.instances', 'labels')")
    for source in ("'ml_data.labelsets'", "'sets'"):
        assert column(db.sql(f"FROM ml_label_stats({source}, 'labels', weight := 'frequency')"), "frequency") == [2, 1]
