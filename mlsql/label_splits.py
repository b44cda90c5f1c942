"""The method of a label dataset that splits it."""

import math
import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from mlsql.arrays import encode, to_numpy
from mlsql.errors import InputError, LimitError, counted, one_of
from mlsql.label_pairs import LabelPairs
from mlsql.quoting import identifier
from mlsql.set_matrix import set_matrix
from mlsql.split import Split


def _require_whole(option: str, value: object, least: int) -> None:
    if not isinstance(value, numbers.Integral) or int(value) < least:
        raise InputError(f"{option} must be a whole number, {least} or more, not {value!r}.")


def _shares(sizes: Mapping[str, float]) -> np.ndarray:
    if not isinstance(sizes, Mapping) or len(sizes) < 2 or not all(name and isinstance(name, str) for name in sizes):
        raise InputError(f'sizes must name two parts or more, such as {{"train": 0.8, "test": 0.2}}, not {sizes!r}.')
    for name, size in sizes.items():
        if not isinstance(size, numbers.Real) or not 0 < float(size) < 1:
            raise InputError(f'The size of part "{name}" is {size!r}. Give a share between 0 and 1, such as 0.2.')
    if not math.isclose(total := sum(sizes.values()), 1, abs_tol=0.011):  # 0.33 three times will do
        raise InputError(f"The sizes add up to {total:g}. Make them add up to 1, so that every instance has a part.")
    return np.array([size / total for size in sizes.values()], float)


class LabelSplits(LabelPairs):
    def _group_codes(self, group: str) -> np.ndarray:
        """Each instance's group, numbered from 0 as they first appear. An instance with none is a group by itself."""
        columns = {name: name for name in self.columns()} | {self.settings["options"].get("id", self.KEY): self.KEY}
        values = self._in_source_order(f"{identifier(columns[one_of('column', group, columns)])}::VARCHAR")[0]
        codes, known = encode(values)
        alone = len(known) + np.arange(len(codes))
        return np.unique(np.where(to_numpy(values.is_null()), alone, codes), return_inverse=True)[1]

    def split(
        self,
        folds: int | None = None,
        sizes: Mapping[str, float] | None = None,
        *,
        seed: int = 0,
        group: str | None = None,
        pairs: bool = False,
    ) -> Split:
        """(instance_id, part) by iterative stratification: `folds` equal parts (5 by default), or named `sizes`.

        Rows that share a value of the column `group` stay together. With `pairs`, label pairs are balanced too.
        """
        from mlsql.udfs.stratify import stratify

        if folds is not None and sizes is not None:
            raise InputError("Choose either folds or sizes.")
        count = 5 if folds is None else folds
        _require_whole("folds", count, 2)
        _require_whole("seed", seed, 0)
        shares = None if sizes is None else _shares(sizes)
        count = count if shares is None else len(shares)

        weight = self._weight_column()
        with self._engine.lock:
            members = self._in_source_order(f"{self.KEY}, _set_id, {weight or 1}::DOUBLE AS amount")
            groups = np.arange(len(members)) if group is None else self._group_codes(group)
            sets, places = set_matrix(self._engine, self.schema)
        if (units := int(groups.max(initial=-1)) + 1) < count:
            what = counted(units, "instance" if group is None else "group")
            raise InputError(f"{what} cannot fill {count:,} parts. Ask for fewer parts.")
        used, rows = np.unique(places[to_numpy(members["_set_id"])], return_inverse=True)
        sets = sets[used]
        if pairs:
            self._require_few_pairs(np.diff(sets.indptr)[rows])
        shares = np.full(count, 1 / count) if shares is None else shares
        parts = stratify(sets, rows, to_numpy(members["amount"]), groups, shares, pairs, int(seed))
        names: list[Any] = list(range(count) if sizes is None else sizes)
        assignment = {self.KEY: members[self.KEY], "part": pa.array(names).take(parts)}
        return Split.assigned(self, pa.table(assignment), names, parts)

    def _require_few_pairs(self, label_counts: np.ndarray) -> None:
        total, limit = (
            int((label_counts * (label_counts - 1.0)).sum() / 2),
            self._engine.value("SELECT _ml_pair_limit()"),
        )
        if total > limit:
            raise LimitError(f"The instances hold {total:,} label pairs, past the limit of {limit:,}. Leave out pairs.")
