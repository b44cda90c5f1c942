"""A query that has not run yet, and the forms in which its rows can be taken."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from mlsql import library
from mlsql.catalog import Catalog
from mlsql.engine import Engine
from mlsql.errors import InputError, one_of
from mlsql.quoting import call, identifier, with_relations

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

    from mlsql.tree import Tree
    from mlsql.wide import SparseMatrix

_SHOWN_ROWS = 40

# A faster way to the rows of one part of a query: the rows and a query over them with {} for their name,
# or None to leave that part to SQL.
StandIn = Callable[[], tuple[pa.Table, str] | None]


@dataclass(frozen=True)
class Axes:
    """How a long result folds into a matrix. The key queries give every row or column, in order."""

    row: str
    column: str
    value: str | None  # None where a row's presence is the value
    row_keys: str | None = None
    column_keys: str | None = None
    absent: float = 0


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Rows from SQL. Each way of taking them runs the query afresh, so they are never stale."""

    engine: Engine
    sql: str
    help: str = ""
    caption: str = ""
    order: str | None = None  # for display and files, where the query itself leaves rows unordered
    groups: tuple[str, ...] = ()
    axes: Axes | None = None
    macro: str = ""  # the one that made the rows, which decides their chart
    source: Any = None  # their dataset
    is_distance: bool = False
    keeps: tuple[object, ...] = ()  # what must live as long as the query
    stand_ins: Mapping[str, StandIn] = field(default_factory=dict)

    @classmethod
    def of(cls, engine: Engine, rows: pa.Table, **form: Any) -> "Result":
        loan = engine.lend(rows)
        return cls(engine, f"FROM {loan.name}", keeps=(loan,), **form)

    @property
    def columns(self) -> list[str]:
        return list(self.engine.column_types(self.sql))

    def select(self, columns: str = "*", rest: str = "") -> "Result":
        """A query over these rows."""
        return self._derived(f"SELECT {columns} FROM (\n{self.sql}\n) {rest}")

    def _derived(self, query: str, **form: Any) -> "Result":
        """Other rows that come of these, as a plain Result."""
        own: dict[str, Any] = {part.name: getattr(self, part.name) for part in fields(Result)}
        return replace(Result(**own), sql=query, order=None, **form)

    def readable_in(self, engine: Engine) -> "Result":
        """The rows as a query of that engine. They are copied now if they are elsewhere, or quicker without SQL."""
        return self if self.engine is engine and not self.stand_ins else Result.of(engine, self.arrow())

    def described(self, **form: Any) -> "Result":
        return replace(self, **form)

    @contextmanager
    def runnable(self) -> Iterator[str]:
        """The query to run: `sql`, with stand-ins for the parts that have them."""
        with self.engine.lock, ExitStack() as stack:
            query = self.sql
            for part, stand_in in self.stand_ins.items():
                if part in query and (found := stand_in()):
                    query = query.replace(part, found[1].format(stack.enter_context(self.engine.scanning(found[0]))))
            yield query

    def ordered(self) -> "Result":
        """The rows in the order in which they are shown and written."""
        if self.order is None:
            return self
        return self.select(rest="ORDER BY " + ", ".join([*map(identifier, self.groups), self.order]))

    def head(self, rows: int = 10) -> "Result":
        """The first rows, in the order in which they are shown."""
        return self.ordered().select(rest=f"LIMIT {int(rows)}")

    def arrow(self) -> pa.Table:
        """The rows as a pyarrow Table."""
        with self.runnable() as query:
            return self.engine.arrow(query)

    def df(self) -> "pd.DataFrame":
        """The rows as a pandas DataFrame."""
        with self.runnable() as query, self.engine.running(query) as connection:
            return connection.sql(query).df()

    def pl(self) -> "pl.DataFrame":
        """The rows as a Polars DataFrame."""
        try:
            import polars
        except ImportError:
            raise InputError("Result.pl() needs Polars: pip install polars") from None
        return polars.DataFrame(self.arrow())

    def count(self) -> int:
        """The number of rows."""
        return int(self.select("count(*)").arrow().column(0)[0].as_py())

    def rows(self) -> list[dict[str, Any]]:
        """The rows as dictionaries."""
        return list(self.arrow().to_pylist())

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.arrow().__arrow_c_stream__(requested_schema)

    def _axes(self, value: str | None = None) -> Axes:
        if self.groups:
            raise InputError("A result with `by` holds a matrix for each group. Take one with .filter(), or use .df().")
        axes = self.axes
        if axes is None:
            columns = self.columns
            if len(columns) < 3 or (len(columns) > 3 and (value or "value") not in columns):
                raise InputError(
                    "A matrix needs a result of (row, column, value); name the value's column if there are more."
                )
            axes = Axes(columns[0], columns[1], "value" if len(columns) > 3 else columns[2])
        return replace(axes, value=one_of("column", value, self.columns)) if value else axes

    def matrix(self, value: str | None = None) -> "pd.DataFrame":
        """A wide, labelled DataFrame. `value` names the column that fills it."""
        from mlsql import wide

        return wide.frame(self, self._axes(value))

    def dense(self, rows: list[Any], columns: list[Any]) -> np.ndarray:
        """The chosen rows and columns of the matrix, as an array."""
        from mlsql import wide

        if not rows or not columns:
            return np.empty((len(rows), len(columns)))
        return wide.array(self, self._axes(), pa.array(rows), pa.array(columns))[0]

    def square(self, keys: list[Any], corner: str = "") -> pa.Table:
        names = ["NULL" if key is None else str(key) for key in keys]
        columns = [pa.array(column, from_pandas=True) for column in self.dense(keys, keys).T.copy()]
        return pa.table([names, *columns], names=[corner, *names])

    def sparse(self, value: str | None = None) -> "SparseMatrix":
        """A SciPy CSR matrix, with the names of its rows and of its columns."""
        from mlsql import wide

        return wide.sparse(self, self._axes(value))

    def _matrix_macro(self, macro: str, value: str | None, **options: object) -> "Result":
        """A matrix macro on these rows. Every key is named once with no value, so that empty rows count."""
        axes = self._axes(value)
        amount = identifier(axes.value) if axes.value else "1"
        row, column = identifier(axes.row), identifier(axes.column)
        parts = [f"SELECT {row}, {column}, {amount}::DOUBLE AS _ml_value FROM (\n{self.sql}\n)"]
        parts += [f"SELECT *, NULL, NULL FROM ({axes.row_keys})"] if axes.row_keys else []
        parts += [f"SELECT NULL, *, NULL FROM ({axes.column_keys})"] if axes.column_keys else []
        query = with_relations(
            {"_ml_long": "\nUNION ALL\n".join(parts)},
            call(macro, "_ml_long", axes.row, axes.column, "_ml_value", **options),
        )
        between_rows = Axes("x", "y", "value", axes.row_keys, axes.row_keys, absent=np.nan)
        shape = replace(axes, value="value") if macro == "ml_normalize" else between_rows
        return self._derived(
            query,
            axes=shape,
            help=library.macros()[macro].help,
            caption="",
            macro=macro,
            is_distance=macro == "ml_distances",
        )

    def normalize(self, method: str = "l2", axis: str | int | None = "row", value: str | None = None) -> "Result":
        """Rescale by sum, l2, max, minmax or zscore, along each row, each column or all."""
        return self._matrix_macro("ml_normalize", value, method=method, axis=axis)

    def distances(self, distance: str = "euclidean", p: float = 2, value: str | None = None) -> "Result":
        """The distance between every two rows of the matrix."""
        return self._matrix_macro("ml_distances", value, distance=distance, p=p)

    def neighbors(self, k: int = 10, value: str | None = None) -> "Result":
        """Each row's k nearest others by cosine similarity."""
        return self._matrix_macro("ml_neighbors", value, k=k)

    def cluster(
        self, distance: str = "euclidean", linkage: str = "ward.D2", p: float = 2, value: str | None = None
    ) -> "Tree":
        """A hierarchical clustering of the rows of the matrix."""
        from mlsql import wide
        from mlsql.tree import Tree
        from mlsql.udfs import distances

        cells, items, columns = wide.cells_by_name(self, self._axes(value))
        if distance == "precomputed":
            return Tree(self.engine, items, distances.precomputed(cells, items, columns), distance, linkage)
        return Tree(self.engine, items, distances.condensed(cells.tocsr(), distance, p), distance, linkage)

    def save(self, name: str, replace: bool = False) -> None:
        """Store the rows as a table, where BI tools can read them with no Python."""
        with self.ordered().runnable() as query:
            Catalog(self.engine).save(name, query, replace)

    def chart(self, kind: str | None = None, top: int | None = None) -> Any:
        """An Altair chart. `kind` picks among a result's charts, and `top` says how many items to show."""
        from mlsql import drawing

        return drawing.chart(self, kind, top)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the rows, or their chart, to a file whose suffix picks the format."""
        from mlsql.output import files

        files.write(self, path)

    def _preview(self) -> tuple[pa.Table, str]:
        rows = self.head(_SHOWN_ROWS + 1).arrow()
        more = f"The first {_SHOWN_ROWS} rows are shown." if len(rows) > _SHOWN_ROWS else ""
        return rows.slice(0, _SHOWN_ROWS), " ".join(filter(None, [self.caption, more]))

    def __repr__(self) -> str:
        from mlsql.output import text

        return text.terminal_table(*self._preview())

    def _repr_html_(self) -> str:
        from mlsql.output import text

        return text.html_table(*self._preview())
