"""The SQLAlchemy dialect for URLs such as mlsql:///analytics.duckdb: DuckDB's, with every macro in place."""

import threading
from pathlib import Path
from typing import Any

import duckdb
import duckdb_sqlalchemy
from sqlalchemy import URL, pool

from mlsql import opening
from mlsql.database import Database
from mlsql.engine import Engine
from mlsql.errors import InputError, one_of

_DEFAULTS = {"read_only": "true", "external_access": "false", "memory_limit": None, "threads": None}
_opening = threading.Lock()  # connections to one file share its settings and UDFs


def _prepare(connection: duckdb.DuckDBPyConnection, read_only: bool, external_access: bool, **resources: Any) -> None:
    engine = Engine(connection)
    if not engine.value("SELECT current_setting('lock_configuration')"):
        opening.configure(connection, True, **resources)
        if not external_access:
            engine.run("SET enable_external_access = false")
            if read_only:  # DuckDB 1.5 would still let COPY TO overwrite the database's own file
                engine.run("SET disabled_filesystems = 'LocalFileSystem'")
            engine.run("SET lock_configuration = true")
    if external_access != engine.value("SELECT current_setting('enable_external_access')"):
        raise InputError("This process has the file open with another external_access. Use one value for both.")
    Database(engine, is_owned=False)


class Dialect(duckdb_sqlalchemy.Dialect):
    """Read-only and shut off from other files, unless the URL has read_only=false or external_access=true."""

    driver = "mlsql"
    supports_statement_cache = True

    @classmethod
    def get_pool_class(cls, url: URL) -> type[pool.Pool]:
        """An idle pooled connection would keep writers out of the file, and go on reading one that was replaced."""
        return pool.NullPool

    def create_connect_args(self, url: URL) -> tuple[tuple[()], dict[str, Any]]:
        if not url.database or url.database == ":memory:" or url.host:
            raise InputError("The URL names no file. Write mlsql:///relative.duckdb or mlsql:////absolute/path.duckdb.")
        options: dict[str, Any] = _DEFAULTS | {
            one_of("URL option", name, _DEFAULTS): url.query[name] for name in url.query
        }
        for name in ("read_only", "external_access"):
            options[name] = one_of(f"value of {name}", str(options[name]).lower(), ["true", "false"]) == "true"
        return (), {"path": Path(url.database).expanduser(), **options}

    def connect(self, *_: Any, **options: Any) -> Any:
        with _opening:
            connection = opening.open_file(options.pop("path"), options["read_only"])
            try:
                _prepare(connection, **options)
            except BaseException:
                connection.close()
                raise
        return duckdb_sqlalchemy.ConnectionWrapper(connection)
