import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from helpers import assert_same_rows, column, label_lists, one

import mlsql

OWN_OBJECTS = "SELECT count(*) FROM duckdb_functions() WHERE database_name = current_database() AND NOT internal"


def test_replace_append_list_and_drop(db):
    dataset = db.load_labels({"tags": ["b|d"], "n": [1]}, name="My Films")
    with pytest.raises(mlsql.Error, match="--replace"):
        db.load_labels([["x"]], name="my_films")
    dataset.append({"tags": ["a|d", "c"], "n": [1.5, 2], "note": ["x", "y"]})
    assert label_lists(dataset) == [["b", "d"], ["a", "d"], ["c"]]
    assert column(db.sql("FROM ml_my_films.instances ORDER BY 1"), "n") == [1, 1.5, 2]
    assert db.datasets().rows() == [{"name": "my_films", "kind": "labels", "schema": "ml_my_films", "rows": 3}]
    db.load_labels([["x"]], name="my_films", replace=True)
    assert column(db.summaries(), "instances") == [1]
    db.drop("my_films")
    with pytest.raises(mlsql.Error, match="no dataset"):
        db["my_films"]


@pytest.mark.parametrize("mode", ["replace", "append"])
def test_a_failed_load_loses_nothing(tmp_path, write, mode):
    with mlsql.connect(tmp_path / "work.duckdb") as db:
        db.load_labels([["a"], ["b"]], name="t")
        with pytest.raises(mlsql.Error, match="line 3"):
            db.load_labels(
                [write("good.csv", "tags\nz\n"), write("bad.csv", "n,tags\n1,a\n2,b,c\n")], name="t", **{mode: True}
            )
        assert column(db.sql("FROM ml_t.label_stats"), "label") == ["a", "b"]


def test_views_open_in_stock_duckdb_and_follow_the_base_tables(tmp_path):
    with mlsql.connect(tmp_path / "recipes.duckdb") as db:
        dataset = db.load_labels(mlsql.sample("recipes"))
        views, expected = dataset.view_names(), dataset.summary().rows()
    renamed = shutil.move(tmp_path / "recipes.duckdb", tmp_path / "moved.duckdb")
    with duckdb.connect() as stock:
        stock.execute(f"ATTACH '{renamed}' AS other")
        assert one(stock.sql("FROM other.ml_recipes.summary")) == pytest.approx(expected[0])
        for view in views:
            stock.sql(f"FROM other.ml_recipes.{view}").fetchall()
        stock.execute("DELETE FROM other.ml_recipes._instances WHERE instance_id >= 10")
        assert one(stock.sql("FROM other.ml_recipes.summary"))["instances"] == 10


def test_an_adopted_connection_is_left_as_it_was_until_a_load(tmp_path):
    path = str(tmp_path / "mine.duckdb")
    with duckdb.connect(path) as mine:
        mine.execute("CREATE TABLE t AS SELECT 'a|b' AS tags")
        settings = mine.sql("SELECT name, value FROM duckdb_settings()").fetchall()
        mlsql.connect(mine)
        with mlsql.connect(mine) as db:
            assert column(mine.sql("FROM ml_label_stats('t', 'tags')"), "label") == ["a", "b"]
            assert mine.sql("SELECT name, value FROM duckdb_settings()").fetchall() == settings
            assert mine.sql(OWN_OBJECTS).fetchall() == [(0,)]
            db.load_labels("t")
    with duckdb.connect(path, read_only=True) as mine:
        assert one(mine.sql("FROM ml_t.summary"))["labels"] == 2
        assert (
            "irlbl"
            in mine.sql("SELECT comment FROM duckdb_functions() WHERE function_name = 'ml_label_stats'").fetchall()[0][
                0
            ]
        )


def test_the_users_open_transaction_survives():
    mine = duckdb.connect()
    mine.execute("BEGIN; CREATE TABLE t AS SELECT 'a' AS tags")
    db = mlsql.connect(mine)
    with pytest.raises(mlsql.Error, match="Commit or roll back"):
        db.load_labels("t")
    mine.execute("COMMIT")
    assert one(db.load_labels("t").summary())["instances"] == 1


