"""Commands on label datasets."""

from pathlib import Path
from typing import Annotated, Any

import pyarrow as pa
from cyclopts import Parameter

from mlsql import opening
from mlsql.cli.options import Choice, Labels, Output, Reading, Resources, Source, merged, open_dataset
from mlsql.cli.printing import emit, print_findings, section
from mlsql.database import connect
from mlsql.errors import InputError, counted
from mlsql.labels import LabelDataset
from mlsql.output.text import cell_text, paragraph
from mlsql.readers.sources import files_in
from mlsql.readers.table import unique_names
from mlsql.result import Result


def profile_command(
    *sources: Source,
    show: Annotated[str | None, Parameter(help="Print one view, such as label_stats or labelsets.")] = None,
    by: Annotated[list[str] | None, Parameter(help="Answer for each value of a column.")] = None,
    combine: Annotated[bool, Parameter(help="Treat several files as one dataset.")] = False,
    labels: Labels = Labels(),
    reading: Reading = Reading(),
    choice: Choice = Choice(),
    output: Output = Output(),
    resources: Resources = Resources(),
) -> None:
    """Describe a multi-label dataset. Several files give a summary row each."""
    if not sources:
        raise InputError('Name a file to profile. To try a sample: mlsql profile "$(mlsql sample recipes)"')
    options = merged(labels, reading)
    if len(sources) > 1 and not combine:
        paths = files_in(list(map(Path, sources)))
        datasets = [open_dataset("labels", path, choice, resources, options) for path in paths]
        emit(_side_by_side(datasets, show, by), output)
    elif (
        opening.is_database(sources[0])
        and choice == Choice()
        and not (show or by)
        and len(list(database := connect(sources[0], read_only=True))) > 1
    ):
        emit(database.summaries(), output)
    else:
        dataset = open_dataset(
            "labels", list(map(Path, sources)) if len(sources) > 1 else sources[0], choice, resources, options
        )
        if show or by or not output.is_for_reading:
            emit(dataset.view(show or ("label_stats" if output.is_chart else "summary"), by), output)
        else:
            with dataset.counted_once() as held:
                _print_profile(held)


def _side_by_side(datasets: list[LabelDataset], show: str | None, by: list[str] | None) -> Result:
    tables = []
    for name, dataset in zip(unique_names([dataset.name for dataset in datasets]), datasets, strict=True):
        rows = dataset.view(show or "summary", by).ordered().arrow()
        tables.append(rows.add_column(0, "dataset", pa.array([name] * len(rows), pa.string())))
    return Result.of(datasets[0].database.engine, pa.concat_tables(tables, promote_options="permissive"))


def _overview(summary: dict[str, Any]) -> list[str]:
    unique, repeated = summary["unique_labelsets"], summary["labelsets"] - summary["unique_labelsets"]
    lines = [
        f"Labelsets: {unique:,} unique ({summary['unique_labelset_share']:.1%}) and {repeated:,} repeated "
        f"({summary['repeated_labelset_share']:.1%})."
    ]
    if repeated:
        lines[0] += (
            f" Repeated labelsets occur from {summary['min_repeated_labelset_frequency']:,} to "
            f"{summary['max_labelset_frequency']:,} times."
        )
    lines.append(
        f"Instances: {summary['unlabelled_instances']:,} with no label, {summary['single_label_instances']:,} with a "
        f"single label, {summary['multi_label_instances']:,} with several."
    )
    for figures in (
        {"Cardinality": "cardinality", "density": "density", "diversity": "diversity", "TCS": "tcs"},
        {"MeanIR": "mean_ir", "MaxIR": "max_ir", "CVIR": "cvir", "SCUMBLE": "scumble", "its CV": "scumble_cv"},
    ):
        lines.append(
            ", ".join(f"{title} {cell_text(summary[column], 'undefined')}" for title, column in figures.items()) + "."
        )
    return lines


def _print_profile(dataset: LabelDataset) -> None:
    [summary] = dataset.summary().rows()
    sizes = [counted(summary[noun + "s"], noun) for noun in ("instance", "label", "labelset", "feature")]
    print(f"{dataset.name}: {', '.join(sizes)}")
    if not summary["instances"]:
        return
    print("", *map(paragraph, _overview(summary)), sep="\n")
    print_findings(dataset.findings())
    section("Labels per instance", dataset.label_count_histogram(), 30, "--show label_count_histogram")
    section("Labels", dataset.label_stats().select("label, frequency, share, irlbl, scumble"), 15, "--show label_stats")
    section(
        "Most frequent labelsets",
        dataset.labelsets().select("labelset, size, frequency, share"),
        10,
        "--show labelsets",
    )
