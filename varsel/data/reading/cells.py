"""The ways in which a column's cells are stored until they are typed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from varsel.data.reading.spelling import Cell, is_missing
from varsel.model.arrays import Flags, Floats, Ints

_PLAIN_CHARACTERS = re.compile(r"[0-9.eE+\- ]*")


class Cells(Protocol):
    def plain_numbers(self, mark: str | None) -> Floats | None:
        """The quick way to type a column: its values, if each is plainly a number or missing."""

    def distinct(self) -> tuple[Ints, list[Cell]]:
        """Each row's index into the list of distinct cells, and that list."""

    def missing(self) -> Flags: ...

    def take(self, rows: Ints) -> "Cells": ...


@dataclass(frozen=True)
class MixedCells:
    """Text and numbers as Python objects."""

    cells: Sequence[Cell]

    def plain_numbers(self, mark: str | None) -> Floats | None:
        text = "".join(cell for cell in self.cells if isinstance(cell, str))
        if not _PLAIN_CHARACTERS.fullmatch(text) or (mark != "." and "." in text):
            return None
        try:
            return np.array([np.nan if cell == "" else float(cell) for cell in self.cells])
        except ValueError:
            return None

    def distinct(self) -> tuple[Ints, list[Cell]]:
        index: dict[Cell, int] = {}
        codes = [index.setdefault(cell, len(index)) for cell in self.cells]
        return np.array(codes, dtype=np.intp), list(index)

    def missing(self) -> Flags:
        return np.array([is_missing(cell) for cell in self.cells], dtype=bool)

    def take(self, rows: Ints) -> "MixedCells":
        return MixedCells([self.cells[row] for row in rows.tolist()])


@dataclass(frozen=True)
class NumberCells:
    """An array of integers or of doubles."""

    numbers: NDArray[Any]

    def plain_numbers(self, mark: str | None) -> Floats:
        return self.numbers.astype(np.float64)

    def distinct(self) -> tuple[Ints, list[Cell]]:
        numbers, codes = np.unique(self.numbers, return_inverse=True)
        return codes, numbers.tolist()

    def missing(self) -> Flags:
        return np.isnan(self.numbers)

    def take(self, rows: Ints) -> "NumberCells":
        return NumberCells(self.numbers[rows])


def to_cell(value: object) -> Cell:
    """A value from a workbook or a frame as a number, or else as the text that a CSV would hold."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, float):
        return float(value)
    if isinstance(value, int | np.integer) and not isinstance(value, bool):
        return int(value)
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
