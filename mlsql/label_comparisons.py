"""The methods of a label dataset that set it against another, or its rows against each other."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from mlsql.comparison import Comparison
from mlsql.errors import InputError
from mlsql.label_pairs import LabelPairs
from mlsql.result import Result

if TYPE_CHECKING:
    from mlsql.labels import LabelDataset


class LabelComparisons(LabelPairs):
    def duplicates(self, text: str | None = None, loose: bool = False) -> Result:
        """The texts that occur more than once, and whether their labels conflict. `loose` ignores case and spacing."""
        return self._on_instances("_ml_duplicates", self._text_column(text), self._weight_column(), bool(loose))

    def compare(self, other: "LabelDataset", names: Sequence[str] | None = None) -> Comparison:
        """This dataset, a, beside another, b, which may be in any database. `names` are what to call the two."""
        if not isinstance(other, LabelComparisons):
            raise InputError(f"compare() takes a label dataset, not a {type(other).__name__}. See load_labels().")
        if names is None:
            a, b = self.name, other.name
            if a == b:
                a, b = (" and ".join(side._conditions) or side.name for side in (self, other))
            names = (f"{a} (a)", f"{b} (b)") if a == b else (a, b)
        if isinstance(names, str) or len(names) != 2 or str(names[0]) == str(names[1]):
            raise InputError(f'names must be two different names, such as ("train", "test"), not {names!r}.')
        return Comparison(cast("LabelDataset", self), other, (str(names[0]), str(names[1])))
