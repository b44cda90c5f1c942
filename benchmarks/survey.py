"""Times every view, method, macro and command at three sizes and in several shapes, and ranks the slowest.

    python -m benchmarks.survey [SHAPE ...]

A time includes the load, as the peer's includes building its matrix. Growth is the time at ten times the usual size
over the time at the usual size.
"""

import contextlib
import io
import logging
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import mlsql
from benchmarks import survey_peers
from benchmarks.evaluation import class_pairs, label_pairs
from benchmarks.inputs import tag_lists
from benchmarks.text import documents
from mlsql import library
from mlsql.cli import main

USUAL = 100_000
Jobs = Iterator[tuple[str, Callable[[], Any]]]


def tags(labels: int, mean: float, exponent: float = 1.0, prefix: str = "tag") -> Callable[[int], pa.Table]:
    return lambda rows: pa.table({"tags": tag_lists(np.random.default_rng(1), rows, labels, mean, exponent, prefix)})


def texts(length: int | None) -> Callable[[int], pa.Table]:
    """60 bytes of text for each row of the other shapes."""
    return lambda rows: pa.table({"text": documents(length or 60 * rows, 60 * rows // length if length else 1)})


def scored_classes(rows: int) -> pa.Table:
    truth, guess = class_pairs(chance := np.random.default_rng(1), rows, 5)
    scores = chance.dirichlet(np.ones(5), rows) / 2 + np.eye(5)[guess] / 2
    return pa.table({"actual": truth, "predicted": guess, **{f"p_{place}": scores[:, place] for place in range(5)}})


SHAPES = {
    "few-labels": ("labels", tags(5, 2)),
    "many-labels": ("labels", tags(1500, 3)),
    "long-labels": ("labels", tags(200, 3, prefix="a very long label " * 10)),
    "all-distinct": ("labels", tags(300, 10, 0.3)),
    "short-documents": ("corpus", texts(600)),
    "one-document": ("corpus", texts(None)),
    "many-classes": (
        "predictions",
        lambda rows: pa.table(class_pairs(np.random.default_rng(1), rows, 900), names=["actual", "predicted"]),
    ),
    "scored-classes": ("predictions", scored_classes),
    "multi-label": ("predictions", lambda rows: label_pairs(np.random.default_rng(1), rows, 300)),
}
METHODS: dict[str, dict[str, Callable[[Any], Any]]] = {
    "labels": {
        "indicator": lambda data: data.indicator(),
        "top_k": lambda data: data.similarity(top_k=5).arrow(),
        "cluster": lambda data: data.cluster(),
        "split": lambda data: data.split(5).arrow(),
        "compare": lambda data: data.compare(data).findings(),
    },
    "corpus": {"sparse": lambda data: data.sparse(), "search": lambda data: data.search("kernel memory").arrow()},
    "predictions": {"errors": lambda data: data.errors().arrow(), "compare": lambda data: data.compare(data, 100)},
}
COMMANDS = {"labels": ["profile", "similarity", "cluster"], "corpus": ["tfidf"], "predictions": ["evaluate"]}


def macro_call(kind: str, view: str, path: Path, is_scored: bool) -> str | None:
    family = {"labels": "label", "corpus": "corpus", "predictions": "prediction"}[kind]
    macro = library.macros().get(f"ml_{view}") or library.macros().get(f"ml_{family}_{view}")
    if macro is None:
        return None
    if kind == "corpus":
        return (
            f"WITH texts AS (SELECT row_number() OVER () AS id, text FROM '{path}') FROM {macro.name}('texts', 'id', "
            "'text')"
        )
    scores = str([f"p_{place}" for place in range(5)])
    second = (
        scores
        if macro.parameters.startswith("tbl, actual, scores")
        else "'predicted'" + f", scores := {scores}" * (is_scored and view == "summary")
    )
    return (
        f"FROM {macro.name}('{path}', 'tags')"
        if kind == "labels"
        else f"FROM {macro.name}('{path}', 'actual', {second})"
    )


def jobs(kind: str, path: Path) -> Jobs:
    """The load comes first, and is added to each view and method."""
    load = partial(getattr(mlsql, f"load_{kind}"), path)
    yield "load", load
    dataset = load()
    for view in dataset.view_names():
        yield f"view {view}", dataset.view(view).arrow
        if query := macro_call(kind, view, path, getattr(dataset, "has_scores", False)):
            yield f"macro {view}", lambda query=query: dataset.database.sql(query).arrow()
    for name, method in METHODS[kind].items():
        yield f"method {name}", partial(method, dataset)
    for name in COMMANDS[kind]:
        yield f"command {name}", partial(main, [name, str(path)])


def seconds(job: Callable[[], Any]) -> float:
    with contextlib.redirect_stdout(io.StringIO()):
        started = time.perf_counter()
        job()
        return time.perf_counter() - started


def survey(shape: str, folder: Path) -> Iterator[tuple[str, str, list[float], float | None]]:
    kind, make = SHAPES[shape]
    times: dict[str, list[float]] = {}
    for rows in (USUAL // 100, USUAL, USUAL * 10):
        pq.write_table(make(rows), path := folder / f"{rows}.parquet")
        measured = {name: seconds(job) for name, job in jobs(kind, path)}
        for name, spent in measured.items():
            times.setdefault(name, []).append(spent + measured["load"] * name.startswith(("view", "method")))
    peers = {
        name: seconds(partial(peer, folder / f"{USUAL}.parquet"))
        for name, peer in survey_peers.PEERS.get(shape, survey_peers.PEERS.get(kind, {})).items()
    }
    for name, spent in times.items():
        yield shape, name, spent, peers.get(name.partition(" ")[2]) if not name.startswith("command") else None


def rank(row: tuple[str, str, list[float], float | None]) -> tuple[float, float]:
    """The furthest behind its peer first, and then the slowest."""
    *_, (_, usual, large), peer = row
    return peer / usual if peer else np.inf, -large


if __name__ == "__main__":
    logging.disable()
    print("| Shape | What | Small | Usual | 10 × usual | Growth | Peer's time ÷ mlsql's |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for chosen in sys.argv[1:] or SHAPES:
        with tempfile.TemporaryDirectory() as scratch:
            found = sorted(survey(chosen, Path(scratch)), key=rank)
        for shape, name, (small, usual, large), peer in found:
            times = f"{small:.2f} | {usual:.2f} | {large:.2f} | {large / usual:.1f}"
            print(f"| {shape} | {name} | {times} | {f'{peer / usual:.2f}' if peer else ''} |", flush=True)
