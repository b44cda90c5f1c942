"""A dataset's stored labelsets as a 0/1 matrix by label id, with the row that each labelset id has in it."""

from typing import TYPE_CHECKING

import numpy as np

from mlsql.arrays import to_numpy, whole
from mlsql.engine import Engine
from mlsql.quoting import identifier

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


def _stored(engine: Engine, schema: str) -> tuple[np.ndarray, np.ndarray, tuple[int, int], np.ndarray]:
    sets = engine.arrow(f"FROM {identifier(schema)}._labelsets")
    ids, set_ids = whole(sets["label_ids"]), to_numpy(sets["set_id"])
    width = 1 + engine.value(f"SELECT count(*) FROM {identifier(schema)}._labels")
    places = np.zeros(set_ids.max(initial=0) + 1, np.int64)
    places[set_ids] = np.arange(len(sets))
    return to_numpy(ids.flatten()), to_numpy(ids.offsets), (len(sets), width), places


def set_matrix(engine: Engine, schema: str) -> "tuple[csr_matrix, np.ndarray]":
    from scipy.sparse import csr_matrix

    codes, offsets, shape, places = _stored(engine, schema)
    return csr_matrix((np.ones(len(codes), np.int8), codes, offsets), shape), places


def set_marks(engine: Engine, schema: str) -> tuple[np.ndarray, np.ndarray]:
    """The matrix as booleans, which spares a small job the import of SciPy."""
    codes, offsets, shape, places = _stored(engine, schema)
    marks = np.zeros(shape, bool)
    marks[np.repeat(np.arange(shape[0]), np.diff(offsets)), codes] = True
    return marks, places
