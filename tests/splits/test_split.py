import pickle
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from helpers import assert_has, assert_same_rows, column, label_lists, random_label_lists
from scipy.sparse import csr_matrix
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.tree import DecisionTreeClassifier

import mlsql
from mlsql.udfs.stratify import stratify

SIZES = {"train": 0.8, "valid": 0.1, "test": 0.1}


def load(tags, threads=None, weight=None, **columns):
    table = pa.table({"tags": pa.array(tags, pa.list_(pa.string())), **columns})
    return mlsql.connect(threads=threads).load_labels(table, "tags", weight=weight)


def parts_of(split):
    return np.array(column(split, "part"))


def counts(dataset, split):
    labels, parts = dataset.indicator()[0].toarray(), parts_of(split)
    return np.array([labels[parts == name].sum(axis=0) for name in split.names])


@pytest.mark.parametrize("seed", range(4))
def test_folds_are_a_partition_of_even_size_and_balance(seed):
    dataset = load(random_label_lists(seed, 150 + seed))
    split = dataset.split(3 + seed, seed=seed)
    assert column(split, "instance_id") == list(range(150 + seed))
    assert np.ptp(np.bincount(parts_of(split), minlength=3 + seed)) <= 1
    assert np.ptp(counts(dataset, split), axis=0).max() <= 2


@pytest.mark.parametrize(
    "tags",
    [[[]] * 20, [["a"]] * 20, [[f"l{row}"] for row in range(20)], [["a", f"l{row}"] for row in range(10)] + [[]] * 10],
    ids=["unlabelled", "alike", "unique", "mixed"],
)
@pytest.mark.parametrize("pairs", [False, True])
def test_odd_datasets_get_exact_sizes(tags, pairs):
    assert Counter(parts_of(load(tags).split(sizes=SIZES, pairs=pairs))) == {"train": 16, "valid": 2, "test": 2}


def test_no_part_is_empty():
    assert sorted(parts_of(load([["a"]] * 3).split(sizes=SIZES))) == sorted(SIZES)
    assert sorted(parts_of(load(random_label_lists(0, 6)).split(6))) == list(range(6))


def test_the_seed_alone_decides():
    tags = ["|".join(labels) for labels in random_label_lists(0, 3000, 12)]
    datasets = [mlsql.connect(threads=threads).load_labels(pa.table({"tags": tags})) for threads in (1, 4)]
    first, again = (parts_of(dataset.split(seed=7)) for dataset in datasets)
    assert (first == again).all()
    assert (first != parts_of(datasets[0].split(seed=8))).mean() > 0.5


def test_scarce_labels_reach_every_fold(shared):
    cal500 = mlsql.load_labels(shared / "data/mulan/cal500.arff")  # every labelset is unique; the rarest label has 5
    assert counts(cal500, cal500.split(5)).min() >= 1


def test_pairs_are_balanced_on_request():
    dataset = load(random_label_lists(1, 600, 12))
    labels = dataset.indicator()[0].toarray()

    def spread(split):
        parts = [labels[split.positions(fold)] for fold in split.names]
        return np.std([part.T @ part for part in parts], axis=0).mean()

    assert spread(dataset.split(pairs=True)) < 0.7 * spread(dataset.split())


def test_groups_stay_whole_and_rows_with_no_group_are_free():
    authors = [*np.random.default_rng(0).zipf(1.3, 500) % 1000, *[None] * 100]
    authors = [None if author is None else f"a{author}-{row % 6}" for row, author in enumerate(authors)]
    dataset = load(random_label_lists(2, 600), author=authors)
    split = dataset.split(4, group="author")
    homes = Counter(author for author, _ in set(zip(authors, parts_of(split), strict=True)))
    assert homes.pop(None) == 4
    assert set(homes.values()) == {1}
    assert np.ptp(np.bincount(parts_of(split))) <= 3
    assert max(column(split.summary(), "max_deviation")) < 0.02


@pytest.mark.parametrize("unit", [1, 0.37])
def test_weights_are_balanced_and_weightless_rows_still_get_a_part(unit):
    weights = np.random.default_rng(0).geometric(0.15, 400) * (np.arange(400) % 10 > 0) * unit
    split = load(random_label_lists(3, 400), weight="w", w=weights).split(sizes=SIZES)
    totals = [weights[split.positions(name)].sum() for name in SIZES]
    assert totals / weights.sum() == pytest.approx(list(SIZES.values()), abs=0.002)
    assert column(split.summary(), "instances") == pytest.approx(totals)
    assert max(column(split.summary(), "max_deviation")) < 0.02
    assert Counter(parts_of(split)[weights == 0]) == {"train": 32, "valid": 4, "test": 4}


def test_a_filter_is_split_by_itself(recipes):
    recent = recipes.filter("year = 2023")
    split = recent.split(2)
    assert column(split, "instance_id") == column(recent.instances().ordered(), "instance_id")
    assert sum(column(split.summary(), "instances")) == recent.row_count() < recipes.row_count()


def test_quality_by_eye(stock):
    stock.execute("CREATE TEMP TABLE t AS FROM (VALUES ('a|b', 'x'), ('a', 'x'), ('', 'x'), ('a', 'y')) v(tags, side)")
    assert stock.sql("FROM ml_split_quality('t', 'tags', 'side')").fetchall() == [
        ("x", "b", 1, 1 / 3, 1, 0.25, 0.75, False),
        ("y", "b", 0, 0, 1, 0.25, 0.25, True),
        ("x", "a", 2, 2 / 3, 3, 0.75, 2.25, False),
        ("y", "a", 1, 1, 3, 0.75, 0.75, False),
    ]
    assert stock.sql("FROM ml_split_summary('t', 'tags', 'side')").fetchall()[1] == ("y", 1, 0.25, 0.25, 0.25, 1)


