"""Finds which columns of a table hold its labels, and reads them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlsql.arrays import CodedLists, is_list, is_number, is_text, to_numpy, whole
from mlsql.errors import InputError, counted, listing
from mlsql.readers import one_hot
from mlsql.readers.table import Table, folded, select_columns

USUAL_NAMES = frozenset(
    "labels label tags tag genres genre categories category cats topics topic classes class keywords targets".split()
)
_ID_NAME = re.compile(r"(.*[_ ])?(id|index|idx|row)|unnamed: 0|column0|x|\.\.\.1")

Cells: TypeAlias = CodedLists | pa.Array  # lists of labels, or text that is still to be split


@dataclass
class LabelColumns:
    """Where a table keeps its labels: in 0/1 columns, in a column of 0/1 vectors, or in a column of another form."""

    names: list[str]
    is_one_hot: bool = False
    is_vector: bool = False

    def describe(self) -> str:
        if not self.is_one_hot:
            return f'labels are in column "{self.names[0]}"'
        span = listing(self.names) if len(self.names) <= 8 else f'"{self.names[0]}" to "{self.names[-1]}"'
        return f"labels are the {counted(len(self.names), '0/1 column')} {span}"

    def read(self, table: Table, batch: pa.Table, first_row: int, missing: str) -> tuple[Cells, list[str]]:
        """One batch's labels, and the labels that its form declares."""

        def fail(row: int, problem: str) -> InputError:
            return table.error(first_row + row, problem)

        if self.is_one_hot:
            return one_hot.from_columns([batch[name] for name in self.names], self.names, missing, fail), self.names
        column = batch[self.names[0]]
        if pa.types.is_struct(column.type) or pa.types.is_map(column.type):
            lists = one_hot.from_map(column, missing, fail)
            return lists, lists.names.to_pylist()
        if self.is_vector:
            columns = vector_columns(column, fail)
            names = [str(place) for place in range(len(columns))]
            return one_hot.from_columns(columns, names, missing, fail), names
        try:
            if is_list(column.type):
                return CodedLists.from_arrow(column), []
            if pa.types.is_floating(column.type):
                column = pc.if_else(pc.is_nan(column), None, column)
            column[:0].cast(pa.large_string())  # the values are cast once they are distinct
            return whole(column if not pa.types.is_null(column.type) else column.cast(pa.string())), []
        except pa.ArrowException:
            raise InputError(f'{table.name}: column "{self.names[0]}" holds {column.type}, not labels.') from None


