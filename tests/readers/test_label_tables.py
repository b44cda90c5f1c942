import bz2
import gzip
import json

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.sparse
from helpers import column, label_lists, one

import mlsql

LISTS = [["a", "b"], [], ["b"], ["a", "b"]]
ONE_HOT = np.array([[1, 1], [0, 0], [0, 1], [1, 1]])
CSV = "title,tags\nw,a|b\nx,\ny,b\nz,b|a\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", CSV + "\n"),
        ("t.tsv", CSV.replace(",", "\t").replace("|", ", ")),
        ("t.csv.gz", gzip.compress(CSV.encode(), mtime=0)),  # a time in the test's id would differ between workers
        ("t.csv.bz2", bz2.compress(CSV.encode())),
        ("t.csv", "labels\na|b\n\nb\n a | b |a\n\n"),
        ("t.csv", "stuff\na; b\n\nb\nb;a\n"),
        ("t.csv", 'n,terms\n1,"[\'a\', \'b\']"\n2,[]\n3,[\'b\']\n4,"[""a"",""b""]"\n'),
        ("t.csv", '"","a","b"\n"1",1,1\n"2",0,0\n"3",0,1\n"4",1,1\n'),
        ("t.csv", "size,a,b\n7.5,1.0,TRUE\n3,0.0,FALSE\n9,0.0,TRUE\n4,1.0,TRUE\n"),
        ("t.csv", "name,a,b\nw,1,1\nx,,\ny,,1\nz,1,1\n"),
        ("t.jsonl", '{"tags": ["a", "b"]}\n{}\n{"tags": ["b"]}\n{"tags": ["b", "a"]}\n'),
        ("t.jsonl", '{"tags": ["a", "b"]}\n{"tags": null}\n{"tags": "b"}\n{"tags": ["b", "a"]}\n'),
        ("t.jsonl", '{"m": {"a": 1, "b": 1}}\n{"m": {"a": 0}}\n{"m": {"b": 1}}\n{"m": {"b": 1, "a": 1}}\n'),
        ("t.json", json.dumps([{"tags": labels} for labels in LISTS], indent=1)),
        ("t.json", json.dumps(LISTS)),
        ("t.txt", "__label__a __label__b one\ntwo\nthree __label__b\n__label__b __label__a four\n\n"),
    ],
)
def test_files_load_with_no_options(write, name, content):
    assert label_lists(mlsql.load_labels(write(name, content))) == LISTS


@pytest.mark.parametrize(
    "source",
    [
        lambda: LISTS,
        lambda: [set(labels) or None for labels in LISTS],
        lambda: ["a|b", None, "b", "b|a"],
        lambda: pd.Series(LISTS),
        lambda: pd.DataFrame({"tags": LISTS, "mixed": [1, "x", None, 2.5]}),
        lambda: pd.DataFrame({"tags": pd.Categorical(["a|b", None, "b", "b|a"], ["a|b", "b", "b|a", "unused"])}),
        lambda: pd.DataFrame(ONE_HOT.astype(bool), columns=["a", "b"]),
        lambda: pl.DataFrame({"tags": LISTS, "title": list("wxyz")}),
        lambda: pl.DataFrame({"tags": LISTS}).lazy(),
        lambda: pa.table({"tags": LISTS}),
        lambda: pa.table(
            {"tags": pa.array([dict.fromkeys(labels, 1) for labels in LISTS], pa.map_(pa.string(), pa.int8()))}
        ),
        lambda: pa.table({"tags": LISTS}).to_reader(1),
        lambda: duckdb.sql("SELECT unnest([['a', 'b'], NULL, ['b'], ['b', 'a']]) AS tags"),
    ],
)
def test_objects_load_with_no_options(source):
    assert label_lists(mlsql.load_labels(source())) == LISTS


@pytest.mark.parametrize("matrix", [ONE_HOT, ONE_HOT.tolist(), scipy.sparse.csc_matrix(ONE_HOT)])
def test_indicator_matrices(matrix):
    assert label_lists(mlsql.load_labels(matrix, label_names=["a", "b"])) == LISTS


def test_a_table_of_the_database(db):
    db.sql("CREATE TABLE movies AS SELECT unnest([['a', 'b'], NULL, ['b'], ['b', 'a']]) AS genres")
    assert label_lists(db.load_labels("movies")) == LISTS
    assert list(db) == ["movies"]


def test_parquet_row_groups_xlsx_and_lists_of_files(tmp_path):
    pq.write_table(pa.table({"tags": LISTS}), tmp_path / "a.parquet", row_group_size=1)
    pd.DataFrame({"title": list("wxyz"), "tags": ["a|b", None, "b", "a|b"]}).to_excel(tmp_path / "b.xlsx", index=False)
    assert label_lists(mlsql.load_labels([tmp_path / "a.parquet", str(tmp_path / "b.xlsx")])) == LISTS * 2
    assert label_lists(mlsql.load_labels(tmp_path / "*.parquet")) == LISTS


