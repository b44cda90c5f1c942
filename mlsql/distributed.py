"""Counts each Parquet file where the workers are, and merges the counts into a weighted dataset.

The workers may see files that this process does not, so even the listing and the first look are done there.
"""

from collections.abc import Iterator, Mapping
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from mlsql.arrays import is_list, is_text
from mlsql.catalog import Entry
from mlsql.database import connect
from mlsql.dataset import Dataset
from mlsql.engine import Engine
from mlsql.errors import Error, InputError
from mlsql.loading.writer import TableWriter
from mlsql.messages import muted, progress
from mlsql.quoting import identifier, literal
from mlsql.readers.files import File
from mlsql.readers.parquet import read_parquet
from mlsql.readers.sources import files_in, is_path
from mlsql.readers.table import ReadOptions, Table, Tables

_COUNT = "_count"
_PRUNING = ("min_df", "max_df", "max_terms")


def _survey(source: Any) -> tuple[list[str], pa.Table]:
    """On a worker: the files, and the first rows of the first that has any."""
    files = [File(path) for pattern in ([source] if is_path(source) else source) for path in files_in(pattern)]
    if others := [file.name for file in files if not file.start().startswith(b"PAR1")]:
        raise InputError(f"Workers count Parquet files, and {others[0]} is not one.")
    samples = (read_parquet(file, ReadOptions()).sample for file in files)
    first = next(samples)
    return [str(file.path.absolute()) for file in files], first if len(first) else next(filter(len, samples), first)


def _count_rows(path: str, keys: str, weight: str | None) -> pa.Table:
    """On a worker: the distinct values of some columns, and how often each occurs."""
    amount = f"_ml_weight({identifier(weight)})" if weight else "1::BIGINT"
    with connect(threads=1) as database:
        file = literal(path.replace("[", "[[]"))
        return database.engine.arrow(
            f"SELECT {keys}, _ml_total({amount}) AS {_COUNT} FROM read_parquet({file}) GROUP BY ALL"
        )


def _count_terms(path: str, options: dict[str, Any]) -> tuple[int, pa.Table]:
    """On a worker: a file's number of documents, and its terms' totals."""
    with connect(threads=1) as database, muted():
        corpus = database.load_corpus(path, name="part", **options)
        return corpus.row_count(), corpus.document_frequencies().select("term, df, total").arrow()


@contextmanager
def _executor_of(executor: Any) -> Iterator[Executor]:
    """An executor, a Dask client, or the address of a Dask scheduler."""
    if not isinstance(executor, str):
        yield executor.get_executor(pure=False) if hasattr(executor, "get_executor") else executor
        return
    try:
        from dask.distributed import Client
    except ImportError:
        raise InputError("--scheduler needs mlsql's extra `dask`: pip install 'dask[distributed]'") from None
    try:
        client = Client(executor, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {executor}: {error}") from None
    with client:
        yield client.get_executor(pure=False)


def _outcomes(executor: Executor, function: Any, paths: list[str], *arguments: Any) -> Iterator[Any]:
    """In the files' order, so that the merged dataset does not depend on which worker is quicker."""
    futures = [executor.submit(function, path, *arguments) for path in paths]
    try:
        for path in paths:
            try:
                yield futures.pop(0).result()
            except Error as error:
                raise type(error)(f"{path}: {error}") from None
            except BrokenExecutor as error:
                raise Error(f"A worker died while counting {path}, and nothing was stored: {error}") from None
    finally:
        for future in futures:
            future.cancel()


def _merge_terms(engine: Engine, entry: Entry, executor: Executor, paths: list[str], trial: Dataset, text: str) -> None:
    entry.settings.setdefault("options", trial.settings["options"])
    options = {name: value for name, value in entry.settings["options"].items() if name not in _PRUNING}
    totals = TableWriter(engine, entry, "_totals")
    with progress("the files") as advance:
        for documents, terms in _outcomes(executor, _count_terms, paths, options | {"text": text}):
            totals.write(terms)
            entry.settings["documents"] = entry.settings.get("documents", 0) + documents
            advance(documents)


def _key(field: pa.Field, has_scores: bool) -> str:
    """A column to count by. Lists of labels are sorted first, which leaves fewer to send."""
    is_label_list = is_list(field.type) and is_text(field.type.value_type) and not has_scores
    return (
        f"list_sort({identifier(field.name)}) AS {identifier(field.name)}" if is_label_list else identifier(field.name)
    )


def load_merged(kind: type[Dataset], engine: Engine, entry: Entry, source: Any, given: Mapping[str, Any]) -> None:
    """A trial load of the first rows shows which columns matter. Only those, and any named in `keep`, are counted."""
    options = {name: value for name, value in given.items() if value is not None and name not in ("executor", "id")}
    keep = options.pop("keep", [])
    if {"long", "metadata", "predictions", "term"} & set(options) or not (
        is_path(source) or isinstance(source, list | tuple)
    ):
        raise InputError("Workers count Parquet files that hold a whole instance in each row, and take no other file.")
    with _executor_of(given["executor"]) as executor, connect() as scratch:
        paths, sample = executor.submit(_survey, source).result()
        first = Table.of(File(paths[0]).name, sample)
        with muted():
            trial = scratch.store(kind, first, "trial", options)
        idle = {name.removeprefix("source_") for name in trial.columns()}
        used = [name for name in sample.column_names if name.removeprefix("source_") not in idle]
        if kind.KIND == "corpus":
            _merge_terms(engine, entry, executor, paths, trial, used[0])
        else:
            weight = options.get("weight") and first.column(options["weight"], "weight")
            kept = [first.column(name, "keep") for name in ([keep] if isinstance(keep, str) else keep)]
            fields = [sample.schema.field(name) for name in dict.fromkeys([*used, *kept]) if name != weight]
            keys = ", ".join(_key(field, getattr(trial, "has_scores", False)) for field in fields)
            parts = _outcomes(executor, _count_rows, paths, keys, weight)
            tables = (Table.of(File(path).name, part) for path, part in zip(paths, parts, strict=True))
            kind.load(engine, entry, Tables(tables), options | {"weight": _COUNT})
            entry.settings.pop("text_column", None)
            entry.settings["features"] = trial.settings.get("features", 0) - bool(given.get("id"))
    entry.settings["merged"] = True
