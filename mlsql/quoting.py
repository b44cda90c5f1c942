"""Turns names and values into SQL text. Nothing a user supplies reaches SQL by another way."""

import numbers
import os
from collections.abc import Mapping

from mlsql.errors import InputError


class Sql(str):
    """Text that is already SQL, and is passed on unquoted."""


class Inlined(str):
    """A relation's query that is cheaper to run again wherever it is read than to hold in memory."""


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""').replace("\0", "") + '"'


def literal(value: object) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, Sql):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return f"'{float(value)!r}'::DOUBLE"
    if isinstance(value, str | os.PathLike):
        return "'" + str(value).replace("'", "''").replace("\0", "' || chr(0) || '") + "'"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(literal, value)) + "]"
    raise InputError(f"{value!r} cannot be used as an option: give text, a number or a list of them.")


def call(macro: str, *arguments: object, **options: object) -> Sql:
    """The query that calls a table macro."""
    named = [f"{identifier(name)} := {literal(value)}" for name, value in options.items()]
    return Sql(f"FROM {macro}({', '.join([*map(literal, arguments), *named])})")


def with_relations(relations: Mapping[str, str], query: str) -> Sql:
    """The query, preceded by the named relations that it reads."""
    definitions = ",\n".join(
        f"{name} AS {'NOT MATERIALIZED ' * isinstance(body, Inlined)}({body})" for name, body in relations.items()
    )
    return Sql(f"WITH {definitions}\n{query}" if relations else query)
