"""The command that sets two label datasets side by side."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

import pyarrow as pa
from cyclopts import Parameter

from mlsql.cli.options import Choice, Labels, Output, Reading, Resources, Source, merged, open_dataset
from mlsql.cli.printing import emit, section
from mlsql.comparison import Comparison
from mlsql.output.files import write_chart
from mlsql.output.text import cell_text, paragraph

_MAIN_FIGURES = "instances labels labelsets unlabelled_instances cardinality density mean_ir scumble".split()


def compare_command(
    a: Source,
    b: Source,
    /,
    *,
    show: Annotated[
        Literal["summaries", "label_shifts", "only_in_one", "pair_changes", "leakage"] | None,
        Parameter(help="Print one table. With --format or -o it is label_shifts."),
    ] = None,
    measure: Annotated[str, Parameter(help="The measure for pair_changes; phi by default.")] = "phi",
    loose: Annotated[bool, Parameter(help="Match texts whatever their case and spacing.")] = False,
    name_b: Annotated[str | None, Parameter(help="B's dataset, if it is not the one in --name.")] = None,
    filter_b: Annotated[str | None, Parameter(help="B's condition, if it is not the one in --filter.")] = None,
    labels: Labels = Labels(),
    reading: Reading = Reading(),
    choice: Choice = Choice(),
    output: Output = Output(),
    resources: Resources = Resources(),
) -> None:
    """Compare two multi-label datasets, such as train and test: label shifts, changed pairs and leaked texts."""
    choice_b = replace(choice, name=name_b or choice.name, filter=filter_b or choice.filter)
    opened = partial(open_dataset, "labels", resources=resources, options=merged(labels, reading))
    comparison: Comparison = opened(a, choice).compare(opened(b, choice_b))
    if output.output and output.is_chart and not show:
        if output.output.lower().endswith(".html"):
            comparison.report(output.output)
        else:
            write_chart(comparison.chart(output.top or 30), output.output)
    elif show or not output.is_for_reading:
        options = {"pair_changes": {"measure": measure}, "leakage": {"text": labels.text_column, "loose": loose}}
        view = show or "label_shifts"
        emit(getattr(comparison, view)(**options.get(view, {})), output)  # type: ignore[arg-type]
    else:
        _print_overview(comparison.counted_once(), measure, loose)


def _print_overview(comparison: Comparison, measure: str, loose: bool) -> None:
    pairs = comparison.pair_changes(measure)
    print(paragraph(comparison.title), "", *map(paragraph, comparison.findings(loose)), sep="\n")
    columns = [[cell_text(row[figure]) for figure in _MAIN_FIGURES] for row in comparison.summaries().rows()]
    section("Summaries", pa.table([_MAIN_FIGURES, *columns], names=["", *comparison.names]), len(_MAIN_FIGURES))
    tables = {
        "label_shifts": ("Label shifts", comparison.label_shifts().select("* EXCLUDE (test)")),
        "only_in_one": ("Only in one", comparison.only_in_one()),
        "pair_changes": ("Pair changes", pairs),
    }
    if comparison.has_texts:
        leaks = comparison.leakage(loose=loose).select("text, instances_a, instances_b, has_conflict")
        tables["leakage"] = ("Texts in both", leaks)
    for view, (title, result) in tables.items():
        if result.head(1).rows():
            section(title, result, 10, f"--show {view}")
