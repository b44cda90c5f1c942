"""What the three kinds of dataset share."""

import copy
import inspect
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, ClassVar, Self

import pyarrow as pa

from mlsql import library
from mlsql.catalog import Entry
from mlsql.engine import Engine
from mlsql.errors import InputError, one_of
from mlsql.quoting import Inlined, call, identifier, with_relations
from mlsql.result import Result

if TYPE_CHECKING:
    from mlsql.database import Database
    from mlsql.report.page import Report

By = str | Sequence[str] | None
ROWS_NOT_KEPT = (
    "Single instances were not kept: this dataset holds counts merged from workers. Load it with no executor."
)


def _refuse_without_rows(*arguments: object, **options: object) -> None:
    raise InputError(ROWS_NOT_KEPT)


class Dataset:
    """A dataset stored in schema `ml_<name>`. Each name in `VIEWS` is both a view there and a method here."""

    KIND: ClassVar[str]
    VIEWS: ClassVar[tuple[str, ...]]
    ROWS: ClassVar[str]  # the base table that holds the source's columns
    KEY: ClassVar[str]
    NEED_ROWS: ClassVar[tuple[str, ...]]  # the methods that counts merged from workers cannot answer

    def __init__(self, database: "Database", name: str) -> None:
        self.database, self.name = database, name
        self.schema = f"ml_{name}"
        self._engine = database.engine
        self._conditions: tuple[str, ...] = ()
        self._held: dict[str, str] = {}
        self.is_merged = bool(self.settings.get("merged"))
        for method in self.NEED_ROWS if self.is_merged else ():
            setattr(self, method, _refuse_without_rows)

    @property
    def title(self) -> str:
        """The name, with any filters."""
        return self.name + (f" where {' and '.join(self._conditions)}" if self._conditions else "")

    def __repr__(self) -> str:
        return f"<mlsql {self.KIND} dataset {self.title}>"

    def report(self, path: str | os.PathLike[str] | None = None) -> "Report":
        """One self-contained page of findings and charts, written to `path` if that is given."""
        from mlsql.report.page import Report, dataset_section

        return Report(self.title, [dataset_section(self)], path)

    @staticmethod
    def load(engine: Engine, entry: Entry, source: Any, given: Mapping[str, Any]) -> None:
        """Add a source's rows to the base tables, inside the caller's transaction."""
        raise NotImplementedError

    @property
    def settings(self) -> dict[str, Any]:
        """How the dataset was read."""
        return self.database.catalog.settings(self.name)

    def append(self, source: Any, **options: Any) -> Self:
        """Add rows, read with the options of the first load unless others are given."""
        self.database.store(type(self), source, self.name, append=True, options=options)
        return self

    def filter(self, condition: str) -> Self:
        """The rows that meet a SQL condition on the source's columns, as a dataset. Nothing is copied."""
        if len(self._engine.statements(f"SELECT ({condition}\n)")) != 1:
            raise InputError("A filter is one SQL condition, such as language = 'pt'.")
        sliced = copy.copy(self)
        sliced._conditions = (*self._conditions, condition)
        self._engine.column_types(sliced._rows())
        return sliced

    def view_names(self) -> list[str]:
        return [name for name in self.VIEWS if name not in self.refused_views()]

    def refused_views(self) -> list[str]:
        return [name for name in self.VIEWS if self.is_merged and name in self.NEED_ROWS]

    def view_method(self, name: str) -> Callable[..., Result]:
        name = one_of("view", name, [*self.view_names(), *self.refused_views()])
        return getattr(self, f"_{name}_view", None) or getattr(self, name)

    def view(self, name: str, by: By = None) -> Result:
        """The rows of one of the dataset's SQL views."""
        method = self.view_method(name)
        if by and "by" not in inspect.signature(method).parameters:
            raise InputError(f"The view {name} cannot be split with --by.")
        return method(by=by) if by else method()

    def row_count(self) -> int:
        return int(self._engine.value(f"SELECT count(*) FROM ({self._rows()})"))

    def columns(self) -> dict[str, str]:
        """The source's other columns, with their SQL types."""
        types = self._engine.column_types(f"FROM {self._all_rows()}")
        return {name: kind for name, kind in types.items() if name != self.KEY and not name.startswith("_")}

    def _table(self, name: str) -> str:
        return f"{identifier(self.schema)}.{name}"

    def _all_rows(self) -> str:
        """The stored rows, as something to select from."""
        return self._table(self.ROWS)

    def _filterable_rows(self) -> str:
        """The same, with anything else that a filter may name."""
        return self._all_rows()

    def _rows(self) -> str:
        """The query for the stored rows that pass the filters."""
        if not self._conditions:
            return f"FROM {self._all_rows()}"
        stored = list(self._engine.column_types(f"FROM {self._all_rows()}"))
        options, taken = self.settings["options"], {name.lower() for name in stored}
        aliases = {options.get("id"): self.KEY, options.get("weight"): "_weight"}
        extra = "".join(
            f", {column} AS {identifier(name)}"
            for name, column in aliases.items()
            if name and name.lower() not in taken
        )
        where = " AND ".join(f"({condition}\n)" for condition in self._conditions)
        return (
            f"SELECT {', '.join(map(identifier, stored))} FROM (SELECT *{extra} FROM {self._filterable_rows()}) "
            f"WHERE {where}"
        )

    def _in_source_order(self, columns: str) -> pa.Table:
        """Stored columns of the rows that pass the filters, in the order in which they were loaded."""
        where = f"WHERE {self.KEY} IN (SELECT {self.KEY} FROM ({self._rows()}))" if self._conditions else ""
        return self._engine.arrow(f"SELECT {columns} FROM {self._table(self.ROWS)} {where} ORDER BY rowid")

    @contextmanager
    def _holding(self, relation: str, query: str) -> Iterator[Self]:
        """The dataset with one relation computed now, for a run of statistics on the whole that each read it."""
        with self._engine.holding(query) as name:
            held = copy.copy(self)
            held._held = {relation: Inlined(f"FROM {name}")}
            yield held

    def _weight_column(self) -> str | None:
        return "_weight" if "weight" in self.settings["options"] else None

    def _result(self, relations: Mapping[str, str], macro: str, *arguments: object, **form: Any) -> Result:
        """The rows of an internal macro that reads the given relations."""
        query = with_relations(relations, call(macro, *arguments))
        return Result(self._engine, query, help=library.macros()[macro].help, macro=macro, source=self, **form)

    def _grouped(self, relations: Mapping[str, str], by: By, macro: str, *arguments: object, **form: Any) -> Result:
        """The same for a macro that gives its rows for each group."""
        query = with_relations({**relations, "_ml_result": call(macro, *arguments)}, call("_ml_by", "_ml_result", by))
        groups = () if by is None else (by,) if isinstance(by, str) else tuple(by)
        return Result(
            self._engine, query, help=library.macros()[macro].help, macro=macro, source=self, groups=groups, **form
        )
