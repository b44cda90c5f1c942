"""The SQL loader: reads the macros in `sql/`, with their help and what each one calls."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

from mlsql.measures import MEASURES_FILE, Measure, catalogue_definitions
from mlsql.quoting import literal
from mlsql.version import VERSION

_DEFINITION = re.compile(r"^((?:--.*\n)*)CREATE MACRO (\w+)\(((?s:.*?))\) AS\s([^;]*(?:;(?!$)[^;]*)*);$", re.MULTILINE)
_HEADER = re.compile(r"(?:--.*\n)*")
_NAME = re.compile(r"\b_?ml_\w+")
_COMMENT_LINE = re.compile(r"^ *--.*\n", re.MULTILINE)
UDF_PREFIX = "_ml_udf_"


@dataclass(frozen=True)
class Macro:
    name: str
    parameters: str
    body: str
    help: str
    family: str
    file: str

    @property
    def is_table(self) -> bool:
        return self.body.startswith("TABLE")

    @property
    def is_public(self) -> bool:
        return not self.name.startswith("_")

    @cached_property
    def mentions(self) -> list[str]:
        """The macros and UDFs that the definition names."""
        names = dict.fromkeys(_NAME.findall(self.body))
        return [name for name in names if name != self.name and (name in macros() or name.startswith(UDF_PREFIX))]

    @cached_property
    def needs_python(self) -> bool:
        return any(name.startswith(UDF_PREFIX) or macros()[name].needs_python for name in self.mentions)

    def definition(self, temporary: bool) -> str:
        """The statements that create the macro and attach its help."""
        kind, name = ("TEMP MACRO", self.name) if temporary else ("MACRO", f"main.{self.name}")
        statements = f"CREATE OR REPLACE {kind} {name}({self.parameters}) AS {self.body};\n"
        if self.is_public:
            statements += f"COMMENT ON MACRO {'TABLE ' * self.is_table}{name} IS {literal(self.help)};\n"
        return statements


def _uncommented(comment: str) -> str:
    return "\n".join(line[3:] for line in comment.splitlines())


def prose(help_text: str) -> str:
    """Help without its examples, on one line."""
    return " ".join(help_text.split("\n\n")[0].split())


def _reading_source_first(body: str) -> str:
    """Binds the user's table outside the internal macros. It may be a view that calls them too, which DuckDB would
    otherwise take for recursion."""
    query = re.sub(r"\btbl\b", "'_ml_source'", body.removeprefix("TABLE"))
    return f"TABLE\nWITH _ml_source AS NOT MATERIALIZED (FROM query(_ml_from_text(tbl)))\nFROM ({query}\n)"


@cache
def _written_macros() -> list[Macro]:
    """The macros as the files have them. Help is the comment above a macro, or else its file's header."""
    found = []
    for family in sorted((entry for entry in files("mlsql.sql").iterdir() if entry.is_dir()), key=str):
        for file in sorted((entry for entry in family.iterdir() if entry.name.endswith(".sql")), key=str):
            text = file.read_text("utf-8")
            header = _HEADER.findall(text)[0]
            for comment, name, parameters, body in _DEFINITION.findall(text):
                code, help_text = _COMMENT_LINE.sub("", body).strip(), _uncommented(comment or header)
                if name.startswith("ml_") and parameters.lstrip().startswith("tbl"):
                    code = _reading_source_first(code)
                found.append(Macro(name, " ".join(parameters.split()), code, help_text, family.name, file.name))
    return found


@cache
def measures() -> list[Measure]:
    return [
        Measure.parse(macro.name, macro.help, macro.body) for macro in _written_macros() if macro.file == MEASURES_FILE
    ]


@cache
def macros() -> dict[str, Macro]:
    """Every macro by name."""
    derived = [Macro(*definition, "similarity", MEASURES_FILE) for definition in catalogue_definitions(measures())]
    return {macro.name: macro for macro in [*_written_macros(), *derived]}


def with_callees(names: Iterable[str]) -> list[Macro]:
    """The named macros and all that they call, callees first."""
    ordered: dict[str, Macro] = {}

    def visit(name: str) -> None:
        if name in macros() and name not in ordered:
            for callee in macros()[name].mentions:
                visit(callee)
            ordered[name] = macros()[name]

    for name in names:
        visit(name)
    return list(ordered.values())


def needed_by(query: str) -> list[Macro]:
    """The macros that a query calls, including the formulas that it or a default chooses by name."""
    called = with_callees(_NAME.findall(query.lower()))
    quoted = re.findall(r"'(\w+)'", query.lower() + "".join(macro.parameters for macro in called))
    return with_callees([*(f"ml_{word}" for word in quoted), *(macro.name for macro in called)])


def pure_sql() -> list[Macro]:
    return [macro for macro in with_callees(macros()) if not macro.needs_python]


def script(temporary: bool = False) -> str:
    """The macros that need no Python, as one script for a stock DuckDB client."""
    heading = f"-- mlsql {VERSION}: the macros that need no Python. Generated by `mlsql macros`; edit sql/ instead.\n"
    return "\n".join([heading, *(macro.definition(temporary) for macro in pure_sql())])


@cache
def stamp() -> str:
    """Changes whenever the stored macros and views must be rebuilt."""
    return f"{VERSION}+{hashlib.sha256(script().encode()).hexdigest()[:12]}"
