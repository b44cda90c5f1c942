"""Reads one sheet of a workbook, every cell as text."""

import zipfile

import fastexcel
import pyarrow as pa

from mlsql.errors import InputError, listing, one_of
from mlsql.messages import note
from mlsql.readers import grid
from mlsql.readers.files import File
from mlsql.readers.table import ReadOptions, Table

_SAMPLE_ROWS = 200


def _cells(workbook: fastexcel.ExcelReader, sheet: str) -> pa.Table:
    batch = workbook.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string", eager=True)
    return pa.table([column.fill_null("") for column in batch.columns], names=batch.schema.names)


def _top_rows(cells: pa.Table) -> list[tuple[str, ...]]:
    return list(zip(*(column[:_SAMPLE_ROWS].to_pylist() for column in cells.columns), strict=True))


def _choose_sheet(name: str, workbook: fastexcel.ExcelReader, options: ReadOptions) -> pa.Table:
    names = workbook.sheet_names
    if options.sheet is not None:
        by_number = {str(place): sheet for place, sheet in enumerate(names)} | {sheet: sheet for sheet in names}
        return _cells(workbook, one_of("sheet", by_number.get(str(options.sheet), str(options.sheet)), names))
    sheets = {sheet: cells for sheet in names if len(cells := _cells(workbook, sheet))}
    if len(sheets) <= 1:
        return next(iter(sheets.values()), pa.table({}))
    tops = {sheet: _top_rows(cells) for sheet, cells in sheets.items()}
    fitting = [
        sheet for sheet, top in tops.items() if grid.names_expected_column(top[grid.header_row(top, options)], options)
    ]
    fitting = fitting or [sheet for sheet, cells in sheets.items() if min(cells.shape) > 1]
    if len(fitting) != 1:
        raise InputError(f"{name} has several sheets with data: {listing(sheets)}. Choose one with --sheet.")
    note(f'{name}: read sheet "{fitting[0]}" of {len(names)} (see --sheet).')
    return sheets[fitting[0]]


def read_excel(file: File, options: ReadOptions) -> Table:
    try:
        if zipfile.is_zipfile(file.path):
            with zipfile.ZipFile(file.path) as archive:
                file.check_expansion(sum(member.file_size for member in archive.infolist()))
        cells = _choose_sheet(file.name, fastexcel.read_excel(file.path.read_bytes()), options)
    except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
        raise InputError(f"{file.name} cannot be read as a workbook: {str(error).splitlines()[0]}") from None
    layout = grid.find_layout(file.name, _top_rows(cells), options)
    body = cells.slice(layout.first_data_row).rename_columns(layout.names)
    rows = grid.tidied(file.name, body, layout)

    def locate(row: int) -> str:
        kept = [place for place, cells in enumerate(body.to_pylist()) if grid.filled(list(cells.values()))]
        return f"row {layout.first_data_row + (kept[row] if rows.num_columns > 1 else row) + 1}"

    table = Table.of(file.name, rows)
    table.untyped, table.locate = True, locate
    return table
