import csv
import itertools
import math

import numpy as np
import pytest
from helpers import column, rows
from scipy.stats import chi2_contingency
from sklearn.metrics import mutual_info_score

import mlsql

TABLES = list(itertools.product([0, 1, 3, 20], repeat=4))
FUNCTIONS = {"sqrt": np.sqrt, "ln": np.log, "log10": np.log10, "cos": np.cos, "abs": np.abs, "pi": np.pi}
FUNCTIONS |= {"min": np.minimum, "max": np.maximum, "where": np.where}


def values(stock, name, tables):
    listed = ", ".join(map(str, tables))
    return [
        value for (value,) in stock.sql(f"SELECT ml_{name}(a, b, c, d) FROM (VALUES {listed}) t(a, b, c, d)").fetchall()
    ]


def test_every_reference_name_and_alias(stock, shared):
    tables = [(73, 80, 18, 23), (400_000_000, 300_000_000, 100_000_000, 200_000_000), *TABLES]
    cells = dict(zip("abcd", np.array(tables, float).T, strict=True))
    listed = {row["name"]: row for row in rows(stock.sql("FROM ml_measures()"))}
    for reference in csv.DictReader((shared / "reference/binary_measures.csv").read_text().splitlines()):
        with np.errstate(all="ignore"):
            expected = eval(reference["formula"].replace("^", "**"), FUNCTIONS | cells | {"n": sum(cells.values())})
        assert expected[0] == pytest.approx(float(reference["flags_red_green"]))
        expected = [pytest.approx(value, rel=1e-9, abs=1e-12) if math.isfinite(value) else None for value in expected]
        assert (listed[reference["name"]]["kind"], listed[reference["name"]]["aliases"]) == (
            reference["kind"],
            reference["aliases"].split(),
        )
        for name in [reference["name"], *reference["aliases"].split()]:
            assert values(stock, name, tables) == expected, name


def test_stated_ranges_and_symmetry_hold(stock):
    for measure in rows(stock.sql("FROM ml_measures()")):
        found = values(stock, measure["name"], TABLES)
        swapped = values(stock, measure["name"], [(a, c, b, d) for a, b, c, d in TABLES])
        assert (found == [value and pytest.approx(value, abs=1e-12) for value in swapped]) == measure["is_symmetric"], (
            measure["name"]
        )
        defined = [value for value in found if value is not None]
        assert measure["minimum"] is None or min(defined) >= measure["minimum"] - 1e-4, measure["name"]
        assert measure["maximum"] is None or max(defined) <= measure["maximum"] + 1e-4, measure["name"]


def test_mutual_information_and_chi_square_p(stock):
    tables = [
        (73, 80, 18, 23),
        (10, 10, 10, 10),
        (1000, 1001, 1001, 1002),
        (30, 5, 9, 40),
        (400, 3, 2, 500),
        (0, 4, 6, 1),
    ]
    squares = [np.reshape(table, (2, 2)) for table in tables]
    assert values(stock, "mutual_information", tables) == pytest.approx(
        [mutual_info_score(None, None, contingency=square) for square in squares], abs=1e-12
    )
    assert values(stock, "chi_square_p", tables) == pytest.approx(
        [chi2_contingency(square, correction=False).pvalue for square in squares], rel=1e-10, abs=0
    )
    assert values(stock, "chi_square_p", [(3, 4, 0, 0)]) == [None]


def test_a_misspelt_name_gets_a_suggestion(db, recipes):
    with pytest.raises(mlsql.Error, match='Did you mean "jaccard"'):
        recipes.similarity("jacard")
    db.sql("CREATE TABLE t (tags VARCHAR)")
    with pytest.raises(mlsql.Error, match='Did you mean "jaccard"'):
        db.sql("SELECT count(*) FROM ml_similarity('t', 'tags', measure := 'jacard')")


@pytest.mark.parametrize("in_file", [False, True])
def test_a_registered_measure_works_like_a_built_in_one(tmp_path, in_file):
    with mlsql.connect(tmp_path / "t.duckdb" if in_file else None) as db:
        db.register_measure("apart", lambda a, b, c, d: (b + c) / (a + b + c), kind="distance")
        dataset = db.load_labels(mlsql.sample("recipes"))
        assert column(dataset.similarity("apart", top_k=2).ordered(), "y") == column(
            dataset.similarity(top_k=2).ordered(), "y"
        )
        assert dataset.cluster("apart").order() == dataset.cluster().order()
        assert db.sql("SELECT ml_apart(1, 1, 2, 0) AS x, ml_apart(0, 0, 0, 1) AS y").rows() == [{"x": 0.75, "y": None}]
        assert len(db.sql("FROM ml_similarity('ml_recipes.instances', 'labels', measure := 'apart')").rows()) == 100
        assert "apart" in column(db.sql("FROM ml_measures()"), "name")
        with pytest.raises(mlsql.Error, match="cannot name"):
            db.register_measure("dice", lambda a, b, c, d: a)
    with pytest.raises(mlsql.Error, match="Unknown measure"):
        mlsql.load_labels([["a"]]).similarity("apart")
