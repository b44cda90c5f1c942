"""Writes batches of rows into a base table, adding and widening columns as later batches need."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
import pyarrow as pa

from mlsql.catalog import Entry
from mlsql.engine import Engine
from mlsql.errors import InputError
from mlsql.quoting import identifier, literal
from mlsql.readers.cells import numbers, typed
from mlsql.readers.table import Table, unique_names

_INTEGERS = {"TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER"}


def _wider(stored: str, arriving: str) -> str:
    if {stored, arriving} <= _INTEGERS:
        return "BIGINT"
    is_number = [kind in _INTEGERS or kind.startswith(("FLOAT", "DOUBLE", "DECIMAL")) for kind in (stored, arriving)]
    return "DOUBLE" if all(is_number) else "VARCHAR"


class TableWriter:
    def __init__(self, engine: Engine, entry: Entry, table: str) -> None:
        self.engine, self.entry, self.table = engine, entry, table
        self.target = f"{identifier(entry.schema)}.{identifier(table)}"
        self._checked: pa.Schema | None = None
        self._empty_columns: list[str] = []

    @property
    def exists(self) -> bool:
        return self.table in self.entry.tables

    @cached_property
    def _types(self) -> dict[str, str]:
        return {name.lower(): kind for name, kind in self.engine.column_types(f"FROM {self.target}").items()}

    def next_number(self, column: str) -> int:
        """The number after the highest stored in a column."""
        return self.engine.value(f"SELECT coalesce(max({column}) + 1, 0) FROM {self.target}") if self.exists else 0

    def clear(self) -> None:
        if self.exists:
            self.engine.run(f"DELETE FROM {self.target}")

    def write(self, rows: pa.Table) -> None:
        untyped = [field.name for field in rows.schema if pa.types.is_null(field.type)]
        self._empty_columns += untyped
        rows = rows.drop_columns(untyped)
        with self.engine.scanning(rows) as name:
            if self.exists:
                if rows.schema != self._checked:
                    self._make_room(self.engine.column_types(f"FROM {name}"))
                self.engine.run_as_is(f"INSERT INTO {self.target} BY NAME FROM {name}")
            else:
                self.engine.run_as_is(f"CREATE TABLE {self.target} AS FROM {name}")
                self.entry.tables += (self.table,)
        self._checked = rows.schema

    def _make_room(self, arriving: dict[str, str]) -> None:
        for column, kind in arriving.items():
            stored = self._types.get(column.lower())
            if stored is None:
                self.engine.run(f"ALTER TABLE {self.target} ADD COLUMN {identifier(column)} {kind}")
            elif stored == kind or (kind := _wider(stored, kind)) == stored:
                continue
            else:
                self.engine.run(f"ALTER TABLE {self.target} ALTER {identifier(column)} TYPE {kind}")
            self._types[column.lower()] = kind

    def finish(self) -> None:
        """Add the columns that never held a value."""
        self._make_room({name: "VARCHAR" for name in self._empty_columns if name.lower() not in self._types})

    def require_unique(self, column: str, what: str, advice: str) -> None:
        repeated = self.engine.rows(
            f"SELECT min({column}) FROM (SELECT {column} FROM {self.target} GROUP BY 1 HAVING count(*) > 1)"
        )
        if repeated[0][0] is not None:
            raise InputError(f"{what} {literal(str(repeated[0][0]))} occurs more than once. {advice}")


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(column.type):
        return column.cast(column.type.value_type)
    return column.cast(pa.float32()) if pa.types.is_float16(column.type) else column


def other_columns(
    table: Table, batch: pa.Table, used: Collection[str | None], reserved: Collection[str]
) -> dict[str, pa.ChunkedArray]:
    """The columns that are kept as they are, typed, under names that clash with none of mlsql's."""
    names = [name for name in batch.column_names if name not in used]
    stored = [f"source_{name}" if name.lower() in reserved else name or "column0" for name in names]
    columns = [typed(batch[name], table.decimal_comma) if table.untyped else _plain(batch[name]) for name in names]
    kept = zip(unique_names(stored, str.lower), columns, strict=True)
    return {name: column for name, column in kept if str(column.type) != "struct<>"}


def id_values(table: Table, batch: pa.Table, name: str | None, first_row: int, first_number: int) -> pa.Array:
    """The id column, or else row numbers."""
    if name is None:
        return pa.array(np.arange(first_number, first_number + len(batch)))
    column = typed(batch[name], integers_only=True) if table.untyped else _plain(batch[name])
    if column.null_count:
        raise table.error(first_row + column.is_null().index(True).as_py(), f'the id column "{name}" is empty.')
    return column if len(column) else pa.array([], pa.int64())


def weight_values(table: Table, batch: pa.Table, name: str, first_row: int) -> pa.ChunkedArray:
    weights = numbers(table, batch, name, first_row)
    if (is_negative := weights.to_numpy() < 0).any():
        row = int(is_negative.argmax())
        raise table.error(first_row + row, f'the weight "{name}" is {weights[row]}, but a weight cannot be negative.')
    return weights
