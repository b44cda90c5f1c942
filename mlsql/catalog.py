"""The stored format: which datasets a database holds, what mlsql created for them, and its format version."""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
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
    tables: tuple[str, ...] = ()  # those that mlsql created in its schema, and so may drop
    views: tuple[str, ...] = ()

    @property
    def schema(self) -> str:
        return f"ml_{self.name}"

    def copy(self) -> "Entry":
        return replace(self, settings=json.loads(json.dumps(self.settings)))


def plain_name(text: str) -> str:
    """A dataset's name as it appears in SQL: lower-case letters, digits and underscores."""
    name = re.sub(r"\W+", "_", unicodedata.normalize("NFC", text).lower()).strip("_")
    if not name:
        raise InputError(f'"{text}" cannot name a dataset: it has no letter or digit. Choose one with --name.')
    return name


class Catalog:
    """The tables in schema `_mlsql`. A private catalog keeps its entries in Python until it is made public."""

    def __init__(self, engine: Engine, is_private: bool = False) -> None:
        self.engine = engine
        self._held: dict[str, Entry] | None = {} if is_private else None

    @property
    def is_private(self) -> bool:
        return self._held is not None

    def make_public(self) -> None:
        held, self._held = self._held, None
        for entry in (held or {}).values():
            self.create()
            self.put(entry)

    @contextmanager
    def changing(self) -> Iterator[None]:
        """A transaction that takes in the entries."""
        with self.engine.lock:
            before = self._held and dict(self._held)
            try:
                with self.engine.transaction():
                    if not self.is_private:
                        self.create()
                    yield
            except BaseException:
                self._held = None if self._held is None else before or {}
                raise

    def _count(self, kind: str, schema: str) -> int:
        where = f"database_name = current_database() AND lower(schema_name) = {literal(schema)}"
        return int(self.engine.value(f"SELECT count(*) FROM duckdb_{kind}() WHERE {where}"))

    def exists(self) -> bool:
        return self._count("schemas", "_mlsql") > 0

    def holds_anything(self, schema: str) -> bool:
        kinds = ("tables", "views", "sequences", "types", "functions")
        return self._count("schemas", schema) > 0 and any(self._count(kind, schema) for kind in kinds)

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

    def kinds(self) -> dict[str, str]:
        """The kind of each dataset, by name."""
        if self._held is not None:
            return {name: self._held[name].kind for name in sorted(self._held)}
        return dict(self.engine.rows("SELECT name, kind FROM _mlsql.datasets ORDER BY name") if self.exists() else [])

    def _stored_entry(self, name: str) -> Entry | None:
        rows = self.engine.rows(f"SELECT kind, settings FROM _mlsql.datasets WHERE name = {literal(name)}")
        return Entry(name, rows[0][0], json.loads(rows[0][1])) if rows else None

    def settings(self, name: str) -> dict[str, Any]:
        return self._found(name).copy().settings

    def _found(self, name: str) -> Entry:
        entry = self._stored_entry(name) if self._held is None else self._held.get(name)
        if entry is None:
            raise InputError(f'Dataset "{name}" has been dropped.')
        return entry

    def entry(self, name: str) -> Entry:
        entry = self._found(name).copy()
        if not self.is_private:
            entry.tables, entry.views = (self.objects(entry.schema, kind) for kind in ("TABLE", "VIEW"))
        return entry

    def put(self, entry: Entry) -> None:
        if self._held is not None:
            self._held[entry.name] = entry.copy()
            return
        self._forget(entry)
        values = ", ".join(map(literal, [entry.name, entry.kind, json.dumps(entry.settings)]))
        self.engine.run(f"INSERT INTO _mlsql.datasets VALUES ({values})")
        self._record(entry.schema, "TABLE", entry.tables)
        self._record(entry.schema, "VIEW", entry.views)

    def _forget(self, entry: Entry) -> None:
        if self._held is not None:
            del self._held[entry.name]
        else:
            self.engine.run(
                f"DELETE FROM _mlsql.datasets WHERE name = {literal(entry.name)};"
                f"DELETE FROM _mlsql.objects WHERE schema_name = {literal(entry.schema)}"
            )

    def drop_views(self, entry: Entry) -> None:
        self._drop(entry.schema, "VIEW", entry.views)
        entry.views = ()

    def remove(self, entry: Entry) -> None:
        """Drop what mlsql created for a dataset. The user's own objects in its schema stay."""
        self.drop_views(entry)
        self._drop(entry.schema, "TABLE", entry.tables)
        self._forget(entry)

    def objects(self, schema: str, kind: str) -> tuple[str, ...]:
        """The names of the objects of one kind that are on record for a schema."""
        where = f"schema_name = {literal(schema)} AND kind = {literal(kind)}"
        return tuple(name for (name,) in self.engine.rows(f"SELECT DISTINCT name FROM _mlsql.objects WHERE {where}"))

    def _record(self, schema: str, kind: str, names: tuple[str, ...]) -> None:
        rows = f"SELECT {literal(schema)}, unnest({literal(names)}), '{kind}'"
        self.engine.run_as_is(f"INSERT INTO _mlsql.objects {rows}")

    def _drop(self, schema: str, kind: str, names: tuple[str, ...]) -> None:
        for name in names:
            self.engine.run_as_is(f"DROP {kind} IF EXISTS {identifier(schema)}.{identifier(name)}")

    def save(self, name: str, query: str, replace: bool) -> None:
        """Store a query's rows as a table of the user's, and remember it for publishing."""
        self.engine.is_pristine = False
        with self.changing():
            where = (
                "database_name = current_database() AND schema_name = 'main' "
                f"AND lower(table_name) = {literal(name.lower())}"
            )
            if not replace and self.engine.value(f"SELECT count(*) FROM duckdb_tables() WHERE {where}"):
                raise InputError(f'A table "{name}" exists already. Pass replace=True to replace it.')
            self.engine.run(f"CREATE OR REPLACE TABLE main.{identifier(name)} AS {query}")
            self._record("main", "TABLE", (name,))

    def store_macros(self) -> None:
        """Replace the stored macros by this version's, and stamp them."""
        engine, macros = self.engine, library.pure_sql()
        temporary = "SELECT function_name FROM duckdb_functions() WHERE database_name = 'temp'"
        shadowing = {name for (name,) in engine.rows(temporary)}
        for kind, is_table in (("MACRO", False), ("MACRO TABLE", True)):
            names = tuple(macro.name for macro in macros if macro.is_table == is_table)
            self._drop("temp", kind, tuple(shadowing.intersection(names)))
            self._drop("main", kind, self.objects("main", kind))
            engine.run(f"DELETE FROM _mlsql.objects WHERE schema_name = 'main' AND kind = '{kind}'")
            self._record("main", kind, names)
        engine.run_as_is(library.script())
        self.adopt_stored_macros()
        engine.run(f"UPDATE _mlsql.format SET stamp = {literal(library.stamp())}")

    def adopt_stored_macros(self) -> None:
        self.engine.stored = {macro.name for macro in library.pure_sql()}
        self.engine.temporary -= self.engine.stored
