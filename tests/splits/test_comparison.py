from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pytest
from helpers import assert_has, assert_same_rows, column, one, random_label_lists, rows
from scipy import optimize, stats

import mlsql

POSTS = {
    "id": [1, 2, 3, 4, 5, 6, 7, 8, 9],
    "text": ["thanks", "thanks", "thanks", "no", "no", "No ", None, " ", " "],
    "tags": ["joy", "joy|love", "joy", "anger", "anger", "", "joy", "joy", "love"],
}


def load(name, tags, **options):
    return mlsql.load_labels(pa.table({"tags": tags}), "tags", name=name, **options)


@pytest.mark.parametrize("seed", range(3))
def test_label_shifts_agree_with_scipy(seed):
    sides = random_label_lists(seed, 120, 12), [*random_label_lists(seed + 9, 35, 10), ["new"]]
    shifts = load("a", sides[0]).compare(load("b", sides[1])).label_shifts().rows()
    for row in shifts:
        a, b = (sum(row["label"] in labels for labels in side) for side in sides)
        table = [[a, 120 - a], [b, 36 - b]]
        chi = stats.chi2_contingency(table, correction=False)
        test = chi if chi.expected_freq.min() >= 5 else stats.fisher_exact(table)
        assert_has(row, {"share_a": a / 120, "share_b": b / 36, "difference": b / 36 - a / 120, "p_value": test.pvalue})
    assert {row["test"] for row in shifts} == {"fisher", "chi_square"}
    assert [row["q_value"] for row in shifts] == pytest.approx(
        stats.false_discovery_control([row["p_value"] for row in shifts])
    )


def test_what_cannot_be_tested_is_null_and_not_counted():
    a, b = load("a", [["all", "x"]] * 4), load("b", [["all"]] * 4)
    tested, untested = a.compare(b).label_shifts().rows()
    assert_has(tested, {"label": "x", "p_value": 2 / 70, "q_value": 2 / 70})
    assert_has(untested, {"label": "all", "difference": 0, "p_value": None, "q_value": None})
    empty = a.compare(b.filter("false"))
    assert column(empty.label_shifts(), "share_b") == [None, None]
    assert "Only in a: 2 labels and 1 labelset." in repr(empty)


def breslow_day(tables):
    odds = sum(a * d / (a + b + c + d) for a, b, c, d in tables) / sum(b * c / (a + b + c + d) for a, b, c, d in tables)

    def misfit(cells):
        def fitted(gap):
            return cells + gap * np.array([-1, 1, 1, -1])

        gap = optimize.brentq(
            lambda gap: fitted(gap)[[0, 3]].prod() - odds * fitted(gap)[1:3].prod(),
            -min(cells[1:3]),
            min(cells[[0, 3]]),
        )
        return gap**2 * (1 / fitted(gap)).sum()

    return stats.chi2.sf(sum(map(misfit, tables)), 1)


def test_pair_changes_find_the_pair_that_changed():
    sides = [random_label_lists(seed, 500, 4) for seed in (0, 1)]
    sides[1] = [
        sorted({*labels, "l3"}) if "l2" in labels and row % 2 else labels for row, labels in enumerate(sides[1])
    ]
    changes = load("a", sides[0]).compare(load("b", sides[1])).pair_changes().rows()
    assert (len(changes), changes[0]["x"], changes[0]["y"]) == (6, "l2", "l3")
    for row in changes:
        marks = [np.array([[row[key] in labels for labels in side] for key in "xy"]) for side in sides]
        phi = [np.corrcoef(both)[0, 1] for both in marks]
        tables = [np.bincount(2 * ~x + ~y) for x, y in marks]
        assert_has(row, {"value_a": phi[0], "difference": phi[1] - phi[0], "p_value": breslow_day(tables)})


def test_only_in_one_whatever_the_order_of_labels():
    a = load("a", [["x", "y"], ["x"], ["x"], []], label_names=["y", "x", "unused"])
    comparison = a.compare(load("b", [["x", "y"], ["x", "z"]]))
    assert [tuple(row.values()) for row in comparison.only_in_one().rows()] == [
        ("label", "z", "b", 1, 0.5),
        ("labelset", "x", "a", 2, 0.5),
        ("labelset", "", "a", 1, 0.25),
        ("labelset", "x|z", "b", 1, 0.5),
    ]
    assert column(comparison.only_in_one("label"), "item") == ["z"]
    assert_has(one(comparison.pair_changes("jaccard")), {"value_a": 1 / 3, "value_b": 0.5, "p_value": None})


