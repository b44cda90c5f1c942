"""A partition of a label dataset: its quality, each part's rows, and scikit-learn's view of it."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa

from mlsql.errors import InputError, one_of
from mlsql.label_rows import LabelRows
from mlsql.quoting import Inlined, call, identifier, literal, with_relations
from mlsql.result import Axes, Result

_FORMATS = ("csv", "tsv", "parquet", "json", "jsonl")
_MOST_LABEL_COLUMNS = 2000
_SEVERAL_COLUMNS = re.compile(r".*([*?,]|\.\.).*|-?\d+")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Split(Result):
    """Made by `dataset.split()`: the rows (instance_id, part), in the source's order. It also serves as `cv=`."""

    dataset: LabelRows
    names: list[Any]  # of the parts: fold numbers from 0, or the keys of `sizes`
    _codes: np.ndarray
    _table: str

    @classmethod
    def assigned(cls, dataset: LabelRows, assignment: pa.Table, names: list[Any], codes: np.ndarray) -> Self:
        engine = dataset.database.engine
        loan = engine.lend(assignment.append_column("position", pa.array(np.arange(len(codes)))))
        query = f"SELECT instance_id, part FROM {loan.name}"
        return cls(engine, query, keeps=(loan,), dataset=dataset, names=names, _codes=codes, _table=loan.name)

    def _by_part(self, macro: str, **form: Any) -> Result:
        weight = self.dataset._weight_column()
        placed = f"SELECT _set_id, {weight or 1} AS _weight, placed.part FROM _ml_rows JOIN {self._table} placed"
        relations = self.dataset._relations() | {"_ml_placed": f"{placed} USING (instance_id)"}
        del relations["_ml_sets"]
        relations["_ml_sets"] = call("_ml_stored_sets", "_ml_placed", "_ml_labelsets", weight, "part")
        result = self.dataset._grouped(relations, "part", macro, "_ml_sets", "_ml_names", keeps=self.keeps, **form)
        return result.described(groups=())

    def summary(self) -> Result:
        """Each part's size, how far its labels' shares are from the whole's, and how many labels it lacks."""
        return self._by_part("_ml_split_summary").select(rest=f"ORDER BY list_position({literal(self.names)}, part)")

    def quality(self) -> Result:
        """Each label's share in each part. `.matrix()` has a row for each label and a column for each part."""
        parts = f"SELECT unnest({literal(self.names)}) AS part"
        return self._by_part("_ml_split_quality", axes=Axes("label", "part", "share", None, parts))

    def missing_labels(self) -> Result:
        """The rows of `quality` in which a part lacks a label."""
        return self.quality().select("part, label, total_frequency, expected", "WHERE is_missing").described(axes=None)

    def _code(self, part: str | int) -> int:
        known = [str(name) for name in self.names]
        return known.index(one_of("part", str(part), known))

    def positions(self, part: str | int) -> np.ndarray:
        """Where a part's instances stand among the dataset's, from 0 in the source's order."""
        return np.flatnonzero(self._codes == self._code(part))

    def _label_columns(self, taken: list[str]) -> dict[str, str]:
        """The labels as the source had them: a 0/1 column each, or one column, which becomes a list."""
        spec = self.dataset.settings["options"].get("labels")
        spec = spec[0] if isinstance(spec, list) and len(spec) == 1 else spec
        stored = self.engine.rows(f"SELECT label, declared FROM {self.dataset._table('_labels')} ORDER BY label_id")
        labels = [label for label, is_declared in stored if is_declared]
        is_declared = 0 < len(labels) == len(stored)
        if isinstance(spec, str) and not (is_declared and (_SEVERAL_COLUMNS.fullmatch(spec) or labels == [spec])):
            return {spec: "labels"}
        can_be_columns = len({name.lower() for name in [*labels, *taken]}) == len(labels) + len(taken)
        if is_declared and can_be_columns and 1 < len(labels) <= _MOST_LABEL_COLUMNS:
            return {label: f"list_contains(labels, {literal(label)})::TINYINT" for label in labels}
        return {"labels": "labels"}

    def rows_of(self, part: str | int) -> Result:
        """A part's rows in the source's order, with the source's columns under their own names."""
        dataset, options = self.dataset, self.dataset.settings["options"]
        columns = {options["id"]: "instance_id"} if "id" in options else {}
        stored = self.engine.column_types(dataset._rows())
        internal = ("instance_id", "_set_id", "_weight")
        columns |= {name: f"kept.{identifier(name)}" for name in stored if name not in internal}
        columns |= {options["weight"]: "_weight"} if "weight" in options else {}
        columns |= self._label_columns(list(columns))
        listed = Inlined(call("_ml_instances", "_ml_rows", "_ml_labelsets", "_ml_names"))
        query = (
            f"SELECT {', '.join(f'{value} AS {identifier(name)}' for name, value in columns.items())} "
            f"FROM _ml_listed kept JOIN {self._table} placed USING (instance_id) "
            f"WHERE placed.part = {literal(self.names[self._code(part)])} ORDER BY placed.position"
        )
        return Result(
            self.engine, with_relations(dataset._relations() | {"_ml_listed": listed}, query), keeps=self.keeps
        )

    @property
    def _is_folds(self) -> bool:
        return isinstance(self.names[0], int)

    def part_paths(self, folder: str | os.PathLike[str], format: str = "csv") -> list[Path]:
        """The files that `write_parts` writes."""
        stems = [f"fold_{name}" for name in self.names] if self._is_folds else self.names
        for stem in stems:
            if not re.fullmatch(r"\w[\w .-]*", stem):
                raise InputError(f'Part "{stem}" cannot name a file. Use letters, digits, hyphens and underscores.')
        return [Path(folder).expanduser() / f"{stem}.{one_of('format', format, _FORMATS)}" for stem in stems]

    def write_parts(self, folder: str | os.PathLike[str], format: str = "csv", replace: bool = False) -> list[Path]:
        """Write each part's rows to a file of its name, such as train.csv or fold_0.csv, and give the paths."""
        from mlsql.output import files

        paths = self.part_paths(folder, format)
        for path in paths:
            if path.exists() and not replace:
                raise InputError(f"{path} exists already. Choose another folder, or pass --replace (replace=True).")
        try:
            paths[0].parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make the folder {folder}: {error.strerror}. Choose another.") from None
        with ExitStack() as drafts:  # no old part is replaced until every new one is written
            for name, path in zip(self.names, paths, strict=True):
                draft = drafts.enter_context(files.replacing(path))
                files.write_rows(self.rows_of(name), draft, format, guard_formulas=False)
        return paths

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return len(self.names) if self._is_folds else 1

    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """(train, test) positions for scikit-learn: each fold against the rest, or one pair of named parts.

        That pair is "train", or else the first part, and the first of the others. Further parts are held out.
        """
        if X is not None and (given := X.shape[0] if hasattr(X, "shape") else len(X)) != len(self._codes):
            raise InputError(
                f"The split is of {len(self._codes):,} instances, but X has {given:,} rows. "
                "Pass the rows that were split, in the source's order."
            )
        if self._is_folds:
            return ((np.flatnonzero(self._codes != fold), self.positions(fold)) for fold in self.names)
        train, test, *_ = sorted(self.names, key=lambda name: name != "train")
        return iter([(self.positions(train), self.positions(test))])

    def __deepcopy__(self, memo: object) -> Self:
        return self  # scikit-learn copies an estimator's options, and a connection cannot be copied

    def __reduce__(self) -> tuple[Any, ...]:
        """An estimator that is pickled keeps the positions, as a list that `cv=` also takes."""
        return list, (list(self.split()),)
