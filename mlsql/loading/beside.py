"""Lines up a separate table of predictions or scores with the truth."""

from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from mlsql.arrays import first_true
from mlsql.errors import InputError, counted
from mlsql.loading.writer import id_values
from mlsql.readers.table import Table


class Side(NamedTuple):
    """A table that holds one role, and its rows in the truth's order if it is a separate one."""

    table: Table
    rows: pa.Table | None = None

    def batch(self, of_truth: pa.Table, first_row: int) -> pa.Table:
        return of_truth if self.rows is None else self.rows.slice(first_row, len(of_truth))


def lined_up(truth: Table, table: Table, id_name: str | None) -> Side:
    """By id, or with none row by row."""
    rows, truths = (pa.concat_tables(side.read([]), promote_options="permissive") for side in (table, truth))
    if id_name is None:
        if len(rows) != len(truths):
            raise InputError(
                f"{truth.name} has {counted(len(truths), 'row')} and {table.name} has {len(rows):,}. "
                "Join them with --id."
            )
        return Side(table, rows)
    theirs, ours = (
        id_values(side, cells, side.column(id_name, "id"), 0, 0).cast(pa.string())
        for side, cells in ((table, rows), (truth, truths))
    )
    for side, ids, others, other in ((truth, ours, theirs, table), (table, theirs, ours, truth)):
        if (row := first_true(pc.invert(pc.is_in(ids, others)))) is not None:
            raise side.error(row, f'the id "{ids[row]}" is not in {other.name}.')
    if len(theirs.unique()) < len(theirs):
        raise InputError(f"{table.name} has an id more than once.")
    order = pc.index_in(ours, theirs)
    return Side(replace(table, locate=lambda row: table.locate(order[row].as_py())), rows.take(order))
