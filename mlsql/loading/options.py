"""The options of a load. A dataset stores them, so that what is appended later is read alike."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

from mlsql.catalog import Entry
from mlsql.errors import InputError, one_of
from mlsql.readers.files import File, matching_paths, read_text
from mlsql.readers.table import ReadOptions, folded

_PER_FILE = {"delimiter", "sheet", "encoding", "xml", "metadata", "scores", "predictions"}


@dataclass
class SourceOptions:
    id: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    columns: Sequence[str] | None = None
    sheet: str | int | None = None
    encoding: str | None = None

    @classmethod
    def merged(cls, stored: Mapping[str, Any], given: Mapping[str, Any]) -> Self:
        known = [field.name for field in fields(cls)]
        chosen = {one_of("option", name, known): value for name, value in given.items() if value is not None}
        return cls(**{**stored, **chosen})

    def __post_init__(self) -> None:
        if isinstance(self.columns, str):
            self.columns = [name.strip() for name in self.columns.split(",")]

    def to_store(self) -> dict[str, Any]:
        """The options that describe the dataset, not one file of it."""
        values = {field.name: getattr(self, field.name) for field in fields(self) if field.name not in _PER_FILE}
        plain = {name: value for name, value in values.items() if isinstance(value, str | int | float)}
        return plain | {name: list(value) for name, value in values.items() if isinstance(value, list | tuple)}

    def for_reading(self, threads: int, expected: Iterable[object], **others: Any) -> ReadOptions:
        names = frozenset(folded(name) for name in [self.id, *expected] if isinstance(name, str))
        return ReadOptions(
            self.delimiter,
            self.header,
            self.columns,
            self.sheet,
            self.encoding,
            expected=names,
            threads=threads,
            **others,
        )


@dataclass
class LabelCellOptions(SourceOptions):
    """Shared by label datasets and predictions."""

    weight: str | None = None
    separator: str | None = None
    label_names: Any = None
    ignore_case: bool = False
    missing: str = "error"

    def __post_init__(self) -> None:
        super().__post_init__()
        one_of("value of missing", self.missing, ["error", "absent"])
        if self.label_names is not None:
            self.label_names = read_names(self.label_names)
            if len(set(self.label_names)) < len(self.label_names):
                raise InputError("--label-names holds a name twice.")

    def require_same_keys(self, entry: Entry) -> None:
        """Rows cannot be appended with ids or weights to rows that have none."""
        for option in ("id", "weight"):
            if "options" in entry.settings and getattr(self, option) and option not in entry.settings["options"]:
                raise InputError(
                    f'Dataset "{entry.name}" was loaded with no --{option}, so what is appended can have none.'
                )


@dataclass
class LabelOptions(LabelCellOptions):
    labels: str | Sequence[str] | None = None
    text_column: str | None = None
    long: bool = False
    xml: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.labels = as_spec(self.labels)


def is_source(value: Any) -> bool:
    """Whether an option holds data, or a file of it, and not the names of columns."""
    if isinstance(value, str):
        return os.path.isfile(value) and "." in value
    is_names = isinstance(value, list | tuple) or type(value).__name__ == "Index"
    return value is not None and not (is_names and all(isinstance(name, str) for name in value))


@dataclass
class PredictionOptions(LabelCellOptions):
    actual: Any = None
    predicted: Any = None
    predictions: Any = None
    scores: Any = None
    multilabel: bool | None = None
    positive: Any = None
    threshold: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if is_source(self.predicted):
            self.predictions, self.predicted = self.predicted, None
        self.actual, self.predicted = as_spec(self.actual), as_spec(self.predicted)


def read_names(names: Any) -> list[str]:
    """A list of names, given as one or as a file with a name on each line."""
    if isinstance(names, str | os.PathLike):
        lines = read_text(File(matching_paths(names)[0]), None).splitlines()
        return [line.strip() for line in lines if line.strip()]
    return [str(name) for name in names]


def as_spec(value: Any) -> Any:
    """A choice of columns as text or a plain list, whatever sequence it came in."""
    if value is None or isinstance(value, str):
        return value
    return str(value) if isinstance(value, int | os.PathLike) else [str(name) for name in value]
