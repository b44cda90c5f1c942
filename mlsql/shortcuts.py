"""A confusion matrix or a classification report straight from two arrays, Series or lists."""

import itertools
import os
import weakref
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from mlsql.arrays import encode, to_numpy
from mlsql.confusion import ConfusionMatrix
from mlsql.database import Database, connect
from mlsql.errors import InputError
from mlsql.parallel import ordered_map
from mlsql.predictions import Predictions
from mlsql.readers.memory import column_of
from mlsql.result import Result

_BLOCK_ROWS = 1 << 18
_MOST_CELLS = 1 << 21
_serial = itertools.count()
_unused: list[str] = []


def _column(values: Any) -> pa.Array:
    if getattr(values, "ndim", 1) == 2:
        grid = values.toarray() if hasattr(values, "toarray") else np.asarray(values)
        return (
            column_of(grid.ravel())
            if grid.shape[1] == 1
            else pa.FixedSizeListArray.from_arrays(grid.ravel(), grid.shape[1])
        )
    return column_of(values)


def _coded(column: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """Small whole numbers are their own codes."""
    if pa.types.is_integer(column.type) and not column.null_count:
        values = to_numpy(column)
        if (
            top := int(values.view(f"u{values.itemsize}").max())
        ) < 100 * values.itemsize:  # a negative one reads as large
            return values, pa.array(np.arange(top + 1))
    return encode(column)


def _pair_counts(actual: pa.Array, predicted: pa.Array, threads: int) -> pa.Table:
    """The distinct pairs and how often each occurs, counted in blocks that fit the processor's cache."""

    def count(rows: slice) -> tuple[pa.Array, pa.Array, np.ndarray]:
        (down, truths), (across, guesses) = _coded(actual[rows]), _coded(predicted[rows])
        keys = np.multiply(down, len(guesses), dtype=np.int64, casting="unsafe")
        np.add(keys, across, out=keys, casting="unsafe", dtype=np.int64)
        if len(truths) * len(guesses) <= _MOST_CELLS:
            counts = np.bincount(keys)
            cells = np.flatnonzero(counts)
            counts = counts[cells]
        else:
            cells, counts = np.unique(keys, return_counts=True)
        return (
            truths.take(cells // len(guesses)).cast(actual_type),
            guesses.take(cells % len(guesses)).cast(predicted_type),
            counts,
        )

    actual_type, predicted_type = (_value_type(side.type) for side in (actual, predicted))
    blocks = (slice(start, start + _BLOCK_ROWS) for start in range(0, len(actual), _BLOCK_ROWS))
    columns = zip(*ordered_map(count, blocks, threads), strict=True)
    return pa.table(list(map(pa.chunked_array, columns)), names=["actual", "predicted", "n"])


def _value_type(kind: pa.DataType) -> pa.DataType:
    return kind.value_type if pa.types.is_dictionary(kind) else kind


@cache
def _workbench(process: int) -> Database:
    """One database for all calls in a process, since a program may keep thousands of their results."""
    return connect()


def _load(source: Any, *columns: Any, **options: Any) -> Predictions:
    """A dataset that is dropped some time after its last result has gone."""
    database = _workbench(os.getpid())
    with database.engine.lock:
        while _unused:
            database.drop(_unused.pop())
        predictions = database.load_predictions(source, *columns, name=f"arrays_{next(_serial)}", **options)
    weakref.finalize(predictions, _unused.append, predictions.name)
    return predictions


def _predictions(y_true: Any, y_pred: Any, weight: Any, options: dict[str, Any]) -> Predictions:
    if hasattr(y_true, "columns") and hasattr(y_pred, "columns") and weight is None:
        return _load(
            y_true, list(map(str, y_true.columns)), list(map(str, y_pred.columns)), predictions=y_pred, **options
        )
    threads = _workbench(os.getpid()).engine.threads
    given = {"actual": y_true, "predicted": y_pred} | ({} if weight is None else {"n": weight})
    columns = dict(zip(given, ordered_map(_column, given.values(), threads), strict=True))
    if len(set(lengths := [len(column) for column in columns.values()])) > 1:
        raise InputError(
            f"The truth, the predictions and any weights must be equally long, not {' and '.join(map(str, lengths))}."
        )
    rows = pa.table(columns)
    if (
        weight is None
        and len(rows) > 1000
        and not any(pa.types.is_nested(kind) or pa.types.is_null(kind) for kind in rows.schema.types)
    ):
        rows = _pair_counts(columns["actual"], columns["predicted"], threads)
    return _load(rows, "actual", "predicted", weight="n" if "n" in rows.column_names else None, **options)


def confusion_matrix(
    y_true: Any, y_pred: Any, normalize: str | None = None, *, labels: Any = None, weight: Any = None, **options: Any
) -> ConfusionMatrix:
    """Rows are actual and columns predicted. `normalize` is "true", "pred" or "all"; `weight` gives sample weights."""
    shape = {name: options.pop(name) for name in ("sparse", "method") if name in options}
    return _predictions(y_true, y_pred, weight, options).confusion_matrix(normalize, labels=labels, **shape)


def classification_report(
    y_true: Any, y_pred: Any, *, weight: Any = None, zero_division: int | str = 0, **options: Any
) -> Result:
    """Precision, recall and F1 for each class, and then their averages."""
    return _predictions(y_true, y_pred, weight, options).classification_report(zero_division=zero_division)
