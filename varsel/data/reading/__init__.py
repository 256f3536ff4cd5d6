"""Files and frames -> a `Table`. Each format's library is imported only when that format is met."""

import gzip
import os
import re
import sys
import zlib
from pathlib import Path

from varsel.data.reading.delimited import read_delimited
from varsel.data.table import Table
from varsel.model.errors import InputError, suggest

__all__ = ["read_bytes", "read_file", "read_table"]

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SPSS = (b"$FL2", b"$FL3")
_STATA = re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01")


def read_table(source: object, *, sheet: str | None = None, decimal: str | None = None) -> Table:
    """Read a path, "-" for standard input, or a pandas or polars frame. A `Table` is returned as it is."""
    if isinstance(source, Table):
        return source
    if decimal not in (None, ".", ","):
        raise InputError(f"--decimal takes '.' or ',', not '{decimal}'.")
    if isinstance(source, str | os.PathLike):
        name = "standard input" if source == "-" else Path(source).name or str(source)
        return read_file(read_bytes(source, name), name, sheet=sheet, decimal=decimal)
    if not any(kind.__name__ == "DataFrame" for kind in type(source).__mro__):
        raise InputError(f"A table is a path or a pandas or polars DataFrame, not a {type(source).__name__}.")
    from varsel.data.reading.frames import read_frame

    return read_frame(source, "the frame", decimal)


def read_bytes(path: str | os.PathLike[str], name: str) -> bytes:
    """The contents of a file or of standard input, unzipped. Messages call it `name`."""
    try:
        data = sys.stdin.buffer.read() if path == "-" else Path(path).expanduser().read_bytes()
        return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"Cannot unzip {name}: it is damaged or incomplete.") from error
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.{_similar_file(Path(path), name)}") from None


def read_file(data: bytes, name: str, *, sheet: str | None = None, decimal: str | None = None) -> Table:
    """The first bytes tell the format, since standard input has no extension and files may have a wrong one."""
    if data.startswith(_WORKBOOK):
        from varsel.data.reading.workbook import read_workbook

        return read_workbook(data, name, sheet, decimal)
    if data.startswith(b"PAR1") and b"\0" in data:
        from varsel.data.reading.frames import read_parquet

        return read_parquet(data, name, decimal)
    if data.startswith(_SPSS) or _STATA.match(data):
        from varsel.data.reading.labelled import read_labelled

        return read_labelled(data, name, "SPSS" if data.startswith(_SPSS) else "Stata", decimal)
    return read_delimited(data, name, decimal)


def _similar_file(path: Path, name: str) -> str:
    if name != path.name:
        return ""
    return suggest(name, (other.name for other in path.parent.glob("*") if other.name != name))
