"""Opens DuckDB databases the way mlsql wants its own, and says plainly why one will not open."""

import os
import tempfile
import uuid
from pathlib import Path

import duckdb

from mlsql.engine import translated_errors
from mlsql.errors import DatabaseError
from mlsql.quoting import literal

_STORAGE_VERSION = "v1.4.0"


def create_file(path: Path) -> None:
    """An empty database that every DuckDB from 1.4 on can open. It appears whole or not at all."""
    if not path.parent.is_dir():
        raise DatabaseError(f"Cannot create {path}: the folder {path.parent} does not exist.")
    draft = path.with_name(f".{uuid.uuid4().hex}.duckdb")
    try:
        with translated_errors(), duckdb.connect() as helper:
            helper.execute(f"ATTACH {literal(draft)} AS created (STORAGE_VERSION '{_STORAGE_VERSION}')")
        if not path.exists():
            draft.rename(path)
    finally:
        draft.unlink(missing_ok=True)


def open_file(path: Path, read_only: bool) -> duckdb.DuckDBPyConnection:
    if not path.exists():
        if read_only:
            raise DatabaseError(f"There is no database at {path}.")
        create_file(path)
    if not is_database(path):
        raise DatabaseError(f"{path} is not a DuckDB database. To read a data file, load it: see `mlsql load --help`.")
    try:
        return duckdb.connect(str(path.absolute()), read_only=read_only or not os.access(path, os.W_OK))
    except duckdb.Error as error:
        if "lock" in str(error).lower():
            raise DatabaseError(
                f"{path} is in use by another process, and DuckDB lets processes share a file only if all of them "
                "just read. Close the other one, or give readers their own copy with `mlsql publish`."
            ) from None
        raise DatabaseError(f"Cannot open {path}: {error}") from None


def open_memory() -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect()
    spill_folder = Path(tempfile.gettempdir(), f"mlsql-{uuid.uuid4().hex}")  # DuckDB makes and removes it
    connection.execute(f"SET temp_directory = {literal(spill_folder)}")
    configure(connection, is_owned=True)
    return connection


def configure(
    connection: duckdb.DuckDBPyConnection, is_owned: bool, memory_limit: str | None = None, threads: int | None = None
) -> None:
    """The user's own connection gets only the settings that they ask for."""
    settings: dict[str, object] = {"memory_limit": memory_limit, "threads": threads}
    if is_owned:
        settings |= {"autoinstall_known_extensions": False, "enable_progress_bar": False}
    with translated_errors():
        for name, value in settings.items():
            if value is not None:
                connection.execute(f"SET {name} = {literal(value)}")


def is_database(source: object) -> bool:
    if not isinstance(source, str | os.PathLike) or not os.path.isfile(source):
        return False
    with open(source, "rb") as file:
        return file.read(12)[8:] == b"DUCK"


def only_reads(sql: str) -> bool:
    """Whether the statements can run on a read-only file, which other readers may then share."""
    with translated_errors(), duckdb.connect() as parser:
        return all(statement.type == duckdb.StatementType.SELECT for statement in parser.extract_statements(sql))
