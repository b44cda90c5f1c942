"""Moves data between Arrow and NumPy, copying as little as possible."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """The column as one array."""
    if not isinstance(column, pa.ChunkedArray):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def to_numpy(column: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return whole(column).to_numpy(zero_copy_only=False)


def is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind))


def is_list(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


def is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind))


def first_true(mask: pa.Array | pa.ChunkedArray) -> int | None:
    place = pc.index(mask, True).as_py()
    return None if place < 0 else int(place)


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def runs_costing(costs: np.ndarray, budget: int) -> list[slice]:
    """Neighbouring items in runs that each cost about the budget."""
    starts = np.flatnonzero(np.diff((np.cumsum(costs) - costs) // budget, prepend=-1)).tolist()
    return list(map(slice, starts, [*starts[1:], len(costs)]))


def text_buffers(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The offsets, from 0, and the bytes of an array of text or binary values."""
    is_large = pa.types.is_large_string(texts.type) or pa.types.is_large_binary(texts.type)
    _, offset_buffer, data = texts.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64 if is_large else np.int32, len(texts) + 1 + texts.offset)
    offsets = offsets[texts.offset :]
    return offsets - offsets[0], np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]]


def from_buffers(kind: pa.DataType, offsets: np.ndarray, data: np.ndarray | bytes) -> pa.Array:
    """Large text or binary values that share the given bytes."""
    buffers = [None, pa.py_buffer(offsets.astype(np.int64, copy=False)), pa.py_buffer(data)]
    return pa.Array.from_buffers(kind, len(offsets) - 1, buffers)


def encode(column: pa.Array | pa.ChunkedArray) -> tuple[np.ndarray, pa.Array]:
    """A code for each value and the values that the codes index. NULL gets a code like any other value."""
    array = whole(column)
    if not pa.types.is_dictionary(array.type):
        array = array.dictionary_encode()
    indices, values = array.indices, array.dictionary
    if pa.types.is_string_view(values.type):
        values = values.cast(pa.large_string())
    if indices.null_count:
        indices = indices.cast(pa.int32()).fill_null(len(values))
        values = pa.concat_arrays([values, pa.nulls(1, values.type)])
    return to_numpy(indices).astype(np.int32, copy=False), values


class CodedLists(NamedTuple):
    """Lists of values: list i is names[codes[offsets[i]:offsets[i + 1]]]."""

    offsets: np.ndarray
    codes: np.ndarray
    names: pa.Array

    @classmethod
    def from_arrow(cls, column: pa.Array | pa.ChunkedArray) -> "CodedLists":
        """A NULL list becomes an empty one."""
        lists = whole(column)
        if lists.null_count or pa.types.is_fixed_size_list(lists.type) or not len(lists):
            offsets = offsets_of(to_numpy(pc.list_value_length(lists).fill_null(0)))
        else:
            offsets = to_numpy(lists.offsets).astype(np.int64)
            offsets -= offsets[0]
        codes, names = encode(lists.flatten())
        return cls(offsets, codes, names.cast(pa.large_string()))

    @classmethod
    def from_mask(cls, present: np.ndarray, names: list[str]) -> "CodedLists":
        """From a boolean matrix with a row for each list."""
        codes = np.broadcast_to(np.arange(present.shape[1], dtype=np.int32), present.shape)[present]
        return cls(offsets_of(np.count_nonzero(present, axis=1)), codes, pa.array(names, pa.large_string()))

    def to_arrow(self) -> pa.Array:
        values = pa.DictionaryArray.from_arrays(self.codes, self.names, safe=False)
        return pa.LargeListArray.from_arrays(self.offsets, values)

    def with_values(self, values: pa.Array) -> pa.Array:
        """As lists of (key, value) pairs."""
        pairs = pa.StructArray.from_arrays([self.to_arrow().values, values], ["key", "value"])
        return pa.LargeListArray.from_arrays(self.offsets, pairs)

    def rows(self) -> np.ndarray:
        """The list that each code belongs to."""
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))

    def where(self, keep: np.ndarray) -> "CodedLists":
        return CodedLists(offsets_of(keep)[self.offsets], self.codes[keep], self.names)

    def keys(self) -> tuple[np.ndarray, int]:
        """Each (list, code) as one integer, and the bits that the code takes. One sort of them sorts every list."""
        count, shift = len(self.offsets) - 1, len(self.names).bit_length()
        kind = np.uint32 if count << shift < 1 << 32 else np.uint64
        keys: np.ndarray = np.repeat(np.arange(0, count << shift, 1 << shift, dtype=kind), np.diff(self.offsets))
        return np.bitwise_or(keys, self.codes, out=keys, dtype=kind, casting="unsafe"), shift

    def as_sets(self) -> "CodedLists":
        """Each list sorted by code, without repeats."""
        (keys, shift), count = self.keys(), len(self.offsets) - 1
        if (keys[1:] > keys[:-1]).all():
            return self
        keys.sort()
        repeats = np.flatnonzero(keys[1:] == keys[:-1]) + 1
        offsets = self.offsets
        if len(repeats):
            offsets = offsets - offsets_of(np.bincount((keys[repeats] >> shift).astype(np.intp), minlength=count))
            keys = np.delete(keys, repeats)
        keys &= (1 << shift) - 1
        return CodedLists(offsets, keys.astype(np.int32), self.names)

    def distinct(self) -> tuple[np.ndarray, "CodedLists"]:
        """The distinct lists, and which of them each list is. Lists are compared whole, as bytes."""
        kind = np.min_scalar_type(len(self.names))
        which, unique = encode(from_buffers(pa.large_binary(), self.offsets * kind.itemsize, self.codes.astype(kind)))
        offsets, data = text_buffers(unique)
        return which, CodedLists(offsets // kind.itemsize, data.view(kind).astype(np.int32), self.names)
