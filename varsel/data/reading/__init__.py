"""Files and frames -> a `Table`. Each format's library is imported only when that format is met."""

import os
import re
from pathlib import Path

from varsel.data.reading.contents import Contents, read_contents
from varsel.data.reading.delimited import read_delimited
from varsel.data.table import Table
from varsel.model.errors import InputError

__all__ = ["read_file", "read_table"]

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SPSS = (b"$FL2", b"$FL3")
_STATA = re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01")


def read_table(
    source: object, *, sheet: str | None = None, decimal: str | None = None, keep_empty: bool = False
) -> Table:
    """Read a path, "-" for standard input, or a pandas or polars frame. A `Table` is returned as it is.

    A path may end in `#SHEET`. With `keep_empty`, a row of only missing values is a patient, not a spacer.
    """
    if isinstance(source, Table):
        return source
    if decimal not in (None, ".", ","):
        raise InputError(f"--decimal takes '.' or ',', not '{decimal}'.")
    if isinstance(source, str | os.PathLike):
        file, mark, named = os.fspath(source).rpartition("#")
        if mark and not Path(source).exists() and Path(file).is_file():
            source, sheet = file, named
        name = "standard input" if source == "-" else Path(source).name or str(source)
        return read_file(
            read_contents(source, name), name, sheet=sheet, decimal=decimal, keep_empty=keep_empty
        )
    if not any(kind.__name__ == "DataFrame" for kind in type(source).__mro__):
        raise InputError(f"A table is a path or a pandas or polars DataFrame, not a {type(source).__name__}.")
    from varsel.data.reading.frames import read_frame

    return read_frame(source, "the frame", decimal)


def read_file(
    data: Contents,
    name: str,
    *,
    sheet: str | None = None,
    decimal: str | None = None,
    keep_empty: bool = False,
) -> Table:
    """The first bytes tell the format: standard input has no extension, and files may have a wrong one."""
    start = data[:1000]
    if start.startswith(_WORKBOOK):
        from varsel.data.reading.workbook import read_workbook

        return read_workbook(data[:], name, sheet, decimal, keep_empty)
    if start.startswith(b"PAR1") and b"\0" in start:
        from varsel.data.reading.frames import read_parquet

        return read_parquet(data[:], name, decimal)
    if start.startswith(_SPSS) or _STATA.match(start):
        from varsel.data.reading.labelled import read_labelled

        return read_labelled(data[:], name, "SPSS" if start.startswith(_SPSS) else "Stata", decimal)
    return read_delimited(data, name, decimal, keep_empty)
