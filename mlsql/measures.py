"""Reads sql/similarity/measures.sql as a catalogue, and writes the SQL that follows from it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from mlsql.quoting import literal

MEASURES_FILE = "measures.sql"
_TRAITS = re.compile(r"(similarity|distance), (\S+) to (\S+), (a?symmetric)(?:, also (.*))?")
_CELLS = "a, b, c, d"
_LIST_HELP = """Every measure of how two labels go together: its other names, kind, formula, range and symmetry.
In the formulas, a counts instances with both labels, b those with x only, c those with y only, d those with neither.

  FROM ml_measures() WHERE kind = 'distance';"""


@dataclass(frozen=True)
class Measure:
    name: str
    kind: str
    formula: str = "a Python function"
    minimum: float | None = None
    maximum: float | None = None
    is_symmetric: bool | None = None
    aliases: tuple[str, ...] = ()

    @classmethod
    def parse(cls, macro: str, comment: str, formula: str) -> "Measure":
        kind, low, high, symmetry, aliases = _TRAITS.findall(comment)[0]
        minimum, maximum = (None if "inf" in end else float(end) for end in (low, high))
        return cls(
            macro[3:],
            kind,
            " ".join(formula.split()),
            minimum,
            maximum,
            symmetry == "symmetric",
            tuple(aliases.split()),
        )

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, *self.aliases)

    @property
    def call(self) -> str:
        return f"ml_{self.name}({_CELLS})"

    @property
    def range(self) -> str:
        ends = [("-∞", self.minimum), ("∞", self.maximum)]
        return " to ".join(open_end if end is None else f"{end:g}" for open_end, end in ends)

    @property
    def shown_formula(self) -> str:
        return re.sub(r"\b_?ml_", "", self.formula).replace(f"({_CELLS})", "")

    def _body(self) -> str:
        guarded = re.sub(r"\b(ln|sqrt)\(", r"_ml_\1(", self.formula)
        summed = re.sub(r"\bn\b", "(a + b + c + d)", guarded)
        return "_ml_finite(" + re.sub(r"\b[abcd]\b", r"\g<0>::DOUBLE", summed) + ")"

    def definitions(self) -> Iterator[tuple[str, str, str, str]]:
        """The name, parameters, body and help of the measure's macro and of each alias."""
        text = f"A {self.kind} of two labels, from {self.range}: {self.shown_formula}. NULL where undefined."
        yield f"ml_{self.name}", _CELLS, self._body(), text
        for alias in self.aliases:
            yield f"ml_{alias}", _CELLS, self.call, f"Another name for ml_{self.name}. {text}"

    def row(self) -> str:
        bounds = [f"{'NULL' if end is None else end}::DOUBLE" for end in (self.minimum, self.maximum)]
        texts = map(literal, [self.kind, self.shown_formula, self.range, self.is_symmetric])
        return f"({literal(self.name)}, {literal(self.aliases)}::VARCHAR[], {', '.join([*texts, *bounds])})"


def names_by_kind(measures: list[Measure]) -> str:
    """The body of a macro of `of_kind` that lists the names of that kind."""
    lists = [
        literal([name for measure in measures if measure.kind == kind for name in measure.names])
        for kind in ("distance", "similarity")
    ]
    return f"CASE WHEN of_kind = 'distance' THEN {lists[0]}::VARCHAR[] ELSE {lists[1]}::VARCHAR[] END"


def catalogue_definitions(measures: list[Measure]) -> Iterator[tuple[str, str, str, str]]:
    for measure in measures:
        yield from measure.definitions()
    yield "_ml_built_in_measures", "of_kind", names_by_kind(measures), ""
    rows = ",\n".join(measure.row() for measure in measures)
    listing = (
        f'TABLE\nFROM (VALUES\n{rows}\n) AS listed (name, aliases, kind, formula, "range", is_symmetric, minimum, '
        "maximum)\n"
        "UNION ALL BY NAME\nSELECT unnest(_ml_registered_measures(kind)) AS name, kind\n"
        "FROM (VALUES ('similarity'), ('distance')) AS kinds (kind)"
    )
    yield "ml_measures", "", listing, _LIST_HELP
