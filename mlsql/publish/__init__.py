"""Publishes a database's statistics where BI tools read them with no Python."""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from mlsql.errors import InputError, one_of
from mlsql.publish import duckdb_file, folder, postgres, workbook
from mlsql.publish.contents import Selection, tables_of
from mlsql.publish.table import Table, Written
from mlsql.result import Result

if TYPE_CHECKING:
    from mlsql.database import Database

Writer = Callable[[list[Table]], list[Written]]
_FILE_WRITERS = {".duckdb": duckdb_file.publish, ".db": duckdb_file.publish, ".xlsx": workbook.publish}
_LISTING = pa.schema({"location": pa.string(), "rows": pa.int64(), "columns": pa.int64()})


def is_address(target: str) -> bool:
    """Whether the text names a server. It may then hold a password, and must not be repeated."""
    return bool(re.search(r"^\s*\w[\w+]+:/|\bpassword\s*=|:[^/\\]*@", target))


def _writer(target: str, file_format: str | None) -> Writer:
    if not target.strip():
        raise InputError("Name where to publish: a .duckdb file, an .xlsx file, a folder or a postgresql:// URL.")
    path = Path(target).expanduser()
    if is_address(target):
        writer = partial(postgres.publish, postgres.checked_url(target))
    elif path.is_dir() or not path.suffix or target.endswith(("/", os.sep)):
        return partial(folder.publish, path, one_of("format", file_format or "parquet", folder.FORMATS))
    elif path.suffix.lower() in _FILE_WRITERS:
        writer = partial(_FILE_WRITERS[path.suffix.lower()], path)
    else:
        raise InputError(
            f'Cannot publish to a "{path.suffix}" file. Name a .duckdb or .xlsx file, or a folder (end it with /) '
            "for Parquet or CSV files."
        )
    if file_format:
        raise InputError(f'The format "{file_format}" is for a folder, and the target is not one. Leave out --format.')
    return writer


def _names(given: str | Sequence[str]) -> list[str]:
    return [name.strip() for name in given.split(",") if name.strip()] if isinstance(given, str) else list(given)


def publish(
    database: "Database",
    target: str | os.PathLike[str],
    *,
    format: str | None = None,
    raw: bool = False,
    keep_columns: str | Sequence[str] = (),
    skip: str | Sequence[str] = (),
    top_k: int | None = None,
) -> Result:
    """Write every dataset's views, clusters and neighbours, and the saved results. Gives a row for each table.

    The source's own columns and raw text stay behind, unless `raw` asks for all or `keep_columns` names some.
    `skip` names tables to leave out. `top_k` keeps each label's closest others in the pair tables, and `format`
    is parquet or csv for a folder.
    """
    write = _writer(os.fspath(target), format)
    with database.engine.lock:
        written = write(tables_of(database, Selection(raw, _names(keep_columns), _names(skip), top_k)))
    return Result.of(database.engine, pa.Table.from_pylist([entry._asdict() for entry in written], _LISTING))
