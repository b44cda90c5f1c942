"""Runs each contender in a process of its own, compares their answers, and prints time and peak memory."""

import json
import math
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Job = Callable[[], Any]


@dataclass
class Contender:
    """`prepare` does the imports and builds any in-memory input, untimed. The job that it returns is timed."""

    name: str
    prepare: Callable[[], Job]
    target: float | None  # how many times faster mlsql should be
    compared: bool


@dataclass
class Case:
    name: str
    title: str
    repeats: int = 3
    peak_limit_mb: int | None = None
    slow: bool = False
    inputs: Callable[[], object] = lambda: None
    contenders: list[Contender] = field(default_factory=list)

    def __post_init__(self) -> None:
        CASES[self.name] = self

    def add(
        self, name: str, target: float | None = None, compared: bool = True
    ) -> Callable[[Callable[[], Job]], Callable[[], Job]]:
        """Register a contender. The first is mlsql, and the others are set against it."""

        def register(prepare: Callable[[], Job]) -> Callable[[], Job]:
            self.contenders.append(Contender(name, prepare, target, compared))
            return prepare

        return register


CASES: dict[str, Case] = {}


def _peak_mb() -> int:
    with open("/proc/self/status") as status:  # unlike getrusage, this does not inherit the parent's peak
        own = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
    return max(own, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss) // 1024


def measure(case: Case, index: int) -> None:
    """In the child process: the best time of several runs, and the peak memory of the first."""
    job, times, peak = case.contenders[index].prepare(), [], 0
    while len(times) < case.repeats and sum(times) < 10:
        started = time.perf_counter()
        answer = job()
        times.append(time.perf_counter() - started)
        peak = peak or _peak_mb()
        answer = answer() if callable(answer) else answer  # a job may put off the work of summing up its output
    print(json.dumps({"seconds": min(times), "peak_mb": peak, "answer": answer}, default=float))


def _same(left: Any, right: Any) -> bool:
    if isinstance(left, list):
        return len(left) == len(right) and all(map(_same, left, right))
    return math.isclose(left, right, rel_tol=1e-6) if isinstance(left, int | float) else left == right


def run(case: Case) -> bool:
    """Print a table for the case, and say whether the answers agree."""
    case.inputs()
    print(
        f"\n### {case.name}: {case.title}\n\n| | Seconds | Peak MB | Time ÷ mlsql's | Target |\n|---|--:|--:|--:|---|"
    )
    first, agrees = None, True
    for index, contender in enumerate(case.contenders):
        command = [sys.executable, "-m", "benchmarks", "--child", case.name, str(index)]
        child = subprocess.run(command, capture_output=True, text=True)
        if child.returncode:
            raise SystemExit(f"{contender.name} failed:\n{child.stderr}")
        outcome = json.loads(child.stdout.splitlines()[-1])
        first = first or outcome
        ratio, remarks = outcome["seconds"] / first["seconds"], []
        if contender.target:
            remarks.append(f"{contender.target:.3g}: {'met' if ratio >= contender.target else 'missed'}")
        if case.peak_limit_mb and contender.name.startswith("mlsql"):
            remarks.append(
                f"under {case.peak_limit_mb} MB: {'met' if outcome['peak_mb'] < case.peak_limit_mb else 'missed'}"
            )
        if contender.compared and not _same(first["answer"], outcome["answer"]):
            remarks.append(f"ANSWERS DIFFER: {outcome['answer']} against {first['answer']}")
            agrees = False
        print(
            f"| {contender.name} | {outcome['seconds']:.3f} | {outcome['peak_mb']} | {ratio:.2f} | "
            f"{'; '.join(remarks)} |",
            flush=True,
        )
    return agrees


def command(*arguments: object) -> str:
    """Run the mlsql command, and give its standard output."""
    line = [sys.executable, "-m", "mlsql", *map(str, arguments)]
    return subprocess.run(line, check=True, capture_output=True, text=True).stdout
