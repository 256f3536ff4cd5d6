"""The text export of Varian's Eclipse planning system."""

import re
from functools import partial

import numpy as np

from varsel.data.dvh.curve import (
    Curve,
    Histogram,
    bin_edges,
    from_cumulative,
    from_differential,
    grays_per_percent,
)
from varsel.data.reading.spelling import to_number
from varsel.model.arrays import Floats
from varsel.model.errors import InputError

_STRUCTURE = re.compile(r"^[ \t]*Structure[ \t]*:[ \t]*(.*?)\s*$", re.M)
_PATIENT = re.compile(r"^(?=Patient Name[ \t]*:)", re.M)
_HEADING = re.compile(r"([^\[\]]+)\[([^\[\]]+)\]")
_HEADINGS_LINE = re.compile(r"^[^:\n]*dose[^:\n]*\][^:\n]*\][ \t]*$", re.M | re.I)
_GRAYS = {"gy": 1.0, "cgy": 0.01}
_ENOUGH_TO_RECOGNISE = 8000


def is_eclipse(data: bytes) -> bool:
    start = data[:_ENOUGH_TO_RECOGNISE].replace(b"\0", b"")
    return bool(
        re.search(rb"Patient (ID|Name)[ \t]*:", start) and re.search(rb"[\r\n]\s*Structure\s*:", start)
    )


def read_eclipse(text: str, source: str, prescription: float | None) -> list[Histogram]:
    """Every structure of one export, or of several joined end to end."""
    exports = _PATIENT.split("\n".join(text.replace("\ufeff", "").splitlines()))
    return [histogram for export in exports for histogram in _read_export(export, source, prescription)]


def _read_export(text: str, source: str, prescription: float | None) -> list[Histogram]:
    preamble, *parts = _STRUCTURE.split(text)
    patient = _field(preamble, "Patient ID")[1]
    return [
        Histogram(
            patient, name, source, partial(_curve, preamble, block, f"'{name}' of {source}", prescription)
        )
        for name, block in zip(parts[::2], parts[1::2], strict=True)
    ]


def _field(text: str, name: str) -> tuple[str, str]:
    """The unit and the value of a line such as 'Volume [cc]: 12.5', or empty strings."""
    found = re.search(rf"^[ \t]*(?:{name})[ \t]*(?:\[(.*?)\])?[ \t]*:(.*)$", text, re.M | re.I)
    return ((found[1] or "").casefold(), found[2].strip()) if found else ("", "")


def _number(text: str) -> float | None:
    """Eclipse writes the computer's decimal mark, and no thousands separator."""
    return to_number(text.replace(",", "."), ".")


def _curve(preamble: str, block: str, where: str, prescription: float | None) -> Curve | None:
    cc = _number(_field(block, "Volume")[1])
    if not (line := _HEADINGS_LINE.search(block)):
        if cc:
            raise InputError(
                f"In {where}, there is no table of doses and volumes. The file may be cut short."
            )
        return None
    headings = [(name.strip().casefold(), unit.casefold()) for name, unit in _HEADING.findall(line[0])]
    points = _points(block[line.end() :], len(headings), where)
    if len(points) < 2:
        return None
    doses = _doses(points, headings, preamble, where, prescription)
    name, unit = headings[-1]
    if "dvolume" not in name and "differential" not in _field(preamble, "Type")[1].casefold():
        return from_cumulative(doses, points[:, -1], cc if "%" in unit else points[0, -1], where)
    edges = bin_edges(doses)
    volumes = points[:, -1] * (np.diff(edges) if "/" in unit else 1)
    return from_differential(edges, volumes, cc, where)


def _points(text: str, width: int, where: str) -> Floats:
    rows = [line.split() for line in text.replace(",", ".").splitlines() if line.strip() and ":" not in line]
    try:
        return np.array(rows, dtype=np.float64).reshape(len(rows), width)
    except ValueError:
        raise InputError(
            f"In {where}, a line of the curve does not hold {width} numbers. Export the file again."
        ) from None


def _doses(
    points: Floats, headings: list[tuple[str, str]], preamble: str, where: str, prescription: float | None
) -> Floats:
    units = [unit for _, unit in headings[:-1]]
    for column, unit in enumerate(units):
        if unit in _GRAYS:
            return points[:, column] * _GRAYS[unit]
    if "%" not in units:
        raise InputError(f"In {where}, the doses are in '{units[0]}', not in Gy, cGy or percent.")
    return points[:, units.index("%")] * grays_per_percent(_full_dose(preamble) or prescription, where)


def _full_dose(preamble: str) -> float | None:
    """The dose in Gy that is shown as 100%. The prescription may be to another isodose, such as 80%."""
    if len(re.findall(r"^(?:Prescribed|Total) dose", preamble, re.M | re.I)) != 1:
        return None
    unit, value = _field(preamble, "Prescribed dose|Total dose")
    isodose = _number(_field(preamble, r"% for dose \(%\)")[1]) or 100
    return dose * _GRAYS[unit] * 100 / isodose if (dose := _number(value)) and unit in _GRAYS else None
