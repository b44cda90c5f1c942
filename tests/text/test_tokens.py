import random
import sys

import pytest
from helpers import column, one
from sklearn.feature_extraction.text import CountVectorizer

import mlsql
from mlsql.text import japanese

ALPHABET = [
    *"abcIJ01 '.-_=\n\t\0",
    *"éçİıßςΣΟＡｚ１’—«\u0301\u0307\u030c\u0338\u00ad\u200c\u00a0\ufeff",
    *"हि्中文ーツไม้😀ийЙяωÿ÷\u0306",
]


def terms(text, **options):
    return mlsql.load_corpus([text], **options).tokenize(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A b, 1 it's", ["a", "b", "1", "it", "s"]),
        ("मानक हिन्दी", ["मानक", "हिन्दी"]),
        ("ac\u0327a\u0303o", ["ação"]),
        ("ΟΔΟΣ οδος", ["οδοσ", "οδοσ"]),
        ("ＡＩ AI", ["ai", "ai"]),
        ("می\u200cخواهم", ["می\u200cخواهم"]),
        ("我爱北京ok 好", ["我爱", "爱北", "北京", "ok", "好"]),
    ],
)
def test_default_rule(text, expected):
    assert terms(text) == expected


@pytest.mark.parametrize("keep_case", [False, True])
@pytest.mark.parametrize("keep_contractions", [False, True])
def test_the_fast_route_equals_the_sql_rule(db, keep_case, keep_contractions):
    chance = random.Random(7)
    texts = ["".join(chance.choices(ALPHABET, k=chance.randrange(25))) for _ in range(3000)]
    corpus = db.load_corpus(texts, tokenizer="words", keep_case=keep_case, keep_contractions=keep_contractions)
    db.connection.execute("CREATE TABLE t AS SELECT unnest(range(3000)) AS id, unnest(?) AS body", [texts])
    by_sql = db.sql(
        f"FROM ml_term_frequencies('t', 'id', 'body', keep_case := {keep_case}, "
        f"keep_contractions := {keep_contractions}) ORDER BY ALL"
    )
    assert corpus.term_frequencies().ordered().rows() == by_sql.rows()


def test_options():
    assert terms("Don’t GO", keep_case=True, keep_contractions=True) == ["Don't", "GO"]
    assert terms("#Ação @b c", pattern=r"[#@]\w+") == ["#ação", "@b"]
    assert terms("A-b c", tokenizer=str.split) == ["a-b", "c"]
    assert terms("The cats were running", stop_words="english", stem="english") == ["cat", "run"]
    assert terms("a X b", stop_words=["x"], ngrams=2) == ["a b"]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"ngrams": (1, 3)}, {"ngram_range": (1, 3)}),
        ({"char_ngrams": "2-3"}, {"analyzer": "char", "ngram_range": (2, 3), "token_pattern": None}),
        ({"min_df": 2, "max_df": 0.6}, {"min_df": 2, "max_df": 0.6}),
    ],
)
def test_counts_equal_scikit_learns(ours, theirs):
    texts = ["a b c a b", "", "b ç d", "a", "d d b e"]
    vectorizer = CountVectorizer(**{"token_pattern": r"\w+", **theirs})
    expected = vectorizer.fit_transform(texts)
    matrix, _, names = mlsql.load_corpus(texts, **ours).sparse("count")
    assert names == list(vectorizer.get_feature_names_out())
    assert (matrix != expected).nnz == 0


def test_max_terms_breaks_ties_by_name():
    assert column(mlsql.load_corpus(["zz aa", "yy bb"], max_terms=2).document_frequencies(), "term") == ["aa", "bb"]


def test_japanese(caplog):
    assert terms("猫が走った。") == ["猫", "が", "走っ", "た"]
    assert "Japanese" in caplog.text
    assert terms("猫が走った。", lemmas=True, pos="noun,動詞") == ["猫", "走る"]
    assert one(mlsql.load_corpus(["猫が走った。" * 12_000]).summary())["tokens"] == 48_000
    assert column(mlsql.load_corpus(["東京と京都に行く", "猫がいる"]).search("東京"), "document") == [0]


def test_japanese_without_the_extra_says_how_to_get_it(monkeypatch, caplog):
    japanese._dictionary.cache_clear()
    monkeypatch.setitem(sys.modules, "sudachipy", None)
    with pytest.raises(mlsql.Error, match="pip install SudachiPy"):
        mlsql.load_corpus(["猫が走った。"])
    mlsql.load_corpus(["shrug ¯\\_(ツ)_/¯", "ภาษาไทย"])
    assert "pairs of characters" in caplog.text


def test_settings_are_stored_with_the_corpus(tmp_path):
    with mlsql.connect(tmp_path / "t.duckdb") as db:
        db.load_corpus({"one": "running cats"}, stem="english", name="stemmed")
        db.load_corpus(["a-b"], tokenizer=str.split, name="own").append(["c-d"])
    with mlsql.connect(tmp_path / "t.duckdb") as db:
        corpus = db["stemmed"].append({"two": "a cat runs"})
        assert column(corpus.search("Cats"), "document") == ["one", "two"]
        assert column(db.sql("FROM ml_stemmed.document_frequencies"), "term") == ["cat", "run", "a"]
        with pytest.raises(mlsql.Error, match="cannot change"):
            corpus.append(["x"], keep_case=True)
        with pytest.raises(mlsql.Error, match="Pass it again"):
            db["own"].search("c-d")
        assert column(db["own"].search("c-d", tokenizer=str.split), "document") == [1]


def test_a_huge_text_has_the_same_terms_in_sql(db):
    text = "".join(random.Random(3).choices(ALPHABET, k=150_000))
    db.connection.execute("CREATE TABLE t AS SELECT 0 AS id, ? AS body", [text])
    by_sql = db.sql("FROM ml_term_frequencies('t', 'id', 'body', keep_contractions := true) ORDER BY ALL")
    corpus = db.load_corpus([text], tokenizer="words", keep_contractions=True)
    assert len(text.encode()) > 200_000 and corpus.term_frequencies().ordered().rows() == by_sql.rows()


def test_huge_texts_among_small_ones_are_counted_whole():
    texts = ["b a", "one two ção " * 400_000 + "end", "", "x" * 5_000_000, "a"]
    found = mlsql.load_corpus(texts).term_frequencies().ordered().rows()
    assert [(row["document"], row["term"][:5], row["tf"]) for row in found] == [
        (0, "a", 1), (0, "b", 1), (1, "end", 1), (1, "one", 400_000), (1, "two", 400_000), (1, "ção", 400_000),
        (3, "xxxxx", 1), (4, "a", 1),
    ]  # fmt: skip
