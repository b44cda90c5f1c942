import random

import pytest


def rows(result):
    """A Result's or a DuckDB relation's rows as dictionaries."""
    return result.rows() if hasattr(result, "rows") else result.to_arrow_table().to_pylist()


def one(result):
    [row] = rows(result)
    return row


def column(result, name):
    return [row[name] for row in rows(result)]


def label_lists(dataset):
    return column(dataset.instances().ordered(), "labels")


def close(expected):
    """Compares equal to a row with the same values, floats to 1e-9."""
    return {
        key: pytest.approx(value, rel=1e-9, abs=1e-9) if isinstance(value, float) else value
        for key, value in expected.items()
    }


def assert_has(row, expected):
    assert {key: row[key] for key in expected} == close(expected)


def assert_same_rows(left, right, ignore=(), ordered=True):
    sides = [
        [{key: value for key, value in row.items() if key not in ignore} for row in rows(side)]
        for side in (left, right)
    ]
    if not ordered:
        sides = [
            sorted(side, key=lambda row: [str(value) for value in row.values() if not isinstance(value, float)])
            for side in sides
        ]
    assert len(sides[0]) == len(sides[1])
    for mine, theirs in zip(*sides, strict=True):
        assert list(mine) == list(theirs)
        assert mine == close(theirs)


def random_label_lists(seed, instances=60, labels=7):
    chance = random.Random(seed)
    names = [f"l{number}" for number in range(labels)]
    return [
        [name for place, name in enumerate(names) if chance.random() < 0.6 / (1 + place / 2)] for _ in range(instances)
    ]
