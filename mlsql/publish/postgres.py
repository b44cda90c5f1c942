"""Publishes to PostgreSQL in one transaction. Tables are refilled in place, so grants and dependent views stay."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote

from mlsql.errors import DatabaseError, InputError
from mlsql.messages import note
from mlsql.publish.table import CATALOG, MAIN, Column, Table, Written, stream
from mlsql.quoting import identifier, literal

_SCHEMA = "mlsql"  # stands in for main, since public is the user's
_NAME_BYTES = 63
_TYPES = {
    "BIGINT": "bigint",
    "DOUBLE": "double precision",
    "VARCHAR": "text",
    "DATE": "date",
    "TIMESTAMP": "timestamp without time zone",
}
_URL_FORM = (
    "Write it as postgresql://user:password@host:port/database, with any @, /, & or % in a value percent-encoded."
)

# A regclass follows the very table that mlsql made, through a dump too, and never another that takes its name.
_REGISTER = f"{_SCHEMA}._published"
_REGISTER_COLUMNS = "relation regclass, schema_name text, table_name text, columns text[], source text"
_OWN_TABLES = f"""
SELECT schema_name, table_name, columns, source FROM {_REGISTER}
WHERE relation = to_regclass(format('%I.%I', schema_name, table_name))
"""


def checked_url(target: str) -> str:
    """The URL as libpq takes it. One that would put part of a password in the host's place is refused unseen."""
    match = re.fullmatch(r"postgres(?:ql)?(?:\+\w+)?://((?:[^/@]*@)?[^@]*)", target.strip())
    if not match:
        raise InputError(f"The target is not a PostgreSQL URL, and mlsql publishes to no other server. {_URL_FORM}")
    return f"postgresql://{match[1]}"


def _without_password(message: str, url: str) -> str:
    if re.search(r"\bURI\b|percent-encoded|connection option", message):  # libpq quotes the part that it cannot read
        return f"The URL is malformed. {_URL_FORM}"
    for password in re.findall(r"://[^:@]*:([^@]+)@", url) + re.findall(r"[?&](?:ssl)?password=([^&]+)", url):
        message = message.replace(password, "***").replace(unquote(password), "***")
    return re.sub(r"\s*(\w+: \[libpq\]|\. SQLSTATE: \w+|Query was:(?s:.*))", "", message).strip()


@contextmanager
def _transaction(url: str) -> Iterator[Any]:
    try:
        from adbc_driver_postgresql import dbapi
    except ImportError:
        raise InputError("Publishing to PostgreSQL needs its driver: pip install 'mlsql[bi]'") from None
    try:
        with dbapi.connect(url) as connection, connection.cursor() as cursor:
            yield cursor
            connection.commit()
    except dbapi.Error as error:
        message = f"Nothing was published to PostgreSQL. {_without_password(str(error), url)}"
        if "alter type" in message:
            message += "\nA column's type has changed. Drop that view, publish, and create the view again."
        raise DatabaseError(message) from None


def _place(table: Table) -> tuple[str, str]:
    return _SCHEMA if table.schema == MAIN else table.schema, table.name


def _qualified(place: tuple[str, str]) -> str:
    return ".".join(map(identifier, place))


def _type(column: Column) -> str:
    return _TYPES[column.type.removesuffix("[]")] + "[]" * column.type.endswith("[]")


def _source_key(table: Table) -> str:
    """Tells apart the database files that publish to one server. Empty for a database in memory."""
    path = table.source.engine.value("SELECT path FROM duckdb_databases() WHERE database_name = current_database()")
    return hashlib.sha256(path.encode()).hexdigest()[:16] if path else ""


def _for_postgres(table: Table) -> Table:
    """The table without NUL characters, which PostgreSQL cannot store. The catalog gets the schema names used here."""
    for name in (*_place(table), *(column.name for column in table.columns)):
        if len(name.encode()) > _NAME_BYTES:
            raise InputError(f'"{name}" is past PostgreSQL\'s limit of {_NAME_BYTES} bytes for a name. Shorten it.')
    templates = {
        "VARCHAR": "replace({}, chr(0), '\ufffd')",
        "VARCHAR[]": "list_transform({}, lambda _ml_item: replace(_ml_item, chr(0), '\ufffd'))",
    }
    columns = [
        column._replace(expression=templates.get(column.type, "{}").format(column.expression))
        for column in table.columns
    ]
    if _place(table) == (_SCHEMA, CATALOG):
        columns[0] = columns[0]._replace(expression=f"if(schema_name = '{MAIN}', '{_SCHEMA}', schema_name)")
    return Table(table.schema, table.name, table.description, table.source, columns)


