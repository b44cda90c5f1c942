"""What is published, whatever the target."""

import duckdb
import pyarrow as pa
import pytest
from helpers import assert_same_rows, column, one

import mlsql


@pytest.fixture
def published(db, tmp_path):
    """Publishes `db`, and gives a function that queries the outcome."""
    with duckdb.connect() as reader:

        def publish(**options):
            reader.execute("USE memory; DETACH DATABASE IF EXISTS bi")
            db.publish(tmp_path / "bi.duckdb", **options)
            reader.execute(f"ATTACH '{tmp_path / 'bi.duckdb'}' AS bi (READ_ONLY); USE bi")
            return reader.sql

        yield publish


def names(query, table):
    return column(query(f"FROM catalog WHERE table_name = '{table}' ORDER BY position"), "column_name")


def test_the_catalog_describes_every_column_of_every_table(samples, tmp_path):
    with mlsql.connect(samples, read_only=True) as database:
        listed = database.publish(tmp_path / "bi.duckdb", raw=True).rows()
        views = {f"ml_{name}.{view}" for name in database for view in database[name].view_names()}
    assert views < {entry["location"] for entry in listed}
    with duckdb.connect(tmp_path / "bi.duckdb") as reader:
        assert reader.sql("FROM catalog WHERE description IS NULL OR table_description = ''").fetchall() == []
        stored = (
            "SELECT schema_name, table_name, column_name, data_type, comment FROM duckdb_columns() "
            "WHERE database_name = 'bi' AND NOT internal AND schema_name != '_published' ORDER BY ALL"
        )
        described = "SELECT schema_name, table_name, column_name, column_type, description FROM catalog ORDER BY ALL"
        assert reader.sql(stored).fetchall() == reader.sql(described).fetchall()
        assert set(column(reader.sql(stored), "data_type")) <= {"BIGINT", "DOUBLE", "VARCHAR", "VARCHAR[]", "BIGINT[]"}
        for entry in listed:
            assert reader.sql(f"FROM {entry['location']}").shape == (entry["rows"], entry["columns"])


def test_the_tables_hold_the_views_rows(pets, published):
    query = published()
    for view in ("summary", "label_stats", "labelsets", "similarity", "instance_labels"):
        assert_same_rows(query(f"FROM ml_pets.{view}"), pets.view(view), ordered=False)


def test_the_sources_columns_leave_only_when_asked_for(db, pets, published, tmp_path):
    db.load_corpus(pa.table({"text": ["one two", "two"], "author": ["SECRET", "b"]}), "text", name="posts")
    db.publish(tmp_path / "files", format="csv")
    assert not [path for path in (tmp_path / "files").rglob("*.csv") if "SECRET" in path.read_text()]
    query = published()
    assert names(query, "instances") == []
    assert names(query, "documents") == ["document", "tokens", "types"]
    assert "size" in names(query, "labelsets")  # a statistic that shares its name with a source column
    assert names(published(keep_columns="size"), "instances") == ["instance_id", "labels", "labels_text", "size"]
    assert names(query, "documents") == ["document", "tokens", "types"]
    first = one(published(raw=True)("FROM ml_pets.instances WHERE instance_id = 0"))
    assert first == {
        "instance_id": 0,
        "labels": ["cat", "dog"],
        "labels_text": "cat|dog",
        "remark": "SECRET one",
        "size": 7,
    }


@pytest.mark.parametrize(
    ("columns", "released"),
    [
        ("count(*) AS novel", ["novel"]),
        ("count(*) AS novel, min(remark) AS remark", ["novel"]),
        ("count(*) AS novel, min(remark) AS text", []),
        ("instance_id, remark AS excerpt", []),
    ],
)
def test_a_view_that_the_glossary_lacks_is_private_when_in_doubt(pets, published, monkeypatch, columns, released):
    monkeypatch.setattr(mlsql.LabelDataset, "VIEWS", ("summary", "novel"))
    monkeypatch.setattr(mlsql.LabelDataset, "novel", lambda self: self.instances().select(columns), raising=False)
    assert (
        column(published()("FROM catalog WHERE table_name = 'novel' AND description IS NULL"), "column_name")
        == released
    )


