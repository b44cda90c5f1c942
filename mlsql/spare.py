"""Keeps an emptied in-memory database for the next `connect()`.

Opening one and creating its macros takes longer than a small job. One that has run a statement of the user's other
than a query, or has been handed out, is never kept.
"""

import os
import weakref
from contextlib import suppress
from typing import Any

import duckdb

from mlsql import opening
from mlsql.engine import Engine
from mlsql.quoting import identifier

_MOST = 2
_OWN_SCHEMAS = "SELECT schema_name FROM duckdb_schemas() WHERE database_name = current_database() AND NOT internal"

_kept: list[tuple[duckdb.DuckDBPyConnection, set[str]]] = []
_inherited: list[Any] = []  # a forked process has none of their threads, and so can neither use nor close them


def private_engine() -> Engine:
    """An engine on an empty in-memory database that nothing else can reach."""
    try:
        connection, macros = _kept.pop()
    except IndexError:
        connection, macros = opening.open_memory(), set()
    engine = Engine(connection, temporary_macros=False)
    engine.stored, engine.is_pristine = macros, True
    weakref.finalize(engine, _keep, vars(engine), os.getpid()).atexit = False
    return engine


def _keep(state: dict[str, Any], process: int) -> None:
    """Called with what is left of an engine once nothing refers to it."""
    if not state["is_pristine"] or process != os.getpid() or len(_kept) >= _MOST:
        return
    connection = state["connection"]
    with suppress(duckdb.Error):
        for name in state["registered"]:
            connection.unregister(name)
        for (schema,) in connection.execute(_OWN_SCHEMAS).fetchall():
            connection.execute(f"DROP SCHEMA {identifier(schema)} CASCADE")
        _kept.append((connection, state["stored"]))


def _disown() -> None:
    _inherited.extend(_kept)
    _kept.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)
