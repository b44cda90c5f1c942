import pandas as pd
import pytest
from helpers import assert_same_rows, column, one, rows

import mlsql


def test_inaugural_counts_and_tree(shared):
    corpus = mlsql.load_corpus(sorted((shared / "data/text/en_inaugural").glob("*.txt"))[-24:])
    counts = shared / "reference/clustering/inaugural24_counts.csv"
    assert_same_rows(corpus.term_frequencies().ordered(), mlsql.load_corpus(counts).term_frequencies().ordered())
    assert one(corpus.summary())["tokens"] == pd.read_csv(counts).n.sum()
    merges = pd.read_csv(shared / "reference/clustering/inaugural24_hclust.csv").query(
        "weight == 'plain' and distance == 'cosine' and method == 'average'"
    )
    assert column(corpus.cluster("cosine", "average").merges(), "height") == pytest.approx(list(merges.height))


def test_portuguese_and_japanese_folders(shared, caplog):
    text = shared / "data/text"
    assert "coração" in column(mlsql.load_corpus(text / "pt_machado").document_frequencies(), "term")
    published = mlsql.load_corpus(text / "ja_aozora_sjis", metadata=text / "ja_aozora_meta.csv")
    assert "17 Aozora Bunko files" in caplog.text
    plain = mlsql.load_corpus(text / "ja_aozora_utf8")
    assert column(published.documents(), "tokens") == pytest.approx(column(plain.documents(), "tokens"), rel=0.01)
    assert "青空文庫" not in column(published.document_frequencies(), "term")
    assert "芥川龍之介" in column(published.keyness("author"), "author")


def test_names_encodings_and_metadata(write, tmp_path, caplog):
    sentence = "A ação do coração não é só emoção, disse a irmã à avó."
    write("c/x/same.txt", sentence, "cp1252")
    write("c/y/same.txt", sentence, "utf-16")
    write("c/own.txt", sentence, "utf-8-sig")
    write("c/picture.png", b"\x89PNG\0")
    corpus = mlsql.load_corpus(tmp_path / "c", metadata=write("meta.csv", "year;file\n1999;own.txt\n2000;gone.txt\n"))
    assert [(row["document"], row["year"]) for row in rows(corpus.documents())] == [
        ("own", 1999),
        ("x/same.txt", None),
        ("y/same.txt", None),
    ]
    assert set(column(corpus.document_frequencies(), "df")) == {3}
    assert all(
        part in caplog.text for part in ("no row for 2 documents", '1 row for no document: "gone"', "picture.png")
    )


def test_tables_and_ready_counts(write):
    expected = [{"document": "d", "term": "a", "tf": 2}, {"document": "d", "term": "b", "tf": 1}]
    assert (
        rows(mlsql.load_corpus(write("t.csv", "key,words\nd,a b a\n"), id="key").term_frequencies().ordered())
        == expected
    )
    assert (
        rows(
            mlsql.load_corpus([("d", "a", 1), ("d", "b", 1), ("d", "a", 1), ("d", "c", 0)]).term_frequencies().ordered()
        )
        == expected
    )


def test_errors(tmp_path, write):
    with pytest.raises(mlsql.Error, match="no file or folder"):
        mlsql.load_corpus(tmp_path / "missing")
    with pytest.raises(mlsql.Error, match="holds no text file"):
        mlsql.load_corpus(tmp_path)
    with pytest.raises(mlsql.Error, match='--text. Candidates: "one", "two"'):
        mlsql.load_corpus(write("t.csv", "one,two\nsome words here,and more words\n"))
    with pytest.raises(mlsql.Error, match="more than once"):
        mlsql.load_corpus({"id": [1, 1], "text": ["a", "b"]}, id="id")


def test_a_lone_text_file_is_one_document_unless_it_is_a_label_file(write):
    assert (
        one(mlsql.load_corpus(write("verse.txt", "3:16 For so it was\n3:17 And so on\n")).summary())["documents"] == 1
    )
    assert one(mlsql.load_corpus(write("fast.txt", "__label__a one\n__label__b two\n")).summary()) == {
        "documents": 2,
        "terms": 2,
        "tokens": 2,
    }
