"""Tables with one row for each patient and dose."""

import re
from collections.abc import Callable
from dataclasses import dataclass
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
from varsel.data.join import identifier_key
from varsel.data.reading.spelling import is_number
from varsel.data.table import Table, label_key
from varsel.model.arrays import Floats
from varsel.model.errors import InputError

_NAMES = {
    "patient": r"(?:patient|pat|subject|case|study)[ _.]?(?:id|number|no)|patient|subject|case|id|mrn",
    "structure": r"(?:structure|roi|organ)(?:[ _.]?name)?",
    "dose": r"(?:(?:relative|absolute)[ _.]?)?dose",
    "volume": r"(?:(?:relative|absolute)[ _.]?)?vol(?:ume)?",
}
_UNIT = r"[ _.\[(]*(c?gy|cc|cm3|cm³|ml|%|percent|pct)?[\]).]*"
_UNIT_SPELLINGS = {"cm3": "cc", "cm³": "cc", "ml": "cc", "%": "percent", "pct": "percent"}
_CHOICES = {
    "dose_unit": ("gy", "cgy", "percent"),
    "volume_unit": ("cc", "percent"),
    "curves": ("cumulative", "differential"),
}
_HIGHEST_PLAUSIBLE_GY = 250


@dataclass(frozen=True)
class Conventions:
    """What the user states, in lower case, about what a long table leaves unsaid."""

    dose_unit: str | None = None
    volume_unit: str | None = None
    curves: str | None = None
    prescription: float | None = None

    def __post_init__(self) -> None:
        for option, choices in _CHOICES.items():
            if (value := getattr(self, option)) not in (None, *choices):
                raise InputError(f"--{option.replace('_', '-')} takes {' or '.join(choices)}, not '{value}'.")
        if self.prescription is not None and not 0 < self.prescription <= _HIGHEST_PLAUSIBLE_GY:
            raise InputError(f"--prescription takes a dose in Gy, above 0 and up to {_HIGHEST_PLAUSIBLE_GY}.")


def read_long_table(table: Table, conventions: Conventions, notify: Callable[[str], None]) -> list[Histogram]:
    (patient, _), (dose, dose_unit), (volume, volume_unit) = (
        _required_column(table, role) for role in ("patient", "dose", "volume")
    )
    doses, volumes = _numbers(table, dose), _numbers(table, volume)
    doses = doses * _grays_per_unit(table, doses, conventions.dose_unit or dose_unit, conventions, notify)
    groups = {
        key: rows[np.argsort(doses[rows], kind="stable")] for key, rows in _groups(table, patient).items()
    }
    is_differential = conventions.curves == "differential"
    wholes = np.array(
        [volumes[rows].sum() if is_differential else volumes[rows[0]] for rows in groups.values()]
    )
    in_cc = _is_in_cc(wholes, conventions.volume_unit or volume_unit, notify)
    histograms = []
    for ((identifier, structure), rows), whole in zip(groups.items(), wholes, strict=True):
        where = f"the curve that starts at {table.locate(rows.min())} of {table.source}"
        build = _differential if is_differential else from_cumulative
        curve = partial(build, doses[rows], volumes[rows], whole if in_cc else None, where)
        histograms.append(Histogram(identifier, structure, table.source, curve))
    for notice in table.notices:
        notify(notice)
    return histograms


def _column(table: Table, role: str) -> tuple[str, str | None] | None:
    """The column that plays a role, and the unit in its name."""
    matches = {name: re.fullmatch(rf"(?:{_NAMES[role]}){_UNIT}", label_key(name)) for name in table.names}
    found = [(name, match[1]) for name, match in matches.items() if match]
    if len(found) > 1 and role not in table:
        raise InputError(
            f"In {table.source}, both '{found[0][0]}' and '{found[1][0]}' could hold the {role}. Keep one."
        )
    if not found:
        return None
    name, unit = (table.find(role), None) if role in table else found[0]
    return name, _UNIT_SPELLINGS.get(
        unit, unit
    ) if unit else "percent" if "relative" in name.lower() else None


def _required_column(table: Table, role: str) -> tuple[str, str | None]:
    # The names are not listed: in a file of some other kind, the first row may hold the patient's name.
    if not (column := _column(table, role)):
        raise InputError(
            f"There is no '{role}' column in {table.source}. Give Eclipse text exports, DICOM RT Dose files "
            "with their structure sets, or tables with the columns patient, dose and volume."
        )
    return column


def _numbers(table: Table, name: str) -> Floats:
    for row, text in enumerate(table.texts(name)):
        if text is None or not is_number(text):
            raise InputError(f"'{name}' needs a number in {table.locate(row)} of {table.source}.")
    column = table.column(name)
    if column.kind != "number":
        raise InputError(f"'{name}' in {table.source} holds categories, and needs numbers.")
    return column.values


def _groups(table: Table, patient: str) -> dict[tuple[str, str], np.ndarray]:
    """The rows of each patient and structure, under the spellings that come first."""
    structure = _column(table, "structure")
    structures = table.texts(structure[0]) if structure else [""] * table.rows
    rows: dict[tuple[str, str], list[int]] = {}
    spellings: dict[tuple[str, str], tuple[str, str]] = {}
    for row, (identifier, name) in enumerate(zip(table.texts(patient), structures, strict=True)):
        if identifier is None or name is None:
            empty = "patient" if identifier is None else "structure"
            raise InputError(
                f"The {empty} is missing in {table.locate(row)} of {table.source}. Fill every row."
            )
        key = spellings.setdefault((identifier_key(identifier), name.casefold()), (identifier, name))
        rows.setdefault(key, []).append(row)
    return {key: np.array(own) for key, own in rows.items()}


def _grays_per_unit(
    table: Table, doses: Floats, unit: str | None, conventions: Conventions, notify: Callable[[str], None]
) -> float:
    if unit == "percent":
        return grays_per_percent(conventions.prescription, table.source)
    if unit is None and conventions.prescription:
        raise InputError(
            f"With --prescription, state the unit of the doses in {table.source} with --dose-unit."
        )
    if unit is None and doses.max() > _HIGHEST_PLAUSIBLE_GY:
        raise InputError(
            f"Doses in {table.source} reach {doses.max():g}, which looks like cGy. "
            "State their unit with --dose-unit cGy or --dose-unit Gy."
        )
    if unit is None:
        notify("Doses without a unit were read as Gy; --dose-unit states another.")
    return 0.01 if unit == "cgy" else 1.0


def _is_in_cc(wholes: Floats, unit: str | None, notify: Callable[[str], None]) -> bool:
    if unit:
        return unit == "cc"
    if any(np.allclose(wholes, whole, rtol=0.02) for whole in (1, 100)):
        return False
    notify("Volumes without a unit were read as cc; --volume-unit states another.")
    return True


def _differential(doses: Floats, volumes: Floats, cc: float | None, where: str) -> Curve | None:
    if len(doses) < 2 or not np.diff(doses).all():
        raise InputError(f"In {where}, a differential curve needs two or more doses, each given once.")
    return from_differential(bin_edges(doses), volumes, cc, where)
