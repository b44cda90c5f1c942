import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

import mlsql

OLD_CLIENTS = [folder for folder in os.environ.get("MLSQL_OLD_DUCKDBS", "").split(":") if folder]
INSTANCES = "SELECT instances FROM ml_pets.summary"
MACRO_QUERIES = [
    "WITH t AS (SELECT unnest(['a|b', 'a']) AS tags) SELECT frequency FROM ml_label_stats('t', 'tags')",
    "SELECT ml_jaccard(1, 1, 2, 9)",
    "SELECT comment LIKE 'How frequent%' FROM duckdb_functions() WHERE function_name = 'ml_label_stats'",
]
MACRO_ANSWERS = [[[2], [1]], [[0.25]], [[True]]]


@pytest.fixture(scope="module")
def published(samples, tmp_path_factory):
    """By the command itself, in a process of its own."""
    path = tmp_path_factory.mktemp("published") / "bi.duckdb"
    subprocess.run([sys.executable, "-m", "mlsql", "publish", samples, path], check=True, capture_output=True)
    return path


def value(path, query):
    with duckdb.connect(path, read_only=True) as reader:
        return reader.execute(query).fetchone()[0]


def ask_old_client(folder, path, queries):
    script = (
        "import duckdb, json, sys\n"
        "assert duckdb.__file__.startswith(sys.argv[1]), duckdb.__file__\n"
        "connection = duckdb.connect(sys.argv[2], read_only=True)\n"
        "print(json.dumps([connection.execute(query).fetchall() for query in sys.argv[3:]]))"
    )
    folder = os.path.abspath(folder)
    command, environment = [sys.executable, "-c", script, folder, path, *queries], os.environ | {"PYTHONPATH": folder}
    child = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert child.returncode == 0, child.stderr
    return json.loads(child.stdout)


@pytest.mark.parametrize("folder", OLD_CLIENTS or [None])
def test_older_clients_read_a_loaded_file_and_a_published_one(folder, samples, published):
    if folder is None:
        pytest.skip("MLSQL_OLD_DUCKDBS names no folder with an older DuckDB")
    with mlsql.connect(samples, read_only=True) as database:
        sizes = {
            f"ml_{name}.{view}": len(database[name].view(view).arrow())
            for name in database
            for view in database[name].view_names()
        }
    assert list(map(len, ask_old_client(folder, samples, [f"FROM {view}" for view in sizes]))) == list(sizes.values())
    queries = ["SELECT instances FROM ml_recipes.summary", "FROM ml_recipes.labelsets", *MACRO_QUERIES]
    instances, labelsets, *answers = ask_old_client(folder, published, queries)
    assert (instances, len(labelsets), answers) == ([[240]], sizes["ml_recipes.labelsets"], MACRO_ANSWERS)


def test_the_stock_shell_reads_tables_macros_and_comments(published):
    shell = shutil.which("duckdb", path=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    comment = "SELECT comment LIKE 'How frequent%' FROM duckdb_tables() WHERE table_name = 'label_stats'"
    queries = ";".join(["SELECT instances FROM ml_recipes.summary", comment, *MACRO_QUERIES])
    printed = subprocess.check_output([shell, "-readonly", "-csv", "-noheader", published, queries], text=True)
    assert printed.split() == ["240", "true", "2", "1", "0.25", "true"]


def test_the_file_holds_no_base_table(published):
    assert value(published, "SELECT count(*) FROM duckdb_tables() WHERE starts_with(table_name, '_')") == 0


@pytest.mark.parametrize("read_only", [True, False])
def test_an_open_dashboard_neither_blocks_a_refresh_nor_breaks(db, pets, tmp_path, hold, read_only):
    db.publish(path := tmp_path / "bi.duckdb")
    ask = hold(path, read_only)
    db.load_labels([["cat"]], name="pets", replace=True)
    db.publish(path)
    assert (ask(INSTANCES), value(path, INSTANCES)) == ("3", 1)
    assert list(tmp_path.iterdir()) == [path]


def test_a_killed_publish_leaves_the_old_file(db, pets, tmp_path, kill_a_publish):
    db.publish(path := tmp_path / "bi.duckdb")
    before = path.read_bytes()
    kill_a_publish(path)
    assert list(tmp_path.glob(".mlsql-*.duckdb")), "it was killed before it began to write"
    assert path.read_bytes() == before
    assert value(path, INSTANCES) == 3


def test_only_a_published_file_is_replaced(db, pets, samples, published, tmp_path, write, cli):
    (link := tmp_path / "link.duckdb").symlink_to(samples)
    assert "is being published" in cli("publish", samples, link, status=1)
    with duckdb.connect(extended := shutil.copyfile(published, tmp_path / "extended.duckdb")) as connection:
        connection.execute("CREATE TABLE mine AS SELECT 1")
    write("busy.duckdb.wal", "changes")
    for path, message in [
        (samples, "did not publish it"),
        (write("notes.duckdb", "my notes"), "did not publish it"),
        (extended, 'would lose "main.mine"'),
        (shutil.copyfile(published, tmp_path / "busy.duckdb"), "unsaved changes"),
    ]:
        before = path.read_bytes()
        with pytest.raises(mlsql.InputError, match=message):
            db.publish(path)
        assert path.read_bytes() == before
