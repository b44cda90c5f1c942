"""The report."""

from benchmarks.harness import Case, Job, command
from benchmarks.inputs import DATA, SHARED

report = Case(
    "report",
    "`mlsql report delicious.arff`, to a page; the target is 5 s and 5 MB",
    inputs=lambda: DATA.mkdir(exist_ok=True),
)


@report.add("mlsql")
def shell() -> Job:
    def job() -> None:
        command("report", SHARED / "mulan/delicious.arff", "-o", page := DATA / "report.html")
        if page.stat().st_size > 5e6:
            raise SystemExit(f"The page has {page.stat().st_size:,} bytes.")

    return job
