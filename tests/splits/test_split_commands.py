import json
from collections import Counter

import mlsql

RECIPES = mlsql.sample("recipes")


def test_split_prints_the_assignment_that_python_gives(cli, recipes):
    printed = json.loads(cli("split", RECIPES, "--id", "id", "--folds", 3, "--seed", 4, "--format", "json"))
    assert printed == recipes.split(3, seed=4).rows()
    printed = json.loads(cli("split", RECIPES, "--sizes", "0.75,0.25", "--format", "json"))
    assert Counter(row["part"] for row in printed) == {"train": 180, "test": 60}
    assert "Name each part once" in cli("split", RECIPES, "--sizes", "a=0.5,a=0.5", status=1)


def test_split_then_compare(cli, tmp_path):
    assert "Every part has every label" in cli("split", RECIPES, "--sizes", "a=.8,b=.2", "--write-parts", tmp_path)
    printed = cli("compare", tmp_path / "a.csv", tmp_path / "b.csv")
    assert "a (192 rows) against b (48 rows)" in printed
    assert "Share differs for 0 of 10 labels" in printed


def test_inputs_are_never_overwritten(cli, write, tmp_path):
    source = write("train.csv", RECIPES.read_bytes())
    for arguments in (
        ("split", source, "--sizes", "0.5,0.5", "--write-parts", tmp_path, "--replace"),
        ("split", tmp_path / "*.csv", "-o", source),
        ("compare", RECIPES, source, "-o", source),
    ):
        assert "is an input" in cli(*arguments, status=1)
    assert source.read_bytes() == RECIPES.read_bytes()


def test_compare_flags(cli, shared):
    files = [shared / f"data/mulan/flags-{part}.arff" for part in ("train", "test")]
    shifts = {row["label"]: row for row in json.loads(cli("compare", *files, "--format", "json"))}
    assert (shifts["red"]["share_a"], shifts["red"]["share_b"]) == (104 / 129, 49 / 65)


def test_compare_two_slices_of_a_database(cli, tmp_path):
    path = tmp_path / "work.duckdb"
    cli("load", "labels", RECIPES, "--db", path)
    arguments = ("--filter", "id <= 100", "--filter-b", "id > 100", "--show", "summaries", "--format", "json")
    assert [row["instances"] for row in json.loads(cli("compare", path, path, *arguments))] == [100, 140]
