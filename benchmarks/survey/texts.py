"""The tasks on corpora, whose files have the columns id, text and part, and on the matrices that come of them."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.feature_selection import chi2
from sklearn.metrics import pairwise_distances, silhouette_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from benchmarks.survey.task import Task
from benchmarks.text import WORD

_QUERY = "kernel memory"


def fitted(path: Path, kind: type = TfidfVectorizer) -> tuple[Any, Any]:
    vectorizer = kind(token_pattern=WORD)
    return vectorizer.fit_transform(pd.read_parquet(path)["text"]), vectorizer


def counts(path: Path) -> Any:
    return fitted(path, CountVectorizer)[0]


def weights(path: Path) -> Any:
    return fitted(path)[0]


def long_form(path: Path, kind: type = TfidfVectorizer) -> pd.DataFrame:
    matrix, vectorizer = fitted(path, kind)
    cells = matrix.tocoo()
    return pd.DataFrame(
        {"document": cells.row, "term": vectorizer.get_feature_names_out()[cells.col], "value": cells.data}
    )


def top_terms(path: Path) -> pd.DataFrame:
    return long_form(path).sort_values(["document", "value"], ascending=[True, False]).groupby("document").head(10)


def polars_counts(path: Path) -> pl.DataFrame:
    terms = pl.scan_parquet(path).select("id", pl.col("text").str.to_lowercase().str.extract_all(WORD))
    return terms.explode("text").group_by("id", "text").len().collect()


def search(path: Path) -> np.ndarray:
    matrix, vectorizer = fitted(path)
    return np.argsort(-(matrix @ vectorizer.transform([_QUERY]).T).toarray().ravel())[:10]


def keyness(path: Path) -> list[np.ndarray]:
    matrix, parts = counts(path), pd.read_parquet(path)["part"]
    return [np.argsort(-chi2(matrix, parts == part)[0]) for part in parts.unique()]


def neighbors(path: Path) -> Any:
    return NearestNeighbors(n_neighbors=10, metric="cosine").fit(weights(path)).kneighbors()


def distances(path: Path) -> np.ndarray:
    return pairwise_distances(weights(path))


def tree(path: Path) -> tuple[np.ndarray, np.ndarray]:
    condensed = squareform(distances(path), checks=False)
    return hierarchy.linkage(condensed, "ward"), condensed


def silhouettes(path: Path) -> list[float]:
    merges, condensed = tree(path)
    square = squareform(condensed)
    return [
        silhouette_score(square, hierarchy.fcluster(merges, k, "maxclust"), metric="precomputed")
        for k in range(2, min(11, len(square)))
    ]


def statistic(name: str, peer: Any, macro: str = "", **rest: Any) -> Task:
    return Task(f"Corpus.{name}", peer, f"FROM ml_{macro or name}({{0}}, 'id', 'text')", **rest)


def of_weights(name: str, peer: Any, *arguments: object, **rest: Any) -> Task:
    return Task(f"Result.{name}", peer, method=lambda corpus: getattr(corpus.tfidf(), name)(*arguments), **rest)


def of_tree(name: str, peer: Any, *arguments: object, **rest: Any) -> Task:
    return Task(
        f"Tree.{name}",
        peer,
        method=lambda corpus: getattr(corpus.cluster(), name)(*arguments),
        is_quadratic=True,
        **rest,
    )


def on_weights(macro: str, options: str = "") -> str:
    return (
        f"WITH weights AS (FROM ml_tfidf({{0}}, 'id', 'text'))\nFROM {macro}('weights', 'document', 'term', "
        f"'weight'{options})"
    )


EVERY_SHAPE = [
    Task("mlsql.load_corpus", method=lambda corpus: corpus),
    statistic("summary", counts, "corpus_summary"),
    statistic("term_frequencies", lambda path: long_form(path, CountVectorizer), polars=polars_counts),
    statistic("document_frequencies", lambda path: counts(path).getnnz(axis=0)),
    statistic("tfidf", long_form),
    statistic("top_terms", top_terms, command="tfidf {0} --text text"),
    statistic("lexical_diversity", lambda path: counts(path).power(2).sum(axis=1)),
    Task("Corpus.documents", lambda path: counts(path).sum(axis=1)),
    Task("Corpus.findings"),
    Task("Corpus.sparse", weights),
    Task(
        "Corpus.search",
        search,
        f"FROM ml_search({{0}}, 'id', 'text', '{_QUERY}')",
        lambda corpus: corpus.search(_QUERY),
    ),
    Task("Corpus.keyness", keyness, "FROM ml_keyness({0}, 'text', 'part')", lambda corpus: corpus.keyness("part")),
    Task(
        peer=lambda path: pd.read_parquet(path)["text"].str.lower().str.findall(WORD),
        macro="SELECT ml_tokens(text) FROM {0}",
    ),
]

SEVERAL_DOCUMENTS = [
    Task("Corpus.filter", weights, method=lambda corpus: corpus.filter("part < 3").tfidf()),
    Task("Corpus.tokenize", fitted, method=lambda corpus: corpus.tokenize(_QUERY)),
    Task(
        "Corpus.append", twice=lambda a, b: a.append(b.term_frequencies().select("-1 - document AS document, term, tf"))
    ),
    Task("Corpus.neighbors", neighbors, on_weights("ml_neighbors"), is_quadratic=True),
    of_weights("normalize", lambda path: normalize(weights(path)), macro=on_weights("ml_normalize")),
    *(of_weights(name, long_form) for name in ("arrow", "df", "pl", "count")),
    of_weights("sparse", weights),
    of_weights("rows", lambda path: long_form(path).to_dict("records")),
    of_weights("head", lambda path: long_form(path).sort_values(["document", "term"]).head()),
    of_weights("ordered", lambda path: long_form(path).sort_values(["document", "term"])),
    of_weights("select", lambda path: long_form(path)["term"], "term"),
    of_weights("write", lambda path: long_form(path).to_csv("peer.csv"), "weights.csv"),
    of_weights("save", None, "weights"),
    Task("Result.chart", method=lambda corpus: corpus.top_terms().chart()),
]

FEW_DOCUMENTS = [
    Task("Corpus.distances", distances, on_weights("ml_distances"), is_quadratic=True),
    Task("Corpus.cluster", tree, on_weights("ml_hclust"), command="cluster {0} --text text", is_quadratic=True),
    Task("Corpus.report", is_quadratic=True),
    of_weights("neighbors", neighbors, is_quadratic=True),
    of_weights("distances", distances, is_quadratic=True),
    of_weights("cluster", tree, is_quadratic=True),
    Task("Result.matrix", distances, method=lambda corpus: corpus.distances().matrix(), is_quadratic=True),
    Task("Result.dense", weights, method=lambda corpus: corpus.tfidf().dense([0, 1], _QUERY.split())),
    of_tree(
        "cut",
        lambda path: hierarchy.fcluster(tree(path)[0], 2, "maxclust"),
        2,
        macro=on_weights("ml_cutree", ", k := 2"),
    ),
    of_tree("cophenetic_correlation", lambda path: hierarchy.cophenet(*tree(path))),
    *(of_tree(name, silhouettes, 10) for name in ("silhouette", "best_k")),
    *(of_tree(name, tree) for name in ("merges", "order", "linkage_matrix", "newick", "text")),
    of_tree("relinked", tree, "average"),
    of_tree("column", tree, "part"),
    of_tree("chart", None),
]