def test_filters_of_one_dataset_compare_like_separate_datasets(recipes):
    sides = [recipes.filter(condition) for condition in ("id <= 150", "id > 150")]
    together = sides[0].compare(sides[1])
    assert together.names == ("id <= 150", "id > 150")
    a, b = (mlsql.load_labels(side.instances(), "labels", id="instance_id") for side in sides)
    for view in together.VIEWS:
        assert_same_rows(getattr(together, view)(), getattr(a.compare(b, together.names), view)())
    assert column(together.summaries(), "instances") == [150, 90]


def test_weights_count_as_repeats(recipes):
    weighted = mlsql.load_labels(pa.table({"tags": ["vegan|soup", "meat", "x"], "n": [30, 9, 0]}), "tags", weight="n")
    plain = load("plain", ["vegan|soup"] * 30 + ["meat"] * 9)
    for view in ("label_shifts", "pair_changes", "only_in_one"):
        assert_same_rows(*(getattr(recipes.compare(side, ("a", "b")), view)() for side in (weighted, plain)))


def test_duplicates_in_every_interface(db, stock):
    posts = db.load_labels(pa.table(POSTS), "tags", id="id", name="posts")
    assert [tuple(row.values()) for row in rows(posts.duplicates())] == [
        ("thanks", 3, 2, True, ["love"], [1, 2, 3]),
        ("no", 2, 1, False, [], [4, 5]),
    ]
    assert_has(rows(posts.duplicates(loose=True))[0], {"instance_ids": [4, 5, 6], "disputed_labels": ["anger"]})
    assert_same_rows(db.sql("FROM ml_posts.duplicates"), posts.duplicates())
    stock.register("posts", pa.table(POSTS))
    assert_same_rows(stock.sql("FROM ml_duplicates('posts', 'tags', 'text', id := 'id')"), posts.duplicates())
    assert rows(posts.filter("id > 5").duplicates()) == []


def test_leakage_with_other_ids_and_another_text_column():
    other = {"key": ["p", "q", "r"], "body": ["THANKS", "no", " "], "tags": ["joy", "anger", "joy"]}
    comparison = mlsql.load_labels(pa.table(POSTS), "tags", id="id").compare(
        mlsql.load_labels(pa.table(other), "tags", id="key", text_column="body")
    )
    assert tuple(one(comparison.leakage()).values()) == ("no", 2, 1, False, [], [4, 5], ["q"])
    assert column(comparison.leakage(loose=True), "disputed_labels") == [["anger"], ["love"]]


def test_goemotions_leaks_and_contradicts_itself(shared):
    folder, texts = shared / "data/labels/goemotions", defaultdict(lambda: defaultdict(list))
    for part in ("train", "test"):
        table = pa.csv.read_csv(
            folder / f"{part}.tsv",
            pa.csv.ReadOptions(column_names=["text", "labels", "id"]),
            pa.csv.ParseOptions(delimiter="\t"),
        )
        for row in table.to_pylist():
            texts[part][row["text"]].append(row["labels"])
    train, test = (mlsql.load_labels(folder / f"{part}.tsv", columns="text,labels,id") for part in texts)
    assert set(column(train.compare(test).leakage(), "text")) == texts["train"].keys() & texts["test"].keys() != set()
    conflicts = {row["text"]: row["has_conflict"] for row in rows(train.duplicates())}
    assert conflicts == {text: len(set(sets)) > 1 for text, sets in texts["train"].items() if len(sets) > 1}


def test_bad_input(recipes):
    with pytest.raises(mlsql.Error, match="takes a label dataset, not a str"):
        recipes.compare("test.csv")
    with pytest.raises(mlsql.Error, match="two different names"):
        recipes.compare(recipes, names=("a", "a"))
    with pytest.raises(mlsql.Error, match="Name the column of text"):
        recipes.compare(load("b", [["x"]])).leakage()
