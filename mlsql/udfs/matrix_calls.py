"""Unpacks the lists that `_ml_matrix_call` sends, runs one operation, and packs its rows."""

import json
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse import coo_matrix

from mlsql.arrays import to_numpy
from mlsql.errors import InputError, LimitError


class Rows(NamedTuple):
    i: np.ndarray
    j: np.ndarray | None = None
    value: np.ndarray | None = None
    n: np.ndarray | None = None


def require_few_pairs(pairs: int, most_pairs: int) -> None:
    if pairs > most_pairs:
        raise LimitError(
            f"That makes {pairs:,} pairs, past the limit of {most_pairs:,}. "
            "Ask for each item's few nearest instead: neighbors(k), or top_k for labels."
        )


def _run(operation: str, options: dict[str, Any], cells: coo_matrix, names: list[str], columns: pa.Array) -> Rows:
    if operation == "normalize":
        from mlsql.udfs.normalize import normalize

        return Rows(*normalize(cells, **options))
    count = len(names)
    if operation == "neighbors":
        from mlsql.udfs.neighbors import neighbors

        require_few_pairs(count * min(options["k"], count), options["most_pairs"])
        return Rows(*neighbors(cells.tocsr(), options["k"], options["threads"]))
    from mlsql.udfs import distances, linkage

    if operation == "distances":
        require_few_pairs(count * count, options["most_pairs"])
        square = distances.square(cells.tocsr(), options["distance"], options["p"])
        places = np.arange(count, dtype=np.int32)
        return Rows(np.repeat(places, count), np.tile(places, count), square.ravel())
    if options["distance"] == "precomputed":
        condensed = distances.precomputed(cells, names, columns.to_pylist())
    else:
        condensed = distances.condensed(cells.tocsr(), options["distance"], options["p"])
    merges = linkage.cluster(condensed, options["linkage"], names, options["distance"])
    if operation == "hclust":
        left, right = linkage.children(merges).T
        return Rows(left, right, merges[:, 2], merges[:, 3])
    return Rows(np.arange(count), n=linkage.cut(merges, options["k"], options["height"]))


def answer(*arguments: pa.ChunkedArray) -> pa.Array:
    operation, options, *lists = (argument[0] for argument in arguments)
    rows, columns, values, row_keys, column_keys = (
        cell.values if cell.is_valid else pa.array([], cell.type.value_type) for cell in lists
    )
    if not np.isfinite(amounts := to_numpy(values)).all():
        raise InputError("A matrix must hold finite numbers, but one value is NaN or infinite.")
    cells = coo_matrix((amounts, (to_numpy(rows), to_numpy(columns))), shape=(len(row_keys), len(column_keys)))
    found = _run(operation.as_py(), json.loads(options.as_py()), cells, row_keys.to_pylist(), column_keys)
    zeros = np.zeros(len(found.i), np.int32)
    i, j, n = (zeros if part is None else part.astype(np.int32, copy=False) for part in (found.i, found.j, found.n))
    value = pa.array(zeros.astype(float) if found.value is None else found.value, from_pandas=True)
    return pa.ListArray.from_arrays([0, len(i)], pa.StructArray.from_arrays([i, j, value, n], list(Rows._fields)))
