"""Reads the rows of an ARFF file, dense or sparse. Arrow splits plain lines; Python takes those with quotes."""

import itertools
import re
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlsql import limits
from mlsql.arrays import CodedLists, encode, first_true, offsets_of, to_numpy
from mlsql.errors import InputError, LimitError, counted, listing
from mlsql.readers.arff_header import Attribute, find_labels, parse_attribute, tokens, unquoted
from mlsql.readers.cells import typed
from mlsql.readers.files import TextFile
from mlsql.readers.one_hot import bad_label, presence
from mlsql.readers.table import SPARSE_FEATURES, ReadOptions, Table

LABELS = "labels"
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|NaN|[-+]?Infinity", re.ASCII)
_Lines = tuple[np.ndarray, pa.Array]


class _Arff:
    def __init__(self, text: TextFile, options: ReadOptions) -> None:
        self.text, self.options = text, options
        self.attributes: list[Attribute] = []
        relation, self.data_line = self._read_header()
        self.names = [attribute.name for attribute in self.attributes]
        self.labels, self.origin = find_labels(text.file, relation, self.attributes, options)
        chosen = set(self.labels)
        self.is_label = np.array([name in chosen for name in self.names])

    def error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.text.name}, line {line}: {problem}")

    def _refuse_too_many_attributes(self) -> None:
        """Counted before they are parsed, so that the refusal is quick."""
        declared = 0
        for _, block in self.text.blocks():
            declared += len(re.findall(rb"(?im)^[ \t]*@attribute", block))
            if declared > limits.ATTRIBUTES:
                raise LimitError(f"{self.text.name} declares more than {limits.ATTRIBUTES:,} attributes.")
            if re.search(rb"(?im)^[ \t]*@data", block):
                return

    def _read_header(self) -> tuple[tuple[int, str], int]:
        """The @relation line with its number, and the number of the @data line."""
        relation, seen = (0, ""), set()
        if self.text.size > len("@attribute") * limits.ATTRIBUTES:
            self._refuse_too_many_attributes()
        for numbers, lines in self.text.lines():
            for number, cell in zip(numbers, lines, strict=True):
                line = cell.as_py()
                keyword = line[:9].lower()
                if re.match(r"@data\b", keyword) and self.attributes:
                    return relation, number
                if keyword == "@relation":
                    relation = number, line
                elif line[0] != "%":
                    self.attributes.append(attribute := parse_attribute(self.text.name, number, line))
                    if attribute.name in seen:
                        raise self.error(number, f'attribute "{attribute.name}" is declared twice.')
                    seen.add(attribute.name)
        raise self.error(self.attributes[-1].line if self.attributes else 1, "the file ends with no @data line.")

    def data_lines(self) -> Iterator[_Lines]:
        for numbers, lines in self.text.lines():
            is_data = (numbers > self.data_line) & ~to_numpy(pc.starts_with(lines, "%"))
            if is_data.any():
                yield numbers[is_data], lines.filter(is_data)

    def check_label_declarations(self) -> None:
        for attribute in itertools.compress(self.attributes, self.is_label):
            values = attribute.values or []
            if any(presence(value) is None for value in values):
                raise self.error(
                    attribute.line,
                    f'label "{attribute.name}" is declared with the values {listing(values)}, but a label must be '
                    "0 or 1. Name only binary attributes with --labels.",
                )

    def _dense_values(self, number: int, line: str) -> list[str | None]:
        found = tokens(f"{self.text.name}, line {number}", line)
        if "{" in found or "}" in found:
            raise self.error(number, "braces in a dense row. Instance weights such as {2} must be an attribute.")
        values = [None if token == "?" else unquoted(token) for token in found if token != ","]
        if len(values) != len(self.names):
            raise self.error(number, f"{counted(len(values), 'value')}, but {len(self.names)} attributes are declared.")
        return values

    def dense_batch(self, numbers: np.ndarray, lines: pa.Array) -> pa.Table:
        width, split = len(self.names), pc.split_pattern(lines, ",")
        is_plain = ~to_numpy(pc.match_substring_regex(lines, r"""['"%{}]""")) & (
            to_numpy(split.value_lengths()) == width
        )
        cells = pc.ascii_trim_whitespace(split.filter(is_plain).flatten())
        cells = pc.if_else(pc.equal(cells, "?"), None, cells)
        others = np.flatnonzero(~is_plain)
        parsed = [value for row in others for value in self._dense_values(numbers[row], lines[row].as_py())]
        cells = pa.concat_arrays([cells, pa.array(parsed, cells.type)])
        starts = np.argsort(np.concatenate([np.flatnonzero(is_plain), others])) * width
        columns = [self._dense_column(place, cells.take(starts + place), numbers) for place in range(width)]
        return pa.table(columns, names=self.names)

    def _dense_column(self, place: int, cells: pa.Array, numbers: np.ndarray) -> pa.Array:
        attribute = self.attributes[place]
        if self.is_label[place]:
            return pc.if_else(pc.equal(cells, ""), None, cells).fill_null("?")
        if attribute.is_numeric:
            try:
                return cells.cast(pa.float64())
            except pa.ArrowInvalid:
                pass
        elif attribute.values is None:
            return cells
        for value in cells.unique().drop_null().to_pylist():
            if problem := _misfit(attribute, value):
                raise self.error(numbers[pc.index(cells, value).as_py()], problem)
        if attribute.is_numeric:
            return pa.array([value and float(value) for value in cells.to_pylist()], pa.float64())
        declared = pa.array(attribute.values, cells.type)
        meant = typed(pa.chunked_array([declared]), integers_only=True)
        return meant.take(pc.index_in(cells, declared))

    def _sparse_entries(self, number: int, line: str) -> list[str]:
        """Any row as "index value" entries, with = before a value that is present."""
        if line[0] != "{":
            pairs = list(enumerate(self._dense_values(number, line)))
            return [f"{index} ?" if value is None else f"{index} ={value}" for index, value in pairs]
        found = [token for token in tokens(f"{self.text.name}, line {number}", line) if token != ","]
        inner = found[1:-1]
        if found[-1] != "}" or len(inner) % 2 or "{" in inner or "}" in inner:
            raise self.error(number, "a sparse row must read {index value, …}, with no instance weight after it.")
        entries = zip(inner[::2], inner[1::2], strict=True)
        return [f"{index} ?" if value == "?" else f"{index} ={unquoted(value)}" for index, value in entries]

    def _entries(self, numbers: np.ndarray, lines: pa.Array) -> CodedLists:
        is_plain = to_numpy(pc.match_substring_regex(lines, r"""^\{[^'"%{}=]*[^'"%{}=\s,]\s*\}$"""))
        entries = pc.split_pattern(pc.ascii_trim(lines.filter(is_plain), "{}"), ",")
        if len(others := np.flatnonzero(~is_plain)):
            parsed = pa.array([self._sparse_entries(numbers[row], lines[row].as_py()) for row in others], entries.type)
            entries = pa.concat_arrays([entries, parsed]).take(
                np.argsort(np.concatenate([np.flatnonzero(is_plain), others]))
            )
        return CodedLists.from_arrow(entries)

    def sparse_batch(self, numbers: np.ndarray, lines: pa.Array) -> pa.Table:
        """Labels as a list, numbers as a list of those that are not 0, and any text attribute as a column."""
        entries = self._entries(numbers, lines)
        rows = entries.rows()

        def fail(code: int | None, problem: str) -> InputError:
            return self.error(numbers[rows[np.argmax(entries.codes == code)]], problem)

        parts = pc.extract_regex(entries.names, r"(?s)^\s*(?P<index>\d{1,9})\s+(?:=(?P<exact>.*)|(?P<bare>\S+)\s*)$")
        if parts.null_count:
            code = first_true(parts.is_null())
            raise fail(code, f'"{str(entries.names[code])[:60]}" is not a sparse entry such as "3 1".')
        index = to_numpy(parts.field("index").cast(pa.int32()))
        if (index >= len(self.names)).any():
            raise fail(int(index.argmax()), f"index {index.max()} is past the {len(self.names)} declared attributes.")
        bare = parts.field("bare")
        values = pc.if_else(pc.equal(bare, "?"), None, pc.if_else(pc.equal(bare, ""), parts.field("exact"), bare))
        amounts = self._amounts(index, values, fail)

        attributes = CodedLists(entries.offsets, index[entries.codes], pa.array(self.names, pa.large_string()))
        if len((distinct := attributes.as_sets()).codes) < len(attributes.codes):
            raise self.error(
                numbers[np.argmax(np.diff(distinct.offsets) < np.diff(entries.offsets))], "an index is repeated."
            )
        is_amount = np.array([_is_amount(attribute) for attribute in self.attributes]) & ~self.is_label
        is_kept = (is_amount[index] & (amounts != 0))[entries.codes]
        kept = pa.array(amounts[entries.codes[is_kept]], from_pandas=True)
        columns = {
            LABELS: self._sparse_labels(attributes, rows, (amounts == 1)[entries.codes]),
            SPARSE_FEATURES: attributes.where(is_kept).with_values(kept),
        }
        for place in np.flatnonzero(~is_amount & ~self.is_label):
            attribute, here = self.attributes[place], attributes.codes == place
            which = np.full(len(lines), len(values))
            which[rows[here]] = entries.codes[here]
            name = (
                f"source_{attribute.name}"
                if attribute.name in (LABELS, "features", SPARSE_FEATURES)
                else attribute.name
            )
            columns[name] = pa.concat_arrays([values, pa.array([attribute.omitted], values.type)]).take(which)
        return pa.table(columns)

    def _amounts(self, index: np.ndarray, values: pa.Array, fail: Callable[[int, str], InputError]) -> np.ndarray:
        """Each distinct entry as a number, once it is checked against its attribute. A present label is 1."""
        codes, spellings = encode(values)
        texts = spellings.to_pylist()
        amounts = np.array([float(text) if text and _NUMBER.fullmatch(text) else np.nan for text in texts])[codes]
        is_numeric = np.array([attribute.is_numeric for attribute in self.attributes])
        for code in np.flatnonzero(self.is_label[index] | ~is_numeric[index] | np.isnan(amounts)).tolist():
            attribute, text = self.attributes[index[code]], texts[codes[code]]
            if self.is_label[index[code]]:
                is_present = False if text is None and self.options.missing == "absent" else presence(text or "?")
                if is_present is None:
                    raise fail(code, bad_label(attribute.name, text or "?"))
                amounts[code] = is_present
            elif text is not None and (problem := _misfit(attribute, text)):
                raise fail(code, problem)
            elif text is not None and _is_yes_or_no(attribute):
                amounts[code] = bool(presence(text))
        return amounts

    def _sparse_labels(self, attributes: CodedLists, rows: np.ndarray, is_one: np.ndarray) -> pa.Array:
        present = np.flatnonzero(self.is_label[attributes.codes] & is_one)
        owners, codes = [rows[present]], [attributes.codes[present]]
        count = len(attributes.offsets) - 1
        for place in np.flatnonzero(self.is_label):
            if presence(self.attributes[place].omitted or "0"):  # declared {1,0}: present unless written
                owners.append(np.setdiff1d(np.arange(count), rows[attributes.codes == place]))
                codes.append(np.full(len(owners[-1]), place, np.int32))
        owner = np.concatenate(owners)
        ordered = np.concatenate(codes)[np.argsort(owner, kind="stable")]
        return CodedLists(offsets_of(np.bincount(owner, minlength=count)), ordered, attributes.names).to_arrow()


