"""A dataset's stored labelsets as a SciPy matrix."""

from typing import TYPE_CHECKING

import numpy as np

from mlsql.arrays import to_numpy, whole
from mlsql.engine import Engine
from mlsql.quoting import identifier

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


def set_matrix(engine: Engine, schema: str) -> "tuple[csr_matrix, np.ndarray]":
    """A 0/1 matrix of the labelsets by label id, and the row that each labelset id has in it."""
    from scipy.sparse import csr_matrix

    sets = engine.arrow(f"FROM {identifier(schema)}._labelsets")
    ids, set_ids = whole(sets["label_ids"]), to_numpy(sets["set_id"])
    codes, width = to_numpy(ids.flatten()), 1 + engine.value(f"SELECT count(*) FROM {identifier(schema)}._labels")
    places = np.zeros(set_ids.max(initial=0) + 1, np.int64)
    places[set_ids] = np.arange(len(sets))
    return csr_matrix((np.ones(len(codes), np.int8), codes, to_numpy(ids.offsets)), (len(sets), width)), places
