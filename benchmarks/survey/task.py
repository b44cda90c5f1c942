"""A question, each way of putting it to mlsql, and the usual code that answers it."""

import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mlsql
from mlsql.cli import main

Job = Callable[[Path], Any]


@dataclass(frozen=True)
class Task:
    """`name` is the method, as Class.method.

    In `macro` and `command`, {0} is the input file, and any lines before the last prepare for it.
    """

    name: str = ""
    peer: Job | None = None  # with pandas, SciPy or scikit-learn
    macro: str = ""
    method: Callable[[Any], Any] | None = None  # of the dataset; by default the named one, with no arguments
    twice: Callable[[Any, Any], Any] | None = None  # the same, of two datasets that are each loaded from the file
    of_file: Job | None = None  # or of the file itself
    view: str = ""  # by default the method's own, if the dataset has that view
    command: str = ""
    polars: Job | None = None
    is_quadratic: bool = False  # it sets every document against every other

    def routes(self, load: Job, views: list[str]) -> Iterator[tuple[str, Job]]:
        """Each interface's job, from the file to the answer."""
        own_name = self.name.partition(".")[2]
        is_plain = not (self.method or self.twice or self.of_file)
        if self.name:
            yield self.name, lambda path: _taken(self._call(load, path, own_name))
        if view := self.view or (is_plain and own_name in views and own_name):
            yield f"view {view}", lambda path: _view(load(path), view)
        if self.macro:
            macro = re.findall(r"(?:FROM|SELECT) (ml_\w+)", self.macro.rpartition("\n")[2])[0]
            yield macro, lambda path: mlsql.connect().sql(self.macro.format(f"'{path}'")).arrow()
        if self.command:
            yield "mlsql " + self.command.rpartition("\n")[2].split()[0], self._run_command

    def _call(self, load: Job, path: Path, own_name: str) -> Any:
        if self.of_file:
            return self.of_file(path)
        if self.twice:
            return self.twice(load(path), load(path))
        return self.method(load(path)) if self.method else getattr(load(path), own_name)()

    def _run_command(self, path: Path) -> None:
        for line in self.command.format(shlex.quote(str(path))).splitlines():
            if main(shlex.split(line)):
                raise SystemExit(f"mlsql {line} failed")


def _taken(answer: Any) -> Any:
    return answer.arrow() if isinstance(answer, mlsql.Result) else answer


def _view(dataset: Any, name: str) -> Any:
    return dataset.database.sql(f"FROM {dataset.schema}.{name}").arrow()
