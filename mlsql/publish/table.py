"""A table to publish: a result, with described columns of the few types that BI tools handle."""

import re
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from mlsql.quoting import identifier, literal
from mlsql.result import Result

MAIN = "main"  # the schema of the catalog and the saved results
CATALOG = "catalog"
_BATCH_ROWS = 500_000
_TWINS = {"labels": "labelset"}  # lists that come with their text already
_WIDE_INTEGERS = ("UBIGINT", "HUGEINT", "UHUGEINT")
_PLAIN_TYPES = {
    r"BOOLEAN|U?(TINYINT|SMALLINT|INTEGER)|BIGINT": "BIGINT",
    r"FLOAT|DOUBLE|DECIMAL\(\d+, ?\d+\)": "DOUBLE",
    r"DATE": "DATE",
    r"TIMESTAMP(_M?N?S)?": "TIMESTAMP",
}


class Column(NamedTuple):
    name: str
    type: str
    description: str
    expression: str


class Written(NamedTuple):
    location: str
    rows: int
    columns: int


@dataclass
class Table:
    schema: str
    name: str
    description: str
    source: Result
    columns: list[Column]

    def rows(self, ordered: bool = False) -> Result:
        """The rows as published. Files are worth sorting, and a database's tables are not."""
        cells = ", ".join(f"{column.expression} AS {identifier(column.name)}" for column in self.columns)
        return (self.source.ordered() if ordered else self.source).select(cells)

    def comments(self, target: str) -> list[str]:
        """The statements that describe the table and its columns, in DuckDB and PostgreSQL alike."""
        described = {f"TABLE {target}": self.description} | {
            f"COLUMN {target}.{identifier(column.name)}": column.description for column in self.columns
        }
        return [f"COMMENT ON {what} IS {literal(text)}" for what, text in described.items() if text]


def stream(result: Result, take: Callable[[pa.RecordBatch], object]) -> int:
    """Hand over the rows a batch at a time, and give their number."""
    count = 0
    with result.runnable() as query, closing(result.engine.batches(query, _BATCH_ROWS)) as batches:  # type: ignore[type-var]
        for batch in batches:
            take(batch)
            count += len(batch)
    return count


def _fits_bigint(result: Result, cell: str) -> bool:
    """Sums do, and hashes or long ids may not: those stay exact as text."""
    return not result.select("1", f"WHERE {cell} IS NOT NULL AND try_cast({cell} AS BIGINT) IS NULL LIMIT 1").rows()


def _plain_type(kind: str) -> str:
    return next((plain for pattern, plain in _PLAIN_TYPES.items() if re.fullmatch(pattern, kind)), "VARCHAR")


def typed_columns(result: Result, types: Mapping[str, str], descriptions: Mapping[str, str]) -> list[Column]:
    """The described columns. A list gets a twin of text, and anything nested deeper becomes JSON."""
    columns, taken = [], {name.lower() for name in descriptions}
    for name, description in descriptions.items():
        cell, kind = identifier(name), types[name]
        item = re.sub(r"\[\d*\]$", "", kind)
        if item.endswith("]") or item.startswith(("STRUCT", "MAP", "UNION")):
            columns.append(Column(name, "VARCHAR", description, f"to_json({cell})::VARCHAR"))
        elif item == kind:
            plain = "BIGINT" if kind in _WIDE_INTEGERS and _fits_bigint(result, cell) else _plain_type(kind)
            if plain in ("DATE", "TIMESTAMP"):  # neither the PostgreSQL driver nor Excel takes an infinite one
                cell = f"if(isfinite({cell}), {cell}, NULL)"
            columns.append(Column(name, plain, description, f"{cell}::{plain}"))
        else:
            plain = _plain_type(item)
            columns.append(Column(name, f"{plain}[]", description, f"{cell}::{plain}[]"))
            if _TWINS.get(name) not in taken:
                twin = f"{name}_text"
                while twin.lower() in taken:
                    twin += "_"
                taken.add(twin.lower())
                joined = f"array_to_string({cell}::VARCHAR[], '|')"
                text = f"CASE WHEN len({cell}) = 0 THEN '' ELSE {joined} END"
                columns.append(Column(twin, "VARCHAR", f"The list {name} as text, joined with a bar.", text))
    return columns
