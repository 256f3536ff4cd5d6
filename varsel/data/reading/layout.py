"""Builds a table from a row of names and the columns under it, without the clutter around the data."""

import re
from collections.abc import Sequence
from itertools import islice, zip_longest

import numpy as np

from varsel.data.reading.cells import Cells, MixedCells
from varsel.data.reading.columns import UntypedColumn
from varsel.data.reading.header import Row, column_letters, filled_columns
from varsel.data.reading.limits import check_size
from varsel.data.reading.numbers import DecimalMark
from varsel.data.reading.spelling import Cell, is_missing, is_number, to_text
from varsel.data.table import RawColumn, Table, listed_rows
from varsel.model.arrays import Ints
from varsel.model.errors import InputError

_SUMMARY = re.compile(
    r"((grand )?totals?|sum|summe|gesamt|mean|average|median|sd|count)( [a-z]+| ?\(.*\))?:?", re.I
)
_MOST_FOOTER_ROWS = 20
_SAMPLED_CELLS = 4000


def to_columns(rows: Sequence[Row]) -> list[Cells]:
    return [MixedCells(cells) for cells in zip_longest(*rows, fillvalue="")]


def sample_cells(rows: Sequence[Row]) -> list[Cell]:
    return list(islice((cell for row in rows for cell in row), _SAMPLED_CELLS))


def lay_out(
    source: str,
    head: Sequence[Row],
    header: int,
    body: list[Cells],
    decimal: DecimalMark,
    keep_empty: bool,
    blank_lines: Sequence[int] = (),
) -> Table:
    """The table whose names are in `head[header]`, and whose `body` starts on the next row."""
    first_row, names = header + 2, [to_text(cell) for cell in head[header]]
    filled = _values_per_row(body)
    end = _end_of_data(body, filled) if filled.any() else 0
    if keep_empty and not filled[end:].any():
        end = _end_of_marks(body, end, len(filled))
    if not end:
        raise InputError(f"There are column names in {source}, but no rows under them.")
    # With a single column, an empty row is a patient whose value is missing.
    is_patient = (filled[:end] > 0) | (len(names) == 1) | (keep_empty & ~np.isin(np.arange(end), blank_lines))
    rows = np.flatnonzero(is_patient)
    check_size(source, len(rows), len(names))
    if len(rows) < len(filled):
        body = [cells.take(rows) for cells in body]
    row_numbers = rows + first_row
    columns = [UntypedColumn(cells, source, row_numbers, decimal) for cells in body]
    skipped: dict[str, list[int] | Ints] = {
        "above the column names": [index + 1 for index in range(header) if filled_columns(head[index])],
        "with no values": np.setdiff1d(np.arange(end), rows, assume_unique=True) + first_row,
        "with notes or totals under the table": np.flatnonzero(filled[end:]) + end + first_row,
    }
    notices = [f"Skipped {listed_rows(at)} of {source}, {why}." for why, at in skipped.items() if len(at)]
    return Table(source, name_columns(source, names, columns, f"row {header + 1}"), row_numbers, notices)


def name_columns(
    source: str, names: Sequence[str], columns: Sequence[UntypedColumn], place: str = "the names"
) -> dict[str, RawColumn]:
    """Columns by name, without those that have neither a name nor a value."""
    positions: dict[str, int] = {}
    for position, (name, column) in enumerate(zip_longest(names[: len(columns)], columns)):
        if not name and column.cells.missing().all():
            continue
        name = name or f"Unnamed: {position}"
        if name in positions:
            raise InputError(
                f"Columns {column_letters(positions[name])} and {column_letters(position)} are both called "
                f"'{name}' in {place} of {source}. Rename or delete one."
            )
        positions[name] = position
    return {name: columns[position] for name, position in positions.items()}


def _values_per_row(body: list[Cells]) -> Ints:
    """How many values each row has, counted no further than is needed to tell data from notes."""
    filled = np.zeros(len(body[0].missing()) if body else 0, dtype=np.intp)
    for cells in body:
        filled += ~cells.missing()
        if filled.min(initial=3) >= 3:
            break
    return filled


def _end_of_data(body: list[Cells], filled: Ints) -> int:
    occupied = np.flatnonzero(filled)
    end = len(occupied)
    while end > max(1, len(occupied) - _MOST_FOOTER_ROWS) and len(body) > 1:
        row = occupied[end - 1]
        # A note follows an empty row, or sits among other notes that do.
        gaps = np.flatnonzero(filled[:row] == 0)
        is_apart = len(gaps) > 0 and filled[gaps[-1] : row + 1].max() <= 1
        if not _is_footer(body, occupied[:end], filled[row], is_apart):
            break
        end -= 1
    return int(occupied[end - 1]) + 1


def _end_of_marks(body: list[Cells], start: int, stop: int) -> int:
    """Past the last row that says NA or the like. Empty rows after it are a spreadsheet's leftovers."""
    end = start
    for cells in body if stop > start else ():
        codes, distinct = cells.take(np.arange(start, stop)).distinct()
        marked = np.array([isinstance(cell, str) and bool(cell.strip()) for cell in distinct])[codes]
        end = max(end, start + int(np.flatnonzero(marked).max(initial=-1)) + 1)
    return end


def _is_footer(body: list[Cells], rows: Ints, values: int, is_apart: bool) -> bool:
    """Whether the last of `rows` is a total or a note. Its first value decides."""
    cells, first = next(
        (cells, cell) for cells in body if not is_missing(cell := cells.take(rows[-1:]).distinct()[1][0])
    )
    if is_number(first):
        return False
    text = to_text(first)
    if not (_SUMMARY.fullmatch(text) or (values == 1 and (is_apart or _is_note(text)))):
        return False
    # A level that merely reads like a label, such as a "total" resection, has other rows or fellow levels.
    above = [cell for cell in cells.take(rows[:-1]).distinct()[1] if not is_missing(cell)]
    if text.casefold() in {to_text(cell).casefold() for cell in above}:
        return False
    are_identifiers = len(above) >= 10 and 2 * len(above) > len(rows)
    return values == 1 or are_identifiers or all(map(is_number, above)) or _is_total(body, rows)


def _is_total(body: list[Cells], rows: Ints) -> bool:
    """Whether the last of `rows` holds the sum or the mean of some column that varies."""
    for cells in body:
        numbers = cells.take(rows).plain_numbers(".")
        if numbers is None or not len(above := numbers[:-1][np.isfinite(numbers[:-1])]):
            continue
        if numbers[-1] not in above and np.isclose(numbers[-1], [above.sum(), above.mean()]).any():
            return True
    return False


def _is_note(text: str) -> bool:
    """Whether a lone cell reads as a remark, and not as the identifier of a patient without data."""
    return text.startswith(("#", "*", "(")) or ": " in text or text.count(" ") >= 3
