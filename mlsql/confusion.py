"""A confusion matrix that says what its cells mean."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import pyarrow as pa

from mlsql.result import Result

if TYPE_CHECKING:
    import pandas as pd

MEANINGS = {
    None: ("Cells are counts", "{count:,.12g} of the actual {actual} were predicted {predicted}"),
    "true": ("Cells are shares of their row", "of the actual {actual}, {value:.0%} were predicted {predicted}"),
    "pred": ("Cells are shares of their column", "of those predicted {predicted}, {value:.0%} were actually {actual}"),
    "all": ("Cells are shares of all", "{value:.0%} of all were {actual} and predicted {predicted}"),
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ConfusionMatrix(Result):
    """A confusion matrix in long form, which shows itself as a square and says what its cells mean."""

    without_zeros: Result
    normalization: str | None

    def meaning(self) -> str:
        """A sentence on the cells, with the largest error as its example."""
        worst = self.without_zeros.select(
            rest="ORDER BY actual IS NOT DISTINCT FROM predicted, count DESC, actual, predicted LIMIT 1"
        ).rows()
        cells = [{name: "nothing" if value is None else value for name, value in row.items()} for row in worst]
        return (
            self.caption[:-1] + "".join(": " + MEANINGS[self.normalization][1].format(**cell) for cell in cells) + "."
        )

    def matrix(self, value: str | None = None) -> "pd.DataFrame":
        """The square. For counts, the zero cells are not built first."""
        is_counts = value in (None, "value", "count") and self.normalization is None
        return Result.matrix(self.without_zeros if is_counts else self, value)

    def small_square(self, most: int = 25) -> pa.Table | None:
        """The matrix as a table with a column for each class, unless it has groups or too many classes to show."""
        assert self.axes is not None
        classes = [] if self.groups else [label for (label,) in self.engine.rows(str(self.axes.row_keys))]
        return self.square(classes, "actual \\ predicted") if 0 < len(classes) <= most else None

    def _preview(self) -> tuple[pa.Table, str]:
        square = self.small_square()
        return (super()._preview()[0] if square is None else square), self.meaning()
