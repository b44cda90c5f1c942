"""Dendrograms. Several trees of the same items become one chart with menus."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt
import numpy as np

from mlsql.charts.style import GREY, LABEL_PIXELS, PALETTE, categories, finished, tooltips

MOST_LEAVES = 80


@dataclass
class Drawn:
    """A tree as a SciPy linkage matrix, with each item's cluster for each k on offer."""

    merges: np.ndarray
    clusters: dict[int, np.ndarray]
    distance: str
    linkage: str


def _nodes(tree: Drawn, names: list[str], colours: list[str] | None) -> list[dict[str, Any]]:
    """A row for each node under the root. In a large tree, the lowest merges are folded into leaves."""
    count, merges = len(names), tree.merges
    children = merges[:, :2].astype(int).tolist()
    heights, first_item = [0.0] * count + merges[:, 2].tolist(), list(range(count))
    for left, _ in children:
        first_item.append(first_item[left])
    lowest_drawn = count + max(0, count - MOST_LEAVES)
    rows: list[dict[str, Any]] = []
    leaves = 0

    def place(node: int) -> dict[str, Any]:
        nonlocal leaves
        item = first_item[node]
        is_whole = {k: node < 2 * count - k for k in tree.clusters}
        row = {"distance": tree.distance, "linkage": tree.linkage, "height": float(f"{heights[node]:.5g}")}
        row["clusters"] = [int(clusters[item]) * is_whole[k] for k, clusters in tree.clusters.items()]
        if node < lowest_drawn:
            others = 0 if node < count else int(merges[node - count, 3]) - 1
            name = names[item] + (f" and {others:,} more" if others else "")
            leaves += 1
            return row | {
                "at": leaves,
                "item": name,
                "start": 0,
                "colour": colours[item] if colours and not others else None,
            }
        below = [place(child) for child in children[node - count]]
        row["at"] = (below[0]["at"] + below[1]["at"]) / 2
        rows.extend(
            child | {"joins": row["height"], "joins_at": row["at"], "above": row["clusters"]} for child in below
        )
        return row | {"start": row["height"]}

    place(2 * count - 2)
    return rows


def dendrogram(
    trees: Sequence[Drawn],
    names: list[str],
    k: int,
    basis: str,
    colours: list[str] | None = None,
    colour_title: str = "",
) -> Any:
    ks, leaves = list(trees[0].clusters), min(len(names), MOST_LEAVES)
    menus: dict[str, list[Any]] = {
        "distance": [tree.distance for tree in trees],
        "linkage": [tree.linkage for tree in trees],
        "k": ks,
    }
    chosen = {"distance": trees[0].distance, "linkage": trees[0].linkage, "k": k}
    parameters = [
        alt.param(
            name,
            chosen[name],
            alt.binding_select(options=list(dict.fromkeys(options)), name=f"{name} ")
            if len(set(options)) > 1
            else alt.Undefined,
        )
        for name, options in menus.items()
    ]
    base = (
        alt.Chart()
        .transform_filter("datum.distance === distance && datum.linkage === linkage")
        .transform_calculate(cluster=f"datum.clusters[indexof({ks}, k)]", parent=f"datum.above[indexof({ks}, k)]")
        .encode(alt.Y("at:Q", axis=None, scale=alt.Scale(domain=[leaves + 0.5, 0.5], nice=False, zero=False)))
    )

    def colour_of(field: str) -> alt.ExprRef:
        return alt.ExprRef(f"datum.{field} ? {json.dumps(PALETTE)}[(datum.{field} - 1) % {len(PALETTE)}] : '{GREY}'")

    stems = base.mark_rule(strokeWidth=1.6, color=colour_of("cluster")).encode(
        alt.X("start:Q", title="Height", axis=alt.Axis(grid=False), scale=alt.Scale(reverse=True)),
        x2="joins:Q",
        tooltip=tooltips("cluster", numbers=("joins",)),
    )
    joints = base.mark_rule(strokeWidth=1.6, color=colour_of("parent")).encode(x="joins:Q", y2="joins_at:Q")
    tips = base.transform_filter("isValid(datum.item)").encode(x="start:Q", tooltip=tooltips("item", "cluster"))
    numbers = tips.mark_text(align="left", dx=5, fontSize=10, fontWeight="bold", color=colour_of("cluster")).encode(
        text="cluster:N"
    )
    texts = tips.mark_text(align="left", dx=22, fontSize=11, limit=LABEL_PIXELS + 60).encode(text="item:N")
    if colours:
        legend = alt.Legend(title=colour_title, orient="left", symbolType="circle")
        texts = texts.encode(color=categories("colour", sorted(set(colours)), legend=legend))
    folded = f" The top {leaves} branches are drawn." if leaves < len(names) else ""
    caption = (
        f"{json.dumps(f'{len(names):,} items, ')} + distance + {json.dumps(f' distance{basis}, ')} + linkage + ' "
        f"linkage, ' + k + ' clusters.{folded}'"
    )
    chart = (
        alt.layer(stems, joints, numbers, texts)
        .add_params(*parameters)
        .properties(width=460, height=max(80, 16 * leaves))
    )
    reading = "Items that join nearer to the right are more alike. Colours and numbers mark the k clusters."
    chart = finished(chart, "Dendrogram", reading, alt.ExprRef(caption))
    chart.data = {
        "values": [row for tree in trees for row in _nodes(tree, names, colours)]
    }  # last: each step copies it
    return chart
