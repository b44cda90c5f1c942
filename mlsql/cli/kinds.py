"""For commands that take more than one kind of dataset: which kind a source is."""

from typing import Any

from mlsql import opening
from mlsql.cli.options import Choice, Flags, Reading, Resources, merged, open_dataset
from mlsql.errors import InputError
from mlsql.readers.files import File, matching_paths
from mlsql.readers.sources import is_label_file, is_table_file


def _holds_texts(source: str) -> bool:
    paths = matching_paths(source)
    if paths[0].is_dir():
        return any(
            path.is_file() and not is_table_file(path) and path.name[0] not in "._" for path in paths[0].rglob("*")
        )
    return source != "-" and paths[0].is_file() and not is_table_file(paths[0]) and not is_label_file(File(paths[0]))


def open_any(source: str, flags: dict[str, list[Flags]], reading: Reading, choice: Choice, resources: Resources) -> Any:
    """The kind is the one whose flags are given. With none, text files are a corpus and anything else has labels."""
    if opening.is_database(source):
        return open_dataset(tuple(flags), source, choice, resources, {})
    given = {kind: merged(*groups) for kind, groups in flags.items()}
    told = [kind for kind, options in given.items() if options]
    if len(told) > 1:
        raise InputError(
            f"These flags mix {' and '.join(told)}: {', '.join('--' + next(iter(given[kind])) for kind in told)}."
        )
    kind = told[0] if told else "corpus" if _holds_texts(source) else "labels"
    return open_dataset(kind, source, choice, resources, merged(flags[kind][0], reading))
