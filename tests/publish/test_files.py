"""Folders and workbooks."""

import csv
import datetime
import json

import openpyxl
import pyarrow.parquet as pq
import pytest
from helpers import column

import mlsql
from mlsql.publish import workbook


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*.*")}


def sheets(path):
    return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(path)}


def test_a_folder_of_parquet(db, pets, tmp_path):
    listed = db.publish(tmp_path / "new/out").rows()
    assert pq.read_table(tmp_path / "new/out/ml_pets/label_stats.parquet").to_pylist() == pets.label_stats().rows()
    assert {entry["location"]: entry["rows"] for entry in listed} == {
        path.relative_to(tmp_path / "new/out").as_posix(): pq.read_metadata(path).num_rows
        for path in contents(tmp_path)
    }


def test_a_formula_stays_text_in_csv(db, pets, tmp_path):
    db.sql("SELECT unnest([E'two\\nlines', NULL, '']) AS cell").save("lines")
    listed = db.publish(tmp_path, format="csv").rows()
    with open(tmp_path / "ml_pets/label_stats.csv") as file:
        assert [row["label"] for row in csv.DictReader(file)] == ["cat", "dog", "'=1+1"]
    assert {"location": "lines.csv", "rows": 3, "columns": 1} in listed


def test_a_refresh_removes_its_own_stale_files_and_no_others(db, pets, tmp_path, write):
    db.sql("SELECT 1").save("../escape")
    out, kept = tmp_path / "out", [write("out/notes.csv", "mine"), write("out/ml_pets/mine.parquet", "mine")]
    db.publish(out, raw=True)
    manifest = out / ".published.json"
    manifest.write_text(json.dumps([*json.loads(manifest.read_text()), "../outside.csv"]))
    kept.append(write("outside.csv", "mine"))
    listed = column(db.publish(out, format="csv"), "location")
    assert {path for path in tmp_path.rglob("*") if path.is_file()} == {
        *kept,
        manifest,
        *(out / name for name in listed),
    }
    assert "%2E%2E%2Fescape.csv" in listed


def test_a_file_of_the_users_is_not_overwritten(db, pets, tmp_path, write):
    mine = write("catalog.parquet", "mine")
    with pytest.raises(mlsql.InputError, match='"catalog.parquet", which mlsql did not publish'):
        db.publish(tmp_path)
    db.publish(book := tmp_path / "book.xlsx")
    db.publish(book)
    edited = openpyxl.load_workbook(book)
    edited.properties.lastModifiedBy = "An analyst"
    edited.save(book)
    before = contents(tmp_path)
    with pytest.raises(mlsql.InputError, match="last saved by another program"):
        db.publish(book)
    assert contents(tmp_path) == before
    assert mine.read_text() == "mine"


@pytest.mark.parametrize("target", ["out", "book.xlsx"])
def test_a_killed_publish_leaves_the_old_files(db, pets, tmp_path, kill_a_publish, target):
    db.publish(tmp_path / target)
    before = contents(tmp_path)
    kill_a_publish(tmp_path / target)
    assert before
    assert contents(tmp_path) == before


def test_a_workbook_has_the_catalog_first_and_a_sheet_for_each_table(db, pets, tmp_path):
    listed = db.publish(tmp_path / "book.xlsx").rows()
    book = sheets(tmp_path / "book.xlsx")
    assert [(name, len(rows) - 1) for name, rows in book.items()] == [
        (entry["location"], entry["rows"]) for entry in listed
    ]
    assert next(iter(book)) == "catalog"
    assert [row[:2] for row in book["pets.label_stats"]] == [
        ("label", "frequency"),
        ("cat", 2),
        ("dog", 2),
        ("=1+1", 1),
    ]


def test_cells_keep_their_meaning(db, tmp_path, caplog):
    texts = ["=1+1", "+1", "-a", "@b", "{=1}", "007", "http://example.com", "<r>a & b</r>"]
    tables = {
        "texts": db.sql(f'SELECT unnest({texts}) AS "=heading"'),
        "others": db.sql("SELECT 9007199254740993, 1.5, NULL, DATE '2020-01-02', ['a', 'é'], repeat('x', 40000)"),
    }
    workbook.write_workbook(tmp_path / "book.xlsx", tables)
    cells = [cell for (cell,) in openpyxl.load_workbook(tmp_path / "book.xlsx")["texts"]]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in ["=heading", *texts]]
    others = sheets(tmp_path / "book.xlsx")["others"][1]
    assert others == ("9007199254740993", 1.5, None, datetime.datetime(2020, 1, 2), '["a", "é"]', "x" * 32766 + "…")
    assert "shortened 1 cell" in caplog.text


def test_rows_past_the_limit_go_on_further_sheets(db, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 3)
    workbook.write_workbook(tmp_path / "book.xlsx", {"n": db.sql("FROM range(5)"), "full": db.sql("FROM range(2)")})
    assert {name: [cell for (cell,) in rows] for name, rows in sheets(tmp_path / "book.xlsx").items()} == {
        "n": ["range", 0, 1],
        "n (2)": ["range", 2, 3],
        "n (3)": ["range", 4],
        "full": ["range", 0, 1],
    }
    assert "runs over 3 sheets" in caplog.text


def test_sheet_names_are_made_legal_and_distinct(db, tmp_path):
    names = ["a/b", "A:B", *(f"a_long_dataset_{part}.instance_label_counts" for part in ("train", "test"))]
    workbook.write_workbook(tmp_path / "book.xlsx", {name: db.sql(f"SELECT '{name}'") for name in names})
    book = sheets(tmp_path / "book.xlsx")
    assert [rows[1][0] for rows in book.values()] == names
    assert list(book)[:3] == ["a_b", "A_B (2)", "a_long_da…instance_label_counts"]
