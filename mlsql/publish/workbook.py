"""Writes results as the sheets of an xlsx workbook. Text stays text, and nothing is cut without a word."""

import json
import math
import os
import re
import tempfile
import zipfile
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

import pyarrow as pa

from mlsql.errors import InputError, LimitError, counted
from mlsql.messages import note
from mlsql.output.files import replacing
from mlsql.publish.table import MAIN, Table, Written, stream, typed_columns
from mlsql.result import Result

SHEET_ROWS = 1_048_576
_SHEET_COLUMNS = 16_384
_CELL_CHARACTERS = 32_767
_NAME_CHARACTERS = 31
_EXACT_BELOW = 10**15  # Excel keeps 15 digits
_AUTHOR = "mlsql"


def _sheet_name(wanted: str, taken: set[str]) -> str:
    """A name that Excel takes. A long one loses its middle."""
    plain, number = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", "_", wanted) or "rows", 1
    while True:
        name = plain if number == 1 else f"{plain} ({number})"
        if len(name) > _NAME_CHARACTERS:
            name = f"{name[:9]}…{name[10 - _NAME_CHARACTERS :]}"
        if name.lower() not in taken | {"history"}:  # Excel keeps that one for itself
            return name
        number += 1


class _Sheets:
    """One table's rows, on as many sheets as they need."""

    def __init__(self, book: Any, name: str, headings: list[str]) -> None:
        if len(headings) > _SHEET_COLUMNS:
            raise LimitError(
                f"{name} has {len(headings):,} columns, past Excel's limit of {_SHEET_COLUMNS:,}. Write Parquet or CSV."
            )
        self.book, self.name, self.headings = book, name, headings
        self.formats = {
            "heading": book.add_format({"bold": True}),
            "day": book.add_format({"num_format": "yyyy-mm-dd"}),
        }
        self.written: list[Written] = []
        self.long_cells = 0
        self._start_sheet()

    def _start_sheet(self) -> None:
        taken = {sheet.name.lower() for sheet in self.book.worksheets()}
        self.sheet, self.row = self.book.add_worksheet(_sheet_name(self.name, taken)), 0
        self.sheet.freeze_panes(1, 0)
        for place, heading in enumerate(self.headings):
            self.sheet.set_column(place, place, min(max(len(heading) + 4, 12), 40))
            self._text(place, heading, self.formats["heading"])

    def _end_sheet(self) -> None:
        self.sheet.autofilter(0, 0, self.row, len(self.headings) - 1)
        self.written.append(Written(self.sheet.name, self.row, len(self.headings)))

    def _text(self, place: int, text: str, *style: object) -> None:
        if len(text) > _CELL_CHARACTERS:
            text, self.long_cells = text[: _CELL_CHARACTERS - 1] + "…", self.long_cells + 1
        if text.startswith("<r>") and text.endswith("</r>"):  # write_string would pass this on as markup
            self.sheet.write_rich_string(self.row, place, text[0], text[1], text[2:], *style)
        else:
            self.sheet.write_string(self.row, place, text, *style)

    def _cell(self, place: int, value: Any) -> None:
        if math.isfinite(value) if isinstance(value, float) else isinstance(value, int) and abs(value) < _EXACT_BELOW:
            self.sheet.write_number(self.row, place, value)
        elif isinstance(value, date) and value.year > 1900:
            self.sheet.write_datetime(self.row, place, value, self.formats["day"] if type(value) is date else None)
        elif isinstance(value, list):
            self._text(place, json.dumps(value, ensure_ascii=False, default=str))
        elif value is not None:
            self._text(place, str(value))

    def add(self, batch: pa.RecordBatch) -> None:
        for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
            if self.row == SHEET_ROWS - 1:
                self._end_sheet()
                self._start_sheet()
            self.row += 1
            for place, value in enumerate(values):
                self._cell(place, value)

    def finish(self) -> list[Written]:
        self._end_sheet()
        if len(self.written) > 1:
            note(f"{self.name} is past Excel's limit of {SHEET_ROWS:,} rows, and runs over {len(self.written)} sheets.")
        if self.long_cells:
            note(
                f"{self.name}: Excel's limit of {_CELL_CHARACTERS:,} characters shortened "
                f"{counted(self.long_cells, 'cell')}. Parquet and CSV keep them whole."
            )
        return self.written


def _with_plain_types(result: Result) -> Result:
    """The result's own columns, in display order, with no twins added."""
    result = result.ordered().select()  # which also tells apart columns of one name
    types = result.engine.column_types(result.sql)
    columns = [column for column in typed_columns(result, types, dict.fromkeys(types, "")) if column.name in types]
    return Table(MAIN, "", "", result, columns).rows()


def write_workbook(path: str | os.PathLike[str], tables: Mapping[str, Result]) -> list[Written]:
    """A sheet for each result, or several if it is past Excel's row limit. The file appears whole or not at all."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    written = []
    with replacing(path) as draft, tempfile.TemporaryDirectory(prefix="mlsql-") as scratch:
        settings = {"constant_memory": True, "tmpdir": scratch, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
        book = Workbook(draft, {**settings, "use_zip64": True})
        book.set_properties({"author": _AUTHOR})
        for name, result in tables.items():
            rows = _with_plain_types(result)
            sheets = _Sheets(book, name, rows.columns)
            stream(rows, sheets.add)
            written += sheets.finish()
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
    return written


def _was_last_saved_by_mlsql(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive, archive.open("docProps/core.xml") as properties:
            return f"lastModifiedBy>{_AUTHOR}<".encode() in properties.read(1 << 16)
    except (OSError, KeyError, zipfile.BadZipFile):
        return False


def publish(path: Path, tables: list[Table]) -> list[Written]:
    if path.exists() and not _was_last_saved_by_mlsql(path):
        raise InputError(f"{path} was last saved by another program. Move it away, or publish to another file.")
    sheets: dict[str, Result] = {}
    for table in [tables[-1], *tables[:-1]]:  # the catalog is the first sheet
        name = table.name if table.schema == MAIN else f"{table.schema.removeprefix('ml_')}.{table.name}"
        sheets[f"{MAIN}.{name}" if name in sheets else name] = table.rows(ordered=True)
    return write_workbook(path, sheets)
