"""Charts of a square matrix of similarities or distances."""

from typing import Any

import altair as alt
import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from mlsql.charts.style import BLUE, GREY, chart_of, finished, tooltips

_LAYOUT_STEPS = 300


def _cluster_order(square: np.ndarray, is_distance: bool) -> list[int]:
    apart = squareform((square + square.T) * (1 if is_distance else -1), checks=False)
    if len(square) < 3 or np.isnan(apart).all():
        return list(range(len(square)))
    apart = np.nan_to_num(apart, nan=np.nanmax(apart)) - np.nanmin(apart)
    return list(hierarchy.leaves_list(hierarchy.linkage(apart, "average", optimal_ordering=True)))


def heat_map(square: np.ndarray, names: list[str], is_distance: bool, subtitle: str) -> Any:
    """The diagonal is left out, since it would take the end of the colour scale."""
    order = [names[place] for place in _cluster_order(square, is_distance)]
    cells = [
        {"x": names[row], "y": names[column], "value": float(f"{value:.5g}")}
        for (row, column), value in np.ndenumerate(square)
        if row != column and not np.isnan(value)
    ]
    is_signed = any(cell["value"] < 0 for cell in cells)  # type: ignore[operator]
    scale = (
        alt.Scale(scheme="blueorange", domainMid=0, reverse=True)
        if is_signed
        else alt.Scale(scheme="blues", reverse=is_distance)
    )
    step = min(44, max(14, 560 // max(1, len(names))))
    base = chart_of(cells).encode(
        alt.X("y:N", title=None, scale=alt.Scale(domain=order), axis=alt.Axis(labelAngle=-50, labelOverlap=False)),
        alt.Y("x:N", title=None, scale=alt.Scale(domain=order)),
    )
    chart = base.mark_rect().encode(
        alt.Color("value:Q", scale=scale, title=None), tooltip=tooltips("x", "y", numbers=("value",))
    )
    reading = (
        "Darker blue cells are closer pairs. Rows and columns are in cluster order, "
        "so groups show as blocks on the diagonal."
    )
    title = "Distances" if is_distance else "Similarity"
    return finished(chart.properties(width=alt.Step(step), height=alt.Step(step)), title, reading, subtitle)


def _layout(links: np.ndarray) -> np.ndarray:
    """Places in the unit square, by stress majorisation on path lengths. The same links give the same picture."""
    from scipy.sparse.csgraph import shortest_path

    count = len(links)
    wanted = shortest_path(links > 0, directed=False, unweighted=True) ** 0.7
    wanted[np.isinf(wanted)] = wanted[np.isfinite(wanted)].max() + 0.5
    weights = np.divide(1, wanted**2, out=np.zeros_like(wanted), where=wanted > 0)
    angles = np.arange(count) * 2.399963  # the golden angle spreads the starting points evenly
    places = np.sqrt(np.arange(1, count + 1))[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    for _ in range(_LAYOUT_STEPS if count > 1 else 0):
        gaps = places[:, None] - places
        pulled = places + wanted[..., None] * gaps / np.maximum(np.linalg.norm(gaps, axis=2, keepdims=True), 1e-9)
        places = (places + (weights[..., None] * pulled).sum(axis=1) / weights.sum(axis=1, keepdims=True)) / 2
    return (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9) if count else places


def network(closeness: np.ndarray, together: np.ndarray, names: list[str], subtitle: str) -> Any:
    """Each label is linked to its three closest among those that it occurs with."""
    strength = np.where(
        (together > 0) & ~np.eye(len(names), dtype=bool), np.nan_to_num(closeness, nan=-np.inf), -np.inf
    )
    links = (np.argsort(np.argsort(-strength, kind="stable")) < 3) & np.isfinite(strength)
    links |= links.T
    places = _layout(links).round(4).tolist() if len(names) else []
    nodes = [
        {"label": name, "instances": float(together[i, i]), "u": places[i][0], "v": places[i][1]}
        for i, name in enumerate(names)
    ]
    edges = [
        {
            "x": names[i],
            "y": names[j],
            "together": float(together[i, j]),
            "u": places[i][0],
            "v": places[i][1],
            "u2": places[j][0],
            "v2": places[j][1],
        }
        for i, j in np.argwhere(np.triu(links))
    ]
    across, down = (
        alt.X("u:Q", axis=None, scale=alt.Scale(domain=[-0.1, 1.1], nice=False)),
        alt.Y("v:Q", axis=None, scale=alt.Scale(domain=[-0.04, 1.08], nice=False)),
    )
    thickness = alt.StrokeWidth("together:Q", scale=alt.Scale(range=[1, 7]), legend=None)
    lines = (
        chart_of(edges)
        .mark_rule(color=GREY, opacity=0.5)
        .encode(
            across, down, x2="u2:Q", y2="v2:Q", strokeWidth=thickness, tooltip=tooltips("x", "y", numbers=("together",))
        )
    )
    base = chart_of(nodes).encode(across, down, tooltip=tooltips("label", numbers=("instances",)))
    circles = base.mark_circle(color=BLUE, opacity=1).encode(
        size=alt.Size("instances:Q", scale=alt.Scale(range=[30, 450]), legend=None)
    )
    texts = base.mark_text(dy=-16, fontSize=11, limit=130).encode(text="label:N")
    reading = (
        "A circle is a label, sized by frequency and linked to its three closest. "
        "Thicker lines join labels seen together more often."
    )
    size = {"width": 520, "height": 340} if len(names) <= 12 else {"width": 880, "height": 600}
    return finished((lines + circles + texts).properties(**size), "Co-occurrence network", reading, subtitle)
