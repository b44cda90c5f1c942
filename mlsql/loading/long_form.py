"""Gathers a table with a row for each instance and label into a row for each instance."""

from collections.abc import Iterable
from dataclasses import replace

import pyarrow as pa

from mlsql.engine import Engine
from mlsql.errors import InputError, listing
from mlsql.loading.writer import id_values
from mlsql.messages import note
from mlsql.quoting import identifier
from mlsql.readers.label_columns import chosen_labels, infer_labels
from mlsql.readers.sources import spooled
from mlsql.readers.table import Table

_STAGE = "temp._mlsql_long"


def gathered(
    engine: Engine, tables: Iterable[Table], id_name: str | None, labels: str | None, weight: str | None
) -> Table:
    """Other columns are kept where each instance has one value of them."""
    if id_name is None:
        raise InputError("--long needs --id, the column that says which rows belong to one instance.")
    first = None
    for table in tables:
        key = table.column(id_name, "id")
        label = (
            chosen_labels(table, labels) if labels else infer_labels(table, [key, weight and table.find(weight)])
        ).names[0]
        row = 0
        for batch in table.read([]):
            keys = (
                id_values(table, batch, key, row, 0).cast(pa.string())
                if table.untyped
                else id_values(table, batch, key, row, 0)
            )
            row += len(batch)
            with engine.scanning(batch.set_column(batch.column_names.index(key), key, keys)) as name:
                engine.run(
                    f"INSERT INTO {_STAGE} BY NAME FROM {name}"
                    if first
                    else f"CREATE TEMP TABLE {_STAGE} AS FROM {name}"
                )
            first = first or table
    assert first is not None
    by_instance = f"FROM {_STAGE} GROUP BY {identifier(key)}"
    others = [name for name in first.columns if name not in (key, label)]
    varying = [
        name
        for name in others
        if engine.value(f"SELECT true {by_instance} HAVING count(DISTINCT {identifier(name)}) > 1 LIMIT 1")
    ]
    if weight and first.find(weight) in varying:
        raise InputError(f'{first.name}: the weight "{weight}" differs between the rows of one instance.')
    if varying:
        note(f"{first.name}: left out {listing(varying)}, which can differ between the rows of one instance.")
    kept = "".join(f", any_value({identifier(name)}) AS {identifier(name)}" for name in others if name not in varying)
    query = (
        f"SELECT {identifier(key)}, list({identifier(label)}::VARCHAR) AS {identifier(label)}{kept} {by_instance} "
        "ORDER BY min(rowid)"
    )
    with engine.running(query) as connection:
        instances = spooled(first.name, connection.sql(query).to_arrow_reader())
    engine.run(f"DROP TABLE {_STAGE}")
    return replace(instances, untyped=first.untyped, decimal_comma=first.decimal_comma, label_columns=[label])
