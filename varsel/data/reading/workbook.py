"""Excel and OpenDocument workbooks."""

import io

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from varsel.data.reading.cells import to_cell
from varsel.data.reading.header import HEAD_ROWS, find_header
from varsel.data.reading.layout import lay_out, sample_cells, to_columns
from varsel.data.reading.limits import check_size
from varsel.data.reading.numbers import find_decimal_mark
from varsel.data.reading.spelling import Cell
from varsel.data.table import Table, label_key, listed
from varsel.model.errors import InputError


def read_workbook(
    data: bytes, source: str, sheet_name: str | None, decimal: str | None, keep_empty: bool
) -> Table:
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        name = _only_table(workbook, source) if sheet_name is None else _named(workbook, sheet_name, source)
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=b"opendocument" not in data[:100])
    except CalamineError as error:
        raise InputError(
            f"Cannot open {source} as a workbook ({error}). If it has a password or is a zip archive, "
            "save a plain copy."
        ) from error
    check_size(source, sheet.height, sheet.width)
    cells = sheet.to_python(skip_empty_area=False) if sheet.height else []
    rows = [[to_cell(value) for value in row] for row in cells]
    header = find_header(rows[:HEAD_ROWS], source)
    _fill_merged_rows(rows, sheet, header)
    body = rows[header + 1 :]
    table = lay_out(
        source, rows, header, to_columns(body), find_decimal_mark(decimal, sample_cells(body)), keep_empty
    )
    if sheet_name is None and len(workbook.sheet_names) > 1:
        table.notices.insert(0, f"Read the sheet '{sheet.name}' of {source}; --sheet chooses another.")
    return table


def _fill_merged_rows(rows: list[list[Cell]], sheet: CalamineSheet, header: int) -> None:
    """A cell merged down several rows holds for each of them, though only the first stores its value."""
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or []:
        if top > header and column < len(rows[header]):
            for row in rows[top + 1 : bottom + 1]:
                row[column] = rows[top][column]


def _named(workbook: CalamineWorkbook, name: str, source: str) -> str:
    for known in workbook.sheet_names:
        if label_key(known) == label_key(name):
            return known
    raise InputError(f"There is no sheet '{name}' in {source}. --sheet takes {listed(workbook.sheet_names)}.")


def _only_table(workbook: CalamineWorkbook, source: str) -> str:
    names = workbook.sheet_names
    if len(names) == 1:
        return names[0]
    sheets = [
        workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
        for sheet in workbook.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    ]
    used = [sheet for sheet in sheets if sheet.height]
    tables = [sheet for sheet in used if sheet.height > 1 and sheet.width > 1] or used
    if not tables:
        raise InputError(f"There is no table in {source}.")
    if len(tables) > 1:
        choices = listed([sheet.name for sheet in tables])
        raise InputError(
            f"Several sheets of {source} hold a table: {choices}. Choose one with --sheet, or as FILE#SHEET."
        )
    return tables[0].name
