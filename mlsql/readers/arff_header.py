"""Reads the declarations of an ARFF file, and finds its labels from MEKA's -C option or MULAN's XML."""

import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import ParseError

from mlsql import limits
from mlsql.errors import InputError, LimitError, listing
from mlsql.readers.files import File, read_text
from mlsql.readers.table import ReadOptions, select_columns

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{'\"][^\s{{]*+)\s*+(.*)", re.IGNORECASE)
_TOKEN = re.compile(rf"""{QUOTED}|[{{}},]|%.*|[^\s{{}},%'"][^\s{{}},%]*+|['"]""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_TYPES = {"numeric": True, "real": True, "integer": True, "string": False, "date": False}


@dataclass(slots=True)
class Attribute:
    name: str
    line: int
    is_numeric: bool
    values: list[str] | None  # of a nominal attribute

    @property
    def omitted(self) -> str | None:
        """The value that a sparse row means by leaving the attribute out."""
        return self.values[0] if self.values else "0" if self.is_numeric else None


def unquoted(token: str) -> str:
    if token[0] in "'\"":
        return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])
    return token.replace("\\'", "'")


def tokens(where: str, line: str) -> list[str]:
    """A line's values, braces and commas, without its comment."""
    found = _TOKEN.findall(line)
    if found and found[-1][0] == "%":
        found.pop()
    if "'" in found or '"' in found:
        raise InputError(f"{where}: a quote is not closed.")
    return found


def parse_attribute(source: str, number: int, line: str) -> Attribute:
    where = f"{source}, line {number}"
    match = _ATTRIBUTE.fullmatch(line)
    if not match or not (kind := tokens(where, match[2])) or not unquoted(match[1]).strip():
        raise InputError(f'{where}: expected @attribute NAME TYPE or @data, but found "{line[:60]}".')
    name = unquoted(match[1])
    if kind[0] == "{" and kind[-1] == "}":
        return Attribute(name, number, False, [unquoted(token) for token in kind[1:-1] if token != ","])
    if kind[0].lower() not in _TYPES:
        raise InputError(f'{where}: "{name}" must be numeric, string, date or {{a, b}}, not "{match[2][:60]}".')
    return Attribute(name, number, _TYPES[kind[0].lower()], None)


class _LabelCollector:
    def __init__(self, source: str) -> None:
        self.source, self.depth = source, 0
        self.names: list[str] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.depth += 1
        if self.depth > limits.XML_DEPTH:
            raise LimitError(f"{self.source} nests more than {limits.XML_DEPTH} deep.")
        if tag.rpartition("}")[2] == "label" and "name" in attributes:
            self.names.append(attributes["name"])

    def end(self, tag: str) -> None:
        self.depth -= 1


def _xml_labels(path: Path) -> list[str]:
    from defusedxml import DefusedXmlException, ElementTree

    collector = _LabelCollector(path.name)
    try:
        parser = ElementTree.XMLParser(target=collector)
        parser.feed(read_text(File(path), None).lstrip())
        parser.close()
    except DefusedXmlException:
        raise InputError(f"{path.name} declares XML entities, which mlsql does not expand.") from None
    except ParseError as error:
        raise InputError(f"{path.name} is not well-formed XML: {error}.") from None
    if not collector.names:
        raise InputError(f'{path.name} has no <label name="…"> element.')
    return collector.names


def _xml_beside(file: File) -> Path | None:
    """The XML file whose stem is the longest start of this file's: birds.xml for birds-train.arff."""
    stem = file.stem.casefold()
    beside = [path for path in file.path.parent.iterdir() if path.suffix.lower() == ".xml"]
    fitting = [path for path in beside if re.match(re.escape(path.stem.casefold()) + r"($|[\W_\d]|train|test)", stem)]
    return max(fitting, key=lambda path: len(path.stem), default=None)


def find_labels(
    file: File, relation: tuple[int, str], attributes: list[Attribute], options: ReadOptions
) -> tuple[list[str], str]:
    """The names of the label attributes in declared order, and where that knowledge came from.

    The XML outranks -C, since MULAN's copies of MEKA files keep the -C but move the labels.
    """
    names = [attribute.name for attribute in attributes]
    xml = options.xml or (options.labels if str(options.labels).lower().endswith(".xml") else None)
    if options.labels is not None and not xml:
        return select_columns(file.name, names, options.labels, "labels"), ""
    path = Path(str(xml)) if xml else _xml_beside(file)
    if path is None and (meka := re.search(r"-[Cc]\s+(-?\d{1,9})", relation[1])):
        count = int(meka[1])
        if not 0 < abs(count) <= len(names):
            raise InputError(
                f"{file.name}, line {relation[0]}: the relation says -C {count}, but there are {len(names)} attributes."
            )
        return names[:count] if count > 0 else names[count:], f"from -C {count} in the relation's name"
    if path is None:
        return [], ""
    known = set(names)
    listed = {name if name in known else name.replace("\\'", "'") for name in _xml_labels(path)}
    if unknown := sorted(listed - known):
        raise InputError(f"{path.name} names labels that {file.name} does not declare: {listing(unknown)}.")
    return [name for name in names if name in listed], f"from {path.name}"
