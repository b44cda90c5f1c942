"""A real server, read back with psql."""

import re
import traceback

import pytest
from adbc_driver_postgresql import dbapi

import mlsql

STATS = "SELECT label, frequency FROM ml_pets.label_stats ORDER BY frequency DESC, label"
PETS = ["cat|2", "dog|2", "=1+1|1"]
COLUMNS = "SELECT attname FROM pg_attribute WHERE attrelid = '{}'::regclass AND attnum > 0 AND NOT attisdropped"


def reload(db):
    db.load_labels([["eel"], ["eel", "fox"]], name="pets", replace=True)


def test_views_become_typed_commented_tables(samples, url, psql, cli):
    printed = cli("publish", samples, url, "--raw")
    assert re.search(r"ml_recipes.instances +240", printed)
    assert psql("SELECT instances, labels FROM ml_recipes.summary") == ["240|10"]
    assert psql("SELECT labels, labels_text FROM ml_recipes.instances WHERE instance_id = 1") == [
        "{baked,dessert,vegetarian}|baked|dessert|vegetarian"
    ]
    types = "SELECT data_type FROM information_schema.columns WHERE table_name = 'labelsets' ORDER BY ordinal_position"
    assert psql(types) == ["ARRAY", "text", "text", "bigint", "bigint", "double precision"]
    commented = (
        "SELECT bool_and(obj_description(relation) IS NOT DISTINCT FROM table_description "
        "AND col_description(relation, position::int) IS NOT DISTINCT FROM description) "
        "FROM (SELECT *, (schema_name || '.' || table_name)::regclass AS relation FROM mlsql.catalog) AS listed"
    )
    assert psql(commented) == ["t"]
    assert psql("SELECT count(DISTINCT language) > 1 FROM mlsql.by_language") == ["t"]


def test_a_refresh_keeps_grants_views_and_the_users_tables(db, pets, url, psql):
    db.publish(url, raw=True)
    psql(
        "GRANT SELECT ON ml_pets.label_stats TO pg_monitor; CREATE VIEW top AS SELECT label FROM ml_pets.label_stats;"
        "CREATE VIEW remarks AS SELECT remark FROM ml_pets.instances; CREATE TABLE ml_pets.mine AS SELECT 42"
    )
    assert psql(STATS) == PETS
    reload(db)
    db.publish(url, skip="concurrence")
    assert psql("SELECT * FROM top ORDER BY 1") == ["eel", "fox"]
    assert psql("SELECT has_table_privilege('pg_monitor', 'ml_pets.label_stats', 'SELECT')") == ["t"]
    assert psql("SELECT * FROM ml_pets.mine") == ["42"]
    assert psql("SELECT * FROM remarks") == []
    assert psql("SELECT to_regclass('ml_pets.concurrence') IS NULL") == ["t"]
    assert psql("SELECT * FROM mlsql.catalog WHERE table_name IN ('concurrence', 'instances')") == []


def test_columns_follow_the_result(db, url, psql):
    db.sql("SELECT 1 AS a, 2 AS b, 3 AS c, 4 AS d").save("it's 100%")
    db.publish(url)
    psql('CREATE VIEW reads_c AS SELECT c FROM mlsql."it\'s 100%"')
    db.sql("SELECT 'x' || chr(0) AS e, 1.5 AS a, 5 AS d").save("it's 100%", replace=True)
    db.publish(url)
    assert psql(COLUMNS.format("mlsql.\"it''s 100%\"") + " ORDER BY attnum") == ["a", "c", "d", "e"]
    assert psql('SELECT * FROM mlsql."it\'s 100%"') == ["1.5||5|x\ufffd"]
    db.sql("SELECT 'text' AS c").save("it's 100%", replace=True)
    with pytest.raises(mlsql.DatabaseError, match=r"(?s)reads_c.*Drop that view"):
        db.publish(url)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("DROP TABLE ml_pets.neighbors; CREATE TABLE ml_pets.neighbors (mine int)", "mlsql did not create it"),
        (
            "ALTER TABLE ml_pets.neighbors ADD UNIQUE (x, y);"
            "CREATE TABLE mine (x text, y text, FOREIGN KEY (x, y) REFERENCES ml_pets.neighbors (x, y) ON DELETE "
            "CASCADE)",
            "would change mine",
        ),
        ("ALTER TABLE ml_pets.neighbors ADD CHECK (x <> 'eel')", "Nothing was published.*check constraint"),
    ],
)
def test_a_refresh_that_cannot_finish_changes_nothing(db, pets, url, psql, change, message):
    db.publish(url)
    psql(change)
    reload(db)
    with pytest.raises(mlsql.Error, match=f"(?s){message}"):
        db.publish(url)
    assert psql(STATS) == PETS


def test_a_killed_publish_leaves_the_old_rows(db, pets, url, psql, kill_a_publish):
    db.publish(url)
    kill_a_publish(url)
    assert psql("SELECT xmax::text <> '0' FROM ml_pets.summary") == ["t"], "it was killed before it began to write"
    assert psql(STATS) == PETS
    assert psql("SELECT instances FROM ml_pets.summary") == ["3"]


def test_a_reader_neither_blocks_a_refresh_nor_sees_half_of_it(db, pets, url):
    db.publish(url)
    with dbapi.connect(url) as reader, reader.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        assert cursor.execute("SELECT instances FROM ml_pets.summary").fetchall() == [(3,)]
        reload(db)
        db.publish(f"{url}?options=-clock_timeout%3D2s")
        assert cursor.execute("SELECT count(*) FROM ml_pets.label_stats").fetchall() == [(3,)]


def test_each_database_retires_only_its_own_datasets(db, pets, url, psql, tmp_path):
    db.publish(url)
    with mlsql.connect(tmp_path / "other.duckdb") as other:
        for name in ("first", "second"):
            other.load_labels([["a", "b"]], name=name)
        other.publish(url)
        other.drop("first")
        other.publish(url)
    assert psql("SELECT schemaname FROM pg_tables WHERE tablename = 'summary' ORDER BY 1") == ["ml_pets", "ml_second"]
    assert psql("SELECT DISTINCT schema_name FROM mlsql.catalog ORDER BY 1") == ["ml_pets", "ml_second", "mlsql"]


def test_a_name_that_postgres_would_cut_is_refused(db, url):
    db.sql("SELECT 1").save("n" * 64)
    with pytest.raises(mlsql.InputError, match="63 bytes"):
        db.publish(url)


@pytest.mark.parametrize(
    "template",
    [
        "postgresql://postgres:hunter2@{server}",
        "postgresql+psycopg2://postgres:hunter2@{server}",
        "postgresql://postgres@{server}?password=hunter2",
        "postgresql://postgres@{server}?password=a&hunter2",
        "postgresql://postgres:hunter2%zz@{server}",
        "postgresql://postgres:a@hunter2@{server}",
        "postgresql://postgres:hunter2/a@{server}",
        "postgresql://hunter2:hunter2@{server}",
        "mysql://postgres:hunter2@{server}",
        "user=postgres password=hunter2",
    ],
)
def test_the_password_never_shows(db, url, template, cli):
    db.sql("SELECT 1").save("one")
    target = template.format(server=url.partition("@")[2])
    with pytest.raises(mlsql.Error) as caught:
        db.publish(target)
    shown = "".join(traceback.format_exception(caught.value))
    assert "hunter2" not in shown + cli("publish", target, "bi.duckdb", status=1)
