"""Draws a dendrogram in characters: a line for each leaf, with heights growing to the right."""

import numpy as np
from scipy.cluster import hierarchy

from mlsql.messages import printable
from mlsql.output.text import padded_cells

_WIDTH = 48
_LEFT, _RIGHT, _UP, _DOWN = 1, 2, 4, 8
_STROKES = " ───│┘└┴│┐┌┬│┤├┼"  # indexed by the sum of a cell's arms


def tree_lines(merges: np.ndarray, names: list[str], clusters: list[int] | None) -> list[str]:
    leaves, top = hierarchy.leaves_list(merges), merges[:, 2].max()
    line_of, column_of = np.argsort(leaves).tolist(), [0] * len(names)
    arms = np.zeros((len(names), _WIDTH + 1), np.uint8)
    for left, right, height, _ in merges.tolist():
        pair = int(left), int(right)
        column = max(1, round(_WIDTH * height / top) if top else 1, *(column_of[child] for child in pair))
        for child in pair:
            arms[line_of[child], column_of[child] : column] |= _RIGHT
            arms[line_of[child], column_of[child] + 1 : column + 1] |= _LEFT
        upper, lower = sorted(line_of[child] for child in pair)
        arms[upper:lower, column] |= _DOWN
        arms[upper + 1 : lower + 1, column] |= _UP
        line_of.append((upper + lower) // 2)
        column_of.append(column)
    labels = [printable(names[leaf]) + ("" if clusters is None else f" [{clusters[leaf]}]") for leaf in leaves]
    labels = padded_cells([*labels, "height"], True, 60)
    lines = [
        f"{label} {''.join(_STROKES[cell] for cell in row)}".rstrip() for label, row in zip(labels, arms, strict=False)
    ]
    return [*lines, f"{labels[-1]} 0{top:>{_WIDTH}.4g}"]
