import json

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from helpers import assert_has, assert_same_rows, one, random_label_lists, rows
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

import mlsql


def test_flags(flags):
    pair = one(flags.contingency().select(rest="WHERE x = 'red' AND y = 'green'"))
    assert_has(
        pair,
        {"a": 73, "b": 80, "c": 18, "d": 23, "n": 194, "ab": 153, "ac": 91, "ad": 96, "bc": 98, "bd": 103, "cd": 41},
    )
    assert flags.contingency().matrix("b").loc["red", "green"] == 80
    assert one(flags.database.sql("FROM ml_flags.similarity WHERE x = 'red' AND y = 'green'"))["jaccard"] == 73 / 171


@pytest.mark.parametrize(
    ("rows_", "labels", "density"), [(50, 6, 0.3), (3000, 40, 0.4), (9000, 600, 0.012), (9000, 1500, 0.004)]
)
@pytest.mark.parametrize("weight", [None, "whole", "part"])
def test_sql_and_each_kernel_equal_the_matrix_product(rows_, labels, density, weight):
    chance = np.random.default_rng(labels)
    matrix = chance.random((rows_, labels)) < density
    weights = {None: np.ones(rows_), "whole": chance.integers(0, 5, rows_), "part": chance.random(rows_)}[weight]
    frame = pd.DataFrame({"tags": [np.flatnonzero(row) + 10_000 for row in matrix], "w": weights})
    dataset = mlsql.load_labels(frame, "tags", weight=weight and "w")
    result = dataset.contingency()
    for route in (result, dataset.database.sql(result.sql)):
        assert np.allclose(route.matrix("a"), matrix.T.astype(float) @ (matrix * weights[:, None]))
    assert np.allclose(result.matrix("d"), (1.0 - matrix).T @ (~matrix * weights[:, None]))


@pytest.mark.parametrize(
    "measure", ["jaccard", "sokal_michener", "hamming", "phi", "pmi", "confidence", "goodman_kruskal"]
)
@pytest.mark.parametrize(("k", "least"), [(1, None), (4, None), (3, 2), (100, None)])
def test_top_k_equals_ranking_every_pair(measure, k, least):
    matrix = np.random.default_rng(k).random((40, 25)) < np.linspace(0, 0.3, 25) ** 1.5
    dataset = mlsql.load_labels(matrix)
    direction = "ASC" if measure == "hamming" else "DESC"
    ranked = (
        f"WHERE x <> y AND value IS NOT NULL QUALIFY row_number() OVER (PARTITION BY x ORDER BY value {direction}, "
        f"y) <= {k}"
    )
    assert_same_rows(
        dataset.similarity(measure, least, k), dataset.similarity(measure, least).select(rest=ranked), ordered=False
    )


@pytest.mark.parametrize("options", ["", ", top_k := 2", ", min_cooccurrence := 3"])
def test_macro_and_method_agree_whole_and_by_group(stock, options):
    frame = pd.DataFrame({"tags": random_label_lists(2), "part": ["p", "q"] * 30})
    stock.register("t", frame)
    dataset = mlsql.load_labels(frame)
    named = {options[2:-5]: int(options[-1])} if options else {}
    assert_same_rows(
        dataset.contingency(**named), stock.sql(f"FROM ml_contingency('t', 'tags'{options})"), ordered=False
    )
    grouped = stock.sql(f"FROM ml_similarity('t', 'tags', measure := 'phi', by := 'part'{options})")
    assert_same_rows(dataset.similarity("phi", by="part", **named), grouped, ordered=False)
    assert_same_rows(
        dataset.filter("part = 'q'").similarity("phi", **named), grouped.filter("part = 'q'"), ["part"], ordered=False
    )


def test_concurrence(stock):
    stock.execute(
        "CREATE TEMP TABLE t AS FROM (VALUES ('big|rare', 2), ('big|mid', 8), ('big', 10), ('rare', 1)) v(tags, n)"
    )
    row = one(stock.sql("FROM ml_concurrence('t', 'tags', weight := 'n')"))
    assert_has(row, {"rare_label": "rare", "frequent_label": "big", "together": 2, "share_of_rare": 2 / 3})


def test_too_many_pairs_are_refused_and_top_k_still_answers():
    dataset = mlsql.load_labels(scipy.sparse.eye(30_000, dtype=int))
    for request in (dataset.similarity().arrow, dataset.contingency().matrix, dataset.cluster):
        with pytest.raises(mlsql.LimitError, match="top_k"):
            request()
    assert len(dataset.similarity(top_k=2).arrow()) == 60_000


def test_label_clustering(recipes, caplog):
    matrix, names = recipes.indicator()
    expected = hierarchy.linkage(pdist(matrix.toarray().T.astype(bool), "jaccard"), "average")
    tree = recipes.cluster()
    assert tree.items == names
    assert np.allclose(tree.linkage_matrix(), expected)
    for measure, reason in (("lift", "no maximum"), ("confidence", "differs from x to y")):
        with pytest.raises(mlsql.Error, match=reason):
            recipes.cluster(measure)
    unused = mlsql.load_labels(np.array([[1, 0, 0], [1, 0, 1]]), label_names=["a", "never", "c"]).cluster()
    assert unused.items == ["a", "c"] and '"never"' in caplog.text


def test_commands(cli, recipes, monkeypatch):
    path = mlsql.sample("recipes")
    monkeypatch.setenv("COLUMNS", "140")
    assert cli("similarity", path).split()[:10] == recipes.label_names()
    monkeypatch.setenv("COLUMNS", "60")
    assert cli("similarity", path).splitlines()[2].split()[:2] == ["breakfast", "quick"]
    assert json.loads(cli("similarity", path, "--measure", "dice", "--format", "json")) == rows(
        recipes.similarity("dice").ordered()
    )
    assert "jaccard distance, average linkage" in cli("cluster", path, "-k", 3)
    assert json.loads(cli("cluster", path, "-k", 3, "--format", "json")) == rows(recipes.cluster().cut(3))


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("condition", ["true", "w > 0.7"])
def test_a_square_equals_its_long_form(weight, condition):
    chance = np.random.default_rng(2)
    frame = pd.DataFrame(chance.random((60, 12)) < np.linspace(0, 0.3, 12), columns=list("lkjihgfedcba"))
    whole = mlsql.load_labels(frame.assign(w=chance.random(60)), "l..a", weight=weight).filter(condition)
    for dataset in (whole, whole.most_frequent(4)):
        squares = [dataset.contingency(), dataset.distances("phi"), *map(dataset.similarity, ["pmi", "confidence"])]
        for square in squares:
            pd.testing.assert_frame_equal(square.matrix(), square.select().matrix())
            for keys in ((["b", "a"], ["a", "c", "b"]), (["a", "unknown"], ["a"])):
                np.testing.assert_allclose(square.dense(*keys), square.select().dense(*keys))