def _is_amount(attribute: Attribute) -> bool:
    """Whether a sparse row's silence means 0, and every other value is a number."""
    return _is_yes_or_no(attribute) or (
        attribute.omitted == "0" and all(map(_NUMBER.fullmatch, attribute.values or []))
    )


def _is_yes_or_no(attribute: Attribute) -> bool:
    values = attribute.values or []
    return len(values) == 2 and not _NUMBER.fullmatch(values[0]) and list(map(presence, values)) == [False, True]


def _misfit(attribute: Attribute, value: str) -> str | None:
    if attribute.is_numeric and not _NUMBER.fullmatch(value):
        return f'"{attribute.name}" is "{value[:60]}", but it is declared numeric.'
    if attribute.values is not None and value not in attribute.values:
        return f'"{attribute.name}" is "{value[:60]}", which is not among its values {listing(attribute.values)}.'
    return None


def read_arff(text: TextFile, options: ReadOptions) -> Table:
    arff = _Arff(text, options)
    if len(arff.labels) > 1 or arff.origin:
        arff.check_label_declarations()
    is_sparse = any(pc.any(pc.starts_with(lines, "{")).as_py() for _, lines in arff.data_lines())
    is_sparse = is_sparse or len(arff.names) > limits.COLUMNS
    if is_sparse and not arff.labels:
        binary = [attribute.name for attribute in arff.attributes if len(attribute.values or []) == 2]
        raise InputError(
            f"{text.name} does not say which attributes are labels: no XML file is beside it, and its relation has no "
            f"-C. Name them with --labels FIRST..LAST or --xml. Binary attributes: {listing(binary) or 'none'}."
        )
    parse = arff.sparse_batch if is_sparse else arff.dense_batch
    first = parse(*next(arff.data_lines(), (np.array([], np.int64), pa.array([], pa.large_string()))))

    def read(_: object) -> Iterator[pa.Table]:
        yield first
        yield from itertools.starmap(parse, itertools.islice(arff.data_lines(), 1, None))

    def locate(row: int) -> str:
        return f"line {np.concatenate([numbers for numbers, _ in arff.data_lines()])[row]}"

    table = Table(text.name, first, read, locate=locate, description=arff.origin)
    table.label_columns = [LABELS] if is_sparse else arff.labels
    table.needs_named_labels = not arff.labels
    if is_sparse or arff.origin:
        table.declared_labels, table.features = arff.labels, len(arff.names) - len(arff.labels)
    return table
