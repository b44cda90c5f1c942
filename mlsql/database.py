"""A DuckDB database with mlsql's macros and datasets in it."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

import duckdb
import pyarrow as pa

from mlsql import library, opening, spare
from mlsql.catalog import Catalog, Entry, plain_name
from mlsql.corpus import Corpus
from mlsql.dataset import Dataset
from mlsql.engine import Engine
from mlsql.errors import DatabaseError, InputError, suggestion
from mlsql.labels import LabelDataset
from mlsql.predictions import Predictions
from mlsql.quoting import identifier, literal
from mlsql.readers.sources import default_name
from mlsql.registered_measures import RegisteredMeasures
from mlsql.result import Result
from mlsql.views import create_views

if TYPE_CHECKING:
    from mlsql.report.page import Report

Kind = TypeVar("Kind", bound=Dataset)
_KINDS: dict[str, type[Dataset]] = {kind.KIND: kind for kind in (LabelDataset, Corpus, Predictions)}
_LOOKS_AT_CATALOG = re.compile(
    r"_mlsql\b|duckdb_|information_schema|pg_|sqlite_|\b(begin|start "
    r"transaction|show|export|database|use|search_path|query\w*|pragma|getvariable)\b"
)


class UnknownDatasetError(InputError, KeyError):
    __str__ = InputError.__str__


class Database:
    """Made by `mlsql.connect`."""

    def __init__(self, engine: Engine, is_owned: bool, is_private: bool = False) -> None:
        # Nobody else can see a private database, so its macros and views are created only as queries need them.
        self.engine, self._is_owned = engine, is_owned
        self.catalog = Catalog(engine, is_private)
        self.own_measures = RegisteredMeasures(self.engine)
        self.tokenizers: dict[str, Callable[..., Any] | None] = {}  # functions cannot be stored with their corpora
        if not is_private:
            self._open_stored()
        if not is_owned:
            self.engine.define_all()

    def _open_stored(self) -> None:
        if not self.catalog.exists():
            return
        is_writable = not self.engine.value(
            "SELECT readonly FROM duckdb_databases() WHERE database_name = current_database()"
        )
        if self.catalog.stamp() == library.stamp():
            self.catalog.adopt_stored_macros()
        elif is_writable and self.catalog.kinds() and not self.engine.in_transaction():
            with self.engine.transaction():
                self._rebuild()

    def _rebuild(self) -> None:
        self.catalog.store_macros()
        self.own_measures.list_in_sql()
        for name in self:
            self._replace_views(self.catalog.entry(name))

    def _replace_views(self, entry: Entry) -> None:
        self.catalog.drop_views(entry)
        self.catalog.put(entry)
        if not self.catalog.is_private:
            create_views(self.catalog, self[entry.name])

    def _create_mentioned_views(self, words: set[str] | None) -> None:
        with self.engine.lock:
            for name in self if self.catalog.is_private else ():
                if words is None or f"ml_{name}" in words:
                    create_views(self.catalog, self[name], words)

    @property
    def connection(self) -> duckdb.DuckDBPyConnection:
        """The DuckDB connection, with every macro and view in place."""
        with self.engine.lock:
            self.engine.is_pristine = False
            self._create_mentioned_views(None)
            self.engine.define_all()
            self.catalog.make_public()
        return self.engine.connection

    def sql(self, query: str) -> Result | None:
        """Run SQL. A query gives a Result; any other statement runs at once."""
        result = None
        if _LOOKS_AT_CATALOG.search(query.lower()):
            _ = self.connection
        elif "ml_" in query.lower():
            self._create_mentioned_views(set(re.findall(r"\w+", query.lower())))
        statements = self.engine.statements(query)
        for statement in statements:
            text = re.sub(r";\s*(--[^\n]*\s*)*$", "", statement.query.strip())
            if statement is statements[-1] and statement.type == duckdb.StatementType.SELECT and text:
                result = self._query(text)
            else:
                result = self._execute(statement)
        return result

    def _query(self, text: str) -> Result:
        try:
            self.engine.column_types(text)
        except DatabaseError as error:
            if "ml_" not in str(error):
                raise
            _ = self.connection  # a name that is put together in SQL
            self.engine.column_types(text)
        return Result(self.engine, text)

    def _execute(self, statement: duckdb.Statement) -> Result | None:
        self.engine.is_pristine = False
        with self.engine.running(statement.query) as connection:
            answer = connection.sql(statement.query)
            rows = None if answer is None else answer.to_arrow_table()
        is_silent = rows is None or rows.column_names in (["Count"], ["Success"])
        return None if is_silent else Result.of(self.engine, rows)

    def store(
        self,
        kind: type[Kind],
        source: Any,
        name: str | None,
        options: dict[str, Any],
        replace: bool = False,
        append: bool = False,
    ) -> Kind:
        """Load a source in one transaction."""
        name = plain_name(default_name(source) if name is None else name)
        if replace and append:
            raise InputError("Choose either --replace or --append.")
        if isinstance(source, Result):
            source = source.arrow()
        with self.catalog.changing():
            if not self.catalog.is_private and self.catalog.stamp() != library.stamp():
                self._rebuild()
            entry = self._entry_to_fill(kind, name, replace, append)
            is_merged = options.get("executor") is not None
            if entry.settings and is_merged != bool(entry.settings.get("merged")):
                raise InputError(f'Counts merged from workers and single rows cannot be mixed in dataset "{name}".')
            if is_merged:
                from mlsql.distributed import load_merged

                load_merged(kind, self.engine, entry, source, options)
            else:
                kind.load(self.engine, entry, source, options)
            self._replace_views(entry)
        pa.default_memory_pool().release_unused()
        return kind(self, name)

    def _entry_to_fill(self, kind: type[Dataset], name: str, replace: bool, append: bool) -> Entry:
        existing, fresh = self.catalog.entry(name) if name in self.catalog.kinds() else None, Entry(name, kind.KIND)
        if existing is None:
            if not self.engine.is_pristine and self.catalog.holds_anything(fresh.schema):
                raise InputError(f"Schema {fresh.schema} exists and is not mlsql's. Choose another --name.")
            self.engine.run(f"CREATE SCHEMA IF NOT EXISTS {identifier(fresh.schema)}")
        elif append:
            if existing.kind != kind.KIND:
                raise InputError(f'Dataset "{name}" holds {existing.kind}, so {kind.KIND} cannot be appended to it.')
            return existing
        elif replace:
            self.catalog.remove(existing)
        else:
            raise InputError(
                f'Dataset "{name}" exists already. Pass --replace (replace=True), --append, or another --name.'
            )
        return fresh

    def load_labels(
        self,
        source: Any,
        labels: Any = None,
        *,
        name: str | None = None,
        replace: bool = False,
        append: bool = False,
        **options: Any,
    ) -> LabelDataset:
        """Load a multi-label dataset from files, a data frame, a table, a matrix or a list of label lists."""
        return self.store(LabelDataset, source, name, {"labels": labels, **options}, replace, append)

    def load_corpus(
        self,
        source: Any,
        text: str | None = None,
        *,
        name: str | None = None,
        replace: bool = False,
        append: bool = False,
        **options: Any,
    ) -> Corpus:
        """Load documents from a folder, a glob, a text column, a list of strings, or (document, term, count) rows."""
        corpus = self.store(Corpus, source, name, {"text": text, **options}, replace, append)
        self.tokenizers[corpus.name] = options["tokenizer"] if callable(options.get("tokenizer")) else None
        return corpus

    def load_predictions(
        self,
        source: Any,
        actual: Any = None,
        predicted: Any = None,
        *,
        name: str | None = None,
        replace: bool = False,
        append: bool = False,
        **options: Any,
    ) -> Predictions:
        """Load a classifier's predictions, single-label or multi-label, beside the truth."""
        return self.store(
            Predictions, source, name, {"actual": actual, "predicted": predicted, **options}, replace, append
        )

    def register_measure(
        self, name: str, function: Callable[..., Any], kind: str = "similarity", maximum: float | None = None
    ) -> None:
        """Add a measure, a NumPy function of the arrays a, b, c and d, for as long as this connection is open.

        To cluster by a similarity, give its `maximum`.
        """
        self.own_measures.add(name.lower(), function, kind, maximum)

    def __getitem__(self, name: str) -> Any:
        """A dataset stored earlier."""
        kinds, plain = self.catalog.kinds(), plain_name(name)
        if plain not in kinds:
            raise UnknownDatasetError(f'There is no dataset "{name}". {suggestion(name, kinds)}')
        return _KINDS[kinds[plain]](self, plain)

    def __contains__(self, name: str) -> bool:
        return plain_name(name) in self.catalog.kinds()

    def __iter__(self) -> Any:
        return iter(self.catalog.kinds())

    def datasets(self) -> Result:
        """A row for each stored dataset: its name, kind, schema and number of rows."""
        schema = pa.schema({"name": pa.string(), "kind": pa.string(), "schema": pa.string(), "rows": pa.int64()})
        rows = [
            {"name": dataset.name, "kind": dataset.KIND, "schema": dataset.schema, "rows": dataset.row_count()}
            for dataset in map(self.__getitem__, self)
        ]
        return Result.of(self.engine, pa.Table.from_pylist(rows, schema))

    def summaries(self, kind: str = "labels") -> Result:
        """A paper's table: the summary of every dataset of one kind, a row each."""
        names = [name for name, found in self.catalog.kinds().items() if found == kind]
        if not names:
            raise InputError(f"The database holds no {kind} dataset.")
        rows = [f"SELECT {literal(name)} AS dataset, * FROM ({self[name].summary().sql})" for name in names]
        return Result(self.engine, "\nUNION ALL BY NAME\n".join(rows) + "\nORDER BY dataset")

    def report(self, path: str | os.PathLike[str] | None = None) -> "Report":
        """One self-contained page on every dataset, written to `path` if that is given."""
        from mlsql.report.page import Report, database_sections

        return Report(
            self.engine.value("SELECT current_database()"), database_sections([self[name] for name in self]), path
        )

    def drop(self, name: str) -> None:
        """Remove a dataset. Anything of the user's own in its schema stays."""
        dataset = self[name]
        with self.catalog.changing():
            self.catalog.remove(self.catalog.entry(dataset.name))
        with suppress(DatabaseError):  # refused while the schema holds anything
            self.engine.run(f"DROP SCHEMA {identifier(dataset.schema)}")

    def publish(self, target: str | os.PathLike[str], **options: Any) -> Result:
        """Publish the statistics for BI tools: to a DuckDB file, PostgreSQL, a folder or a workbook."""
        from mlsql.publish import publish

        return publish(self, target, **options)

    def close(self) -> None:
        """Close the connection, unless it is the user's own."""
        if self._is_owned:
            self.engine.is_pristine = False
            self.engine.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def connect(
    target: str | os.PathLike[str] | duckdb.DuckDBPyConnection | None = None,
    *,
    read_only: bool = False,
    memory_limit: str | None = None,
    threads: int | None = None,
) -> Database:
    """Open a database in memory or in a file, or adopt an open DuckDB connection."""
    if target is None or str(target) == ":memory:":
        engine = spare.private_engine()
        engine.is_pristine = memory_limit is None and threads is None
        opening.configure(engine.connection, False, memory_limit, threads)
        return Database(engine, is_owned=True, is_private=True)
    if isinstance(target, duckdb.DuckDBPyConnection):
        opening.configure(target, False, memory_limit, threads)
        return Database(Engine(target), is_owned=False)
    if not isinstance(target, str | os.PathLike):
        raise InputError(f"connect() takes a path or a DuckDB connection, not a {type(target).__name__}.")
    connection = opening.open_file(Path(target).expanduser(), read_only)
    try:
        opening.configure(connection, True, memory_limit, threads)
        return Database(Engine(connection), is_owned=True)
    except BaseException:
        connection.close()
        raise