def test_clusters_and_neighbours_are_computed_afresh(pets, published):
    assert len(published()("FROM ml_pets.cluster_merges")) == 2
    pets.append(pa.table({"tags": [["eel", "cat"]], "remark": ["x"], "size": [1]}))
    query, tree = published(), pets.cluster()
    assert_same_rows(query("FROM ml_pets.cluster_merges"), tree.merges())
    assert_same_rows(query("SELECT item, cluster FROM ml_pets.cluster_cuts WHERE k = 3"), tree.cut(3))
    assert column(query("FROM ml_pets.cluster_cuts WHERE is_best = 1 ORDER BY position"), "item") == tree.order()
    assert_same_rows(query("FROM ml_pets.neighbors"), pets.neighbors(), ordered=False)


def test_a_dataset_with_one_label_is_published_without_clusters(db, published, caplog):
    db.load_labels([["only"], []])
    assert names(published(), "cluster_merges") == []
    assert "ml_data is published without clusters" in caplog.text


def test_datasets_with_no_label_or_term_are_published(db, published):
    db.load_labels(pa.table({"tags": pa.array([], pa.list_(pa.string()))}), "tags", name="empty")
    db.load_corpus(["", ""], name="blank")
    query = published()
    assert query("SELECT instances, documents FROM ml_empty.summary, ml_blank.summary").fetchall() == [(0, 2)]
    assert query("FROM ml_empty.label_stats").shape == (0, 8)


def test_large_pair_tables_become_top_k_under_a_name_that_says_so(db, published):
    db.load_labels([[f"l{number}", f"l{number + 1}"] for number in range(1000)])
    query = published(skip=["cluster_merges", "cluster_cuts"])
    assert names(query, "similarity") == names(query, "contingency") == names(query, "cluster_cuts") == []
    assert len(query("FROM ml_data.similarity_top_20")) == len(query("FROM ml_data.contingency_top_20")) == 1001 * 20
    closest = published(top_k=2, skip="cluster_merges,cluster_cuts")("FROM ml_data.similarity_top_2 WHERE x = 'l5'")
    assert sorted(column(closest, "y")) == ["l4", "l6"]


def test_saved_results_go_along_with_plain_types(db, published):
    db.sql(
        "SELECT 1::TINYINT AS small, true AS yes, 2.5 AS exact, sum(3) AS total, 18446744073709551615::UBIGINT "
        "AS hash, "
        "[1, 2] AS ids, 'mine' AS ids_text, []::TEXT[] AS nothing, {'a': 1} AS nested, DATE '2020-01-02' AS day"
    ).save('it\'s "odd"')
    db.sql("SELECT 1").save("dropped")
    db.sql("DROP TABLE dropped; CREATE TABLE private AS SELECT 1")
    query = published()
    assert set(column(query("FROM catalog"), "table_name")) == {'it\'s "odd"', "catalog"}
    saved = query('FROM "it\'s ""odd"""')
    assert dict(zip(saved.columns, map(str, saved.types), strict=True)) == {
        **dict.fromkeys(["small", "yes", "total"], "BIGINT"),
        **dict.fromkeys(["hash", "ids_text", "ids_text_", "nothing_text", "nested"], "VARCHAR"),
        "exact": "DOUBLE",
        "ids": "BIGINT[]",
        "nothing": "VARCHAR[]",
        "day": "DATE",
    }
    cells = query('SELECT hash, ids_text_, nothing_text, nested FROM "it\'s ""odd"""').fetchall()
    assert cells == [("18446744073709551615", "1|2", "", '{"a":1}')]


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("out.csv", {}, 'Cannot publish to a ".csv" file'),
        ("out.duckdb", {"format": "csv"}, "is for a folder"),
        ("out", {"format": "parket"}, 'Did you mean "parquet"'),
        ("out", {"skip": "sumary"}, 'Did you mean "summary"'),
        ("out", {"keep_columns": ["remarks"]}, 'Did you mean "remark"'),
        ("out", {"top_k": 0}, "top_k must be"),
        ("missing/out.duckdb", {}, "does not exist"),
        ("ml_pets.duckdb", {}, "name of a schema"),
    ],
)
def test_bad_options_are_named_and_nothing_is_written(db, pets, tmp_path, target, options, message):
    with pytest.raises(mlsql.InputError, match=message):
        db.publish(tmp_path / target, **options)
    assert list(tmp_path.iterdir()) == []


def test_an_empty_database_is_refused(db, tmp_path):
    with pytest.raises(mlsql.InputError, match="no dataset"):
        db.publish(tmp_path / "bi.duckdb")
