"""Publishes a DuckDB file of finished tables and pure-SQL macros, which takes the old one's place in one step."""

import shutil
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

import pyarrow as pa

from mlsql import library, opening
from mlsql.engine import Engine
from mlsql.errors import DatabaseError, InputError, listing
from mlsql.output.files import replacing
from mlsql.publish.table import Table, Written, stream
from mlsql.quoting import identifier, literal

_MARK = "Published by mlsql. Each refresh replaces this file whole."
_OBJECTS = """
SELECT schema_name || '.' || table_name, comment FROM duckdb_tables() WHERE database_name = 'old'
UNION ALL
SELECT schema_name || '.' || view_name, NULL FROM duckdb_views() WHERE database_name = 'old' AND NOT internal
"""


def _unpublished_objects(path: Path) -> list[str] | None:
    """The tables and views that were added to a published file. None if it is not a published file."""
    with closing(opening.open_memory()) as connection:
        engine = Engine(connection)
        engine.run(f"ATTACH {literal(path)} AS old (READ_ONLY)")
        objects = dict(engine.rows(_OBJECTS))
        if objects.pop("_published.tables", None) != _MARK:
            return None
        return sorted(set(objects) - {name for (name,) in engine.rows("FROM old._published.tables")})


def _require_replaceable(path: Path, source: Engine) -> None:
    if Path(f"{path.resolve()}.wal").exists():  # it would be replayed into the new file
        raise InputError(
            f"{path} has unsaved changes in {path.name}.wal. Close its writer, or publish to another file."
        )
    if not path.exists():
        return
    in_use = [Path(name) for (name,) in source.rows("SELECT path FROM duckdb_databases() WHERE path IS NOT NULL")]
    if any(other.exists() and path.samefile(other) for other in in_use):
        raise InputError(f"{path} is open in the database that is being published. Publish to another file.")
    added = None
    if opening.is_database(path):
        try:
            added = _unpublished_objects(path)
        except DatabaseError:  # a client holds it for writing, as many do by default: look at a copy
            with tempfile.TemporaryDirectory(prefix=".mlsql-", dir=path.parent) as folder:
                added = _unpublished_objects(shutil.copyfile(path, Path(folder, "old.duckdb")))
    if added is None:
        raise InputError(f"{path} exists, and mlsql did not publish it. Move it away, or publish to another file.")
    if added:
        raise InputError(f"Replacing {path} would lose {listing(added)}. Drop them, or publish to another file.")


def _insert(engine: Engine, target: str, batch: pa.RecordBatch) -> None:
    with engine.scanning(pa.Table.from_batches([batch])) as rows:
        engine.run(f"INSERT INTO {target} FROM {rows}")


def _store(engine: Engine, table: Table) -> Written:
    target = f"{identifier(table.schema)}.{identifier(table.name)}"
    columns = ", ".join(f"{identifier(column.name)} {column.type}" for column in table.columns)
    engine.run(f"CREATE SCHEMA IF NOT EXISTS {identifier(table.schema)}; CREATE TABLE {target} ({columns})")
    count = stream(table.rows(), partial(_insert, engine, target))
    engine.run(";".join(table.comments(target)))
    return Written(f"{table.schema}.{table.name}", count, len(table.columns))


def publish(path: Path, tables: list[Table]) -> list[Written]:
    if any(table.schema == path.stem.lower() for table in tables):  # DuckDB could not tell the schema from the file
        raise InputError(f"{path.name} has the name of a schema inside it, which breaks queries. Choose another name.")
    _require_replaceable(path, tables[0].source.engine)
    with replacing(path) as draft, closing(opening.open_file(draft, read_only=False)) as connection:
        opening.configure(connection, is_owned=True)
        engine = Engine(connection, temporary_macros=False)
        engine.define(library.pure_sql())
        written = [_store(engine, table) for table in tables]
        engine.run(
            "CREATE SCHEMA _published;"
            f"CREATE TABLE _published.tables AS SELECT unnest({literal([entry.location for entry in written])}) "
            "AS name;"
            f"COMMENT ON TABLE _published.tables IS {literal(_MARK)}; CHECKPOINT"
        )
    return written
