"""Imports point one way: cli → the public classes → loading, ways out and UDFs → readers → the engine."""

import ast
from pathlib import Path

import pytest

import mlsql

PACKAGE = Path(mlsql.__file__).parent
BASE = {"arrays", "errors", "limits", "messages", "parallel", "quoting", "version"}
SQL = BASE | {"engine", "library", "measures", "catalog"}
MAY_IMPORT = {
    "udfs": BASE,
    "charts": BASE,
    "readers": SQL,
    "text": SQL,
    "loading": SQL | {"readers", "text"},
    "engine.py": SQL | {"udfs"},
    "catalog.py": SQL,
    "library.py": SQL,
}


def imported(path):
    nodes = [node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.ImportFrom)]
    names = [f"{node.module}.{alias.name}".split(".") for node in nodes for alias in node.names]
    return {parts[1] for parts in names if parts[0] == "mlsql"}


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_lower_layers_know_nothing_of_higher_ones(part):
    files = [*PACKAGE.glob(f"{part}/*.py")] or [PACKAGE / part]
    assert set().union(*map(imported, files)) - {part} <= MAY_IMPORT[part]


def test_only_the_entry_point_imports_the_commands():
    users = [path.name for path in PACKAGE.rglob("*.py") if path.parent.name != "cli" and "cli" in imported(path)]
    assert users == ["__main__.py"]
