"""The running counts of scores by sorting. They stand in for the SQL of `_ml_label_curves` on large inputs."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from mlsql.parallel import ordered_map

Scored = tuple[int, np.ndarray, np.ndarray]  # a label's id, each instance's score for it, and whether it is true


def _curve(scored: Scored, threads: int = 1) -> pa.Table:
    """For each distinct score, the true and false instances at it, and at it or above."""
    label_id, scores, is_true = scored
    trues, falses = ordered_map(lambda mask: np.sort(np.compress(mask, scores)), [is_true, ~is_true], threads)
    both = np.concatenate([trues, falses])
    order = np.argsort(both, kind="stable")  # a merge of the two sorted runs
    ascending, true_before = both[order], np.zeros(len(both) + 1, np.int64)
    np.cumsum(order < len(trues), out=true_before[1:])
    edges = np.flatnonzero(np.concatenate([[True], ascending[1:] != ascending[:-1], [True]]))
    tp = len(trues) - true_before[edges]
    fp = len(both) - edges - tp
    constants = {"label_id": label_id, "positives": len(trues), "negatives": len(falses)}
    return pa.table(
        {
            "threshold": ascending[edges[:-1]],
            "trues": tp[:-1] - tp[1:],
            "falses": fp[:-1] - fp[1:],
            "tp": tp[:-1],
            "fp": fp[:-1],
            **{name: np.full(len(edges) - 1, value, np.int32) for name, value in constants.items()},
        }
    )


def curves(labels: Iterable[Scored], threads: int) -> pa.Table:
    first, *rest = labels
    return pa.concat_tables(ordered_map(_curve, [first, *rest], threads)) if rest else _curve(first, threads)
