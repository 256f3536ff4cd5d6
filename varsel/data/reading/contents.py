"""The bytes of a file. Large ones are mapped, since a copy would take a third of the reading time."""

import gzip
import os
import re
import sys
import zlib
from collections.abc import Iterator
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import TypeAlias

import numpy as np
from charset_normalizer import from_bytes

from varsel.model.errors import InputError, suggest

Contents: TypeAlias = bytes | mmap

MAPPED_FILE_BYTES = 8_000_000
_CHUNK_BYTES = 1 << 18
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_LINE = re.compile(rb"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")


def read_contents(path: str | os.PathLike[str], name: str) -> Contents:
    """A file or standard input, unzipped. Messages call it `name`."""
    try:
        data = sys.stdin.buffer.read() if path == "-" else _load(Path(path).expanduser())
        return gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"Cannot unzip {name}: it is damaged or incomplete.") from error
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.{_similar_file(Path(path), name)}") from None


def to_utf8(data: Contents, source: str) -> Contents:
    if np.frombuffer(data, np.uint8).max(initial=0) > 127:
        # Sampling next to nothing makes validity decide: judged by looks, sound UTF-8 can lose to cp1252.
        found = from_bytes(
            data[:], steps=1, chunk_size=1, cp_isolation=_ENCODINGS, preemptive_behaviour=False
        )
        data = str(found.best()).encode() if found else b"\0"
    if data.find(b"\0") >= 0:
        raise InputError(f"Cannot read {source} as text. Save it as CSV in UTF-8, or as a workbook.")
    return data[:-1] if data[-1:] == b"\x1a" else data


def lines(data: Contents) -> Iterator[str]:
    """The lines of UTF-8 text with their ends, decoded only as far as they are read."""
    return (line[0].decode() for line in _LINE.finditer(data))


def count(data: Contents, character: str) -> int:
    view = np.frombuffer(data, np.uint8)
    chunks = (view[start : start + _CHUNK_BYTES] for start in range(0, len(view), _CHUNK_BYTES))
    return sum(int(np.count_nonzero(chunk == ord(character))) for chunk in chunks)


def _load(path: Path) -> Contents:
    with path.open("rb") as file:
        is_large = path.stat().st_size >= MAPPED_FILE_BYTES
        return mmap(file.fileno(), 0, access=ACCESS_READ) if is_large else file.read()


def _similar_file(path: Path, name: str) -> str:
    if name != path.name:
        return ""
    return suggest(name, (other.name for other in path.parent.glob("*") if other.name != name))
