"""Runs the measures that users register: NumPy functions of (a, b, c, d)."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from mlsql.arrays import to_numpy
from mlsql.errors import InputError

_FUNCTIONS: list[Callable[..., Any]] = []


def remember(function: Callable[..., Any]) -> int:
    """The key by which the UDF finds the function."""
    _FUNCTIONS.append(function)
    return len(_FUNCTIONS) - 1


def evaluate(function: Callable[..., Any], cells: list[np.ndarray]) -> np.ndarray:
    with np.errstate(all="ignore"):
        return np.broadcast_to(np.asarray(function(*cells), np.float64), cells[0].shape)


def is_symmetric(name: str, function: Callable[..., Any]) -> bool:
    """Tries the function on a few tables, with b and c each way round."""
    a, b, c, d = np.array([[5.0, 1, 40], [2, 7, 3], [9, 4, 11], [30, 6, 2]])
    try:
        return bool(np.allclose(evaluate(function, [a, b, c, d]), evaluate(function, [a, c, b, d]), equal_nan=True))
    except Exception as error:
        raise InputError(f'Measure "{name}" must take four arrays (a, b, c, d) and return one, but: {error}') from error


def answer(key: pa.ChunkedArray, *cells: pa.ChunkedArray) -> pa.Array:
    values = evaluate(_FUNCTIONS[key[0].as_py()], [to_numpy(cell).copy() for cell in cells])
    return pa.array(values, mask=~np.isfinite(values))