def _split_vectors(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.ascii_split_whitespace(pc.replace_substring(pc.ascii_trim(column, "[] "), ",", " "))


def vector_columns(column: pa.ChunkedArray, fail: one_hot.Failure) -> list[pa.Array]:
    """A column of equally long lists, or of their text, as one column for each place."""
    if is_text(column.type):
        column = _split_vectors(column)
    lengths = to_numpy(pc.list_value_length(column).fill_null(0))
    if (is_odd := lengths != lengths[0]).any():
        raise fail(
            int(is_odd.argmax()), f"a vector of {lengths[is_odd.argmax()]} values among vectors of {lengths[0]}."
        )
    values = whole(pc.list_flatten(column))
    return [values.take(np.arange(place, len(values), lengths[0])) for place in range(lengths[0])]


def _is_vector(column: pa.ChunkedArray) -> bool:
    """Equally long lists of 0 and 1 are indicator rows, not lists of the labels 0 and 1."""
    if is_text(column.type) and pc.all(pc.match_substring_regex(column[:50], r"^\[([01](\.0?)?[,\s]*)+\]$")).as_py():
        column = (
            _split_vectors(column[:50]).cast(pa.list_(pa.float64()), safe=False) if not column.null_count else column
        )
    if not is_list(column.type) or not len(column) or column.null_count:
        return False
    if not (is_number(column.type.value_type) or pa.types.is_boolean(column.type.value_type)):
        return False
    lengths, values = to_numpy(pc.list_value_length(column)), to_numpy(pc.list_flatten(column))
    return bool(lengths[0] > 1 and (lengths == lengths[0]).all() and np.isin(values, (0, 1)).all())


def holds_label_lists(column: pa.ChunkedArray) -> bool:
    """Whether a column plainly has several labels to a cell: lists, a 0/1 map, or short recurring delimited parts."""
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if is_list(kind):
        return not pa.types.is_nested(kind.value_type) and (
            not pa.types.is_floating(kind.value_type) or _is_vector(column)
        )
    if pa.types.is_struct(kind):
        return kind.num_fields > 1 and all(
            (one_hot.states(field) <= one_hot.BLANK).all() for field in whole(column).flatten()
        )
    if not is_text(kind):
        return bool(pa.types.is_map(kind))
    cells = [cell for raw in column[:500].to_pylist() if raw and (cell := raw.strip())]
    if cells and all(cell[0] + cell[-1] in ("[]", "{}") for cell in cells):
        return True
    parts = [part.strip() for cell in cells for part in re.split("[|;,]", cell)]
    if len(parts) == len(cells) or sum(part.count(" ") for part in parts) > 2 * len(parts):
        return False
    if all(re.fullmatch(r"-?\d+(,\d+)?", cell) for cell in cells) and len(set(parts)) > len(parts) / 5:
        return False  # numbers with a decimal comma
    return any("|" in cell for cell in cells) or len(set(parts)) <= 0.7 * len(parts)


def binary_columns(head: pa.Table, names: list[str]) -> list[str]:
    """The 0/1 columns, with any neighbour that would be one but for a stray value, so that the stray is reported."""
    clean, nearly = set(), set()
    for name in names:
        column = head[name]
        if _ID_NAME.fullmatch(folded(name)) and name == head.column_names[0] and len(column.unique()) == len(column):
            continue
        if np.count_nonzero(one_hot.states(column[:20]) == one_hot.STRAY) > 2:
            continue
        found = one_hot.states(column)
        strays, marks = np.count_nonzero(found == one_hot.STRAY), np.count_nonzero(found <= one_hot.PRESENT)
        if not strays and marks:
            clean.add(name)
        elif strays <= max(1, len(found) // 100) and (marks > strays or not strays):
            nearly.add(name)
    sides = zip(["", *names], names, [*names[1:], ""], strict=False)
    return [name for left, name, right in sides if name in clean or (name in nearly and {left, right} & clean)]


def _family(binary: list[str]) -> list[str]:
    """The columns that share a stem such as tag_ or Class, if most of them do."""
    stems = [re.sub(r"(?<=[_.:])[^_.:]*$|\d+$", "", name) for name in binary]
    commonest = max(dict.fromkeys(stems), key=stems.count) if len(set(stems)) < min(len(stems), 100) else None
    members = [name for name, stem in zip(binary, stems, strict=True) if stem == commonest]
    return members if len(members) > max(2, len(binary) / 2) and commonest else binary


def infer_labels(table: Table, taken: Sequence[str | None], option: str = "labels") -> LabelColumns:
    head = table.head()
    names = [name for name in table.columns if name not in taken]
    binary = binary_columns(head, names)
    one_hot_names = set(binary) if len(binary) > 1 else set()
    others = [name for name in names if name not in one_hot_names]
    several = [name for name in others if holds_label_lists(head[name])]
    usual = [name for name in others if folded(name) in USUAL_NAMES]
    plural = [name for name in usual if folded(name).endswith("s")]
    if not table.needs_named_labels:
        best = [name for name in several if name in usual] or plural or several + usual
        if len(names) == 1:
            return chosen_labels(table, names)
        if len(best) == 1 and (len(binary) < 2 or best[0] in plural or (best[0] in usual and best[0] in several)):
            return chosen_labels(table, best)
        if len(binary) > 1 and not best:
            start = names.index(binary[0])
            if names[start : start + len(binary)] == binary == _family(binary):
                return LabelColumns(binary, is_one_hot=True)
    candidates = [f"--{option} {name!r}" for name in dict.fromkeys(several + usual)]
    if len(binary) > 1:
        candidates.append(f"the 0/1 columns {listing(binary, 30)}, named as A,B,C or FIRST..LAST or 'tag_*'")
    offer = f"Candidates: {'; '.join(candidates)}." if candidates else f"Its columns are {listing(names, 20)}."
    raise InputError(f"{table.name}: it is not plain where the labels are. Name them with --{option}. {offer}")


def chosen_labels(table: Table, spec: str | Sequence[str], option: str = "labels") -> LabelColumns:
    names = select_columns(table.name, table.columns, spec, option)
    if not names:
        raise InputError(f"{table.name}: there is no label column. Name one with --{option}.")
    is_pattern = isinstance(spec, str) and table.find(spec) is None
    if len(names) > 1 or is_pattern or names == table.declared_labels:
        return LabelColumns(names, is_one_hot=True)
    return LabelColumns(names, is_vector=_is_vector(table.head()[names[0]]))
