import csv
import io
import json

import openpyxl
import pyarrow.parquet as pq

import mlsql

RECIPES = mlsql.sample("recipes")


def test_flags(cli, shared):
    printed = " ".join(cli("profile", shared / "data/mulan/flags.arff").split())
    assert "194 instances, 7 labels, 54 labelsets" in printed
    assert "24 unique (44.4%) and 30 repeated (55.6%). Repeated labelsets occur from 2 to 27 times" in printed
    assert "1 with a single label" in printed


def test_several_files_give_a_row_each_or_one_dataset(cli, shared):
    files = [shared / f"data/mulan/flags-{part}.arff" for part in ("train", "test")]
    rows = json.loads(cli("profile", *files, "--format", "json"))
    assert [(row["dataset"], row["instances"]) for row in rows] == [("flags_train", 129), ("flags_test", 65)]
    [row] = json.loads(cli("profile", *files, "--combine", "--format", "json"))
    assert (row["instances"], row["labelsets"]) == (194, 54)


def test_formats(cli, tmp_path, recipes):
    show = ("profile", RECIPES, "--show", "label_stats")
    assert json.loads(cli(*show, "--format", "json"))[0]["frequency"] == recipes.label_stats().rows()[0]["frequency"]
    assert len(list(csv.DictReader(io.StringIO(cli(*show, "--format", "csv"))))) == 10
    assert cli(*show, "--format", "markdown").startswith("| label | frequency |")
    assert r"scumble\_cv" in cli(*show, "--format", "latex")
    cli(*show, "-o", tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").num_rows == 10
    cli(*show, "-o", tmp_path / "out.xlsx")
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active.max_row == 11


def test_load_query_list_and_drop(cli, tmp_path):
    db = ("--db", tmp_path / "work.duckdb")
    cli("load", "labels", RECIPES, *db)
    assert "--replace" in cli("load", "labels", RECIPES, *db, status=1)
    cli("load", "labels", RECIPES, *db, "--append")
    assert cli("query", "SELECT instances FROM ml_recipes.summary", *db, "--format", "csv") == "instances\n480\n"
    assert "480 instances" in cli("profile", db[1])
    assert "ml_recipes" in cli("list", *db)
    cli("drop", "recipes", *db)
    assert "ml_recipes" not in cli("list", *db)


def test_an_output_never_replaces_an_input(cli, write):
    path = write("t.csv", "tags\na|b\n")
    assert "would be overwritten" in cli("profile", path, "-o", path, status=1)
    assert path.read_text() == "tags\na|b\n"


def test_bad_input_gets_one_line(cli, tmp_path):
    assert cli("profile", tmp_path / "none.csv", status=1).startswith("mlsql: There is no file")
    assert 'Did you mean "labelsets"' in cli("profile", RECIPES, "--show", "labelset", status=1)
    assert "--nope" in cli("profile", RECIPES, "--nope", status=2)
    assert "no database" in cli("query", "SELECT 1", "--db", tmp_path / "none.duckdb", status=1)
    assert not list(tmp_path.iterdir())
