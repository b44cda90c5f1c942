"""For commands that take more than one kind of dataset: which kind a source is."""

from dataclasses import fields
from typing import Any

from mlsql import opening
from mlsql.cli.options import Choice, Flags, LabelCells, Reading, Resources, merged, open_dataset
from mlsql.errors import InputError
from mlsql.messages import muted
from mlsql.readers.files import File, matching_paths
from mlsql.readers.prediction_columns import ACTUAL_NAMES, PREDICTED_NAMES
from mlsql.readers.sources import files_in, is_label_file, is_table_file, read_file
from mlsql.readers.table import ReadOptions, folded


def _holds_texts(source: str) -> bool:
    paths = matching_paths(source)
    if paths[0].is_dir():
        return any(
            path.is_file() and not is_table_file(path) and path.name[0] not in "._" for path in paths[0].rglob("*")
        )
    return source != "-" and paths[0].is_file() and not is_table_file(paths[0]) and not is_label_file(File(paths[0]))


def _holds_predictions(source: str, reading: Reading) -> bool:
    """A table with a column of predictions, and one whose name can only mean the truth."""
    if source == "-" or not (path := files_in(source)[0]).is_file() or not is_table_file(path):
        return False
    options = ReadOptions(
        reading.delimiter, reading.header, None, reading.sheet, reading.encoding, expected=frozenset(PREDICTED_NAMES)
    )
    with muted():
        names = set(map(folded, read_file(File(path), options).columns))
    return bool(names & set(PREDICTED_NAMES) and names & (set(ACTUAL_NAMES) - {"tags", "labels"}))


def open_any(source: str, flags: dict[str, list[Flags]], reading: Reading, choice: Choice, resources: Resources) -> Any:
    """The kind is the one whose flags are given, or else the one that the source looks like."""
    if opening.is_database(source):
        return open_dataset(tuple(flags), source, choice, resources, {})
    given = {kind: merged(*groups) for kind, groups in flags.items()}
    shared = {
        field.name: given["labels"].pop(field.name) for field in fields(LabelCells) if field.name in given["labels"]
    }
    told = [kind for kind, options in given.items() if options]
    if len(told) > 1:
        raise InputError(
            f"These flags mix {' and '.join(told)}: {', '.join('--' + next(iter(given[kind])) for kind in told)}."
        )
    kind = told[0] if told else "corpus" if _holds_texts(source) else "labels"
    if not told and kind == "labels" and "predictions" in flags and _holds_predictions(source, reading):
        kind = "predictions"
    return open_dataset(kind, source, choice, resources, shared | merged(flags[kind][0], reading))