def test_quality_of_a_split_whose_source_has_a_part_column():
    split = load([["a", "rare"], ["a"], ["a"], ["a"]], part=list("wxyz"), position=[3, 2, 1, 0]).split(2)
    [missing] = split.missing_labels().rows()
    assert_has(missing, {"part": 1 - parts_of(split)[0], "label": "rare", "expected": 0.5})
    assert split.quality().matrix().loc["a"].tolist() == [1, 1]
    assert column(split.rows_of(0), "part") == ["wxyz"[place] for place in split.positions(0)]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "parquet", "json", "jsonl"])
def test_written_parts_load_back(tmp_path, suffix):
    tags = [["-x", "a, b"], ["it's", 'say "hi"'], [], ["p|q", "é\\"]] * 2
    source = {"key": [f"-k{9 - row}" for row in range(8)], "note": ["=1+1"] * 8, "n": [1.5, 2] * 4, "topics": tags}
    options = {"id": "key", "weight": "n"}
    split = mlsql.load_labels(pa.table(source), "topics", **options).split(2)
    for fold, path in enumerate(split.write_parts(tmp_path / "parts", suffix)):
        expected = mlsql.load_labels(pa.table(source).take(split.positions(fold)), "topics", **options)
        assert split.rows_of(fold).rows() == pa.table(source).take(split.positions(fold)).to_pylist()
        assert_same_rows(
            mlsql.load_labels(path, "topics", **options).instances().ordered(), expected.instances().ordered()
        )


def test_label_columns_are_written_as_columns(write, tmp_path):
    source = write("wide.csv", "size,tag_b,tag_a,tag_never\n" + "5,1,0,0\n7,1,1,0\n" * 2)
    [path, _] = mlsql.load_labels(source, "tag_*").split(2).write_parts(tmp_path)
    assert sorted(path.read_text().splitlines()) == sorted(set(source.read_text().splitlines()))
    assert sorted(label_lists(mlsql.load_labels(path, "tag_*"))) == [["tag_b"], ["tag_b", "tag_a"]]


def test_nothing_is_overwritten_unasked(recipes, write, tmp_path):
    precious, split = write("test.csv", "mine"), recipes.split(sizes=SIZES)
    with pytest.raises(mlsql.Error, match="test.csv exists already"):
        split.write_parts(tmp_path)
    assert (list(tmp_path.iterdir()), precious.read_text()) == ([precious], "mine")
    split.write_parts(tmp_path, replace=True)
    assert mlsql.load_labels(precious, "tags").row_count() == 24
    with pytest.raises(mlsql.Error, match="cannot name a file"):
        recipes.split(sizes={"../up": 0.5, "b": 0.5}).write_parts(tmp_path)


def test_scikit_learn_takes_it_as_cv():
    tags, ids = random_label_lists(0, 40), np.random.default_rng(0).permutation(40)
    dataset = mlsql.load_labels(pa.table({"id": ids, "tags": tags}), "tags", id="id")
    y, split = dataset.indicator()[0].toarray(), dataset.split(4)
    for fold, (train, test) in enumerate(split.split(y)):
        assert sorted([*train, *test]) == list(range(40))
        assert ids[test].tolist() == column(split.rows_of(fold), "id")
    assert cross_val_predict(DecisionTreeClassifier(), y, y, cv=split).shape == y.shape
    search = GridSearchCV(DecisionTreeClassifier(), {"max_depth": [1, 9]}, cv=split).fit(y, y)
    assert pickle.loads(pickle.dumps(search)).fit(y, y).n_splits_ == 4
    named = dataset.split(sizes={"valid": 0.2, "train": 0.7, "test": 0.1})
    assert [(len(train), len(test)) for train, test in named.split()] == [(28, 8)]
    with pytest.raises(mlsql.Error, match="40 instances, but X has 39"):
        split.split(y[1:])


def test_a_split_can_be_saved(db):
    split = db.load_labels(mlsql.sample("recipes"), id="id").split()
    split.save("folds")
    assert_same_rows(db.sql("FROM folds"), split)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "folds must be a whole number, 2 or more, not 1"),
        ({"folds": 241}, "240 instances cannot fill 241 parts"),
        ({"folds": 2, "sizes": SIZES}, "either folds or sizes"),
        ({"sizes": {"a": 0.5, "b": 0.2}}, "add up to 0.7"),
        ({"sizes": {"a": 80, "b": 20}}, 'part "a" is 80'),
        ({"sizes": [0.5, 0.5]}, "must name two parts"),
        ({"seed": -1}, "seed must be"),
        ({"group": "yaer"}, 'Did you mean "year"'),
        ({"group": "language"}, "groups cannot fill 5 parts"),
    ],
)
def test_bad_options(recipes, options, message):
    with pytest.raises(mlsql.Error, match=message):
        recipes.split(**options)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_the_kernel_fills_every_part_and_keeps_groups_whole_on_any_small_input():
    for seed in range(40):
        chance = np.random.default_rng(seed)
        count, size = chance.integers(2, 5), chance.integers(4, 25)
        sets = csr_matrix(chance.random((size, chance.integers(1, 6))) < chance.random(), dtype=np.int8)
        weights = [np.ones(size), chance.integers(3, size=size) * 0.1, chance.lognormal(0, 20, size), np.zeros(size)]
        groups = np.arange(size) % chance.integers(count, 2 * size)
        shares = chance.dirichlet(np.ones(count))
        parts = stratify(sets, np.arange(size), weights[seed % 4], groups, shares, seed % 3 == 0, seed)
        assert set(parts) == set(range(count))
        assert (parts == parts[groups]).all()
