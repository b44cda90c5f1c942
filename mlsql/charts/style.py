"""What all charts share: colours that survive colour blindness, fonts, titles and inline data."""

import textwrap
from typing import Any

import altair as alt
import pyarrow as pa

# Okabe and Ito's palette, with the yellow darkened so that it shows as a line or as text.
PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#8F8500", "#222222"]
BLUE, GREY = PALETTE[0], "#9A9A9A"
FONT = "Helvetica, Arial, Liberation Sans, DejaVu Sans, Noto Sans CJK JP, sans-serif"
WIDTH = 640
LABEL_PIXELS = 220


def chart_of(rows: pa.Table | list[dict[str, Any]]) -> alt.Chart:
    records = rows if isinstance(rows, list) else rows.to_pylist()
    return alt.Chart({"values": records})


def tooltips(*names: str, shares: tuple[str, ...] = (), numbers: tuple[str, ...] = ()) -> list[alt.Tooltip]:
    formats = [(name, ",.4~f") for name in numbers] + [(name, ".1%") for name in shares]
    return [alt.Tooltip(f"{name}:N") for name in names] + [
        alt.Tooltip(f"{name}:Q", format=form) for name, form in formats
    ]


def categories(field: str, domain: list[Any], **options: Any) -> alt.Color:
    return alt.Color(f"{field}:N", scale=alt.Scale(domain=domain, range=PALETTE), **options)


def cut_note(shown: int, total: int, what: str) -> str:
    """Says that a large input was cut, if it was."""
    return f"The {shown:,} {what}, of {total:,}." if shown < total else ""


def finished(chart: Any, title: str, reading: str, subtitle: str | alt.ExprRef = "") -> Any:
    """With its title and look. `reading` says how to read it, for reports and screen readers."""
    lines = textwrap.wrap(subtitle, 90) if isinstance(subtitle, str) else []
    if not isinstance(subtitle, str):  # only a title can follow a control, so it goes on an inner chart
        caption = alt.Title(subtitle, anchor="start", fontSize=12, fontWeight="normal", color="#555", offset=12)
        chart = alt.vconcat(chart.properties(title=caption))
    heading = alt.Title(
        title,
        subtitle=lines or alt.Undefined,
        anchor="start",
        fontSize=15,
        subtitleColor="#555",
        subtitleFontSize=12,
        offset=12 if isinstance(subtitle, str) else 3,
    )
    return (
        chart.properties(title=heading, description=reading)
        .configure(font=FONT, padding=12)
        .configure_axis(
            labelLimit=LABEL_PIXELS,
            labelFontSize=11,
            titleFontWeight="normal",
            titleFontSize=12,
            gridColor="#EEE",
            domainColor=GREY,
            tickColor=GREY,
        )
        .configure_legend(labelLimit=LABEL_PIXELS, labelFontSize=11, titleFontWeight="normal")
        .configure_view(stroke=None)
    )
