import numpy as np
import pandas as pd
import pytest
from helpers import assert_same_rows, column
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import silhouette_score
from sklearn.metrics.pairwise import cosine_similarity

import mlsql
from mlsql.udfs.distances import DISTANCES


def long(db, matrix, keep_zeros=False):
    rows, columns = np.nonzero(np.ones_like(matrix) if keep_zeros else matrix)
    db.connection.register(
        "cells", pd.DataFrame({"r": rows, "c": columns, "v": np.asarray(matrix, float)[rows, columns]})
    )
    return db.sql("FROM cells")


def random_matrix(density):
    chance = np.random.default_rng(3)
    matrix = chance.normal(size=(30, 30)) * ((chance.random((30, 30)) < density) | np.eye(30, dtype=bool))
    return np.vstack([matrix, matrix[0]])


@pytest.mark.parametrize("axis", ["row", "column", "all"])
@pytest.mark.parametrize("method", ["sum", "l2", "max", "minmax", "zscore"])
def test_normalize(db, method, axis):
    matrix = random_matrix(0.2)
    along = {"axis": {"row": 1, "column": 0, "all": None}[axis], "keepdims": True}
    expected = {
        "sum": matrix / matrix.sum(**along),
        "l2": matrix / np.sqrt((matrix**2).sum(**along)),
        "max": matrix / np.abs(matrix).max(**along),
        "minmax": (matrix - matrix.min(**along)) / np.ptp(matrix, **along),
        "zscore": (matrix - matrix.mean(**along)) / matrix.std(**along, ddof=1),
    }
    result = long(db, matrix).normalize(method, axis)
    assert result.columns == ["r", "c", "value"]
    assert np.allclose(result.matrix(), expected[method])


@pytest.mark.parametrize("density", [0.1, 0.8])
@pytest.mark.parametrize("distance", DISTANCES)
def test_distances_sparse_and_dense(db, distance, density):
    matrix = random_matrix(density)
    name = {"manhattan": "cityblock", "maximum": "chebyshev", "binary": "jaccard"}.get(distance, distance)
    expected = pdist(matrix != 0 if distance == "binary" else matrix, name, **({"p": 3} if name == "minkowski" else {}))
    if distance == "canberra":
        expected *= 30 / pdist(matrix, lambda x, y: np.count_nonzero((x != 0) | (y != 0)))
    assert np.allclose(long(db, matrix).distances(distance, p=3).matrix(), squareform(expected), rtol=1e-10, atol=1e-12)


def test_undefined_values_are_null(db):
    cells = long(db, [[0, 0], [1, 2]], keep_zeros=True)
    assert column(cells.distances("cosine"), "value") == [None, None, None, 0]
    assert column(cells.normalize("sum"), "value")[:2] == [None, None]
    assert cells.neighbors().rows() == []
    with pytest.raises(mlsql.InputError, match='^The cosine distance is undefined for "0"'):
        db.sql("FROM ml_hclust('cells', 'r', 'c', 'v', distance := 'cosine')").rows()
    assert cells.select(rest="WHERE false").distances().rows() == []


def test_neighbors(db):
    matrix = random_matrix(0.9)[:-1]
    similarity = cosine_similarity(matrix) - 9 * np.eye(30)
    found = long(db, matrix).neighbors(20).df()
    assert (found["y"].to_numpy().reshape(30, 20) == np.argsort(-similarity)[:, :20]).all()
    assert np.allclose(found["value"], similarity[found["x"], found["y"]])
    assert found["rank"].tolist() == list(range(1, 21)) * 30


def test_macros_and_tree_agree(db):
    cells = long(db, random_matrix(0.5))
    tree = cells.cluster("manhattan", "weighted")
    options = "'cells', 'r', 'c', 'v', distance := 'manhattan', linkage := 'mcquitty'"
    assert_same_rows(tree.merges(), db.sql(f"FROM ml_hclust({options})"), ignore=["left_item", "right_item"])
    assert_same_rows(tree.cut(4), db.sql(f"FROM ml_cutree({options}, k := 4)"))
    assert_same_rows(tree.cut(4), tree.cut(height=column(tree.merges(), "height")[-4]))
    assert cells.distances("manhattan").cluster("precomputed", "mcquitty").order() == tree.order()
    square = squareform(tree.distances)
    expected = [silhouette_score(square, column(tree.cut(k), "cluster"), metric="precomputed") for k in range(2, 31)]
    assert column(tree.silhouette(), "silhouette") == pytest.approx(expected)


def test_a_cut_always_has_k_clusters(db, caplog):
    inverted = long(db, [[0, 0], [2, 0], [1, 1.8]], keep_zeros=True).cluster(linkage="centroid")
    assert column(inverted.cut(2), "cluster") == [1, 1, 2]
    with pytest.raises(mlsql.Error, match="Cut it by k"):
        inverted.cut(height=1.7)
    tied = long(db, [[0], [1], [2]], keep_zeros=True).cluster(linkage="single")
    assert len(set(column(tied.cut(2), "cluster"))) == 2
    assert "arbitrary" in caplog.text
    with pytest.raises(mlsql.Error, match="from 1 to 3"):
        tied.cut(4)


def test_newick(db):
    tree = db.sql("FROM (VALUES ('a', 'x', 0), ('it''s b', 'x', 1), ('c', 'x', 5))").cluster(linkage="single")
    assert tree.newick() == "(c:4,(a:1,'it''s b':1):3);"


def test_distances_with_common_and_rare_columns_in_many_rows(db):
    chance = np.random.default_rng(5)
    matrix = chance.random((150, 300)) * (chance.random((150, 300)) < np.geomspace(0.9, 0.001, 300))
    matrix[:, 0] += 1
    rows_, columns = np.nonzero(matrix)
    db.connection.register("cells", pd.DataFrame({"r": rows_, "c": columns, "v": matrix[rows_, columns]}))
    found = db.sql("FROM ml_distances('cells', 'r', 'c', 'v')").matrix()
    np.testing.assert_allclose(found, squareform(pdist(matrix)))
