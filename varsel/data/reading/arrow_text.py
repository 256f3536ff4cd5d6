"""Large delimited files, parsed by Arrow without letting it guess a type."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from varsel.data.reading.cells import Cells, NumberCells
from varsel.data.reading.contents import Contents, count
from varsel.data.reading.spelling import MISSING, Cell, is_missing
from varsel.model.arrays import Flags, Floats, Ints

_NULLS = {" ", "NaN"} | MISSING | {spelling.upper() for spelling in MISSING}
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


def read_regular_rows(
    data: Contents, start: int, delimiter: str, mark: str | None, sample: Sequence[Sequence[str]], width: int
) -> list[Cells] | None:
    """The columns from byte `start` on, or None if the rows need the closer look of the ordinary reader."""
    is_quoted = data.find(b'"', start) >= 0
    if is_quoted and (count(data, '"') % 2 or data.find(f'{delimiter} "'.encode()) >= 0):
        return None
    body = pa.py_buffer(_with_padded_notes(data, delimiter.encode(), width))[start:]
    options = csv.ParseOptions(delimiter=delimiter, newlines_in_values=is_quoted, ignore_empty_lines=False)
    fractional = _fractional_columns(sample, mark) if mark else set()
    columns = _parse(body, options, width, fractional, mark)
    # A stray word among numbers fails the whole parse. As text, it fails only if its column is used.
    return _parse(body, options, width) if columns is None and fractional else columns


def _with_padded_notes(data: Contents, delimiter: bytes, width: int) -> Contents:
    """Arrow takes only full rows, so fill out any notes typed under the table."""
    end = data.find(b"\n", data.rfind(delimiter)) + 1
    if not end or not (notes := data[end:]).strip() or b'"' in notes:
        return data
    return data[:end] + b"".join(note + delimiter * (width - 1) + b"\n" for note in notes.splitlines())


def _fractional_columns(sample: Sequence[Sequence[str]], mark: str) -> set[int]:
    """Columns that are safe to parse as numbers at once. Whole numbers may be identifiers, so stay text."""
    is_fraction = re.compile(rf"-?[0-9]*[{mark}][0-9]+").fullmatch
    is_plain = re.compile(rf"[-0-9eE{mark}]*").fullmatch
    columns = enumerate(zip(*filter(None, sample), strict=False))
    return {
        index
        for index, cells in columns
        if any(map(is_fraction, cells)) and is_plain("".join(cell for cell in cells if cell not in _NULLS))
    }


def _parse(
    body: pa.Buffer,
    options: csv.ParseOptions,
    width: int,
    numeric: Container[int] = (),
    mark: str | None = None,
) -> list[Cells] | None:
    types = {str(index): pa.float64() if index in numeric else pa.string() for index in range(width)}
    blocks = csv.ReadOptions(
        column_names=list(types), block_size=max(1 << 20, width * _BLOCK_BYTES_PER_COLUMN)
    )
    conversion = csv.ConvertOptions(
        column_types=types,
        decimal_point=mark or ".",
        null_values=sorted(_NULLS),
        strings_can_be_null=True,
        check_utf8=False,
    )
    try:
        columns = csv.read_csv(pa.BufferReader(body), blocks, options, conversion).columns
    except pa.ArrowInvalid:
        return None
    return [
        NumberCells(column.to_numpy()) if index in numeric else ArrowCells(column)
        for index, column in enumerate(columns)
    ]
