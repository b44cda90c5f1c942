"""A source read in many small batches gives what it gives in one."""

import gzip
import json

import pytest
from helpers import assert_same_rows, random_label_lists

import mlsql
from mlsql.readers import delimited, files, spool, table

LISTS = random_label_lists(5, 400)
NAMES = [f"l{number}" for number in range(7)]
HEADER = "@relation '-C 7'\n" + "".join(f"@attribute {name} {{0,1}}\n" for name in NAMES) + "@data\n"
LINES = {
    "t.csv": ["n,tags", *(f"é{number},{'|'.join(labels)}" for number, labels in enumerate(LISTS))],
    "t.jsonl": [
        json.dumps({"tags": labels, "n": number} if labels else {"n": "none"}) for number, labels in enumerate(LISTS)
    ],
    "t.txt": [" ".join([*(f"__label__{label}" for label in labels), "é"]) for labels in LISTS],
    "dense.arff": [HEADER, *(",".join(str(int(name in labels)) for name in NAMES) for labels in LISTS)],
    "sparse.arff": [HEADER, *("{" + ",".join(f"{label[1]} 1" for label in labels) + "}" for labels in LISTS)],
}


@pytest.mark.parametrize("name", LINES)
@pytest.mark.parametrize("form", ["plain", "gzip", "utf-16"])
def test_small_batches(write, monkeypatch, name, form):
    data = "\n".join(LINES[name]).encode("utf-16" if form == "utf-16" else "utf-8")
    path = write(name, gzip.compress(data) if form == "gzip" else data)
    monkeypatch.setattr(files, "_BLOCK_BYTES", 1000)
    monkeypatch.setattr(delimited, "_IN_MEMORY_BYTES", 0)
    monkeypatch.setattr(spool, "_MEMORY_BYTES", 0)
    monkeypatch.setattr(table, "BATCH_ROWS", 70)
    assert_same_rows(mlsql.load_labels(path).labelsets(), mlsql.load_labels(LISTS).labelsets())
