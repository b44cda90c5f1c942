"""The charts that describe each kind of dataset, with the SQL behind them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from mlsql import drawing
from mlsql.errors import InputError
from mlsql.quoting import call, literal
from mlsql.udfs.linkage import LINKAGES

_TREE_LABELS, _TREE_DOCUMENTS = 60, 500
LABEL_DISTANCES = ("jaccard", "cosine", "phi", "hamming")
DOCUMENT_DISTANCES = ("cosine", "euclidean", "manhattan", "correlation")


@dataclass
class Choices:
    """What a reader can choose. With no distance chosen, the dendrogram gets menus."""

    measure: str = "jaccard"
    scheme: str = "plain"
    distance: str | None = None
    linkage: str | None = None
    k: int | None = None


class Drawing(NamedTuple):
    chart: Any
    sql: str
    note: str = ""


Panel = Callable[[Any, Choices], Drawing | None]


def _sql(dataset: Any, view: str, result: Any) -> str:
    """The dataset's view where that is the same query, and otherwise the query in full."""
    whole = dataset.database[dataset.name]
    return f"FROM {dataset.schema}.{view};" if whole.view(view).sql == result.sql else f"{result.sql};"


def _of_view(view: str, kind: str | None = None) -> Panel:
    def panel(dataset: Any, choices: Choices) -> Drawing | None:
        if view not in dataset.view_names():
            return None
        result = dataset.view(view)
        return Drawing(result.chart(kind), _sql(dataset, view, result))

    return panel


def _rows_sql(dataset: Any, view: str) -> str:
    return f"WITH chosen AS ({_sql(dataset, view, dataset.view(view))[:-1]})\n"


def _label_pairs(kind: str, top: int) -> Panel:
    def panel(dataset: Any, choices: Choices) -> Drawing:
        sql = _rows_sql(dataset, "instances") + call(
            "ml_similarity", "chosen", "labels", measure=choices.measure, **_weighting(dataset)
        )
        result = dataset.most_frequent(top).similarity(choices.measure)
        return Drawing(result.described(source=dataset).chart(kind, top), sql + ";")

    return panel


def _weighting(dataset: Any) -> dict[str, str]:
    return {"weight": "_weight"} if "weight" in dataset.settings["options"] else {}


def _trees(cluster: Callable[[str], Any], distances: tuple[str, ...], usual: str, choices: Choices) -> tuple[Any, Any]:
    """The chart, and the tree that it shows first."""
    if choices.distance:
        tree = cluster(choices.distance).relinked(choices.linkage or usual)
        return tree.chart(choices.k), tree
    trees = []
    for distance in distances:
        with suppress(InputError):  # undefined for some item, and so left off the menu
            tree = cluster(distance)
            trees += [tree.relinked(linkage) for linkage in dict.fromkeys([usual, *LINKAGES])]
    trees = trees or [cluster(distances[0])]
    return drawing.tree_chart(trees, trees[0].best_k(), with_k_menu=True), trees[0]


def _label_tree(dataset: Any, choices: Choices) -> Drawing:
    frequent = dataset.most_frequent(_TREE_LABELS)
    chart, tree = _trees(frequent.cluster, LABEL_DISTANCES, "average", choices)
    pairs = call("ml_similarity", "chosen", "labels", measure=tree.distance, **_weighting(dataset))
    sql = (
        f"{_rows_sql(dataset, 'instances').rstrip()},\npairs AS ({pairs}),\n"
        f"apart AS (SELECT x, y, {dataset.as_distance(tree.distance)} AS value FROM pairs "
        f"WHERE list_has_all({literal(tree.items)}, [x, y]))\n"
        + call("ml_hclust", "apart", "x", "y", "value", distance="precomputed", linkage=tree.linkage)
    )
    is_cut = len(tree.items) == _TREE_LABELS
    return Drawing(chart, sql + ";", f"The tree is of the {_TREE_LABELS} most frequent labels." * is_cut)


def _document_terms(corpus: Any, choices: Choices) -> Drawing:
    result = corpus.top_terms(scheme=choices.scheme)
    return Drawing(result.chart(), _sql(corpus, "top_terms", result), f"Weighted by the {choices.scheme} scheme.")


def _document_tree(corpus: Any, choices: Choices) -> Drawing:
    filled = (
        corpus.documents()
        .select("document::VARCHAR AS name", f"WHERE tokens > 0 LIMIT {_TREE_DOCUMENTS}")
        .arrow()["name"]
        .to_pylist()
    )
    weights = corpus.tfidf(choices.scheme)
    sql = _sql(corpus, "tfidf", weights)[:-1]
    is_cut = len(filled) < corpus.row_count()
    if is_cut:
        kept = f"WHERE document::VARCHAR IN (SELECT unnest({literal(filled)}::VARCHAR[]))"
        weights, sql = weights.select("document, term, weight", kept).described(axes=None), f"FROM ({sql}) {kept}"

    def cluster(distance: str) -> Any:
        tree = weights.cluster(distance)
        tree.basis = f" on {choices.scheme} weights"
        return tree

    chart, tree = _trees(cluster, DOCUMENT_DISTANCES, "ward.D2", choices)
    merges = call("ml_hclust", "weights", "document", "term", "weight", distance=tree.distance, linkage=tree.linkage)
    return Drawing(
        chart,
        f"WITH weights AS ({sql})\n{merges};",
        f"The tree is of the first {len(filled):,} documents that have terms." * is_cut,
    )


PANELS: dict[str, dict[str, Panel]] = {
    "labels": {
        "frequencies": _of_view("label_stats"),
        "histogram": _of_view("label_count_histogram"),
        "labelsets": _of_view("labelsets"),
        "imbalance": _of_view("label_stats", "imbalance"),
        "heatmap": _label_pairs("heatmap", 40),
        "network": _label_pairs("network", 30),
        "tree": _label_tree,
        "terms": _of_view("label_terms"),
    },
    "corpus": {"terms": _document_terms, "tree": _document_tree},
    "predictions": {
        "confusion": _of_view("confusion_matrix"),
        "roc": _of_view("roc_curve"),
        "precision_recall": _of_view("precision_recall_curve"),
        "calibration": _of_view("calibration"),
    },
}
