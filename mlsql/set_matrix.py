"""A dataset's stored labelsets as a 0/1 matrix by label id, with the row that each labelset id has in it."""

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlsql.arrays import to_numpy, whole
from mlsql.engine import Engine
from mlsql.quoting import identifier

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


def _stored(engine: Engine, schema: str) -> tuple[pa.Array, tuple[int, int], np.ndarray]:
    sets = engine.arrow(f"FROM {identifier(schema)}._labelsets")
    ids, set_ids = whole(sets["label_ids"]), to_numpy(sets["set_id"])
    width = 1 + engine.value(f"SELECT count(*) FROM {identifier(schema)}._labels")
    places = np.zeros(set_ids.max(initial=0) + 1, np.int64)
    places[set_ids] = np.arange(len(sets))
    return ids, (len(sets), width), places


def set_matrix(engine: Engine, schema: str) -> "tuple[csr_matrix, np.ndarray]":
    from scipy.sparse import csr_matrix

    ids, shape, places = _stored(engine, schema)
    codes = to_numpy(ids.flatten())
    return csr_matrix((np.ones(len(codes), np.int8), codes, to_numpy(ids.offsets)), shape), places


def set_marks(engine: Engine, schema: str) -> tuple[np.ndarray, np.ndarray]:
    """The matrix as booleans, which spares a small job the import of SciPy."""
    ids, shape, places = _stored(engine, schema)
    marks = np.zeros(shape, bool)
    marks[to_numpy(pc.list_parent_indices(ids)), to_numpy(ids.flatten())] = True
    return marks, places
