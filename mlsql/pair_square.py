"""A value for every pair of labels, whose square matrix is filled without building the pairs that never occur."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from mlsql import wide
from mlsql.arrays import to_numpy
from mlsql.result import Result

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PairSquare(Result):
    tables: Result  # the rows of `_ml_distinct_tables`
    label_ids: str  # the query for each label and its id
    formulas: dict[str, str]  # the SQL over `tables` for each column that can be filled so
    diagonal: float | None = None

    def filled(self, rows: list[Any], columns: list[Any], value: str | None = None) -> np.ndarray:
        """The chosen labels' values, however many they are."""
        ids, formula = dict(self.engine.rows(self.label_ids)), self.formulas[value or str(self._axes().value)]
        found = self.tables.select(f"x_id, y_id, a, b, c, {formula}").arrow()
        x, y, a, b, c, values = map(to_numpy, found.columns)
        frequencies, is_met = np.zeros(len(ids) + 1, a.dtype), a > 0
        frequencies[x[is_met & (x == y)]] = a[is_met & (x == y)]
        down, across = (np.array([ids[label] for label in labels], np.intp) for labels in (rows, columns))

        classes = np.unique(b[~is_met])
        strangers = np.empty((len(classes),) * 2, values.dtype)
        strangers[classes.searchsorted(b[~is_met]), classes.searchsorted(c[~is_met])] = values[~is_met]
        grid = strangers[classes.searchsorted(frequencies[down])].take(classes.searchsorted(frequencies[across]), 1)

        places = np.full((2, len(frequencies)), -1)
        places[0, down], places[1, across] = np.arange(len(down)), np.arange(len(across))
        i, j = places[0, x], places[1, y]
        is_shown = is_met & (i >= 0) & (j >= 0)
        grid[i[is_shown], j[is_shown]] = values[is_shown]
        if self.diagonal is not None:
            grid[np.equal.outer(down, across)] = self.diagonal
        return grid

    def _labels(self) -> list[Any]:
        return [label for (label,) in self.engine.rows(str(self._axes().row_keys))]

    def dense(self, rows: list[Any], columns: list[Any]) -> np.ndarray:
        known = set(self._labels())
        if not all(labels and len(known.intersection(labels)) == len(labels) for labels in (rows, columns)):
            return super().dense(rows, columns)
        wide.require_room(rows, columns)
        return self.filled(rows, columns)

    def matrix(self, value: str | None = None) -> "pd.DataFrame":
        axes, labels = self._axes(), self._labels()
        if not labels or (value or axes.value) not in self.formulas:
            return super().matrix(value)
        wide.require_room(labels, labels)
        return wide.labelled(self.filled(labels, labels, value), axes, labels, labels)
