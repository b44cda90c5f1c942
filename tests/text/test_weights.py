import csv
import io
import math

import numpy as np
import pandas as pd
import pytest
from helpers import assert_has, assert_same_rows, column, one, rows
from scipy.stats import chi2_contingency
from sklearn.feature_extraction.text import TfidfVectorizer

import mlsql

POSTS = pd.DataFrame({"id": list("pqrs"), "body": ["a b b c", "b c c c d", None, "a e"], "side": ["x", "y", "y", None]})


@pytest.fixture(scope="module")
def posts():
    return mlsql.load_corpus(POSTS, id="id")


def test_letters(shared):
    corpus = mlsql.load_corpus(shared / "data/text/letters")
    reference = pd.read_csv(shared / "reference/letters_tfidf.csv")
    for scheme in ("plain", "plus_one", "tidytext", "quanteda"):
        assert column(corpus.tfidf(scheme).ordered(), "weight") == pytest.approx(list(reference[scheme]))
    matrix = corpus.tfidf().matrix()
    assert (matrix.shape, round(matrix.loc["test2", "f"], 2), matrix.loc["test1", "h"]) == ((3, 8), 4.46, 0)
    for linkage, height in (("ward.D", 21.56605), ("ward.D2", 20.14944)):
        assert column(corpus.cluster("euclidean", linkage, "count").merges(), "height")[-1] == pytest.approx(height)


@pytest.mark.parametrize(("sublinear", "norm"), [(False, None), (True, "l1"), (False, "none")])
def test_sklearn_scheme(posts, sublinear, norm):
    vectorizer = TfidfVectorizer(
        token_pattern=r"\w+", sublinear_tf=sublinear, norm={None: "l2", "none": None}.get(norm, norm)
    )
    expected = vectorizer.fit_transform(POSTS.body.fillna(""))
    assert np.allclose(posts.sparse("sklearn", sublinear=sublinear, norm=norm).matrix.toarray(), expected.toarray())


def test_by_eye(posts):
    assert one(posts.summary()) == {"documents": 4, "terms": 5, "tokens": 11}
    assert rows(posts.documents())[2] == {"document": "r", "tokens": 0, "types": 0, "side": "y"}
    assert_has(rows(posts.document_frequencies())[2], {"term": "c", "df": 2, "total": 4, "idf": math.log(2)})
    assert posts.tfidf("relative").matrix().loc["q", "c"] == 3 / 5
    assert posts.tfidf("bm25").matrix().loc["q", "c"] == pytest.approx(
        math.log(2) * 6.6 / (3 + 1.2 * (0.25 + 0.75 * 5 / 2.75))
    )
    assert_has(rows(posts.lexical_diversity())[1], {"type_token_ratio": 0.6, "yules_k": 1e4 * 6 / 25})
    assert column(posts.top_terms(1).ordered(), "term") == ["b", "c", "e"]
    assert set(column(posts.tfidf(min_total=2, max_total=3), "term")) == {"a", "b"}
    assert column(posts.search("C d"), "document") == ["q", "p"]
    assert one(posts.filter("side = 'y'").summary()) == {"documents": 2, "terms": 3, "tokens": 5}
    with pytest.raises(mlsql.Error, match='Did you mean "plus_one"'):
        posts.tfidf("plusone").rows()


@pytest.mark.parametrize(
    "view", ["summary", "term_frequencies", "document_frequencies", "tfidf", "top_terms", "lexical_diversity"]
)
def test_macro_view_and_method_agree(posts, stock, view):
    stock.register("posts", POSTS)
    macro = "ml_corpus_summary" if view == "summary" else f"ml_{view}"
    assert_same_rows(posts.view(view), stock.sql(f"FROM {macro}('posts', 'id', 'body')"), ordered=False)
    assert_same_rows(posts.view(view), posts.database.sql(f"FROM ml_data.{view}"), ordered=False)


def test_keyness_and_search(posts, stock):
    stock.register("posts", POSTS)
    assert_same_rows(posts.keyness("side"), stock.sql("FROM ml_keyness('posts', 'body', 'side')"))
    assert_same_rows(posts.search("a c"), stock.sql("FROM ml_search('posts', 'id', 'body', 'a c')"))
    table = [[3, 1], [2, 5]]
    tests = [chi2_contingency(table, False, kind).statistic for kind in ("log-likelihood", None)]
    row = one(posts.keyness("side").select(rest="WHERE side = 'y' AND term = 'c'"))
    assert_has(
        row, {"tf": 3, "tf_elsewhere": 1, "direction": "more", "log_likelihood": tests[0], "chi_square": tests[1]}
    )


def test_empty_and_all_zero_documents(posts):
    assert "r" not in column(posts.neighbors(), "x")
    with pytest.raises(mlsql.Error, match='undefined for "r"'):
        posts.cluster("cosine")
    assert "L2-normalised plain weights, ward.D2" in posts.cluster().caption
    assert sorted(posts.cluster(items="terms").items) == list("abcde")
    assert column(mlsql.load_corpus(["x y", "x y z"]).distances("cosine"), "value") == [None, None, None, 0]
    assert one(mlsql.load_corpus([]).summary()) == {"documents": 0, "terms": 0, "tokens": 0}


def test_label_terms(recipes, stock, shared):
    assert rows(recipes.label_terms().select(rest="WHERE label = 'spicy'"))[0]["term"] == "chilli"
    assert_same_rows(
        recipes.label_terms(), stock.sql(f"FROM ml_label_terms('{mlsql.sample('recipes')}', 'tags', 'text')")
    )
    folder = shared / "data/labels/goemotions"
    emotions = mlsql.load_labels(folder / "dev.tsv", label_names=folder / "labels.txt")
    assert column(emotions.label_terms(k=2).select(rest="WHERE label = 'gratitude'"), "term") in (
        ["thanks", "thank"],
        ["thank", "thanks"],
    )


def test_commands(cli, tmp_path):
    folder = mlsql.sample("documents")
    assert "dog: dog 2.20, door 1.10" in cli("tfidf", folder)
    printed = list(csv.DictReader(io.StringIO(cli("tfidf", folder, "--scheme", "bm25", "--format", "csv"))))
    assert [float(row["weight"]) for row in printed] == column(
        mlsql.load_corpus(folder).tfidf("bm25").ordered(), "weight"
    )
    cli("load", "corpus", folder, "--db", tmp_path / "t.duckdb", "--min-df", "1")
    assert "river" in cli("tfidf", tmp_path / "t.duckdb", "--search", "river")
    assert "cosine distance on plain weights, ward.D2" in cli("cluster", folder, "--distance", "cosine")
    assert "240 items" in cli("cluster", mlsql.sample("recipes"), "--text", "text")