@pytest.mark.parametrize("spec", [["tag_a", "tag_b"], "tag_a..tag_b", "tag_*", "TAG_A, tag_b"])
def test_ways_to_name_one_hot_columns(spec):
    frame = pd.DataFrame({"is_new": [1, 0, 0, 1], "tag_a": ONE_HOT[:, 0], "tag_b": ONE_HOT[:, 1]})
    dataset = mlsql.load_labels(frame, spec)
    assert (dataset.indicator()[0].toarray() == ONE_HOT).all()
    assert one(dataset.summary())["features"] == 1


def test_long_form(write, caplog):
    path = write("t.csv", "film,tag,year,user\n7,a,1999,u\n8,,2000,u\n9,b,2001,u\n7,b,1999,v\n")
    dataset = mlsql.load_labels(path, "tag", long=True, id="film")
    assert dataset.instances().ordered().rows()[0] == {"instance_id": 7, "labels": ["a", "b"], "year": 1999}
    assert label_lists(dataset) == LISTS[:3]
    assert 'left out "user"' in caplog.text
    with pytest.raises(mlsql.Error, match="'7' occurs more than once.*--long"):
        mlsql.load_labels(path, "tag", id="film")


def test_labels_are_kept_as_typed(write):
    typed = ["1.1", "1.10", "007", "NA", "no", "null", "'tis", "dogs'"]
    dataset = mlsql.load_labels(
        write("t.csv", "n,label\n" + "".join(f"{n},{label}\n" for n, label in enumerate(typed)))
    )
    assert label_lists(dataset) == [[label] for label in typed]


def test_case_and_unicode_forms(caplog):
    source = [["Drama"], ["drama"], ["caf\u00e9"], ["cafe\u0301"]]
    assert column(mlsql.load_labels(source).label_stats(), "label") == ["café", "Drama", "drama"]
    assert '"Drama", "drama"' in caplog.text and "--ignore-case" in caplog.text
    assert column(mlsql.load_labels(source, ignore_case=True).label_stats(), "frequency") == [2, 2]


def test_one_separator_serves_a_column_unless_the_parts_are_known_labels():
    assert label_lists(mlsql.load_labels(["Rock, Paper|x", "Rock, Paper"]))[1] == ["Rock, Paper"]
    assert label_lists(mlsql.load_labels(["x|y", "Crime, True"]))[1] == ["Crime, True"]
    assert label_lists(mlsql.load_labels(["a|b", "a; b", "a, b", "['a', 'b']"])) == [["a", "b"]] * 4
    assert label_lists(mlsql.load_labels(["a b", "a,b"], separator=" ")) == [["a", "b"], ["a,b"]]


def test_what_was_inferred_is_said_in_one_line(write, caplog):
    mlsql.load_labels(write("t.csv", CSV))
    assert caplog.messages == ['t.csv: labels are in column "tags", split on "|".']


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (CSV, {"labels": "tag"}, 'no column "tag". Did you mean "tags"'),
        ("cast,crew\na|b,c|d\nb,d\n", {}, "Candidates: --labels 'cast'; --labels 'crew'"),
        ("n,a,b\nx,1,0\n\ny,0,2\nz,1,1\n", {}, 'line 4: label "b" is "2"'),
        ("n,a,b\nx,1,0\ny,?,1\n", {}, r'line 3: label "a" is "\?"'),
        ("n,a,b\nx,1,0\ny,,1\n", {}, 'line 3: label "a" is empty'),
        ("n,tags\n1,a\n2,b,c\n", {}, "line 3: 3 cells where the table has 2"),
        ('n,tags\n1,"a\n2,b\n3,c\n', {}, "line 2: a quote is not closed"),
        ("n,tags\n1,5\n", {"label_names": ["a", "b"]}, 'also has "5"'),
        ("", {}, "is empty"),
        (CSV, {"lables": "tags"}, 'Did you mean "labels"'),
    ],
)
def test_errors_name_the_cause(write, content, options, message):
    with pytest.raises(mlsql.Error, match=message):
        mlsql.load_labels(write("t.csv", content), **options)


def test_other_columns_are_typed_without_loss(write):
    path = write(
        "t.csv", "tags,n,x,zip,day,seen,Labels\na|b,1,0.5,007,2024-01-31,true,k\nb,NA,2,010,2024-02-01,false,l\n"
    )
    assert mlsql.load_labels(path, "tags").columns() == {
        "n": "BIGINT", "x": "DOUBLE", "zip": "VARCHAR", "day": "DATE", "seen": "BOOLEAN", "source_Labels": "VARCHAR",
    }  # fmt: skip


def test_a_json_array_named_jsonl(write):
    path = write("tags.jsonl", '[\n {"tags": ["a", "b"]},\n {"tags": []}\n]\n')
    assert label_lists(mlsql.load_labels(path)) == [["a", "b"], []]
