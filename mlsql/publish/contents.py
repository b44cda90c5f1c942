"""Decides what is published: which tables, and which of their columns may leave the database."""

import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from mlsql import library
from mlsql.dataset import Dataset
from mlsql.errors import InputError, listing, one_of
from mlsql.messages import note
from mlsql.publish import glossary
from mlsql.publish.computed import COMPUTED, computed_results
from mlsql.publish.table import CATALOG, MAIN, Table, typed_columns
from mlsql.quoting import identifier
from mlsql.result import Result

if TYPE_CHECKING:
    from mlsql.database import Database

MOST_PAIRED_LABELS = 1000  # past a million pairs, no chart can show them all
DEFAULT_TOP_K = 20
_ROWS_AS_LOADED = "instances"
_RAW_TEXT = "text"


@dataclass(frozen=True)
class Selection:
    raw: bool
    keep_columns: list[str]
    skip: list[str]
    top_k: int | None


def _views(dataset: Any, selection: Selection) -> Iterator[tuple[str, str, Result]]:
    """Each view's own name, its published name and its rows."""
    for view in dataset.view_names():
        if view in selection.skip:
            continue
        method, top_k = dataset.view_method(view), None
        if "top_k" in inspect.signature(method).parameters and hasattr(dataset, "label_names"):
            is_large = len(dataset.label_names()) > MOST_PAIRED_LABELS
            top_k = DEFAULT_TOP_K if selection.top_k is None and is_large else selection.top_k
        if top_k is None:
            yield view, view, dataset.view(view)
        else:
            closest = f"Part of the view {view}: a row for each label x and each of its {top_k} closest others y."
            yield view, f"{view}_top_{top_k}", method(top_k=top_k).described(help=closest)


def _released(dataset: Dataset, view: str, columns: list[str], selection: Selection) -> dict[str, str]:
    """The columns of a view that may leave, with their descriptions; none if the whole view stays behind.

    A column that the glossary gives for the view is a statistic. Any other is private if the source has one of its
    name, or if the view has a row for each of the source's. A view with text of its own is private whole.
    """
    known, sourced = glossary.columns(dataset.KIND, view), dataset.columns()
    described = {name: known.get(name, glossary.SOURCE_COLUMN if name in sourced else "") for name in columns}
    if selection.raw:
        return described
    kept = [name for name in columns if name in sourced and name not in known and name in selection.keep_columns]
    has_own_text = _RAW_TEXT in columns and (_RAW_TEXT in known or _RAW_TEXT not in sourced or not known)
    if has_own_text or (view == _ROWS_AS_LOADED and not kept):
        return {}
    return {
        name: description
        for name, description in described.items()
        if name in known or name in kept or not (name in sourced or dataset.KEY in columns)
    }


def _dataset_tables(dataset: Dataset, selection: Selection) -> Iterator[Table]:
    computed = ((name, name, result) for name, result in computed_results(dataset, selection.skip))
    for view, name, result in [*_views(dataset, selection), *computed]:
        types = result.engine.column_types(result.sql)
        if released := _released(dataset, view, list(types), selection):
            yield Table(
                dataset.schema, name, library.prose(result.help), result, typed_columns(result, types, released)
            )


def _main_table(name: str, description: str, result: Result, known: dict[str, str]) -> Table:
    types = result.engine.column_types(result.sql)
    descriptions = {column: known.get(column, glossary.SAVED_COLUMN) for column in types}
    return Table(MAIN, name, description, result, typed_columns(result, types, descriptions))


def _saved_names(database: "Database") -> list[str]:
    """The saved results that still exist."""
    recorded = database.catalog.objects(MAIN, "TABLE") if database.catalog.exists() else ()
    where = f"database_name = current_database() AND schema_name = '{MAIN}'"
    present = database.engine.rows(f"SELECT table_name FROM duckdb_tables() WHERE {where} ORDER BY table_name")
    return [name for (name,) in present if name in recorded]


def _catalog(database: "Database", tables: list[Table]) -> Table:
    description, known = "What was published. One row per table and column.", glossary.columns("any", CATALOG)
    schema = pa.schema({name: pa.int64() if name == "position" else pa.string() for name in known})
    itself = _main_table(CATALOG, description, Result.of(database.engine, schema.empty_table()), known)
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    rows = [
        (
            table.schema,
            table.name,
            table.description,
            position,
            column.name,
            column.type,
            column.description or None,
            now,
        )
        for table in [*tables, itself]
        for position, column in enumerate(table.columns, 1)
    ]
    listed = pa.Table.from_pylist([dict(zip(known, row, strict=True)) for row in rows], schema)
    return _main_table(CATALOG, description, Result.of(database.engine, listed), known)


def tables_of(database: "Database", selection: Selection) -> list[Table]:
    """Everything to publish, the catalog last."""
    datasets, saved = [database[name] for name in database], _saved_names(database)
    if not datasets and not saved:
        raise InputError("The database holds no dataset and no saved result to publish. `mlsql load` adds one.")
    for name in selection.skip:
        one_of("table", name, [*(view for dataset in datasets for view in dataset.view_names()), *COMPUTED, *saved])
    sourced = list(dict.fromkeys(name for dataset in datasets for name in dataset.columns()))
    for name in selection.keep_columns:
        one_of("column", name, sourced)
    tables = [table for dataset in datasets for table in _dataset_tables(dataset, selection)]
    for name in (name for name in saved if name not in selection.skip):
        if name.lower() == CATALOG:
            raise InputError(f'The saved result "{name}" has the name of the catalog. Rename it, or --skip it.')
        tables.append(
            _main_table(name, "A saved result.", Result(database.engine, f"FROM main.{identifier(name)}"), {})
        )
    if not selection.raw and (withheld := [name for name in sourced if name not in selection.keep_columns]):
        note(f"The source's columns stay behind: {listing(withheld, 4)}. Publish them with --keep-columns or --raw.")
    return [*tables, _catalog(database, tables)]
