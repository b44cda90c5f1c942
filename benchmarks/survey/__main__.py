"""python -m benchmarks.survey [SHAPE ...] [--only TEXT] [--sizes 1000,100000,1000000]"""

import argparse
import contextlib
import io
import logging
import statistics
import tempfile
import time
import warnings
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow.csv
import pyarrow.parquet

from benchmarks.survey.shapes import SHAPES, Shape
from benchmarks.survey.task import Job

_RUNS, _REPEAT_WITHIN = 3, 0.7
_SLOW_PEER = 0.4  # seconds at the usual size, past which a peer is not run at the large one


class Timing(NamedTuple):
    shape: str
    route: str
    seconds: list[float]  # small, usual, large
    ratios: list[float | None]  # the usual code's time ÷ mlsql's, at the usual and the large size
    to_polars: float | None
    is_quadratic: bool

    @property
    def growth(self) -> float:
        return self.seconds[2] / self.seconds[1]

    def row(self) -> str:
        ratios = [f"{ratio:.2f}" if ratio else "" for ratio in [*self.ratios, self.to_polars]]
        times = [f"{spent:.3f}" for spent in self.seconds]
        return (
            "| "
            f"{' | '.join([self.shape, self.route, *times, f'{self.growth:.1f}' + '²' * self.is_quadratic, *ratios])} |"
        )


@cache
def seconds(job: Job, path: Path) -> float:
    """The best of a few runs, or one run of a long job."""
    times: list[float] = []
    while len(times) < _RUNS and sum(times) < _REPEAT_WITHIN:
        with contextlib.redirect_stdout(io.StringIO()):
            started = time.perf_counter()
            job(path)
            times.append(time.perf_counter() - started)
    return min(times)


def _written(shape: Shape, rows: int) -> Path:
    path, table = Path(f"rows_{rows}{shape.suffix}").absolute(), shape.make(np.random.default_rng(1), rows)
    (pyarrow.csv.write_csv if shape.suffix == ".csv" else pyarrow.parquet.write_table)(table, path)
    return path


def survey(name: str, sizes: list[int], only: str) -> Iterator[Timing]:
    shape = SHAPES[name]
    paths = [_written(shape, rows) for rows in sizes]
    views = shape.load(paths[0]).view_names()
    routes = [(task, *route) for task in shape.tasks for route in task.routes(shape.load, views) if only in route[0]]
    for path in paths:  # a size at a time, since some commands read what an earlier one stored
        for _, _, job in routes:
            seconds(job, path)
    for task, route, job in routes:
        times = [seconds(job, path) for path in paths]
        usual = task.peer and seconds(task.peer, paths[1])
        large = seconds(task.peer, paths[2]) if usual and usual < _SLOW_PEER and not task.is_quadratic else None
        ratios = [usual and usual / times[1], large and large / times[2]]
        yield Timing(
            name, route, times, ratios, task.polars and seconds(task.polars, paths[1]) / times[1], task.is_quadratic
        )


def _overview(shape: str, timings: list[Timing]) -> str:
    ranked = sorted((timing for timing in timings if timing.ratios[0]), key=lambda timing: timing.ratios[0])
    ratios = [timing.ratios[0] for timing in ranked]
    steepest = max((timing for timing in timings if not timing.is_quadratic), key=lambda timing: timing.growth)
    return (
        f"| {shape} | {len(timings)} | {statistics.median(ratios):.1f} | {sum(ratio < 1 for ratio in ratios)} of "
        f"{len(ratios)} | {ratios[0]:.2f} `{ranked[0].route}` | {steepest.growth:.1f} `{steepest.route}` |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES))
    parser.add_argument("--only", default="", help="time only the routes whose name holds this text")
    parser.add_argument("--sizes", default="1000,100000,1000000", help="small, usual and large, in rows")
    arguments = parser.parse_args()
    logging.disable()
    warnings.simplefilter("ignore")
    print("| Shape | Route | Small | Usual | Large | Growth | Ratio, usual | Ratio, large | To Polars |")
    print("|---|---|--:|--:|--:|--:|--:|--:|--:|")
    overviews = []
    for shape in arguments.shapes:
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            timings = list(survey(shape, list(map(int, arguments.sizes.split(","))), arguments.only))
        timings.sort(key=lambda timing: (timing.ratios[0] or np.inf, -timing.growth))
        print(*(timing.row() for timing in timings), sep="\n", flush=True)
        overviews += [] if arguments.only else [_overview(shape, timings)]
    if overviews:
        print(
            "\n| Shape | Routes | Median ratio | Below 1 | Lowest ratio | Highest growth |\n|---|--:|--:|--:|---|---|"
        )
        print(*overviews, sep="\n")


main()
