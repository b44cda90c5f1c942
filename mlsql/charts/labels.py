"""Charts of how labels and labelsets are distributed."""

from typing import Any

import altair as alt
import pyarrow as pa

from mlsql.charts.style import BLUE, GREY, WIDTH, categories, chart_of, cut_note, finished, tooltips

_UPSET_LABELS = 30


def frequencies(stats: pa.Table, total: int) -> Any:
    bars = chart_of(stats).encode(alt.X("frequency:Q", title="Instances"), alt.Y("label:N", sort=None, title=None))
    tips = tooltips("label", numbers=("frequency", "irlbl"), shares=("share",))
    chart = bars.mark_bar(color=BLUE).encode(tooltip=tips).properties(width=WIDTH, height=alt.Step(18))
    reading = "A bar is the number of instances that carry the label. A long tail means an imbalanced dataset."
    return finished(chart, "Label frequencies", reading, cut_note(len(stats), total, "most frequent labels"))


def label_counts(histogram: pa.Table) -> Any:
    counts = histogram["label_count"].to_pylist() or [0]
    scale = alt.Scale(domain=list(range(min(counts), max(counts) + 1)))
    chart = (
        chart_of(histogram)
        .mark_bar(color=BLUE)
        .encode(
            alt.X(
                "label_count:O",
                title="Labels on an instance",
                scale=scale,
                axis=alt.Axis(labelAngle=0, labelOverlap=True),
            ),
            alt.Y("instances:Q", title="Instances"),
            tooltip=tooltips("label_count", numbers=("instances",), shares=("share",)),
        )
        .properties(width=WIDTH, height=220)
    )
    return finished(chart, "Labels per instance", "A bar is the number of instances that carry that many labels.")


def upset(labelsets: pa.Table, total: int) -> Any:
    sets = [{**row, "place": place} for place, row in enumerate(labelsets.to_pylist())]
    uses: dict[str, float] = {}
    for row in sets:
        for label in row["labels"]:
            uses[label] = uses.get(label, 0) + row["frequency"]
    order = sorted(uses, key=lambda label: (-uses[label], label))[:_UPSET_LABELS]
    dots = [{**row, "label": label, "is_member": label in row["labels"]} for row in sets for label in order]
    across = alt.X("place:O", axis=None, scale=alt.Scale(domain=list(range(len(sets)))))
    down = alt.Y("label:N", title=None, scale=alt.Scale(domain=order), axis=alt.Axis(ticks=False, domain=False))
    tips = tooltips("labelset", numbers=("frequency",), shares=("share",))
    bars = chart_of(sets).mark_bar(color=BLUE).encode(across, alt.Y("frequency:Q", title="Instances"), tooltip=tips)
    grid = chart_of(dots).encode(across, down)
    links = grid.transform_filter("datum.is_member").mark_line(color="#222", strokeWidth=1.5).encode(detail="place:O")
    shade = alt.when("datum.is_member").then(alt.value("#222")).otherwise(alt.value("#E4E4E4"))
    points = grid.mark_circle(size=80, opacity=1).encode(color=shade, tooltip=tips)
    width = max(200, 24 * len(sets))
    chart = alt.vconcat(
        bars.properties(width=width, height=160),
        (points + links).properties(width=width, height=16 * max(1, len(order))),
        spacing=4,
    )
    notes = [
        cut_note(len(sets), total, "most frequent labelsets"),
        cut_note(len(order), len(uses), "commonest of their labels"),
    ]
    reading = (
        "A column is one combination of labels: the dark dots say which, "
        "and the bar how many instances have exactly those."
    )
    return finished(chart, "Labelsets", reading, " ".join(notes).strip())


def imbalance(stats: pa.Table, total: int) -> Any:
    base = chart_of(stats.filter(stats["irlbl"].is_valid())).encode(
        alt.X(
            "irlbl:Q",
            title="Imbalance (IRLbl, log scale)",
            scale=alt.Scale(type="log", nice=False, padding=16),
            axis=alt.Axis(format="~g"),
        ),
        alt.Y("scumble:Q", title="SCUMBLE", scale=alt.Scale(domainMin=0)),
    )
    points = base.mark_circle(color=BLUE, size=70 if len(stats) < 100 else 25).encode(
        tooltip=tooltips("label", numbers=("frequency", "irlbl", "scumble"))
    )
    names = (
        base.transform_window(place="row_number()", sort=[{"field": "scumble", "order": "descending"}])
        .transform_filter(f"datum.place <= {3 if len(stats) < 100 else 1}")
        .mark_text(align="right", dx=-8, limit=160)
        .encode(text="label:N")
    )
    reading = (
        "A dot is a label. Those at the top right are rare and appear beside frequent ones, "
        "so resampling cannot balance them."
    )
    return finished(
        (points + names).properties(width=WIDTH, height=300),
        "Imbalance against SCUMBLE",
        reading,
        cut_note(len(stats), total, "most frequent labels"),
    )


def shifts(rows: pa.Table, total: int, names: tuple[str, str]) -> Any:
    records = rows.to_pylist()
    ends = [
        {**row, "dataset": name, "share": row[column]}
        for row in records
        for name, column in zip(names, ("share_a", "share_b"), strict=True)
    ]
    down = alt.Y("label:N", title=None, scale=alt.Scale(domain=[row["label"] for row in records]))
    gaps = chart_of(records).mark_rule(color=GREY, strokeWidth=2).encode(alt.X("share_a:Q"), alt.X2("share_b:Q"), down)
    points = (
        chart_of(ends)
        .mark_point(filled=True, size=70, opacity=1)
        .encode(
            alt.X("share:Q", title="Share of instances", axis=alt.Axis(format="~%")),
            down,
            color=categories("dataset", list(names), title=None),
            shape=alt.Shape("dataset:N", scale=alt.Scale(domain=list(names)), title=None),
            tooltip=tooltips("label", "dataset", numbers=("p_value",), shares=("share",)),
        )
    )
    reading = "Each label's share in the two datasets. The longer the line, the more it has shifted."
    return finished(
        (gaps + points).properties(width=WIDTH, height=alt.Step(18)),
        "Label shifts",
        reading,
        cut_note(len(rows), total, "labels that shift most"),
    )
