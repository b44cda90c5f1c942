"""The command that splits a label dataset."""

from typing import Annotated, Literal

from cyclopts import Parameter

from mlsql.cli.guards import protect_inputs
from mlsql.cli.options import Choice, Labels, Output, Reading, Resources, Source, merged, open_dataset
from mlsql.cli.printing import emit, section
from mlsql.errors import InputError
from mlsql.labels import LabelDataset
from mlsql.messages import note
from mlsql.output.text import paragraph
from mlsql.split import Split

_USUAL_PARTS = {2: ["train", "test"], 3: ["train", "valid", "test"]}


def _parse_sizes(text: str) -> dict[str, float]:
    items = [item.rpartition("=") for item in text.split(",")]
    names = [name.strip() for name, _, _ in items]
    names = names if any(names) else _USUAL_PARTS.get(len(items), names)
    try:
        if all(names) and len(set(names)) == len(names):
            return {name: float(size) for name, (_, _, size) in zip(names, items, strict=True)}
    except ValueError:
        pass
    raise InputError(f'--sizes is "{text}". Name each part once with its share, as in train=0.8,valid=0.1,test=0.1.')


def split_command(
    source: Source,
    /,
    *,
    folds: Annotated[int | None, Parameter(help="How many equal parts; 5 by default.")] = None,
    sizes: Annotated[str | None, Parameter(help="Named parts: train=0.8,valid=0.1,test=0.1.")] = None,
    seed: Annotated[int, Parameter(help="The same seed gives the same split; 0 by default.")] = 0,
    group: Annotated[str | None, Parameter(help="Keep rows that share this column's value together.")] = None,
    pairs: Annotated[bool, Parameter(help="Balance label pairs too.")] = False,
    show: Annotated[
        Literal["assignment", "summary", "quality", "missing_labels"] | None,
        Parameter(help="Print one table. With --format or -o it is the assignment: instance_id, part."),
    ] = None,
    write_parts: Annotated[str | None, Parameter(help="A folder in which to write each part's rows.")] = None,
    parts_format: Annotated[
        Literal["csv", "tsv", "parquet", "json", "jsonl"], Parameter(help="The format of those files; csv by default.")
    ] = "csv",
    replace: Annotated[bool, Parameter(help="Let --write-parts replace the files of an earlier split.")] = False,
    labels: Labels = Labels(),
    reading: Reading = Reading(),
    choice: Choice = Choice(),
    output: Output = Output(),
    resources: Resources = Resources(),
) -> None:
    """Split a multi-label dataset into parts that each have their share of every label."""
    shares = None if sizes is None else _parse_sizes(sizes)
    dataset: LabelDataset = open_dataset("labels", source, choice, resources, merged(labels, reading))
    split = dataset.split(folds, shares, seed=seed, group=group, pairs=pairs)
    targets = split.part_paths(write_parts, parts_format) if write_parts else []
    protect_inputs([source, labels.label_names, labels.xml], targets)
    if write_parts:
        note(f"Wrote {', '.join(map(str, split.write_parts(write_parts, parts_format, replace)))}.")
    if show or not output.is_for_reading:
        emit(split if show is None or show == "assignment" else getattr(split, show)(), output)
        return
    _print_overview(split)
    if not write_parts:
        print(
            "", paragraph("-o FILE writes each instance's part, and --write-parts FOLDER each part's rows."), sep="\n"
        )


def _print_overview(split: Split) -> None:
    section("", split.summary(), 30, "--show summary")
    if len(missing := split.missing_labels().head(11).arrow()):
        section("Labels that a part lacks", missing, 10, "--show missing_labels")
    else:
        print("\nEvery part has every label.")
