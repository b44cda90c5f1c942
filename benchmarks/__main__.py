import argparse
import importlib

from benchmarks import harness

for family in ("labels", "similarity", "text", "evaluation", "pages", "publishing", "splits", "large"):
    importlib.import_module(f"benchmarks.{family}")

parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Time mlsql beside its peers.")
parser.add_argument(
    "cases", nargs="*", help=f"the start of a name; all but the slow ones by default: {', '.join(harness.CASES)}"
)
parser.add_argument("--child", nargs=2, help=argparse.SUPPRESS)
arguments = parser.parse_args()

if arguments.child:
    harness.measure(harness.CASES[arguments.child[0]], int(arguments.child[1]))
else:
    chosen = [
        case
        for name, case in harness.CASES.items()
        if (name.startswith(tuple(arguments.cases)) if arguments.cases else not case.slow)
    ]
    outcomes = [harness.run(case) for case in chosen]
    raise SystemExit(0 if outcomes and all(outcomes) else 1)
