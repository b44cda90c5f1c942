"""Reads the formats that put an instance and its labels on one line: LIBSVM and fastText."""

import itertools
import re
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlsql import limits
from mlsql.arrays import CodedLists, first_true, to_numpy
from mlsql.errors import InputError, LimitError
from mlsql.readers.files import TextFile
from mlsql.readers.table import SPARSE_FEATURES, Table

_PREFIX = "__label__"
_NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
_LABEL = r"[-+]?\d+(\.\d+)?"


def _table(text: TextFile, read: Callable[[], Iterator[pa.Table]], description: str) -> Table:
    batches = read()
    first = next(batches, None)
    if first is None:
        raise InputError(f"{text.name}, line 1: the file has no instances.")
    unread = [batches]

    def all_batches(_: object) -> Iterator[pa.Table]:
        return itertools.chain([first], unread.pop()) if unread else read()

    return Table(text.name, first, all_batches, label_columns=["labels"], description=description)


def read_fasttext(text: TextFile) -> Table:
    def read() -> Iterator[pa.Table]:
        for numbers, lines in text.lines():
            if (row := first_true(pc.match_substring_regex(lines, rf"(^|\s){_PREFIX}(\s|$)"))) is not None:
                raise InputError(f"{text.name}, line {numbers[row]}: {_PREFIX} has no name after it.")
            words = CodedLists.from_arrow(pc.ascii_split_whitespace(lines))
            is_label = to_numpy(pc.starts_with(words.names, _PREFIX))[words.codes]
            labels = words.where(is_label)._replace(names=pc.utf8_slice_codeunits(words.names, len(_PREFIX)))
            rest = words.where(~is_label)
            others = pa.LargeListArray.from_arrays(rest.offsets, rest.names.take(rest.codes))
            yield pa.table(
                {"labels": labels.to_arrow(), "text": pc.binary_join(others, pa.scalar(" ", pa.large_string()))}
            )

    table = _table(text, read, f"from fastText's {_PREFIX} marks")
    table.features = 1
    return table


class _Libsvm:
    def __init__(self, text: TextFile) -> None:
        self.text = text
        sizes = re.match(rb"\s*(\d{1,18}) (\d{1,18}) (\d{1,18})[ \r]*(\n|$)", text.head)
        self.sizes = [int(size) for size in sizes.groups()[:3]] if sizes else None
        if self.sizes and self.sizes[2] > limits.ATTRIBUTES:
            raise LimitError(f"{text.name}, line 1: {self.sizes[2]:,} labels; the limit is {limits.ATTRIBUTES:,}.")
        self.lowest, self.highest = 1, 0

    def batches(self) -> Iterator[pa.Table]:
        seen, skip = 0, bool(self.sizes)
        for numbers, lines in self.text.lines():
            is_data = ~to_numpy(pc.starts_with(lines, "#"))
            if skip and len(lines):
                is_data[0] = skip = False
            seen += int(is_data.sum())
            yield self._parse(numbers[is_data], lines.filter(is_data))
        if self.sizes and seen != self.sizes[0]:
            raise InputError(
                f"{self.text.name}, line 1: {self.sizes[0]:,} instances are declared, but {seen:,} follow."
            )

    def _parse(self, numbers: np.ndarray, lines: pa.Array) -> pa.Table:
        def fail(row: int, problem: str) -> InputError:
            return InputError(f"{self.text.name}, line {numbers[row]}: {problem}")

        if pc.any(pc.match_substring(lines, "#")).as_py():
            lines = pc.replace_substring_regex(lines, r"\s*#.*", "")
        if pc.any(pc.match_substring(lines, ", ")).as_py():
            lines = pc.replace_substring_regex(lines, r",\s+", ",")
        pattern = rf"^(({_LABEL}(,{_LABEL})*|(qid|\d+):{_NUMBER})(\s+(qid|\d+):{_NUMBER})*)$"
        if (row := first_true(pc.invert(pc.match_substring_regex(lines, pattern)))) is not None:
            raise fail(row, f'expected labels and features such as "1,3 5:0.2", but found "{str(lines[row])[:60]}".')
        words = pc.ascii_split_whitespace(lines)
        halves = pc.split_pattern(words.flatten(), ":")
        starts, firsts = to_numpy(halves.offsets), to_numpy(words.offsets)
        is_feature = np.diff(starts) == 2
        heads = pc.if_else(is_feature[firsts[:-1]], None, words.flatten().take(firsts[:-1]))
        labels = CodedLists.from_arrow(pc.split_pattern(heads, ","))
        labels = labels._replace(names=pc.replace_substring_regex(labels.names, r"^\+|\.0+$", ""))
        if self.sizes:
            indices = to_numpy(labels.names.cast(pa.float64()))
            if (is_stray := ((indices < 0) | (indices >= self.sizes[2]) | (indices % 1 != 0))[labels.codes]).any():
                raise fail(labels.rows()[is_stray.argmax()], f"a label is outside 0 to {self.sizes[2] - 1}.")
        keys, values = (halves.values.take(starts[:-1][is_feature] + half) for half in (0, 1))
        features = CodedLists.from_arrow(pa.ListArray.from_arrays(np.append(0, is_feature.cumsum())[firsts], keys))
        if len((distinct := features.as_sets()).codes) < len(features.codes):
            raise fail(int(np.argmax(np.diff(distinct.offsets) < np.diff(features.offsets))), "a feature is repeated.")
        for key in features.names.to_pylist():
            if key != "qid" and len(key) < 18:
                self.lowest, self.highest = min(self.lowest, int(key)), max(self.highest, int(key))
        amounts = pc.ascii_ltrim(values, "+").cast(pa.float64())
        return pa.table({"labels": labels.to_arrow(), SPARSE_FEATURES: features.with_values(amounts)})


def read_libsvm(text: TextFile) -> Table:
    libsvm = _Libsvm(text)

    def read() -> Iterator[pa.Table]:
        yield from libsvm.batches()
        table.features = libsvm.sizes[1] if libsvm.sizes else libsvm.highest + 1 - libsvm.lowest

    table = _table(text, read, "from the start of each LIBSVM line")
    if libsvm.sizes:
        table.declared_labels = [str(label) for label in range(libsvm.sizes[2])]
    return table
