"""Writes a result to a file. The file appears whole, or the old one stays."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mlsql.engine import Engine
from mlsql.errors import InputError, one_of
from mlsql.output import text
from mlsql.quoting import identifier, literal

if TYPE_CHECKING:
    from mlsql.result import Result

_TEXT_LAYOUTS = {
    "table": lambda rows: text.terminal_table(rows, widest=10_000),
    "markdown": text.markdown_table,
    "latex": text.latex_table,
}
_COPY_OPTIONS = {
    "csv": "FORMAT csv, HEADER",
    "tsv": "FORMAT csv, HEADER, DELIMITER '\t'",
    "json": "FORMAT json, ARRAY true",
    "jsonl": "FORMAT json",
    "parquet": "FORMAT parquet",
}
_CHART_SUFFIXES = (".html", ".svg", ".png")
SUFFIXES = {".txt": "table", ".md": "markdown", ".tex": "latex"} | {f".{name}": name for name in _COPY_OPTIONS}


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A draft path that takes the place of `path` if the block ends well."""
    target = Path(path).expanduser().resolve()
    draft = target.with_name(f".mlsql-{uuid.uuid4().hex[:12]}{target.suffix}")
    try:
        if not target.parent.is_dir():
            raise InputError(f"Cannot write {path}: the folder {target.parent} does not exist.")
        if target.exists() and not target.is_file():
            raise InputError(f"Cannot write {path}: it is not a plain file.")
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        draft.unlink(missing_ok=True)


def _flattened(engine: Engine, query: str, guard_formulas: bool) -> str:
    """Nested values as JSON text. With the guard, text that a spreadsheet would run gets an apostrophe first."""
    cells = []
    for name, kind in engine.column_types(query).items():
        cell = identifier(name)
        if kind.endswith("]") or kind.startswith(("STRUCT", "MAP")):
            cell = f"to_json({cell})"
        elif guard_formulas and kind.startswith(("VARCHAR", "ENUM")):
            cell = f"_ml_spreadsheet_text({cell}::VARCHAR)"
        heading = (
            engine.value(f"SELECT _ml_spreadsheet_text({literal(name)})")
            if guard_formulas and not name[0].isalpha()
            else name
        )
        cells.append(f"{cell} AS {identifier(heading)}")
    return f"SELECT {', '.join(cells)} FROM (\n{query}\n)"


def write_rows(result: "Result", path: Path, file_format: str, guard_formulas: bool = True) -> None:
    if file_format in _TEXT_LAYOUTS:
        path.write_text(_TEXT_LAYOUTS[file_format](result.ordered().arrow()) + "\n", "utf-8")
        return
    with result.ordered().runnable() as query:
        rows = _flattened(result.engine, query, guard_formulas) if file_format in ("csv", "tsv") else query
        result.engine.run(f"COPY (\n{rows}\n) TO {literal(path)} ({_COPY_OPTIONS[file_format]})")


def is_chart_path(path: str | os.PathLike[str] | None) -> bool:
    return path is not None and Path(path).suffix.lower() in _CHART_SUFFIXES


def write_chart(chart: Any, path: str | os.PathLike[str]) -> None:
    """As a page that needs no network, or as a picture."""
    if Path(path).suffix.lower() == ".html":
        from mlsql.report.page import chart_page

        chart_page(chart).save(path)
        return
    from mlsql.charts.saving import save_picture

    with replacing(path) as draft:
        save_picture(chart, draft)


def write(result: "Result", path: str | os.PathLike[str], file_format: str | None = None) -> None:
    suffix = Path(path).suffix.lower()
    if is_chart_path(path):
        write_chart(result.chart(), path)
        return
    if suffix == ".xlsx":
        from mlsql.publish.workbook import write_workbook

        write_workbook(path, {Path(path).stem: result})
        return
    if file_format is None or suffix in SUFFIXES:
        file_format = SUFFIXES[one_of("file suffix", suffix, [*SUFFIXES, ".xlsx", *_CHART_SUFFIXES])]
    with replacing(path) as draft:
        write_rows(result, draft, file_format)
