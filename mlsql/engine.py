"""The one place that runs SQL. It creates macros as queries need them, and turns DuckDB's errors into mlsql's."""

import itertools
import re
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

import duckdb
import pyarrow as pa

from mlsql import library, udfs
from mlsql.errors import DatabaseError, Error, InputError, LimitError

_SCAN_ROWS = 122_880  # DuckDB's row group: batches of this size move in and out in parallel
_serial = itertools.count()


class _ArrowStream:
    """A table that can be let go of while DuckDB still refers to it, as an open transaction does until it ends."""

    def __init__(self, table: pa.Table) -> None:
        self.schema, self.batches = table.schema, table.to_batches(_SCAN_ROWS)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return pa.RecordBatchReader.from_batches(self.schema, self.batches).__arrow_c_stream__(requested_schema)


def _in_batches(table: pa.Table) -> pa.Table:
    """DuckDB 2 learns a table's length, which it needs to build a join on the smaller side. A stream has none."""
    return pa.Table.from_batches(table.to_batches(_SCAN_ROWS), table.schema)


@contextmanager
def translated_errors() -> Iterator[None]:
    try:
        yield
    except duckdb.InterruptException:
        raise KeyboardInterrupt from None
    except duckdb.Error as error:
        message = re.split(r"\n\nLINE \d+:|\n\nAt:\n", str(error))[0].strip()
        if message.startswith("Invalid Input Error: "):
            kind = LimitError if "limit" in message else InputError
            raise kind(re.sub(r"^Invalid Input Error: (Python (exception|UDF) .*?Error: )?", "", message)) from None
        if "read-only mode" in message:
            message = "The database is open read-only, so nothing can be stored in it."
        raise DatabaseError(message) from None
    except RuntimeError as error:
        if isinstance(error.__cause__, KeyboardInterrupt) or "Query interrupted" in str(error):
            raise KeyboardInterrupt from None
        raise


class Engine:
    """A DuckDB connection with the SQL library behind it."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, temporary_macros: bool = True) -> None:
        self.connection = connection
        self.temporary_macros = temporary_macros
        self.stored: set[str] = set()
        self.temporary: set[str] = set()
        self.lock = threading.RLock()
        self.is_pristine = False  # whether the database holds nothing but mlsql's own objects and settings
        self.registered: set[str] = set()
        self._released: list[str] = []
        self._is_storing = False

    @cached_property
    def threads(self) -> int:
        return int(self.value("SELECT current_setting('threads')"))

    @contextmanager
    def running(self, query: str) -> Iterator[duckdb.DuckDBPyConnection]:
        """The connection, once it has the macros that the query calls."""
        with self.lock, translated_errors():
            while self._released:
                self._unregister(self._released.pop())
            self.define(library.needed_by(query) if "ml_" in query.lower() else [])
            yield self.connection

    def run(self, statements: str) -> None:
        with self.running(statements) as connection:
            connection.execute(statements).fetchall()

    def run_as_is(self, statements: str) -> None:
        """For statements that name macros without calling them."""
        with self.running("") as connection:
            connection.execute(statements)

    def arrow(self, query: str) -> pa.Table:
        with self.running(query) as connection:
            return connection.sql(query).to_arrow_table(_SCAN_ROWS)

    def batches(self, query: str, rows: int = 1_000_000) -> Iterator[pa.RecordBatch]:
        """The query's rows a batch at a time. Nothing else may run on this engine until the last is read."""
        with self.running(query) as connection:
            yield from connection.sql(query).to_arrow_reader(rows)

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        with self.running(query) as connection:
            return connection.execute(query).fetchall()

    def value(self, query: str) -> Any:
        """The first cell of the answer, or None if there is no row."""
        rows = self.rows(query)
        return rows[0][0] if rows else None

    def statements(self, text: str) -> list[duckdb.Statement]:
        with self.running("") as connection:
            return connection.extract_statements(text)

    def column_types(self, query: str) -> dict[str, str]:
        with self.running(query) as connection:
            relation = connection.sql(query)
            return dict(zip(relation.columns, map(str, relation.types), strict=True))

    def define_all(self) -> None:
        with self.running(""):
            self.define(library.with_callees(library.macros()))

    def define(self, macros: Iterable[library.Macro]) -> None:
        """Create those of the macros that the connection lacks."""
        for macro in macros:
            if macro.name in self.stored or macro.name in self.temporary:
                continue
            for name in macro.mentions:
                if name.startswith(library.UDF_PREFIX):
                    udfs.register(self.connection, name)
            self.connection.execute(macro.definition(self.temporary_macros))
            (self.temporary if self.temporary_macros else self.stored).add(macro.name)

    @contextmanager
    def scanning(self, table: pa.Table) -> Iterator[str]:
        """A name under which SQL can read the table inside the block."""
        rows = _ArrowStream(table) if self._is_storing else _in_batches(table)
        name = self._register(rows)
        try:
            yield name
        finally:
            if isinstance(rows, _ArrowStream):
                rows.batches = []
            with suppress(duckdb.Error):  # an aborted transaction takes the name with it
                self._unregister(name)

    def lend(self, table: pa.Table) -> "Loan":
        """Let SQL read the table for as long as the returned object lives."""
        loan = Loan(self._register(_in_batches(table)))
        weakref.finalize(loan, self._released.append, loan.name)
        return loan

    @contextmanager
    def holding(self, query: str) -> Iterator[str]:
        """The name of a temporary table that holds the query's rows inside the block."""
        name = f"temp._mlsql_rows_{next(_serial)}"
        self.run(f"CREATE TEMP TABLE {name} AS {query}")
        try:
            yield name
        finally:
            with suppress(duckdb.Error):
                self.connection.execute(f"DROP TABLE {name}")

    def _register(self, rows: pa.Table | _ArrowStream) -> str:
        name = f"_mlsql_rows_{next(_serial)}"
        with self.running(""):
            self.connection.register(name, rows)
            self.registered.add(name)
        return name

    def _unregister(self, name: str) -> None:
        self.registered.discard(name)
        self.connection.unregister(name)

    def in_transaction(self) -> bool:
        return bool(self.value("SELECT txid_current()") == self.value("SELECT txid_current()"))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Everything inside the block is stored, or none of it."""
        with self.lock:
            if not self.is_pristine and self.in_transaction():
                raise Error("mlsql stores data in a transaction of its own. Commit or roll back the open one first.")
            before = set(self.stored), set(self.temporary)
            self.run("BEGIN")
            self._is_storing = True
            try:
                yield
                self.run("COMMIT")
            except BaseException:
                with suppress(duckdb.Error):  # a failed COMMIT has rolled back already
                    self.connection.execute("ROLLBACK")
                self.stored, self.temporary = before
                raise
            finally:
                self._is_storing = False


class Loan:
    """Keeps an Arrow table readable from SQL under `name`."""

    def __init__(self, name: str) -> None:
        self.name = name
