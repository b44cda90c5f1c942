"""Writes self-contained HTML pages: a report, or one chart."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from mlsql.charts.saving import specification, vega_script
from mlsql.errors import InputError
from mlsql.messages import muted
from mlsql.output.files import replacing
from mlsql.output.text import cell_text, html_table
from mlsql.report.panels import PANELS, Choices, Drawing
from mlsql.version import VERSION

_HEADLINES = {
    "labels": "instances labels labelsets cardinality density mean_ir scumble",
    "corpus": "documents terms tokens",
    "predictions": "instances accuracy balanced_accuracy f1_micro f1_macro mcc roc_auc",
}
_TABLE_ROWS = 25


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("mlsql.report"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.globals.update(specification=specification, vega_script=vega_script, version=VERSION)
    return environment


def part(name: str, *arguments: Any) -> Markup:
    """One of the pieces of a page, as HTML."""
    return Markup(getattr(_templates().get_template("parts.html").module, name)(*arguments))


def table_html(result: Any, title: str, most: int = _TABLE_ROWS) -> Markup:
    rows = result.head(most + 1).arrow()
    note = f"The first {most} of {result.count():,} rows." if len(rows) > most else "" if len(rows) else "None."
    return part("table", title, Markup(html_table(rows.slice(0, most), note)))


def overview_html(dataset: Any) -> Markup:
    """The findings, and then the main figures."""
    summary = dataset.summary().rows()[0]
    texts = {
        name: f"{value:,}" if isinstance(value, int) else cell_text(value, "undefined")
        for name, value in summary.items()
    }
    figures = {name: texts[name] for name in _HEADLINES[dataset.KIND].split() if summary.get(name) is not None}
    return part("overview", dataset.findings().rows(), figures, texts)


@dataclass
class Section:
    title: str
    kind: str
    blocks: list[Markup] = field(default_factory=list)


def dataset_section(dataset: Any) -> Section:
    section = Section(dataset.title, dataset.KIND, [overview_html(dataset)])
    sizes = dataset.summary().rows()[0]
    has_content = all(sizes.get(name, 1) for name in ("instances", "labels", "terms"))
    for name, panel in PANELS[dataset.KIND].items() if has_content else ():
        try:
            with muted():
                if drawing := panel(dataset, Choices()):
                    section.blocks.append(part("panel", name, drawing))
        except InputError as error:
            section.blocks.append(part("problem", f"The {name} chart is left out. {error}"))
    if "duplicates" in dataset.view_names():
        repeated = dataset.duplicates().select("text, instances, has_conflict, disputed_labels")
        section.blocks.append(table_html(repeated, "Repeated texts", 10))
    if dataset.KIND == "predictions":
        weakest = dataset.class_metrics().select(
            "label, support, tp, fp, fn, precision, recall, f1, mcc", "ORDER BY f1, label"
        )
        section.blocks.append(table_html(weakest, "Classes, the weakest first"))
    return section


def comparison_section(comparison: Any) -> Section:
    shifts, comparison = comparison.label_shifts(), comparison.counted_once()
    tables = {
        "Summaries": comparison.summaries(),
        "Only in one": comparison.only_in_one(),
        "Pair changes": comparison.pair_changes(),
    }
    if comparison.has_texts:
        tables["Texts in both"] = comparison.leakage()
    blocks = [
        part("overview", [{"message": line, "advice": ""} for line in comparison.findings()], {}, {}),
        part("panel", "shifts", Drawing(comparison.chart(), f"{shifts.sql};")),
        *(table_html(result, title, 10) for title, result in tables.items()),
    ]
    return Section(comparison.title, "comparison", blocks)


def database_sections(datasets: list[Any]) -> list[Section]:
    """A section for each dataset, and a comparison of each label dataset named train with its valid, dev or test."""
    labelled = {dataset.name: dataset for dataset in datasets if dataset.KIND == "labels"}
    others = [
        (name, name.replace("train", part)) for name in labelled if "train" in name for part in ("valid", "dev", "test")
    ]
    comparisons = [labelled[train].compare(labelled[other]) for train, other in others if other in labelled]
    return [*map(dataset_section, datasets), *map(comparison_section, comparisons)]


class Report:
    """A finished page. It shows in a notebook, and `.save(path)` writes it."""

    def __init__(self, title: str, sections: Iterable[Section], path: str | os.PathLike[str] | None = None) -> None:
        self.html = _templates().get_template("page.html").render(title=title, sections=list(sections))
        if path is not None:
            self.save(path)

    def save(self, path: str | os.PathLike[str]) -> None:
        if Path(path).suffix.lower() not in (".html", ".htm"):
            raise InputError(f"A report is a web page, so its name must end in .html, not {path}.")
        with replacing(path) as draft:
            draft.write_text(self.html, "utf-8")

    def _repr_html_(self) -> str:
        return str(part("frame", self.html))

    def __repr__(self) -> str:
        return f"<mlsql report of {len(self.html) / 1e6:.1f} MB; write it with .save('report.html')>"


def chart_page(chart: Any) -> Report:
    return Report("", [Section("", "", [part("panel", "chart", Drawing(chart, ""))])])
