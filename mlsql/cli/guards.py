"""Keeps a command from writing over what it reads."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from mlsql.errors import InputError
from mlsql.readers.sources import files_in


def protect_inputs(sources: Iterable[str | None], targets: Iterable[str | Path | None]) -> None:
    existing = [path for target in targets if target and (path := Path(target).expanduser()).exists()]
    inputs: list[Path] = []
    for source in sources if existing else ():
        with suppress(InputError, OSError, ValueError):  # a source that is not there is reported when it is read
            inputs += files_in(source) if source and source != "-" else []
    for path in existing:
        if any(os.path.samefile(path, read) for read in inputs):
            raise InputError(f"{path} is an input of this command, and would be overwritten. Write somewhere else.")


def _texts(value: Any) -> Iterator[str]:
    if is_dataclass(value):
        value = [getattr(value, field.name) for field in fields(value)]
    if isinstance(value, list | tuple):
        for item in value:
            yield from _texts(item)
    elif isinstance(value, str):
        yield value


def protect_arguments(arguments: Mapping[str, Any]) -> None:
    """Any other argument that names a file is taken for an input."""
    output = arguments.get("output")
    target = getattr(output, "output", output)
    protect_inputs(_texts([value for name, value in arguments.items() if name != "output"]), [target])
