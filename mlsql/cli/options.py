"""Groups of flags that several commands share. They carry the Python options' names."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from mlsql import opening
from mlsql.database import Database, connect
from mlsql.errors import InputError, listing
from mlsql.output.files import is_chart_path

Source = Annotated[str, Parameter(help="A file, a glob, a database that holds the dataset, or - for standard input.")]


class Flags:
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}  # type: ignore[call-overload]


@Parameter(name="*", group="Reading")
@dataclass(frozen=True, kw_only=True)
class Reading(Flags):
    id: Annotated[str | None, Parameter(help="The column that identifies a row.")] = None
    delimiter: Annotated[str | None, Parameter(help="What separates columns.")] = None
    header: Annotated[
        bool | None, Parameter(negative="--no-header", help="Whether the first row names the columns.")
    ] = None
    columns: Annotated[str | None, Parameter(help="Names for a file with no header: A,B,C.")] = None
    sheet: Annotated[str | None, Parameter(help="A workbook's sheet, by name or number from 0.")] = None
    scheduler: Annotated[
        str | None, Parameter(help="A Dask scheduler's address: its workers count the Parquet files.")
    ] = None
    encoding: Annotated[str | None, Parameter(help="The text encoding, if it is not detected rightly.")] = None


@Parameter(name="*", group="Labels")
@dataclass(frozen=True, kw_only=True)
class LabelCells(Flags):
    weight: Annotated[str | None, Parameter(help="A column of counts or sample weights.")] = None
    separator: Annotated[str | None, Parameter(help="What separates labels inside a cell.")] = None
    label_names: Annotated[str | None, Parameter(help="A file with the names of labels 0, 1, …, one to a line.")] = None
    ignore_case: Annotated[bool | None, Parameter(help="Merge labels that differ only in case.")] = None
    missing: Annotated[Literal["error", "absent"] | None, Parameter(help="What ? means in a 0/1 column.")] = None


@Parameter(name="*", group="Labels")
@dataclass(frozen=True, kw_only=True)
class Labels(LabelCells):
    labels: Annotated[
        str | None, Parameter(help="The label column, or 0/1 columns as A,B,C or FIRST..LAST or 'tag_*'.")
    ] = None
    text_column: Annotated[str | None, Parameter(help="The column of text, for label_terms and duplicates.")] = None
    long: Annotated[bool | None, Parameter(help="Each row holds one label of the instance named by --id.")] = None
    xml: Annotated[str | None, Parameter(help="MULAN's list of labels, if it is not beside the ARFF file.")] = None


@Parameter(name="*", group="Output")
@dataclass(frozen=True, kw_only=True)
class Output:
    format: Annotated[Literal["table", "csv", "json", "markdown", "latex"], Parameter(help="How to print.")] = "table"
    output: Annotated[
        str | None, Parameter(name=["--output", "-o"], help="A file to write; its suffix picks the format.")
    ] = None
    chart: Annotated[str | None, Parameter(help="Which chart, where there are two: imbalance, network, heatmap.")] = (
        None
    )
    top: Annotated[int | None, Parameter(help="How many items a chart shows.")] = None

    @property
    def is_chart(self) -> bool:
        return is_chart_path(self.output)

    @property
    def is_for_reading(self) -> bool:
        return self.format == "table" and self.output is None


@Parameter(name="*", group="Resources")
@dataclass(frozen=True, kw_only=True)
class Resources(Flags):
    memory_limit: Annotated[str | None, Parameter(help="Such as 1GB. Work beyond it spills to disk.")] = None
    threads: Annotated[int | None, Parameter(help="The most threads to use.")] = None


@Parameter(name="*", group="Dataset")
@dataclass(frozen=True, kw_only=True)
class Choice:
    name: Annotated[str | None, Parameter(help="Which dataset, when the source is a database.")] = None
    filter: Annotated[str | None, Parameter(help="A SQL condition on the source's columns.")] = None


def merged(*groups: Flags) -> dict[str, Any]:
    """The flags as the options of a load."""
    return {
        "executor" if name == "scheduler" else name: value for group in groups for name, value in group.given().items()
    }


def stored_dataset(database: Database, kinds: tuple[str, ...], name: str | None) -> Any:
    names = [found for found, kind in database.catalog.kinds().items() if kind in kinds]
    if name is None and len(names) != 1:
        held = f"these: {listing(names)}. Choose one with --name" if names else "none"
        raise InputError(f"This command needs a {' or '.join(kinds)} dataset, and the database holds {held}.")
    dataset = database[name or names[0]]
    if dataset.KIND not in kinds:
        raise InputError(f'This command needs a {" or ".join(kinds)} dataset, but "{name}" holds {dataset.KIND}.')
    return dataset


def open_dataset(
    kind: str | tuple[str, ...], source: Any, choice: Choice, resources: Resources, options: dict[str, Any]
) -> Any:
    """The dataset that a command works on: stored in a database, or loaded into memory for the occasion."""
    if opening.is_database(source):
        kinds = (kind,) if isinstance(kind, str) else kind
        dataset = stored_dataset(connect(source, read_only=True, **resources.given()), kinds, choice.name)
    else:
        dataset = getattr(connect(**resources.given()), f"load_{kind}")(source, name=choice.name, **options)
    return dataset.filter(choice.filter) if choice.filter else dataset
