"""A query that has not run yet, and the forms in which its rows can be taken."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from mlsql.catalog import Catalog
from mlsql.engine import Engine
from mlsql.errors import InputError
from mlsql.quoting import identifier

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

    from mlsql.wide import SparseMatrix

_SHOWN_ROWS = 40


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
    draw: Callable[..., Any] | None = None
    keeps: tuple[object, ...] = field(default=())  # what must live as long as the query

    @classmethod
    def of(cls, engine: Engine, rows: pa.Table, **form: Any) -> "Result":
        loan = engine.lend(rows)
        return cls(engine, f"FROM {loan.name}", keeps=(loan,), **form)

    @property
    def columns(self) -> list[str]:
        return list(self.engine.column_types(self.sql))

    def select(self, columns: str = "*", rest: str = "") -> "Result":
        """A query over these rows."""
        return replace(self, sql=f"SELECT {columns} FROM (\n{self.sql}\n) {rest}", order=None)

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
        return self.engine.arrow(self.sql)

    def df(self) -> "pd.DataFrame":
        """The rows as a pandas DataFrame."""
        with self.engine.running(self.sql) as connection:
            return connection.sql(self.sql).df()

    def pl(self) -> "pl.DataFrame":
        """The rows as a Polars DataFrame."""
        try:
            import polars
        except ImportError:
            raise InputError("Result.pl() needs Polars: pip install polars") from None
        return polars.DataFrame(self.arrow())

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
        return replace(axes, value=value) if value else axes

    def matrix(self, value: str | None = None) -> "pd.DataFrame":
        """A wide, labelled DataFrame. `value` names the column that fills it."""
        from mlsql import wide

        return wide.dense(self.engine, self.sql, self._axes(value))

    def sparse(self, value: str | None = None) -> "SparseMatrix":
        """A SciPy CSR matrix, with the names of its rows and of its columns."""
        from mlsql import wide

        return wide.sparse(self.engine, self.sql, self._axes(value))

    def save(self, name: str, replace: bool = False) -> None:
        """Store the rows as a table, where BI tools can read them with no Python."""
        Catalog(self.engine).save(name, self.ordered().sql, replace)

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
