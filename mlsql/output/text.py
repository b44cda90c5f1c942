"""Lays out an Arrow table as text: for a terminal, a notebook, Markdown or LaTeX. Cells always stay text."""

import html
import re
import shutil
import textwrap
from typing import Any

import pyarrow as pa
from rich.cells import cell_len, set_cell_size

from mlsql.arrays import is_number
from mlsql.messages import printable

_WIDEST_CELL = 60
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "*": "{*}"} | {
    mark: "\\" + mark for mark in "&%$#_{}"
}


def cell_text(value: Any, null: str = "NULL") -> str:
    if value is None:
        return null
    if isinstance(value, float):
        is_tiny = 0 < abs(value) < 1e-4
        return f"{value:.2e}" if is_tiny or abs(value) >= 1e15 else f"{value:.4f}"
    if isinstance(value, list):
        return "[" + ", ".join(cell_text(item) for item in value) + "]"
    return printable(str(value))


def _columns(rows: pa.Table, null: str) -> list[tuple[list[str], bool]]:
    """Each column's name and cells, and whether it is aligned right."""
    return [
        ([printable(name), *(cell_text(value, null) for value in column.to_pylist())], is_number(column.type))
        for name, column in zip(rows.column_names, rows.columns, strict=True)
    ]


def padded_cells(cells: list[str], to_right: bool, widest: int) -> list[str]:
    lengths = {cell: len(cell) if cell.isascii() else cell_len(cell) for cell in set(cells)}
    width, padded = min(max(lengths.values()), widest), {}
    for cell, length in lengths.items():
        shown, gap = cell if length <= widest else set_cell_size(cell, widest - 1) + "…", " " * (width - length)
        padded[cell] = gap + shown if to_right else shown + gap
    return list(map(padded.__getitem__, cells))


def terminal_width() -> int:
    return shutil.get_terminal_size((120, 24)).columns


def paragraph(text: str, indent: str = "") -> str:
    lead, width = printable(indent), max(40, min(terminal_width(), 120))
    hanging = " " * min(cell_len(lead), 24)
    return textwrap.fill(printable(text), width, initial_indent=lead, subsequent_indent=hanging, break_long_words=False)


def terminal_table(rows: pa.Table, caption: str = "", widest: int = _WIDEST_CELL) -> str:
    """Aligned columns. One row that is too wide for the terminal is listed downwards."""
    columns = _columns(rows, "NULL")
    padded = [padded_cells(cells, to_right, widest) for cells, to_right in columns]
    if len(rows) == 1 and sum(cell_len(cells[0]) + 2 for cells in padded) > terminal_width():
        names = padded_cells([cells[0] for cells, _ in columns], False, widest)
        values = padded_cells([cells[1] for cells, _ in columns], all(right for _, right in columns), max(widest, 100))
        lines = [f"{name}  {value}" for name, value in zip(names, values, strict=True)]
    else:
        lines = ["  ".join(cells) for cells in zip(*padded, strict=True)]
        lines.insert(1, "  ".join("-" * cell_len(cells[0]) for cells in padded))
    return "\n".join([*(line.rstrip() for line in lines), *([paragraph(caption)] if caption else [])])


def html_table(rows: pa.Table, caption: str = "") -> str:
    columns = _columns(rows, "NULL")
    lines = []
    for place in range(len(rows) + 1):
        tag = "td" if place else "th"
        sides = [("right" if to_right else "left", html.escape(cells[place])) for cells, to_right in columns]
        lines.append(
            "<tr>" + "".join(f'<{tag} style="text-align:{side}">{cell}</{tag}>' for side, cell in sides) + "</tr>"
        )
    note = f"<p>{html.escape(caption)}</p>" if caption else ""
    return f"<table><thead>{lines[0]}</thead><tbody>{''.join(lines[1:])}</tbody></table>{note}"


def markdown_table(rows: pa.Table) -> str:
    def escaped(cell: str) -> str:
        return re.sub(r"[\\|`*\[\]~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", html.escape(cell, quote=False))

    columns = [
        [escaped(cells[0]), "--:" if right else "---", *map(escaped, cells[1:])] for cells, right in _columns(rows, "")
    ]
    return "\n".join("| " + " | ".join(cells) + " |" for cells in zip(*columns, strict=True))


def latex_table(rows: pa.Table) -> str:
    """A booktabs table."""
    columns, escapes = _columns(rows, "--"), str.maketrans(_LATEX)
    lines = [
        " & ".join(cell.translate(escapes) for cell in cells) + r" \\"
        for cells in zip(*(cells for cells, _ in columns), strict=True)
    ]
    alignment = "".join("r" if to_right else "l" for _, to_right in columns)
    return "\n".join(
        [
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            lines[0],
            r"\midrule",
            *lines[1:],
            r"\bottomrule",
            r"\end{tabular}",
        ]
    )
