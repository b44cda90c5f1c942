"""The manual's examples run, and nothing public is left out of it."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import mlsql
from mlsql import library
from mlsql.cli import COMMANDS

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|sh|sql)\n(.*?)^```", re.MULTILINE | re.DOTALL)
GENERATOR = runpy.run_path(str(ROOT / "docs/generate.py"))
EXAMPLE_TABLES = """
CREATE TABLE posts AS SELECT id, text AS body, language FROM recipes;
CREATE TABLE movies AS SELECT id, tags AS genres, text AS plot, year, id % 3 AS fold, id % 3 AS part FROM recipes;
CREATE TABLE counts AS FROM ml_term_frequencies('posts', 'id', 'body') WHERE document < 10;
CREATE TABLE runs AS FROM (VALUES ('cat', 'cat', 0.2, 0.7, 0.2, 0.1), ('dog', 'cat', 0.6, 0.5, 0.4, 0.1))
    t(actual, predicted, score, p_cat, p_dog, p_eel);
"""


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path, monkeypatch, db):
    shutil.copytree(ROOT / "datasets", tmp_path / "datasets")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    namespace = {}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(code, namespace)
        elif language == "sh":
            subprocess.run(["bash", "-euo", "pipefail", "-c", code], check=True, stdout=subprocess.DEVNULL)
        else:
            for statement in db.engine.statements(code):
                result = db.sql(statement.query)
                assert result is None or result.rows()


def test_every_public_macro_has_help_whose_example_runs(db):
    db.sql(f"CREATE TABLE recipes AS FROM '{mlsql.sample('recipes')}'; {EXAMPLE_TABLES}")
    for macro in (macro for macro in library.macros().values() if macro.is_public):
        example = macro.help.partition("\n\n")[2]
        assert macro.help and (f"{macro.name}(" in example or not macro.is_table), macro.name
        if example:
            assert db.sql(example).arrow().num_columns, macro.name


def test_generated_files_are_current():
    for path, text in GENERATOR["generated_files"]().items():
        assert path.read_text("utf-8") == text, f"Run python docs/generate.py: {path.name} is out of date"


def test_every_view_has_help_and_every_command_an_example():
    for dataset in GENERATOR["sample_datasets"]().values():
        assert [name for name in dataset.view_names() if not dataset.view(name).help] == []
    written = "".join(page.read_text("utf-8") for page in PAGES if page.name != "reference.md")
    assert [name for name in COMMANDS if f"mlsql {name} " not in written] == []


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
