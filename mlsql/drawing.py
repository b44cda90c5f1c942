"""Chooses a result's chart, and cuts a large result down to what a chart can show."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import pyarrow as pa
from altair.utils.schemapi import debug_mode

from mlsql.charts import dendrogram, evaluation, labels, pairs, terms
from mlsql.charts.style import cut_note
from mlsql.errors import InputError, one_of
from mlsql.pair_square import PairSquare
from mlsql.quoting import identifier, literal
from mlsql.udfs import linkage

if TYPE_CHECKING:
    from mlsql.result import Result
    from mlsql.tree import Tree

_MOST_K = 12
_TERMS = 8


def _values(result: "Result", columns: str, rest: str = "") -> list[Any]:
    return list(result.select(columns, rest).arrow().column(0).to_pylist())


def _first_rows(draw: Callable[[pa.Table, int], Any], columns: str, result: "Result", top: int) -> Any:
    rows = result.select(columns).head(top).arrow()
    return draw(rows, len(rows) if len(rows) < top else result.count())


def _top_labels(result: "Result", top: int) -> tuple[list[str], str]:
    names = _values(result.source.label_stats(), "label", "WHERE frequency > 0")
    return names[:top], cut_note(min(top, len(names)), len(names), "most frequent labels")


def _among(result: "Result", names: list[Any]) -> Any:
    inside = f"IN (SELECT unnest({literal(list(map(str, names)))}::VARCHAR[]))"
    if not isinstance(result, PairSquare):
        result = result.select(rest=f"WHERE x::VARCHAR {inside} AND y::VARCHAR {inside}")
    return result.dense(names, names).astype(float)


def _heat_map(result: "Result", top: int) -> Any:
    if getattr(result.source, "KIND", None) == "labels" and not result.macro.startswith("ml_"):
        names, note = _top_labels(result, top)
    else:
        every = _values(result, "DISTINCT x", "ORDER BY x")
        names, note = every[:top], cut_note(min(top, len(every)), len(every), "first items")
    return pairs.heat_map(
        _among(result, names), list(map(str, names)), result.is_distance, f"{result.caption} {note}".strip()
    )


def _network(result: "Result", top: int) -> Any:
    names, note = _top_labels(result, top)
    together = _among(result.source.most_frequent(top).contingency(), names)
    return pairs.network(
        _among(result, names) * (-1 if result.is_distance else 1), together, names, f"{result.caption} {note}".strip()
    )


def _top_terms(owner: str, value: str, result: "Result", top: int) -> Any:
    owner = result.groups[0] if result.groups else owner
    keys = ", ".join(map(identifier, result.groups or [owner]))
    typical = "WHERE direction = 'more'" if "direction" in result.columns else f"WHERE {value} > 0"
    ranked = f"{typical} QUALIFY row_number() OVER (PARTITION BY {keys} ORDER BY {value} DESC, term) <= {_TERMS}"
    numbered = (
        f"dense_rank() OVER (ORDER BY {keys}) AS place, concat_ws(', ', {keys}) AS owner, term, {value}::DOUBLE "
        "AS value"
    )
    counted = (
        result.select("*", ranked)
        .select(numbered)
        .select("*, max(place) OVER () AS total", f"QUALIFY place <= {int(top)} ORDER BY place, value DESC, term")
    )
    rows = counted.arrow()
    total = rows["total"][0].as_py() if len(rows) else 0
    return terms.top_terms(
        rows.select(["owner", "term", "value"]),
        owner,
        value.replace("_", "-"),
        cut_note(min(top, total), total, "first"),
    )


def _confusion(result: "Result", top: int) -> Any:
    errors = result.select(
        "unnest([actual, predicted]) AS label, count * (actual IS DISTINCT FROM predicted)::INTEGER AS wrong, count"
    )
    by_errors = _values(errors, "label", "GROUP BY label ORDER BY sum(wrong) DESC, sum(count) DESC, label")
    chosen = by_errors[:top]
    if len(chosen) < len(by_errors):  # the classes of the worst cells, so that the errors are in view
        worst = _values(
            result,
            "[actual, predicted]",
            f"WHERE actual IS DISTINCT FROM predicted ORDER BY count DESC, actual, predicted LIMIT {10 * int(top)}",
        )
        chosen = list(dict.fromkeys([*(label for pair in worst for label in pair), *chosen]))[:top]
    cells = result.select(rest=f"WHERE list_has_all({literal(chosen)}::VARCHAR[], [actual, predicted])").arrow()
    in_order = [
        label
        for label in dict.fromkeys(cells["actual"].to_pylist() + cells["predicted"].to_pylist())
        if label in chosen
    ]
    shown = next(
        (
            name
            for name in evaluation.NORMALIZATIONS
            if "value" in cells.column_names and cells[name].to_pylist() == cells["value"].to_pylist()
        ),
        "count",
    )
    classes = chosen if len(chosen) < len(by_errors) else in_order
    return evaluation.confusion(cells, classes, shown, cut_note(len(chosen), len(by_errors), "most confused classes"))


def _curves(kind: str, result: "Result", top: int) -> Any:
    by_support = _values(result.source.class_metrics(), "label", "ORDER BY support DESC, label")
    drawn = set(_values(result, "DISTINCT label"))
    names = [label for label in by_support if label in drawn]
    x, y = map(identifier, evaluation.curve_columns(kind))
    along = "min(bin)" if kind == "calibration" else "max(threshold) DESC NULLS FIRST"
    grid = (
        f"WHERE list_contains({literal(names[:top])}::VARCHAR[], label) AND {x} + {y} IS NOT NULL GROUP BY label, "
        f"round({x} * 150), round({y} * 150)"
    )
    points = result.select(
        f"label, round(min({x}), 4) AS {x}, round(max({y}), 4) AS {y}", f"{grid} ORDER BY label, {along}"
    )
    return evaluation.curves(kind, points.arrow(), cut_note(min(top, len(names)), len(names), "most frequent classes"))


_HEAT_MAP, _NETWORK = {"heatmap": (_heat_map, 40)}, {"network": (_network, 30)}
_UPSET: dict[str, tuple[Callable[..., Any], int]] = {
    "upset": (partial(_first_rows, labels.upset, "labels, labelset, frequency, share"), 25)
}
_STATS = "label, frequency, share, irlbl, scumble"

# For each macro, its charts by name, the first being the default, and how many items each shows.
_CHARTS: dict[str, dict[str, tuple[Callable[..., Any], int]]] = {
    "label_stats": {
        "frequency": (partial(_first_rows, labels.frequencies, _STATS), 30),
        "imbalance": (partial(_first_rows, labels.imbalance, _STATS), 2000),
    },
    "label_count_histogram": {"histogram": (lambda result, top: labels.label_counts(result.arrow()), 0)},
    "labelsets": _UPSET,
    "unique_labelsets": _UPSET,
    "similarity": _HEAT_MAP | _NETWORK,
    "common_measures": _HEAT_MAP | _NETWORK,
    "contingency": _NETWORK | _HEAT_MAP,
    "distances": _HEAT_MAP,
    "tfidf": {"terms": (partial(_top_terms, "document", "weight"), 20)},
    "top_terms": {"terms": (partial(_top_terms, "document", "weight"), 20)},
    "term_frequencies": {"terms": (partial(_top_terms, "document", "tf"), 20)},
    "label_terms": {"terms": (partial(_top_terms, "label", "log_likelihood"), 20)},
    "keyness": {"terms": (partial(_top_terms, "", "log_likelihood"), 20)},
    "confusion_matrix": {"matrix": (_confusion, 20)},
    "roc_curve": {"curve": (partial(_curves, "roc"), 8)},
    "precision_recall_curve": {"curve": (partial(_curves, "precision_recall"), 8)},
    "calibration": {"curve": (partial(_curves, "calibration"), 8)},
}


@debug_mode(False)  # Altair would check every part against its schema as it is made, and again as a whole
def chart(result: "Result", kind: str | None, top: int | None) -> Any:
    name = result.macro.partition("ml_")[2]
    if name not in _CHARTS:
        raise InputError(
            f"This result has no chart. These have: {', '.join(name for name in _CHARTS if name != 'common_measures')}."
        )
    if result.groups and name != "keyness":
        raise InputError("A chart shows one group. Take one with .filter() or --filter, in place of `by`.")
    draw, usual = _CHARTS[name][one_of("chart", kind or next(iter(_CHARTS[name])), _CHARTS[name])]
    return draw(result, usual if top is None else max(1, top))


def shift_chart(shifts: "Result", names: tuple[str, str], top: int = 30) -> Any:
    largest = shifts.select("label, share_a, share_b, p_value", "ORDER BY abs(difference) DESC, label")
    return _first_rows(partial(labels.shifts, names=names), "*", largest, top)


@debug_mode(False)
def tree_chart(
    trees: "list[Tree]", k: int, with_k_menu: bool = False, names: str | None = None, color: str | None = None
) -> Any:
    """One tree, or several trees of the same items with menus to choose among them."""
    first = trees[0]
    linkage.cut(first.linkage_matrix(), k, None)
    ks = sorted({k, *range(1, min(_MOST_K, len(first.items)) + 1)}) if with_k_menu else [k]
    drawn = [
        dendrogram.Drawn(
            merges := tree.linkage_matrix(),
            {each: linkage.clusters(merges, each) for each in ks},
            tree.distance,
            tree.linkage,
        )
        for tree in trees
    ]
    shown = list(map(str, first.column(names) if names else first.items))
    basis = first.basis if len({tree.basis for tree in trees}) == 1 else ""
    return dendrogram.dendrogram(
        drawn, shown, k, basis, list(map(str, first.column(color))) if color else None, color or ""
    )
