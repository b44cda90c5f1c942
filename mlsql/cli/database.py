"""Commands that store, list and query datasets."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, Parameter

import mlsql
from mlsql import library, opening
from mlsql.cli.evaluate import Truth
from mlsql.cli.options import LabelCells, Labels, Output, Reading, Resources, Source, merged
from mlsql.cli.printing import emit
from mlsql.cli.text import Texts
from mlsql.database import Database, connect
from mlsql.errors import DatabaseError, InputError, counted
from mlsql.messages import note

DatabaseFile = Annotated[str, Parameter(help="The DuckDB file.")]
load_command = App(help="Store a dataset in a DuckDB file.")


@Parameter(name="*", group="Storing")
@dataclass(frozen=True, kw_only=True)
class Storing:
    db: DatabaseFile
    name: Annotated[str | None, Parameter(help="The dataset's name; by default the file's stem.")] = None
    replace: Annotated[bool, Parameter(help="Replace a dataset of that name.")] = False
    append: Annotated[bool, Parameter(help="Add to a dataset of that name.")] = False


@contextmanager
def _database_to_fill(path: str, resources: Resources) -> Iterator[Database]:
    """A file made for a load that fails is not left behind."""
    is_new = not Path(path).exists()
    try:
        with connect(path, **resources.given()) as database:
            yield database
    except mlsql.InputError:
        if is_new:
            Path(path).unlink(missing_ok=True)
        raise


def _load(kind: str, sources: tuple[str, ...], storing: Storing, resources: Resources, options: dict[str, Any]) -> None:
    if not sources:
        raise InputError("Name a file to load.")
    source = sources[0] if len(sources) == 1 else list(map(Path, sources))
    with _database_to_fill(storing.db, resources) as database:
        load = getattr(database, f"load_{kind}")
        dataset = load(source, name=storing.name, replace=storing.replace, append=storing.append, **options)
        note(
            f"{storing.db} now holds {counted(dataset.row_count(), 'row')} in {dataset.schema}. Try: "
            f"FROM {dataset.schema}.summary"
        )


@load_command.command(name="corpus")
def load_corpus(
    *sources: Source,
    storing: Storing,
    texts: Texts = Texts(),
    reading: Reading = Reading(),
    resources: Resources = Resources(),
) -> None:
    """Store a corpus."""
    _load("corpus", sources, storing, resources, merged(texts, reading))


@load_command.command(name="labels")
def load_labels(
    *sources: Source,
    storing: Storing,
    labels: Labels = Labels(),
    reading: Reading = Reading(),
    resources: Resources = Resources(),
) -> None:
    """Store a multi-label dataset."""
    _load("labels", sources, storing, resources, merged(labels, reading))


@load_command.command(name="predictions")
def load_predictions(
    *sources: Source,
    storing: Storing,
    truth: Truth = Truth(),
    cells: LabelCells = LabelCells(),
    reading: Reading = Reading(),
    resources: Resources = Resources(),
) -> None:
    """Store predictions beside their truth."""
    _load("predictions", sources, storing, resources, merged(truth, cells, reading))


def _require_database(path: str) -> str:
    if not Path(path).expanduser().exists():
        raise DatabaseError(f"There is no database at {path}. `mlsql load` makes one.")
    return path


def query_command(
    sql: Annotated[str, Parameter(allow_leading_hyphen=True, help="The SQL, or - to read it from standard input.")],
    /,
    *,
    db: Annotated[str | None, Parameter(help="The DuckDB file; memory if not given.")] = None,
    output: Output = Output(),
    resources: Resources = Resources(),
) -> None:
    """Run SQL with every macro at hand."""
    text = sys.stdin.read() if sql == "-" else sql
    only_reads = db is not None and opening.only_reads(text)
    with connect(
        _require_database(db) if db and only_reads else db, read_only=only_reads, **resources.given()
    ) as database:
        if (result := database.sql(text)) is not None:
            emit(result, output)


def list_command(*, db: DatabaseFile, output: Output = Output()) -> None:
    """List the datasets in a file."""
    with connect(_require_database(db), read_only=True) as database:
        emit(database.datasets(), output)


def drop_command(name: str, /, *, db: DatabaseFile) -> None:
    """Remove a dataset from a file."""
    with connect(_require_database(db)) as database:
        database.drop(name)


def macros_command(
    *, temp: Annotated[bool, Parameter(help="Create them as TEMP, for a read-only file.")] = False
) -> None:
    """Print the macros that need no Python, as a script for a stock DuckDB shell."""
    sys.stdout.write(library.script(temp))


def sample_command(name: Annotated[str, Parameter(help="recipes, documents or iris.")] = "recipes", /) -> None:
    """Print the path of a bundled sample."""
    print(mlsql.sample(name))
