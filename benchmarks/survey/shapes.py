"""The inputs. A size is a number of rows; shapes whose rows are heavy have fewer of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import mlsql
from benchmarks.evaluation import class_pairs, label_pairs
from benchmarks.inputs import tag_lists
from benchmarks.survey import labels, predictions, texts
from benchmarks.survey.task import Job, Task
from benchmarks.text import documents


@dataclass(frozen=True)
class Shape:
    make: Callable[[np.random.Generator, int], pa.Table]
    load: Job
    tasks: list[Task]
    suffix: str = ".parquet"


def _tagged(count: int, mean: float, exponent: float = 1.0, prefix: str = "tag", heavier: int = 1) -> Shape:
    def make(chance: np.random.Generator, rows: int) -> pa.Table:
        return pa.table({"tags": tag_lists(chance, rows // heavier, count, mean, exponent, prefix)})

    return Shape(make, mlsql.load_labels, labels.EVERY_SHAPE)


def _labelled_texts(chance: np.random.Generator, rows: int) -> pa.Table:
    cells = pc.binary_join(tag_lists(chance, rows, 30, 2.5), "|")
    lines = pc.replace_substring_regex(pa.array(documents(60, rows)), r'[\s"]+', " ")
    return pa.table({"text": lines, "part": chance.integers(5, size=rows), "tags": cells})


def _corpus(length: int | None, tasks: list[Task]) -> Shape:
    """60 bytes of text for each row."""

    def make(chance: np.random.Generator, rows: int) -> pa.Table:
        parts = documents(length, 60 * rows // length) if length else documents(60 * rows, 1)
        return pa.table({"id": np.arange(len(parts)), "text": parts, "part": np.arange(len(parts)) % 5})

    return Shape(make, partial(mlsql.load_corpus, text="text", id="id"), texts.EVERY_SHAPE + tasks)


def _single(classes: int, scored: list[int]) -> Shape:
    def make(chance: np.random.Generator, rows: int) -> pa.Table:
        truth, guess = class_pairs(chance, rows, classes)
        scores = chance.dirichlet(np.ones(classes), rows) / 2 + np.eye(classes)[guess] / 2 if scored else None
        return pa.table({"actual": truth, "predicted": guess, **{f"p_{place}": scores[:, place] for place in scored}})

    names = [f"p_{place}" for place in scored]
    return Shape(make, partial(mlsql.load_predictions, scores=names or None), predictions.tasks(False, names))


def _scored_labels(count: int) -> Shape:
    """A twentieth of the rows, with a score for every label."""

    def make(chance: np.random.Generator, rows: int) -> pa.Table:
        scores = chance.random((rows // 20, count)) ** 8
        sides = {"actual": chance.random(scores.shape) < scores / 2, "predicted": scores > 0.7}
        lists = {name: [np.flatnonzero(row) for row in marks] for name, marks in sides.items()}
        return pa.table(lists | {f"p_{place}": scores[:, place] for place in range(count)})

    return Shape(make, mlsql.load_predictions, predictions.tasks(True, [f"p_{place}" for place in range(count)]))


SHAPES = {
    "few-labels": _tagged(5, 2),
    "many-labels": _tagged(1500, 3),
    "long-labels": _tagged(200, 3, prefix="a very long label " * 10),
    "all-distinct": _tagged(300, 10, 0.3),
    "large-labelsets": _tagged(1000, 60, 0.5, heavier=10),
    "labelled-texts": Shape(
        _labelled_texts,
        partial(mlsql.load_labels, labels="tags"),
        labels.EVERY_SHAPE + labels.WITH_TEXTS,
        ".csv",
    ),
    "short-documents": _corpus(600, texts.SEVERAL_DOCUMENTS),
    "long-documents": _corpus(20_000, texts.FEW_DOCUMENTS),
    "one-document": _corpus(None, []),
    "many-classes": _single(900, []),
    "two-classes": _single(2, [1]),
    "scored-classes": _single(5, list(range(5))),
    "multi-label": Shape(partial(label_pairs, labels=300), mlsql.load_predictions, predictions.tasks(True, [])),
    "scored-labels": _scored_labels(100),
}
