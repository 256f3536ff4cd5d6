"""Finds the row of column names among the first rows of a file or a sheet."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

from varsel.data.reading.spelling import Cell, is_blank, is_date, is_missing, is_number, to_number, to_text
from varsel.model.errors import InputError

Row: TypeAlias = Sequence[Cell]

HEAD_ROWS = 60
_COLUMNS_INSPECTED = 100


def find_header(head: Sequence[Row], source: str) -> int:
    """The index of the row of names. Rows above it are titles."""
    rows = {index: row[:_COLUMNS_INSPECTED] for index, row in enumerate(head)}
    filled = {index: columns for index, row in rows.items() if (columns := filled_columns(row))}
    if not filled:
        raise InputError(f"There is no table in {source}.")
    order = list(filled)
    position = _header_position([rows[index] for index in order], list(filled.values()))
    header, *below = order[position:]
    numeric = _numeric_columns([rows[index] for index in below[1:] or below])
    _refuse_data_as_names(rows[header], header, numeric, source)
    if position and order[position - 1] == header - 1:
        _refuse_names_above(rows[header - 1], header, filled[header], source)
    if below:
        _refuse_second_header(rows[header], rows[below[0]], below[0], numeric, source)
    return header


def filled_columns(row: Row) -> set[int]:
    return {column for column, cell in enumerate(row) if not is_blank(cell)}


def column_letters(column: int) -> str:
    """A spreadsheet's name for the column with this index."""
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _header_position(rows: list[Row], filled: list[set[int]]) -> int:
    # The upper quartile, since titles are narrower than the table and one faulty row may be wider.
    width = sorted(map(len, filled))[3 * len(filled) // 4]
    for position, columns in enumerate(filled):
        follows_index = columns == {1} and width == 2 and position == 0 and _starts_index(rows[1])
        if (2 * len(columns) > width or follows_index) and not _is_heading(position, rows, filled):
            return position
    return 0


def _starts_index(row: Row) -> bool:
    return to_number(row[0], ".") is not None


def _is_heading(position: int, rows: list[Row], filled: list[set[int]]) -> bool:
    """Whether this row is a wide title or names groups of columns, so that a fuller row of names follows."""
    for later in range(position + 1, min(position + 6, len(rows) - 1)):
        if any(is_number(cell) for cell in rows[later]) and len(filled[later]) > len(filled[position]):
            return False
        if len(filled[later]) > len(filled[position]):
            names = {
                to_text(rows[later][column]) for column in filled[later] if _is_word(rows[later][column])
            }
            numeric = _numeric_columns(rows[later + 1 :])
            return len(names) == len(filled[later]) and bool(numeric) and numeric <= filled[later]
    return False


def _is_word(cell: Cell) -> bool:
    return not (is_missing(cell) or is_number(cell) or is_date(cell))


def _numeric_columns(rows: Sequence[Row]) -> set[int]:
    balance: dict[int, int] = {}
    for row in rows[:20]:
        for column, cell in enumerate(row):
            if not is_missing(cell):
                balance[column] = balance.get(column, 0) + (1 if is_number(cell) else -2)
    return {column for column, numbers in balance.items() if numbers > 0}


def _refuse_data_as_names(row: Row, index: int, numeric: set[int], source: str) -> None:
    cells = [row[column] for column in sorted(numeric) if column < len(row) and not is_missing(row[column])]
    if not cells or not all(map(is_number, cells)):
        return
    numbers = [to_number(cell, ".") or 0.0 for cell in cells]
    is_numbering = numbers[0] in (0, 1) and all(after == before + 1 for before, after in pairwise(numbers))
    if not is_numbering:
        raise InputError(
            f"Row {index + 1} of {source} holds numbers where the column names should be. Add a row of names."
        )


def _refuse_names_above(above: Row, header: int, named: set[int], source: str) -> None:
    groups = filled_columns(above)
    if len(groups) > 1 and (unnamed := {column for column in groups - named if column < max(named)}):
        raise InputError(
            f"The column names of {source} are spread over rows {header} and {header + 1} "
            f"(see column {column_letters(min(unnamed))}). Put each name in one row."
        )


def _refuse_second_header(names: Row, row: Row, index: int, numeric: set[int], source: str) -> None:
    words = [column for column, cell in enumerate(row) if column in numeric and _is_word(cell)]
    if len(words) < 2 or any(map(is_number, row)):
        return
    name = to_text(names[words[0]]) if words[0] < len(names) else ""
    raise InputError(
        f"Row {index + 1} of {source} looks like units or a second row of names: column "
        f"'{name or column_letters(words[0])}' has '{to_text(row[words[0]])[:40]}' above its numbers. "
        "Keep one row of names, and delete the other."
    )