class _Refresh:
    def __init__(self, cursor: Any, source: str) -> None:
        self.cursor, self.source = cursor, source
        self.run("SET LOCAL standard_conforming_strings = on", "SET LOCAL client_min_messages = error")
        self.rows("SELECT 1 FROM pg_advisory_xact_lock(hashtext('mlsql publish'))")  # refreshes take turns
        if not self.exists(_REGISTER):
            self.create_schema(_SCHEMA)
            self.run(f"CREATE TABLE {_REGISTER} ({_REGISTER_COLUMNS})")
        self.own = {(schema, name): (columns, source) for schema, name, columns, source in self.rows(_OWN_TABLES)}

    def run(self, *statements: str) -> None:
        for statement in statements:
            self.cursor.execute(statement)  # executescript would commit

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        self.cursor.execute(query)
        return list(self.cursor.fetchall())

    def exists(self, target: str) -> bool:
        return bool(self.rows(f"SELECT to_regclass({literal(target)}) IS NOT NULL")[0][0])

    def create_schema(self, schema: str) -> None:
        """IF NOT EXISTS would need the right to create schemas, even where an administrator has made this one."""
        if not self.rows(f"SELECT 1 FROM pg_namespace WHERE nspname = {literal(schema)}"):
            self.run(f"CREATE SCHEMA {identifier(schema)}")

    def drop(self, statement: str) -> None:
        """Drop something, unless a user's view depends on it."""
        self.run("DO " + literal(f"BEGIN {statement}; EXCEPTION WHEN dependent_objects_still_exist THEN NULL; END"))

    def empty(self, target: str, condition: str = "true") -> None:
        """Unlike TRUNCATE, DELETE lets dashboards go on reading the old rows until the commit."""
        cascading = f"confrelid = {literal(target)}::regclass AND confdeltype IN ('c', 'n', 'd')"
        for (other,) in self.rows(f"SELECT conrelid::regclass::text FROM pg_constraint WHERE {cascading}"):
            raise InputError(f"Refreshing {target} would change {other} through its foreign key. Drop that key.")
        self.run(f"DELETE FROM ONLY {target} WHERE {condition}")

    def forget(self, place: tuple[str, str]) -> None:
        self.run(f"DELETE FROM {_REGISTER} WHERE (schema_name, table_name) = ({', '.join(map(literal, place))})")

    def retire(self, place: tuple[str, str]) -> None:
        self.drop(f"DROP TABLE {_qualified(place)}")
        if not self.exists(_qualified(place)):
            self.forget(place)
        else:
            self.empty(_qualified(place))
            note(f"{'.'.join(place)} is no longer published. A view depends on it, so it is emptied and not dropped.")

    def reshape(self, target: str, table: Table, published: list[str]) -> None:
        """Bring an emptied table's columns up to date. One that a view still reads stays, and holds NULL."""
        where = f"attrelid = {literal(target)}::regclass AND attnum > 0 AND NOT attisdropped"
        present = dict(self.rows(f"SELECT attname::text, format_type(atttypid, NULL) FROM pg_attribute WHERE {where}"))
        for column in table.columns:
            name, kind = identifier(column.name), present.pop(column.name, None)
            if kind is None:
                self.run(f"ALTER TABLE {target} ADD {name} {_type(column)}")
            elif kind != _type(column):
                self.run(f"ALTER TABLE {target} ALTER {name} TYPE {_type(column)} USING NULL")
        for name in present.keys() & published:
            self.drop(f"ALTER TABLE {target} DROP {identifier(name)}")

    def fill(self, table: Table, replaced_rows: str) -> Written:
        place, target = _place(table), _qualified(_place(table))
        if place in self.own:
            self.empty(target, replaced_rows)
            self.reshape(target, table, self.own[place][0])
        elif self.exists(target):
            raise InputError(f"{'.'.join(place)} exists in PostgreSQL, and mlsql did not create it. Rename it there.")
        else:
            self.create_schema(place[0])
            columns = ", ".join(f"{identifier(column.name)} {_type(column)}" for column in table.columns)
            self.run(f"CREATE TABLE {target} ({columns})")
        count = stream(
            table.rows(), lambda batch: self.cursor.adbc_ingest(place[1], batch, "append", db_schema_name=place[0])
        )
        names = f"ARRAY{literal([column.name for column in table.columns])}"
        entry = ", ".join([literal(target), *map(literal, place), names, literal(self.source)])
        self.forget(place)
        self.run(*table.comments(target), f"INSERT INTO {_REGISTER} VALUES ({entry})")
        return Written(".".join(place), count, len(table.columns))


def publish(url: str, tables: list[Table]) -> list[Written]:
    by_place = {_place(table): _for_postgres(table) for table in tables}
    schemas = {schema for schema, _ in by_place} - {_SCHEMA}
    with _transaction(url) as cursor:
        refresh = _Refresh(cursor, _source_key(tables[0]))
        others = []  # what other databases published to this server
        for place, (_, source) in refresh.own.items():
            if place in by_place:
                continue
            if place[0] in schemas or (source and source == refresh.source):
                refresh.retire(place)
            else:
                others.append(literal(".".join(place)))
        not_others = f"schema_name || '.' || table_name <> ALL (ARRAY[{', '.join(others)}]::text[])"
        return [
            refresh.fill(table, not_others if place == (_SCHEMA, CATALOG) else "true")
            for place, table in by_place.items()
        ]
