"""The commands that make web pages: the report and the explorer."""

import socket
import tempfile
import webbrowser
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from mlsql import opening
from mlsql.cli.evaluate import Truth
from mlsql.cli.kinds import open_any
from mlsql.cli.options import Choice, Flags, Labels, Reading, Resources, Source
from mlsql.cli.text import Texts
from mlsql.database import connect
from mlsql.errors import InputError
from mlsql.messages import note


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class AnySource:
    labels: Labels = Labels()
    texts: Texts = Texts()
    truth: Truth = Truth()
    reading: Reading = Reading()
    choice: Choice = Choice()
    resources: Resources = Resources()

    def datasets(self, source: str) -> list[Any]:
        """Every dataset of a database, unless one is chosen."""
        if opening.is_database(source) and self.choice == Choice():
            database = connect(source, read_only=True, **self.resources.given())
            if datasets := [database[name] for name in database]:
                return datasets
            raise InputError(f"{source} holds no dataset. `mlsql load` stores one.")
        flags: dict[str, list[Flags]] = {"labels": [self.labels], "corpus": [self.texts], "predictions": [self.truth]}
        return [open_any(source, flags, self.reading, self.choice, self.resources)]


def report_command(
    source: Source,
    /,
    *,
    output: Annotated[
        str, Parameter(name=["--output", "-o"], help="The page to write; report.html by default.")
    ] = "report.html",
    flags: AnySource = AnySource(),
) -> None:
    """Write one self-contained page on a label dataset, a corpus, predictions, or a whole database."""
    from mlsql.report.page import Report, database_sections

    Report(Path(source).stem, database_sections(flags.datasets(source)), output)
    note(f"Wrote {output}.")


def explore_command(
    source: Source,
    /,
    *,
    port: Annotated[int, Parameter(help="The port on 127.0.0.1; a free one by default.")] = 0,
    browser: Annotated[bool, Parameter(negative="--no-browser", help="Open the page in a browser.")] = True,
    flags: AnySource = AnySource(),
) -> None:
    """Explore datasets in a browser, with live filters and choices."""
    try:
        import uvicorn

        from mlsql.report.explorer import explorer
    except ModuleNotFoundError:
        raise InputError("The explorer needs mlsql's extra `explore`: pip install shiny") from None
    datasets = flags.datasets(source)
    with (
        socket.create_server(("127.0.0.1", port)) as listener,
        tempfile.TemporaryDirectory(prefix="mlsql-") as downloads,
    ):
        port = listener.getsockname()[1]
        application = explorer(datasets, Path(downloads), port)
        note(f"Exploring at http://127.0.0.1:{port}/ until you press Ctrl-C.")
        if browser:
            webbrowser.open(f"http://127.0.0.1:{port}/")
        uvicorn.Server(uvicorn.Config(application, log_level="warning")).run([listener])
