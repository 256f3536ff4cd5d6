"""Finds the histograms in the files that the user names.

Messages number the files and never name them, since exports are often named after the patient.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from glob import glob
from pathlib import Path

from varsel.data.dvh.curve import Histogram
from varsel.data.dvh.dicom import DicomFiles
from varsel.data.dvh.eclipse import is_eclipse, read_eclipse
from varsel.data.dvh.long_table import Conventions, read_long_table
from varsel.data.reading import read_file, read_table
from varsel.data.reading.contents import read_contents, to_utf8
from varsel.model.errors import InputError

_PREAMBLE_BYTES = 128
_QUOTED = re.compile("'.*'")
_SYSTEM_FILES = ("thumbs.db", "desktop.ini")


def read_histograms(
    files: object,
    conventions: Conventions,
    sheet: str | None,
    decimal: str | None,
    notify: Callable[[str], None],
) -> Iterator[Histogram]:
    inputs = list(_expand(files))
    dicom = DicomFiles(conventions.prescription)
    for number, file in enumerate(inputs, start=1):
        source = f"file {number} of {len(inputs)}" if len(inputs) > 1 else "the file"
        if not isinstance(file, str):
            yield from read_long_table(read_table(file, decimal=decimal), conventions, notify)
        elif _is_dicom(data := read_contents(file, source)[:]):
            dicom.add(data, source)
        elif is_eclipse(data):
            yield from read_eclipse(str(to_utf8(data, source), "utf-8"), source, conventions.prescription)
        else:
            yield from _read_long_file(data, source, conventions, sheet, decimal, notify)
    for source in dicom.without_histograms:
        notify(f"Skipped {source}: this RT Dose file holds no histograms. Export it with its DVHs included.")
    yield from dicom.histograms()


def _read_long_file(
    data: bytes,
    source: str,
    conventions: Conventions,
    sheet: str | None,
    decimal: str | None,
    notify: Callable[[str], None],
) -> list[Histogram]:
    try:
        table = read_file(data, source, sheet=sheet, decimal=decimal)
    except InputError as error:
        # The reader quotes cells and sheets, and here any of them may be a name.
        raise InputError(
            f"{_QUOTED.sub('…', str(error))} It was read as a table of patient, dose and volume, "
            "being neither DICOM nor an Eclipse export in English."
        ) from None
    table.notices[:] = [_QUOTED.sub("…", notice) for notice in table.notices]
    return read_long_table(table, conventions, notify)


def _is_dicom(data: bytes) -> bool:
    """Files without the standard preamble start straight with a tag of group 2 or 8."""
    return data.startswith(b"DICM", _PREAMBLE_BYTES) or data.startswith((b"\x02\x00", b"\x08\x00"))


def _expand(files: object) -> Iterator[object]:
    """Paths as text, and frames. Folders and patterns, which not every shell expands, come in name order."""
    if isinstance(files, str | os.PathLike):
        yield from _paths(os.fspath(files))
    elif isinstance(files, Iterable) and not hasattr(files, "shape"):
        for file in files:
            yield from _expand(file)
    else:
        yield files


def _paths(name: str) -> list[str]:
    path = Path(name).expanduser()
    if path.is_dir():
        inside = (file for file in sorted(path.rglob("*")) if file.is_file())
        return [str(file) for file in inside if not _is_clutter(file.relative_to(path))]
    if path.exists() or not (matches := sorted(glob(str(path)))):  # noqa: PTH207 (the pattern may be absolute)
        return [name]
    return [file for match in matches for file in _paths(match)]


def _is_clutter(path: Path) -> bool:
    return path.name.casefold() in _SYSTEM_FILES or any(part.startswith((".", "~$")) for part in path.parts)
