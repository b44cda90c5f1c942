"""What every reader is given, and what it returns."""

import fnmatch
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from mlsql.errors import InputError, suggestion
from mlsql.messages import progress

BATCH_ROWS = 1 << 20
BATCH_CELLS = 1 << 26
SPARSE_FEATURES = "_features"  # a list of (key, value): DuckDB stores that 15 times faster than a map


def folded(name: str) -> str:
    """A column name with case, padding and Unicode form ironed out."""
    return unicodedata.normalize("NFC", name).strip().casefold()


@dataclass(frozen=True)
class ReadOptions:
    delimiter: str | None = None
    header: bool | None = None
    columns: Sequence[str] | None = None
    sheet: str | int | None = None
    encoding: str | None = None
    xml: str | None = None
    missing: str = "error"
    labels: str | Sequence[str] | None = None
    expected: frozenset[str] = frozenset()  # folded names of columns that the caller will look for
    threads: int = 1


def _row_number(row: int) -> str:
    return f"row {row + 1}"


@dataclass
class Table:
    """A source as Arrow batches. `read` takes the names of columns that it may return dictionary-encoded."""

    name: str
    sample: pa.Table
    read: Callable[[Sequence[str]], Iterator[pa.Table]]
    untyped: bool = False  # every cell is text, as it was typed
    decimal_comma: bool = False  # 1,234 is a little more than one
    locate: Callable[[int], str] = _row_number
    label_columns: list[str] = field(default_factory=list)  # where the format itself says which they are
    declared_labels: list[str] | None = None
    needs_named_labels: bool = False  # the format gives no ground for inferring them
    features: int | None = None
    description: str = ""

    @classmethod
    def of(cls, name: str, rows: pa.Table) -> "Table":
        step = max(1, min(BATCH_ROWS, BATCH_CELLS // max(1, rows.num_columns)))
        return cls(name, rows, lambda _: (rows.slice(start, step) for start in range(0, max(1, len(rows)), step)))

    @property
    def columns(self) -> list[str]:
        return list(self.sample.column_names)

    def head(self) -> pa.Table:
        """Enough rows to infer from."""
        return self.sample.slice(0, min(20_000, max(500, 1_000_000 // max(1, self.sample.num_columns))))

    def numbered_batches(self, encoded: Sequence[str]) -> Iterator[tuple[int, pa.Table]]:
        """Each batch with the number of its first row, showing progress on the way."""
        row = 0
        with progress(self.name) as advance:
            for batch in self.read(encoded):
                yield row, batch
                row += len(batch)
                advance(len(batch))

    def error(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.name}, {self.locate(row)}: {problem}")

    def find(self, name: str) -> str | None:
        return find_column(self.columns, name)

    def column(self, name: str, option: str) -> str:
        """The column that the user means by `name`, whatever its case or padding."""
        return select_columns(self.name, self.columns, [name], option)[0]


@dataclass
class Tables:
    """A source that is already read, a table at a time."""

    each: Iterable[Table]


def find_column(columns: Sequence[str], name: str) -> str | None:
    if name in columns:
        return name
    matches = [column for column in columns if folded(column) == folded(name)]
    return matches[0] if len(matches) == 1 else None


def select_columns(source: str, columns: Sequence[str], spec: str | Sequence[str], option: str) -> list[str]:
    """The columns that a name, a list, `a,b`, a range `first..last` or a pattern `tag_*` stands for."""
    exact = set(columns)

    def named(name: str) -> str:
        column = name if name in exact else find_column(columns, name)
        if column is None:
            raise InputError(f'{source} has no column "{name}". {suggestion(name, columns)} Name it with --{option}.')
        return column

    def expand(part: str) -> list[str]:
        if part in exact or find_column(columns, part):
            return [named(part)]
        if "," in part:
            return [column for piece in part.split(",") for column in expand(piece.strip())]
        if ".." in part:
            first, last = sorted(columns.index(named(end)) for end in part.split("..", 1))
            return list(columns[first : last + 1])
        pattern = folded(part).replace("[", "[[]")
        return [column for column in columns if fnmatch.fnmatchcase(folded(column), pattern)] or [named(part)]

    if not isinstance(spec, str):
        return list(dict.fromkeys(named(str(name)) for name in spec))
    return list(dict.fromkeys(expand(spec)))


def unique_names(names: Sequence[str], key: Callable[[str], str] = str) -> list[str]:
    """The names, with a number added to any that repeats an earlier one."""
    seen: set[str] = set()
    distinct = []
    for name in names:
        candidate, copy = name, 1
        while key(candidate) in seen:
            copy += 1
            candidate = f"{name}_{copy}"
        seen.add(key(candidate))
        distinct.append(candidate)
    return distinct
