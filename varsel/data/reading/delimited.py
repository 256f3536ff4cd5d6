"""CSV and its relatives."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from varsel.data.reading.cells import Cells
from varsel.data.reading.contents import Contents, count, lines, to_utf8
from varsel.data.reading.header import HEAD_ROWS, Row, filled_columns, find_header
from varsel.data.reading.layout import lay_out, sample_cells, to_columns
from varsel.data.reading.limits import check_size
from varsel.data.reading.numbers import find_decimal_mark
from varsel.data.reading.spelling import to_text
from varsel.data.table import Table
from varsel.model.errors import InputError

LARGE_FILE_BYTES = 1_000_000
"""From this size on, Arrow's speed repays the time that it takes to import."""

_SNIFFED_CHARACTERS = 8000


def read_delimited(data: Contents, source: str, decimal: str | None, keep_empty: bool) -> Table:
    data = to_utf8(data, source)
    delimiter = _find_delimiter(data)
    records = _records(data, delimiter, source)
    head = list(islice(records, HEAD_ROWS))
    header = find_header(head, source)
    names = head[header]
    check_size(source, count(data, "\n") - header - 1, len(names))
    _refuse_ragged(head, header, source)
    # Semicolons come from countries where 1.234 may well mean 1234.
    mark = find_decimal_mark(decimal, sample_cells(head[header + 1 :]), None if delimiter == ";" else ".")
    body = _read_large(data, delimiter, mark.mark, head, header) if len(data) >= LARGE_FILE_BYTES else None
    blank_lines = []
    if body is None:
        rows = [*head, *records]
        _refuse_ragged(rows, header, source)
        body = to_columns(rows[header + 1 :])
        blank_lines = [index for index, row in enumerate(rows[header + 1 :]) if len(row) < 2]
    return lay_out(source, head, header, body, mark, keep_empty, blank_lines)


def _find_delimiter(data: Contents) -> str:
    from clevercsv import Detector

    sample = ""
    for line in islice(lines(data), HEAD_ROWS):
        if len(sample) < _SNIFFED_CHARACTERS and re.search("[,;\t|]", line):
            sample += line.rstrip("\r\n")[:_SNIFFED_CHARACTERS] + "\n"
    if re.fullmatch(r"(\s*-?\d*,\d+\n)+", sample):  # one column, with decimal commas
        return ";"
    dialect = Detector().detect(sample, delimiters=[",", ";", "\t", "|"]) if sample else None
    return (dialect and dialect.delimiter) or ","


def _records(data: Contents, delimiter: str, source: str) -> Iterator[list[str]]:
    # An unclosed quote swallows the rows after it, and then this one too.
    text = chain(lines(data), ["\0"])
    number = 0
    try:
        for record in csv.reader(text, delimiter=delimiter, skipinitialspace=True):
            if record == ["\0"]:
                return
            if record and record[-1].endswith("\0"):
                break
            number += 1
            yield record
    except csv.Error:
        pass
    raise InputError(f'Row {number + 1} of {source} opens a quotation mark (") that is never closed.')


def _read_large(
    data: Contents, delimiter: str, mark: str | None, head: list[list[str]], header: int
) -> list[Cells] | None:
    from varsel.data.reading.arrow_text import read_regular_rows

    reader = csv.reader(lines(data), delimiter=delimiter, skipinitialspace=True)
    list(islice(reader, header + 1))
    start = sum(len(line.encode()) for line in islice(lines(data), reader.line_num))
    return read_regular_rows(data, start, delimiter, mark, head[header + 1 : header + 9], len(head[header]))


def _refuse_ragged(rows: Sequence[Row], header: int, source: str) -> None:
    """A row of another length has lost or gained a separator somewhere, which shifts its values."""
    names = rows[header]
    named = max(filled_columns(names)) + 1
    body = rows[header + 1 :]
    # Some exporters end every row of data with a separator, but not the names.
    widest = max(len(names), min((len(row) for row in body if len(row) > 1), default=0))
    last_data = max((index for index, row in enumerate(body) if len(row) >= named), default=len(body))
    for index, row in enumerate(body):
        if named <= len(row) <= len(names) or not (filled := filled_columns(row)):
            continue
        is_padded = len(names) < len(row) <= widest and max(filled) < len(names)
        if not is_padded and not (len(row) == 1 and index > last_data):
            raise InputError(_ragged_message(names[:named], row, header + index + 2, source))


def _ragged_message(names: Row, row: Row, number: int, source: str) -> str:
    counts = (
        f"Row {number} of {source} has {len(row)} cell{'s' * (len(row) > 1)} for {len(names)} column names"
    )
    if len(row) < len(names):
        return f"{counts}, and stops before '{to_text(names[len(row)])}'. Give it a cell for every column."
    return (
        f"{counts}, and runs past '{to_text(names[-1])}'. "
        "Name every column, and put quotes around any value that holds the separator."
    )
