import os
from pathlib import Path

import duckdb
import pytest

import mlsql
from mlsql import library
from mlsql.cli import main

pytest.register_assert_rewrite("helpers")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"A skip is a failure under CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the public data and reference values are not in ../shared")
    return SHARED


@pytest.fixture
def db():
    with mlsql.connect() as database:
        yield database


@pytest.fixture(scope="session")
def _stock_database():
    connection = duckdb.connect()
    connection.execute(library.script())
    return connection


@pytest.fixture
def stock(_stock_database):
    """Plain DuckDB with the printed macros and no Python behind them. Tests keep their tables TEMP."""
    with _stock_database.cursor() as cursor:
        yield cursor


@pytest.fixture
def write(tmp_path):
    def write_file(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write_file


@pytest.fixture
def cli(capsys):
    """Runs a command in this process, and gives what it printed."""

    def run(*arguments, status=0):
        capsys.readouterr()
        code = main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert code == status, printed.err
        return printed.out if status == 0 else printed.err

    return run


@pytest.fixture(scope="session")
def flags(shared):
    return mlsql.load_labels(shared / "data/mulan/flags.arff")


@pytest.fixture(scope="session")
def recipes():
    return mlsql.load_labels(mlsql.sample("recipes"), id="id")
