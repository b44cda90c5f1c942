"""What each published column means. The words are in glossary.toml."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

SOURCE_COLUMN = "A column of the source, as it was loaded."
SAVED_COLUMN = "A column of the saved result."


@cache
def _glossary() -> dict[str, Any]:
    return tomllib.loads((files("mlsql.publish") / "glossary.toml").read_text("utf-8"))


def columns(kind: str, view: str) -> dict[str, str]:
    """The descriptions of the columns that mlsql computes for a view. Empty for a view that the glossary lacks."""
    glossary = _glossary()
    entry = dict(glossary.get(kind, {}).get(view) or glossary["any"].get(view, {}))
    shared = {name: text for group in entry.pop("_with", []) for name, text in glossary["groups"][group].items()}
    return shared | entry
