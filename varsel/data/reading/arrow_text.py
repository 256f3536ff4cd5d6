"""Large delimited files, parsed by Arrow and kept as text so that no type is guessed."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from varsel.data.reading.cells import Cells
from varsel.data.reading.spelling import MISSING, Cell, is_missing
from varsel.model.arrays import Flags, Floats, Ints

_NULLS = sorted({" ", "NaN"} | MISSING | {spelling.upper() for spelling in MISSING})
_BLOCK_BYTES_PER_COLUMN = 16_384


@dataclass(frozen=True)
class ArrowCells:
    text: pa.ChunkedArray

    def plain_numbers(self, mark: str | None) -> Floats | None:
        text = self.text
        if mark != "." and pc.any(pc.match_substring(text, ".")).as_py():
            return None
        if mark == ",":
            text = pc.replace_substring(text, ",", ".")
        numbers = _to_floats(text)
        return _to_floats(pc.ascii_trim_whitespace(text)) if numbers is None else numbers

    def distinct(self) -> tuple[Ints, list[Cell]]:
        coded = pc.dictionary_encode(self.text, null_encoding="encode").combine_chunks()
        return coded.indices.to_numpy(), [text or "" for text in coded.dictionary.to_pylist()]

    def missing(self) -> Flags:
        if self.plain_numbers(".") is not None:
            return self.text.is_null().to_numpy()
        codes, cells = self.distinct()
        return np.array([is_missing(cell) for cell in cells], dtype=bool)[codes]

    def take(self, rows: Ints) -> "ArrowCells":
        if len(rows) and (np.diff(rows) == 1).all():
            return ArrowCells(self.text.slice(rows[0], len(rows)))
        return ArrowCells(self.text.take(rows))


def _to_floats(text: pa.ChunkedArray) -> Floats | None:
    try:
        text.slice(0, 50).cast(pa.float64())  # a cast is slow to fail on a long column of words
        return np.require(text.cast(pa.float64()).to_numpy(), requirements="W")
    except pa.ArrowInvalid:
        return None


def read_regular_rows(data: bytes, start: int, delimiter: str, width: int) -> list[Cells] | None:
    """The columns from byte `start` on, or None if the rows need the closer look of the ordinary reader."""
    is_quoted = data.find(b'"', start) >= 0
    if is_quoted and (data.count(b'"', start) % 2 or f'{delimiter} "'.encode() in data):
        return None
    names = [str(column) for column in range(width)]
    try:
        table = csv.read_csv(
            pa.BufferReader(pa.py_buffer(data)[start:]),
            csv.ReadOptions(column_names=names, block_size=max(1 << 20, width * _BLOCK_BYTES_PER_COLUMN)),
            csv.ParseOptions(delimiter=delimiter, newlines_in_values=is_quoted, ignore_empty_lines=False),
            csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=_NULLS,
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    return [ArrowCells(column) for column in table.columns]
