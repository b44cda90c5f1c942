"""format_1.duckdb.xz holds the recipes sample three ways, as mlsql 0.1.0 stored it. Never make it anew."""

import lzma
from pathlib import Path

import pytest
from helpers import assert_same_rows

import mlsql


@pytest.mark.parametrize("read_only", [True, False])
@pytest.mark.parametrize("kind", ["labels", "corpus", "predictions"])
def test_a_stored_database_opens_whole(write, kind, read_only):
    path = write("stored.duckdb", lzma.decompress(Path(__file__).with_name("format_1.duckdb.xz").read_bytes()))
    fresh = getattr(mlsql, f"load_{kind}")(mlsql.sample("recipes"))
    with mlsql.connect(path, read_only=read_only) as db:
        assert db[kind].view_names() == fresh.view_names()
        for view in fresh.view_names():
            stored = db.connection.sql(f"FROM ml_{kind}.{view} ORDER BY ALL")
            assert_same_rows(stored, fresh.view(view).select(rest="ORDER BY ALL"))
