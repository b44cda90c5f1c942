"""Reads labels that are written as 0/1 columns, or as a map from label to 0/1."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa

from mlsql.arrays import CodedLists, encode, is_text, text_buffers, to_numpy, whole

_WORDS = {"yes": True, "no": False, "true": True, "false": False, "y": True, "n": False, "t": True, "f": False}
_WORDS |= {
    "verdadeiro": True,
    "verdadero": True,
    "falso": False,
    "wahr": True,
    "falsch": False,
    "vrai": True,
    "faux": False,
}
_NUMBERS = {1.0: True, 0.0: False, -1.0: False}
_UNKNOWN = ("?", "NA", "NaN", "nan")
ABSENT, PRESENT, BLANK, UNKNOWN, STRAY = range(5)

Failure = Callable[[int, str], Exception]


@lru_cache(256)
def presence(value: str) -> bool | None:
    """Whether a cell says that its label is present, or None if it says neither that nor the opposite."""
    text = value.strip().lower()
    try:
        return _NUMBERS.get(float(text.replace(",0", ".0") if text.count("0") < 3 else text))
    except ValueError:
        return _WORDS.get(text)


def bad_label(label: str, value: object) -> str:
    is_missing = value is None or str(value).strip() in ("", *_UNKNOWN)
    shown = "empty" if value is None or not str(value).strip() else f'"{str(value)[:60]}"'
    hint = " To read missing values as 0, pass --missing absent." if is_missing else ""
    return f'label "{label}" is {shown}, but a label must be 0 or 1.{hint}'


def _state(value: object) -> int:
    if value is None or value != value or not str(value).strip():
        return BLANK
    is_present = presence(str(value))
    return int(is_present) if is_present is not None else UNKNOWN if str(value).strip() in _UNKNOWN else STRAY


def states(column: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """What each cell says of its label: ABSENT, PRESENT, BLANK, UNKNOWN or STRAY."""
    cells = whole(column)
    if pa.types.is_nested(cells.type):
        return np.full(len(cells), STRAY, np.uint8)
    if len(cells) and not cells.null_count:
        if pa.types.is_boolean(cells.type):
            return to_numpy(cells).view(np.uint8)
        if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
            is_one = (values := to_numpy(cells)) == 1
            if np.count_nonzero(values) == np.count_nonzero(is_one):
                return is_one.view(np.uint8)
        elif is_text(cells.type) and not pa.types.is_string_view(cells.type):
            offsets, data = text_buffers(cells)
            if len(data) == len(cells) and (digits := data - ord("0")).max() <= 1 and np.diff(offsets).all():
                return digits
    codes, values = encode(cells)
    return np.array([_state(value) for value in values.to_pylist()], np.uint8)[codes]


def from_columns(
    columns: Sequence[pa.ChunkedArray], names: list[str], missing: str, fail: Failure, blank_is_absent: bool = False
) -> CodedLists:
    """A blank means absent where nothing else does, as in a sheet marked with 1s, and in a wholly blank row."""
    grid = np.empty((len(columns), len(columns[0])), np.uint8)
    for place, column in enumerate(columns):
        grid[place] = states(column)
    if grid.size and grid.max() > PRESENT:
        is_bad = grid >= (STRAY if missing == "absent" else UNKNOWN)
        if missing != "absent" and not blank_is_absent and (grid == ABSENT).any():
            is_bad |= (grid == BLANK) & ~(grid == BLANK).all(axis=0)
        if is_bad.any():
            row = int(is_bad.any(axis=0).argmax())
            place = int(is_bad[:, row].argmax())
            raise fail(row, bad_label(names[place], columns[place][row].as_py()))
    return CodedLists.from_mask(np.ascontiguousarray((grid == PRESENT).T), names)


def from_map(column: pa.ChunkedArray, missing: str, fail: Failure) -> CodedLists:
    """From a struct or map column. A key that a row lacks is absent."""
    cells = whole(column)
    if pa.types.is_struct(cells.type):
        if not cells.type.num_fields:
            return CodedLists.from_mask(np.zeros((len(cells), 0), bool), [])
        return from_columns(cells.flatten(), [field.name for field in cells.type], missing, fail, blank_is_absent=True)
    entries = cells.cast(pa.list_(pa.struct([cells.type.key_field, cells.type.item_field])))
    keys, values = entries.flatten().flatten()
    lengths = to_numpy(entries.value_lengths().fill_null(0))
    lists = CodedLists.from_arrow(pa.LargeListArray.from_arrays(np.append(0, lengths.cumsum()), keys))
    found = states(values)
    if (is_bad := found >= (STRAY if missing == "absent" else UNKNOWN)).any():
        place = int(is_bad.argmax())
        raise fail(int(lists.rows()[place]), bad_label(keys[place].as_py(), values[place].as_py()))
    return lists.where(found == PRESENT)
