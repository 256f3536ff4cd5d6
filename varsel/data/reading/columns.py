"""Decides whether a column holds numbers, levels or dates."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from varsel.data.reading.cells import Cells
from varsel.data.reading.levels import to_levels
from varsel.data.reading.numbers import DecimalMark, to_numbers
from varsel.data.reading.spelling import Cell, is_date, is_missing, is_number, split_unit, to_text
from varsel.data.table import Column
from varsel.model.arrays import Ints

_GRADE = re.compile(r"\d(?:[a-d]\d?|is|mi)?|\d\d?\+", re.I)
_BOUND = re.compile(r"^\s*(?:[<>]=?|[≤≥~])")


@dataclass(frozen=True)
class UntypedColumn:
    """Cells, with what is needed to type them and to point at one in its file."""

    cells: Cells
    source: str
    row_numbers: Ints
    decimal: DecimalMark
    is_factor: bool = False

    def typed(self, name: str, as_levels: bool, notify: Callable[[str], None]) -> Column:
        as_levels = as_levels or self.is_factor
        if not as_levels and (numbers := self.cells.plain_numbers(self.decimal.mark)) is not None:
            return Column(name, "number", numbers)
        codes, cells = self.cells.distinct()
        counts = np.bincount(codes, minlength=len(cells)).tolist()
        present = {cell: count for cell, count in zip(cells, counts, strict=True) if not is_missing(cell)}
        if not as_levels and _holds_numbers(present):
            values = to_numbers(
                name,
                list(present),
                self.decimal,
                lambda cell: self._place(codes == cells.index(cell)),
                notify,
            )
            return Column(name, "number", np.array([values.get(cell, np.nan) for cell in cells])[codes])
        indices, levels = to_levels(name, present, self.decimal.mark, notify)
        return Column(
            name,
            "date" if not as_levels and _holds_dates(present) else "level",
            np.array([indices.get(cell, np.nan) for cell in cells], dtype=np.float64)[codes],
            levels,
        )

    def texts(self) -> list[str | None]:
        codes, cells = self.cells.distinct()
        texts = [None if is_missing(cell) else to_text(cell) for cell in cells]
        return [texts[code] for code in codes.tolist()]

    def take(self, rows: Ints) -> "UntypedColumn":
        return replace(self, cells=self.cells.take(rows), row_numbers=self.row_numbers[rows])

    def _place(self, rows: np.ndarray) -> str:
        return f"row {self.row_numbers[rows.argmax()]} of {self.source}"


def _holds_numbers(counts: dict[Cell, int]) -> bool:
    """Whether the column was meant as numbers, even if some cells are not."""
    numbers = [cell for cell in counts if is_number(cell)]
    if len(numbers) == len(counts):
        return True
    if len(counts) <= 15 and all(_GRADE.fullmatch(to_text(cell)) for cell in counts):
        return False
    if 2 * sum(counts[cell] for cell in numbers) >= sum(counts.values()):
        return True
    # A laboratory value may be "<5" or "not done" in most rows, and still be a measurement.
    amounts = sum(_is_amount(cell) for cell in counts)
    return amounts >= (3 if numbers else 6) and 2 * amounts > len(counts)


def _is_amount(cell: Cell) -> bool:
    return not isinstance(cell, str) or is_number(split_unit(_BOUND.sub("", cell))[0])


def _holds_dates(counts: dict[Cell, int]) -> bool:
    dates = [cell for cell in counts if is_date(cell)]
    return 2 * len(dates) > len(counts) or 2 * sum(counts[cell] for cell in dates) > sum(counts.values())
