"""Charts of a classifier's errors."""

import json
from typing import Any

import altair as alt
import pyarrow as pa

from mlsql.charts.style import GREY, categories, chart_of, finished, tooltips

NORMALIZATIONS = {
    "count": ("Counts", "Each cell counts the instances of its row's class that were given its column's."),
    "share_of_actual": (
        "Share of actual",
        "Each row adds up to 100%: of the actual class, the share predicted as each column.",
    ),
    "share_of_predicted": (
        "Share of predicted",
        "Each column adds up to 100%: of the predicted class, the share that was really each row.",
    ),
    "share_of_all": ("Share of all", "All cells together add up to 100%."),
}
_CURVES = {
    "roc": (
        "ROC curves",
        "false_positive_rate",
        "true_positive_rate",
        "A curve nearer the top left corner is better; the dashed line is chance.",
    ),
    "precision_recall": (
        "Precision-recall curves",
        "recall",
        "precision",
        "A curve nearer the top right corner is better. Each point is one threshold.",
    ),
    "calibration": (
        "Calibration",
        "mean_score",
        "positive_share",
        "On the dashed line a score is a true probability; below it the scores are too high.",
    ),
}


def confusion(cells: pa.Table, classes: list[str | None], shown: str, subtitle: str) -> Any:
    def named(label: str | None) -> str:
        return "(none)" if label is None else label

    rows = [row | {"row": named(row["actual"]), "column": named(row["predicted"])} for row in cells.to_pylist()]
    order, step = alt.Scale(domain=list(map(named, classes))), min(64, max(28, 520 // max(1, len(classes))))
    switch = alt.binding_radio(
        options=list(NORMALIZATIONS), labels=[name for name, _ in NORMALIZATIONS.values()], name="Show "
    )
    base = (
        chart_of(rows)
        .transform_calculate(value="datum[normalization]")
        .transform_joinaggregate(top="max(value)")
        .encode(
            alt.X("column:N", title="Predicted", scale=order, axis=alt.Axis(labelAngle=-40, labelOverlap=False)),
            alt.Y("row:N", title="Actual", scale=order),
            tooltip=tooltips("actual", "predicted", numbers=("count",), shares=tuple(NORMALIZATIONS)[1:]),
        )
    )
    squares = base.mark_rect(stroke="white").encode(
        alt.Color("value:Q", scale=alt.Scale(range=["#F4F8FC", "#08519C"], type="sqrt", zero=True), legend=None)
    )
    counts = "format(datum.value, datum.value < 1e4 && datum.value % 1 === 0 ? 'd' : '.2~s')"
    shares = "datum.value > 0 && datum.value < 0.005 ? '<1%' : format(datum.value, '.0%')"
    numbers = (
        base.transform_filter("isValid(datum.value)" if len(classes) <= 12 else "datum.value > 0")
        .transform_calculate(text=f"normalization === 'count' ? {counts} : {shares}")
        .mark_text(fontSize=12 if step > 40 else 9)
        .encode(
            text="text:N",
            color=alt.when("datum.value > 0.35 * datum.top").then(alt.value("white")).otherwise(alt.value("#222")),
        )
    )
    captions = {name: [caption, *filter(None, [subtitle])] for name, (_, caption) in NORMALIZATIONS.items()}
    chart = (
        (squares + numbers)
        .add_params(alt.param("normalization", shown, switch))
        .properties(width=alt.Step(step), height=alt.Step(step))
    )
    reading = (
        "Rows are the truth and columns the prediction. The diagonal is right, and every other cell is a kind of error."
    )
    return finished(chart, "Confusion matrix", reading, alt.ExprRef(f"{json.dumps(captions)}[normalization]"))


def curve_columns(kind: str) -> tuple[str, str]:
    return _CURVES[kind][1:3]


def curves(kind: str, points: pa.Table, subtitle: str) -> Any:
    """From rows of (label, x, y), in drawing order."""
    title, x, y, reading = _CURVES[kind]
    labels, unit = list(dict.fromkeys(points["label"].to_pylist())), alt.Scale(domain=[0, 1])
    across, down = (
        axis(f"{name}:Q", title=name.replace("_", " ").capitalize(), scale=unit)
        for axis, name in ((alt.X, x), (alt.Y, y))
    )
    base = chart_of([row | {"place": place} for place, row in enumerate(points.to_pylist())]).encode(
        across, down, color=categories("label", labels, title=None, legend=alt.Legend(symbolOpacity=1)), order="place:Q"
    )
    dots = base.mark_circle(size=40, opacity=1 if kind == "calibration" else 0).encode(
        tooltip=tooltips("label", numbers=(x, y))
    )
    chart = base.mark_line(strokeWidth=1.8) + dots
    if kind != "precision_recall":
        chart = (
            chart_of([{x: 0, y: 0}, {x: 1, y: 1}]).mark_line(color=GREY, strokeDash=[4, 4]).encode(across, down) + chart
        )
    return finished(chart.properties(width=340, height=340), title, reading, subtitle)
