"""The running counts of one score by sorting. It stands in for the SQL of `_ml_label_curves` on large inputs."""

import numpy as np
import pyarrow as pa

from mlsql.parallel import ordered_map


def running_counts(scores: np.ndarray, is_true: np.ndarray, threads: int) -> pa.Table:
    """For each distinct score, the true and false instances at it, and at it or above."""
    trues, falses = ordered_map(lambda mask: np.sort(np.compress(mask, scores)), [is_true, ~is_true], threads)
    both = np.concatenate([trues, falses])
    order = np.argsort(both, kind="stable")  # a merge of the two sorted runs
    ascending, true_before = both[order], np.zeros(len(both) + 1, np.int64)
    np.cumsum(order < len(trues), out=true_before[1:])
    edges = np.flatnonzero(np.concatenate([[True], ascending[1:] != ascending[:-1], [True]]))
    tp = len(trues) - true_before[edges]
    fp = len(both) - edges - tp
    return pa.table(
        {
            "threshold": ascending[edges[:-1]],
            "trues": tp[:-1] - tp[1:],
            "falses": fp[:-1] - fp[1:],
            "tp": tp[:-1],
            "fp": fp[:-1],
        }
    )
