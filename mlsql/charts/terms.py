"""Charts of terms."""

from typing import Any

import altair as alt
import pyarrow as pa

from mlsql.charts.style import BLUE, chart_of, finished, tooltips


def top_terms(rows: pa.Table, what: str, measure: str, subtitle: str) -> Any:
    """From rows of (owner, term, value), each owner's best first."""
    owners = list(dict.fromkeys(rows["owner"].to_pylist()))
    header = alt.Header(
        title=None, labelFontSize=11, labelFontWeight="bold", labelAnchor="start", labelLimit=170, labelPadding=4
    )
    bars = (
        chart_of(rows)
        .mark_bar(color=BLUE)
        .encode(
            alt.X("value:Q", title=None, axis=alt.Axis(tickCount=3)),
            alt.Y(
                "term:N", sort="-x", title=None, axis=alt.Axis(labelLimit=90, minExtent=96, ticks=False, labelPadding=4)
            ),
            tooltip=[
                alt.Tooltip("owner:N", title=what),
                *tooltips("term"),
                alt.Tooltip("value:Q", title=measure, format=",.4~f"),
            ],
        )
        .properties(width=110, height=alt.Step(15))
    )
    chart = bars.facet(alt.Facet("owner:N", sort=owners, header=header), columns=4).resolve_scale(
        x="independent", y="independent"
    )
    reading = (
        f"A panel is one {what}. Its longest bars are the terms that most set it apart, by {measure}; "
        "each panel has its own scale."
    )
    return finished(chart, f"Top terms of each {what}", reading, subtitle)
