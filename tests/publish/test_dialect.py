import shutil

import pandas as pd
import pytest
import sqlalchemy as sa

import mlsql

NEIGHBORS = "FROM ml_neighbors('ml_documents.tfidf', 'document', 'term', 'weight', k := 1) ORDER BY x"


@pytest.fixture
def path(samples, tmp_path):
    return shutil.copyfile(samples, tmp_path / "live.duckdb")


def run(url, statement):
    with sa.create_engine(url).begin() as connection:
        return connection.exec_driver_sql(statement).fetchall()


def test_reflection_and_pandas(path):
    engine = sa.create_engine(f"mlsql:///{path}")
    assert "label_stats" in sa.inspect(engine).get_view_names("ml_recipes")
    table = sa.Table("label_stats", sa.MetaData(), schema="ml_recipes", autoload_with=engine)
    assert [table.c[name].type.python_type for name in ("label", "frequency", "share")] == [str, int, float]
    assert table.comment.startswith("How frequent")
    frame = pd.read_sql(sa.select(table).where(table.c.frequency > 0), engine)
    with mlsql.connect(path, read_only=True) as database:
        pd.testing.assert_frame_equal(frame, database["recipes"].label_stats().df())


def test_macros_that_need_python_work_on_connections_side_by_side(path):
    with mlsql.connect(path, read_only=True) as database:
        expected = database.sql(NEIGHBORS).rows()
    engine = sa.create_engine(f"mlsql:///{path}")
    with engine.connect() as first:
        assert pd.read_sql(NEIGHBORS, engine).to_dict("records") == expected
        assert pd.read_sql(NEIGHBORS, first).to_dict("records") == expected
    with engine.connect() as outliving:
        with engine.connect():
            pass
        assert len(pd.read_sql(NEIGHBORS, outliving)) == len(expected) > 0


def test_macros_outlive_the_connection_that_opened_the_file(path):
    engine = sa.create_engine(f"mlsql:///{path}")
    first, second = engine.connect(), engine.connect()
    first.close()
    with second:
        assert len(pd.read_sql(NEIGHBORS, second)) > 0


@pytest.mark.parametrize(
    "statement",
    [
        "DROP VIEW ml_recipes.summary",
        "FROM read_text('{folder}/other.txt')",
        "COPY (SELECT 1) TO '{folder}/other.txt'",
        "COPY (SELECT 1) TO '{folder}/live.duckdb' (FORMAT csv, USE_TMP_FILE false)",
        "ATTACH '{folder}/new.duckdb'",
        "SET enable_external_access = true",
    ],
)
def test_by_default_it_only_reads_the_one_file(path, tmp_path, write, statement):
    before = {write("other.txt", "private"): b"private", path: path.read_bytes()}
    with pytest.raises(sa.exc.DBAPIError, match=r"read-only|disabled|locked|attached database"):
        run(f"mlsql:///{path}", statement.format(folder=tmp_path))
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_the_url_can_allow_more(path, write):
    reading = f"SELECT content FROM read_text('{write('other.txt', 'shared')}')"
    run(f"mlsql:///{path}?read_only=false", "CREATE TABLE mine AS SELECT 42")
    assert run(f"mlsql:///{path}?threads=1", "SELECT *, current_setting('threads') FROM mine") == [(42, 1)]
    assert run(f"mlsql:///{path}?external_access=true", reading) == [("shared",)]
    with pytest.raises(sa.exc.DBAPIError, match="disabled"):
        run(f"mlsql:///{path}?read_only=false", reading)


def test_an_idle_engine_leaves_the_file_free_and_a_held_file_points_to_publish(path, hold):
    engine = sa.create_engine(f"mlsql:///{path}")
    engine.connect().close()
    hold(path, read_only=False)
    with pytest.raises(mlsql.DatabaseError, match=r"another process.*mlsql publish"):
        engine.connect()


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("mlsql://", "names no file"),
        ("mlsql:///{path}.missing", "no database at"),
        ("mlsql:///{path}?readonly=false", 'Did you mean "read_only"'),
        ("mlsql:///{path}?external_access=maybe", "value of external_access"),
    ],
)
def test_bad_urls(path, url, message):
    with pytest.raises(mlsql.Error, match=message):
        run(url.format(path=path), "SELECT 1")
