"""Keeps a command from writing over what it reads."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from mlsql.errors import InputError
from mlsql.readers.sources import files_in


def protect_inputs(sources: Iterable[str | None], targets: Iterable[str | Path | None]) -> None:
    existing = [path for target in targets if target and (path := Path(target).expanduser()).exists()]
    inputs: list[Path] = []
    for source in sources if existing else ():
        with suppress(InputError):  # a source that is not there is reported when it is read
            inputs += files_in(source) if source and source != "-" else []
    for path in existing:
        if any(os.path.samefile(path, read) for read in inputs):
            raise InputError(f"{path} is an input of this command, and would be overwritten. Write somewhere else.")
