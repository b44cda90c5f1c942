"""The stored format: which datasets a database holds, its format version, and the macros stored with them."""

import json
import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any

from mlsql import library
from mlsql.engine import Engine
from mlsql.errors import DatabaseError, InputError
from mlsql.quoting import identifier, literal

FORMAT_VERSION = 1

_CREATE = f"""
CREATE SCHEMA _mlsql;
CREATE TABLE _mlsql.format (version INTEGER, stamp VARCHAR);
INSERT INTO _mlsql.format VALUES ({FORMAT_VERSION}, NULL);
CREATE TABLE _mlsql.datasets (name VARCHAR, kind VARCHAR, settings VARCHAR);
CREATE TABLE _mlsql.objects (schema_name VARCHAR, name VARCHAR, kind VARCHAR);
"""


@dataclass
class Entry:
    """One stored dataset. Its settings are what later appends and queries must know about how it was read."""

    name: str
    kind: str
    settings: dict[str, Any] = field(default_factory=dict)

    @property
    def schema(self) -> str:
        return f"ml_{self.name}"


def plain_name(text: str) -> str:
    """A dataset's name as it appears in SQL: lower-case letters, digits and underscores."""
    name = re.sub(r"\W+", "_", unicodedata.normalize("NFC", text).lower()).strip("_")
    if not name:
        raise InputError(f'"{text}" cannot name a dataset: it has no letter or digit. Choose one with --name.')
    return name


class Catalog:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def has_schema(self, schema: str) -> bool:
        where = f"database_name = current_database() AND lower(schema_name) = {literal(schema)}"
        return bool(self.engine.value(f"SELECT count(*) FROM duckdb_schemas() WHERE {where}"))

    def exists(self) -> bool:
        return self.has_schema("_mlsql")

    def create(self) -> None:
        if not self.exists():
            self.engine.run(_CREATE)

    def stamp(self) -> str | None:
        """The stamp of the stored macros and views. A format from the future is refused."""
        [(version, stamp)] = self.engine.rows("SELECT version, stamp FROM _mlsql.format")
        if version > FORMAT_VERSION:
            raise DatabaseError(
                f"This database has format version {version}, from a newer mlsql; this one reads up to version "
                f"{FORMAT_VERSION}. Upgrade mlsql to open it."
            )
        return stamp

    def entries(self) -> dict[str, Entry]:
        rows = self.engine.rows("FROM _mlsql.datasets ORDER BY name") if self.exists() else []
        return {name: Entry(name, kind, json.loads(settings)) for name, kind, settings in rows}

    def entry(self, name: str) -> Entry:
        rows = self.engine.rows(f"SELECT kind, settings FROM _mlsql.datasets WHERE name = {literal(name)}")
        if not rows:
            raise InputError(f'Dataset "{name}" has been dropped.')
        return Entry(name, rows[0][0], json.loads(rows[0][1]))

    def put(self, entry: Entry) -> None:
        values = ", ".join(map(literal, [entry.name, entry.kind, json.dumps(entry.settings)]))
        self.engine.run(
            f"DELETE FROM _mlsql.datasets WHERE name = {literal(entry.name)};"
            f"INSERT INTO _mlsql.datasets VALUES ({values})"
        )

    def remove(self, entry: Entry) -> None:
        """Drop what mlsql created for a dataset. The user's own objects in its schema stay."""
        self.drop_objects(entry.schema, "VIEW")
        self.drop_objects(entry.schema, "TABLE")
        self.engine.run(f"DELETE FROM _mlsql.datasets WHERE name = {literal(entry.name)}")

    def holds_anything(self, schema: str) -> bool:
        where = f"database_name = current_database() AND lower(schema_name) = {literal(schema)}"
        kinds = ("tables", "views", "sequences", "types", "functions")
        return any(self.engine.value(f"SELECT count(*) FROM duckdb_{kind}() WHERE {where}") for kind in kinds)

    def objects(self, schema: str, kind: str) -> list[str]:
        """The names of the objects of one kind that mlsql created in a schema."""
        where = f"schema_name = {literal(schema)} AND kind = {literal(kind)}"
        return [name for (name,) in self.engine.rows(f"SELECT DISTINCT name FROM _mlsql.objects WHERE {where}")]

    def record(self, schema: str, kind: str, names: list[str]) -> None:
        rows = f"SELECT {literal(schema)}, unnest({literal(names)}), '{kind}'"
        self.engine.connection.execute(f"INSERT INTO _mlsql.objects {rows}")  # naming a macro here does not call it

    def drop_objects(self, schema: str, kind: str) -> None:
        for name in self.objects(schema, kind):
            self.engine.connection.execute(f"DROP {kind} IF EXISTS {identifier(schema)}.{identifier(name)}")
        self.engine.run(f"DELETE FROM _mlsql.objects WHERE schema_name = {literal(schema)} AND kind = '{kind}'")

    def save(self, name: str, query: str, replace: bool) -> None:
        """Store a query's rows as a table of the user's, and remember it for publishing."""
        with self.engine.transaction():
            self.create()
            where = (
                "database_name = current_database() AND schema_name = 'main' "
                f"AND lower(table_name) = {literal(name.lower())}"
            )
            if not replace and self.engine.value(f"SELECT count(*) FROM duckdb_tables() WHERE {where}"):
                raise InputError(f'A table "{name}" exists already. Pass replace=True to replace it.')
            self.engine.run(f"CREATE OR REPLACE TABLE main.{identifier(name)} AS {query}")
            self.record("main", "TABLE", [name])

    def store_macros(self) -> None:
        """Replace the stored macros by this version's, and stamp them."""
        engine, macros = self.engine, library.pure_sql()
        temporary = "SELECT function_name FROM duckdb_functions() WHERE database_name = 'temp'"
        shadowing = {name for (name,) in engine.rows(temporary)}
        for macro in macros:
            if macro.name in shadowing:
                engine.connection.execute(f"DROP MACRO {'TABLE ' * macro.is_table}temp.{macro.name}")
        for kind, is_table in (("MACRO", False), ("MACRO TABLE", True)):
            self.drop_objects("main", kind)
            self.record("main", kind, [macro.name for macro in macros if macro.is_table == is_table])
        engine.connection.execute(library.script())
        self.adopt_stored_macros()
        engine.run(f"UPDATE _mlsql.format SET stamp = {literal(library.stamp())}")

    def adopt_stored_macros(self) -> None:
        self.engine.stored = {macro.name for macro in library.pure_sql()}
        self.engine.temporary -= self.engine.stored
