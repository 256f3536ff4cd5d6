"""pandas and polars frames, and Parquet files: columns that already have a type."""

import io
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from varsel.data.reading.cells import Cells, MixedCells, NumberCells, to_cell
from varsel.data.reading.columns import UntypedColumn
from varsel.data.reading.layout import name_columns, sample_cells
from varsel.data.reading.limits import check_size
from varsel.data.reading.numbers import find_decimal_mark
from varsel.data.reading.spelling import to_text
from varsel.data.table import Table
from varsel.model.errors import InputError


def read_frame(frame: Any, source: str, decimal: str | None, factors: Collection[str] = ()) -> Table:
    check_size(source, *frame.shape)
    if not isinstance(frame, pd.DataFrame):
        frame = frame.to_arrow().to_pandas(integer_object_nulls=True)
    if frame.empty:
        raise InputError(f"There are no {'columns' if len(frame) else 'rows'} in {source}.")
    series = [column for _, column in frame.items()]
    cells = [_to_cells(column) for column in series]
    texts = [column.cells[:50] for column in cells if isinstance(column, MixedCells)]
    mark = find_decimal_mark(decimal, sample_cells(texts))
    row_numbers = np.arange(1, len(frame) + 1)
    columns = [
        UntypedColumn(
            own, source, row_numbers, mark, column.dtype.name == "category" or column.name in factors
        )
        for own, column in zip(cells, series, strict=True)
    ]
    return Table(
        source, name_columns(source, [_name(label) for label in frame.columns], columns), row_numbers
    )


def read_parquet(data: bytes, source: str, decimal: str | None) -> Table:
    from pyarrow import ArrowException, parquet

    try:
        file = parquet.ParquetFile(io.BytesIO(data))
        check_size(source, file.metadata.num_rows, file.metadata.num_columns)
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        frame = file.read(names).to_pandas(ignore_metadata=True, integer_object_nulls=True)
    except (ArrowException, OSError) as error:
        raise InputError(f"Cannot read {source} as Parquet: {error}") from error
    return read_frame(frame, source, decimal)


def _name(label: object) -> str:
    parts = label if isinstance(label, tuple) else (label,)
    return to_text(" ".join(map(str, parts)))


def _to_cells(column: "pd.Series[Any]") -> Cells:
    kind = column.dtype.kind
    if kind in "iu" and not column.hasnans:
        return NumberCells(column.to_numpy(np.uint64 if kind == "u" else np.int64, copy=True))
    if kind == "f":
        numbers = column.to_numpy(na_value=np.nan)
        # Single precision goes through its shortest text, as in a CSV, so that 0.1 stays 0.1.
        return NumberCells((numbers if numbers.itemsize >= 8 else numbers.astype(str)).astype(np.float64))
    values = (column.astype(str) if kind == "m" else column).tolist()
    return MixedCells(
        ["" if gone else to_cell(value) for value, gone in zip(values, column.isna(), strict=True)]
    )
