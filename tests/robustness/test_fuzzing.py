"""A damaged file loads rightly, or fails with an error that names the file and the line."""

import os
import random
import re

import pytest
from helpers import label_lists

import mlsql

ROUNDS = int(os.environ.get("MLSQL_FUZZ_ROUNDS", 60))
HEADER = (
    "@relation 'r: -C 2'\n@attribute a {0,1}\n@attribute 'b b' {0,1}\n@attribute x numeric\n@attribute s {p,'q "
    "r'}\n@data\n"
)
NOISE = [*"{},'\"%\\?:#  \t\n01-+.e=", "9" * 30, "é", "__label__", "@data", "\r", "\0"]


def arff_labels(text):
    """An independent reading of the rows, for the labels in the first two places."""
    found = []
    for line in text[len(HEADER) :].split("\n"):
        words = re.findall(r"""'[^']*'|"[^"]*"|[^\s,{}]+""", line.split("%")[0])
        if line.strip(" \t\r") and not line.strip().startswith("%"):
            cells = (
                dict(zip(map(int, words[::2]), words[1::2], strict=False))
                if line.strip()[0] == "{"
                else dict(enumerate(words))
            )
            found.append(
                [name for place, name in enumerate(["a", "b b"]) if float(cells.get(place, "0").strip("'\"")) == 1]
            )
    return found


def libsvm_labels(text):
    heads = [
        re.sub(r",\s+", ",", line.split("#")[0]).split()[0] for line in text.split("\n") if line.split("#")[0].strip()
    ]
    return [
        [] if ":" in head else sorted({re.sub(r"^\+|\.0+$", "", label) for label in head.split(",")}) for head in heads
    ]


def fasttext_labels(text):
    return [
        sorted({word[9:] for word in line.split() if word.startswith("__label__")})
        for line in text.split("\n")
        if line.strip()
    ]


FORMATS = {
    "dense.arff": (HEADER, "1,0,2.5,p\n0,1,?,'q r'\n1,1,3,p % note\n", arff_labels),
    "sparse.arff": (HEADER, "{0 1,2 2.5}\n{}\n{0 1,1 1,3 'q r'}\n", arff_labels),
    "header.arff": ("", HEADER + "1,0,2.5,p\n", None),
    "t.svm": ("", "1,2 1:0.5 7:1\n3 2:1e-3\n 4:1\n", libsvm_labels),
    "fast.txt": ("__label__first row\n", "__label__a __label__b some text\nmore __label__c\n", fasttext_labels),
}


def damaged(text, chance):
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(text) + 1)
        text = text[:start] + chance.choice(["", *NOISE]) + text[start + chance.choice([0, 0, 1, 3]) :]
    return text


@pytest.mark.parametrize("name", FORMATS)
def test_parsers(db, write, name):
    intact, body, expected = FORMATS[name]
    chance, outcomes = random.Random(name), set()
    for _ in range(ROUNDS):
        text = intact + damaged(body, chance)
        try:
            loaded = label_lists(db.load_labels(write(name, text), replace=True, encoding="utf-8"))
        except mlsql.InputError as error:
            assert re.match(rf"{name}(, line \d+: |: it is not plain where)", str(error)), text
            outcomes.add("refused")
        else:
            assert expected is None or list(map(sorted, loaded)) == expected(text), text
            outcomes.add("loaded")
    assert "loaded" in outcomes


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("blank.arff", HEADER + ",,2.5,p\n", 7),
        ("typo.arff", HEADER.replace("@attribute x", "@datatribute x") + "1,0\n", 4),
        ("count.arff", "% note\n" + HEADER.replace("-C 2", "-C 21"), 2),
        ("marked.svm", "1,2 __label__a 7:1\n", 1),
    ],
)
def test_rare_damage_is_refused_with_its_line(write, name, text, line):
    with pytest.raises(mlsql.InputError, match=f"{name}, line {line}: "):
        mlsql.load_labels(write(name, text))


def test_the_cell_splitter_never_fails_and_agrees_with_the_macro(db):
    chance = random.Random(0)
    cells = [
        "".join(chance.choices([*"ab|;, []{}()'\"\\é\u00a0\n", "\\u", "null"], k=chance.randrange(9)))
        for _ in range(50 * ROUNDS)
    ]
    loaded = label_lists(db.load_labels({"tags": cells}, "tags", separator="|"))
    by_macro = db.connection.execute("SELECT ml_labels(unnest(?), separator := '|')", [cells]).fetchall()
    for cell, labels, (split,) in zip(cells, loaded, by_macro, strict=True):
        assert sorted(labels) == split, cell
        if not re.match(r"\s*[\[({]", cell):
            assert set(labels) == {piece.strip() for piece in cell.split("|")} - {""}, cell