def test_the_users_objects_are_never_dropped(db):
    db.sql("CREATE SCHEMA ml_mine; CREATE TABLE ml_mine.t AS SELECT 1 AS x")
    with pytest.raises(mlsql.Error, match="not mlsql's"):
        db.load_labels([["a"]], name="mine", replace=True)
    db.load_labels([["a"]])
    db.sql("CREATE TABLE ml_data.notes AS SELECT 1 AS x")
    db.load_labels([["b"]], replace=True)
    db.drop("data")
    assert db.sql("FROM ml_data.notes").rows() == [{"x": 1}]


def test_stale_macros_and_views_are_rebuilt_and_a_newer_format_is_refused(tmp_path):
    path = tmp_path / "work.duckdb"
    with mlsql.connect(path) as db:
        db.load_labels([["a"]])
        db.sql("CREATE OR REPLACE MACRO _ml_div(top, bottom) AS -1; UPDATE _mlsql.format SET stamp = 'old'")
    with mlsql.connect(path, read_only=True) as db:
        assert one(db["data"].label_stats())["share"] == 1
    mlsql.connect(path).close()
    with duckdb.connect(str(path)) as stock:
        assert one(stock.sql("FROM ml_data.label_stats"))["share"] == 1
        stock.execute("UPDATE _mlsql.format SET version = 99")
    with pytest.raises(mlsql.Error, match="newer mlsql"):
        mlsql.connect(path)


def test_result_forms(db):
    result = db.load_labels([["a", "b"], ["a"]]).label_stats()
    assert result.df()["label"].tolist() == result.pl()["label"].to_list() == ["a", "b"]
    assert duckdb.sql("SELECT sum(frequency) FROM result").fetchall() == [(3,)]
    assert_same_rows(db.sql(result.sql), result)
    result.save("kept")
    assert_same_rows(db.sql("FROM kept; -- all"), result)
    with pytest.raises(mlsql.Error, match="replace=True"):
        result.save("kept")
    assert "frequency" in repr(result) and "<table>" in result._repr_html_()
    with pytest.raises(mlsql.Error, match="nowhere"):
        db.sql("FROM nowhere")


def test_the_printed_macros_run_in_the_stock_shell_on_a_read_only_file(tmp_path, cli):
    with mlsql.connect(tmp_path / "t.duckdb") as db:
        db.sql("CREATE TABLE t AS SELECT 'a|b' AS tags")
    script = cli("macros", "--temp") + "SELECT label FROM ml_label_stats('t', 'tags');"
    shell = [Path(sys.executable).with_name("duckdb"), "-readonly", "-bail", "-csv", tmp_path / "t.duckdb"]
    assert subprocess.run(shell, input=script, capture_output=True, text=True, check=True).stdout.split() == [
        "label",
        "a",
        "b",
    ]


def test_a_private_database_is_empty_whatever_the_last_one_held():
    def leftovers():
        db = mlsql.connect()
        assert list(db) == []
        tables = "SELECT table_name FROM information_schema.tables"
        return db.sql(
            f"{tables} UNION ALL SELECT name FROM duckdb_settings() WHERE name = 'threads' AND value = '77'"
        ).rows()

    for use in (
        lambda db: db.load_labels([["a"]]),
        lambda db: db.load_labels([["a"], ["b"]]).split(2).summary().rows(),
        lambda db: db.load_labels([["a"]]) and db.sql("FROM ml_data.summary").rows(),
        lambda db: db.load_labels([["a"]]).summary().save("mine"),
        lambda db: db.sql("CREATE TEMP TABLE mine AS SELECT 1; SET threads = 77"),
        lambda db: db.connection.execute("CREATE TABLE mine AS SELECT 1"),
    ):
        use(mlsql.connect())
        assert leftovers() == []
    mlsql.connect(threads=77)
    assert leftovers() == []


def test_a_result_keeps_its_private_database():
    first = mlsql.load_labels([["a"]]).label_stats()
    assert column(mlsql.load_labels([["b"]]).label_stats(), "label") == ["b"]
    assert column(first, "label") == ["a"]


@pytest.mark.parametrize("mode", ["replace", "append"])
def test_a_failed_load_into_memory_loses_nothing(db, mode):
    before = db.load_labels({"id": [1], "tags": ["a"]}, id="id").settings
    with pytest.raises(mlsql.Error, match="more than once"):
        db.load_labels({"id": [2, 2], "tags": ["b", "c"], "text": ["x", "y"]}, id="id", **{mode: True})
    assert db["data"].settings == before
    assert column(db.sql("FROM ml_data.label_stats"), "label") == ["a"]
    assert column(db.sql("FROM _mlsql.datasets"), "name") == ["data"]
