"""Sends results to standard output or to a file."""

import itertools
import shutil
import sys
import tempfile
from pathlib import Path

import pyarrow as pa

from mlsql.cli.options import Output
from mlsql.messages import note, printable
from mlsql.output import files, text
from mlsql.result import Result

_TERMINAL_ROWS = 1000


def emit(result: Result, output: Output) -> None:
    """One table, whole, in the chosen format."""
    if output.output and output.is_chart:
        files.write_chart(result.chart(output.chart, output.top), output.output)
        return
    if output.output:
        files.write(result, output.output, None if output.format == "table" else output.format)
    elif output.format == "table":
        if sys.stdout.isatty():
            section("", result, _TERMINAL_ROWS)
        else:
            print(text.terminal_table(result.ordered().arrow(), result.caption, widest=10_000))
        return
    else:
        _print_file(result, output.format)
    if result.caption:
        note(result.caption)


def _print_file(result: Result, file_format: str) -> None:
    with tempfile.TemporaryDirectory(prefix="mlsql-") as folder:
        path = Path(folder, "rows")
        files.write_rows(result, path, file_format)
        with path.open(encoding="utf-8", newline="") as rows:
            if sys.stdout.isatty():
                sys.stdout.writelines(printable(line.rstrip("\n").expandtabs()) + "\n" for line in rows)
            else:
                shutil.copyfileobj(rows, sys.stdout)


def section(title: str, result: Result | pa.Table, most: int = 10, more: str = "--format csv") -> None:
    """The first rows of a result under a heading."""
    rows, caption = (result.head(most + 1).arrow(), result.caption) if isinstance(result, Result) else (result, "")
    if len(rows) > most:
        caption = f"{caption} The first {most} rows are shown; {more} gives all.".strip()
    if title:
        print(f"\n{printable(title)}")
    print(text.terminal_table(rows.slice(0, most), caption))


def print_findings(findings: Result) -> None:
    for place, (advice, found) in enumerate(itertools.groupby(findings.rows(), lambda row: row["advice"])):
        messages = [text.paragraph(finding["message"], "- ") for finding in found]
        print(*["\nFindings"] * (place == 0), *messages, text.paragraph(advice, "  "), sep="\n")
