import json

import pytest
from helpers import assert_has, column, one, rows

import mlsql

REFERENCES = (
    "arxiv-train birds-train cal500 delicious emotions fasttext-cooking flags flags-test flags-train goemotions-dev "
    "hierarchical-train libsvm-yeast-test medical meka-enron meka-music spacy-cooking-dev tmc2007-500 yeast"
).split()


def test_every_reference_is_listed(shared):
    assert sorted(path.stem for path in (shared / "reference/labels").glob("*.json")) == sorted(REFERENCES)


@pytest.mark.parametrize("name", REFERENCES)
def test_file_loads_with_no_options_and_matches_mldr(shared, name):
    reference = json.loads((shared / f"reference/labels/{name}.json").read_text())
    dataset = mlsql.load_labels(shared / "data" / reference["file"])
    assert_has(one(dataset.summary()), reference["summary"])
    histogram = {str(row["label_count"]): row["instances"] for row in rows(dataset.label_count_histogram())}
    assert histogram == reference["label_count_histogram"]
    stats = {row["label"]: row for row in rows(dataset.label_stats())}
    assert len(stats) == len(reference["label_stats"])
    for expected in reference["label_stats"]:
        assert_has(stats[expected["label"]], expected)


def test_flags(flags):
    summary = one(flags.summary())
    assert [summary[key] for key in ("instances", "labels", "labelsets", "unique_labelsets")] == [194, 7, 54, 24]
    assert (summary["min_repeated_labelset_frequency"], summary["max_labelset_frequency"]) == (2, 27)
    assert (summary["single_label_instances"], summary["possible_labelsets"], summary["diversity"]) == (
        1,
        128,
        54 / 128,
    )
    assert column(flags.label_count_histogram(), "instances") == [1, 43, 76, 44, 15, 13, 2]
    top = rows(flags.labelsets())[0]
    assert (top["labels"], top["bits"], top["frequency"]) == (["red", "blue", "white"], "1010100", 27)


def test_goemotions_with_names_from_a_second_file(shared):
    folder = shared / "data/labels/goemotions"
    dataset = mlsql.load_labels(
        folder / "*.tsv", columns=["text", "labels", "id"], id="id", label_names=folder / "labels.txt"
    )
    assert one(dataset.summary())["instances"] == 54263
    assert rows(dataset.label_stats())[0]["label"] == "neutral"


def test_meka_files(shared):
    meka = shared / "data/meka"
    assert mlsql.load_labels(meka / "Flags-train1.arff").indicator()[1][0] == "red"
    with pytest.raises(mlsql.Error, match=r'line \d+: label "c-class"'):
        mlsql.load_labels(meka / "solar_flare.arff")
    with pytest.raises(mlsql.Error, match=r'line \d+: label "amazed-suprised" is "\?".*--missing absent'):
        mlsql.load_labels(meka / "Music_missing_classes.arff")
    assert one(mlsql.load_labels(meka / "Music_missing_classes.arff", missing="absent").summary())["cardinality"] == 0
