"""Joins a second table, such as dose metrics, to the clinical one by an identifier."""

import re
from collections.abc import Callable

import numpy as np

from varsel.data.table import Table, label_key, listed, listed_rows
from varsel.model.errors import InputError

_DEFAULT_KEY = "patient"
_WHOLE_NUMBER = re.compile(r"([0-9]+)(?:[.,]0{1,2})?")


def join_tables(clinical: Table, other: Table, on: str) -> tuple[Table, list[str]]:
    """The clinical rows that have a match, with the other table's columns, and notices on who had none.

    `on` is a column of both tables, or `clinical_name=other_name`.
    """
    clinical_key, other_key = _key_names(clinical, other, on)
    added = [name for name in other.names if name != other_key]
    _refuse_clashes(clinical, other, added)
    ours, theirs = _identifiers(clinical, clinical_key), _identifiers(other, other_key)
    key = _matching_key(ours, theirs)
    index = _index(other, other_key, [key(identifier) for identifier in theirs])
    partners = np.array([index.get(key(identifier), -1) for identifier in ours], dtype=np.intp)
    kept = np.flatnonzero(partners >= 0)
    if not len(kept):
        raise InputError(
            f"No value of '{clinical_key}' in {clinical.source} matches one of '{other_key}' in "
            f"{other.source}. Check that --on names the same identifier in both."
        )
    columns = {name: column.take(kept) for name, column in clinical.raw_columns.items()}
    columns |= {name: other.raw_columns[name].take(partners[kept]) for name in added}
    joined = Table(clinical.source, columns, clinical.row_numbers[kept], clinical.notices + other.notices)
    notices = _unmatched_notices(clinical, other, partners)
    if padded := sum(ours[row] != theirs[partners[row]] for row in kept):
        notices.append(f"Leading zeros were ignored to match {padded:,} of the identifiers.")
    return joined, notices


def _key_names(clinical: Table, other: Table, on: str) -> tuple[str, str]:
    if "=" in on and on not in clinical:
        ours, theirs = on.split("=", 1)
        return clinical.find(ours), other.find(theirs)
    ours = clinical.find(on)
    if on not in other and _DEFAULT_KEY not in other:
        raise InputError(
            f"There is no column '{on}' in {other.source}. Name its identifier with --on '{on}=NAME'; "
            f"its columns are {listed(other.names)}."
        )
    return ours, other.find(on if on in other else _DEFAULT_KEY)


def _refuse_clashes(clinical: Table, other: Table, added: list[str]) -> None:
    if clashes := [name for name in added if name in clinical]:
        raise InputError(
            f"Both {clinical.source} and {other.source} have {listed(clashes)}. Rename or delete one of each."
        )


def _identifiers(table: Table, name: str) -> list[str]:
    return [identifier_key(text or "") for text in table.texts(name)]


def identifier_key(text: str) -> str:
    """The same for 7, 7.0 and " 7", but not for 007. A spreadsheet's leading apostrophe is ignored."""
    text = text.strip().removeprefix("'")
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(text)) else text.casefold()


def _matching_key(*tables: list[str]) -> Callable[[str], str]:
    """Spreadsheets strip leading zeros, so ignore them, unless they tell two patients of one table apart."""
    spellings = [set(identifiers) for identifiers in tables]
    return _unpadded if all(len(set(map(_unpadded, own))) == len(own) for own in spellings) else str


def _unpadded(identifier: str) -> str:
    return label_key(identifier) if identifier.isdigit() else identifier


def _index(other: Table, name: str, keys: list[str]) -> dict[str, int]:
    index: dict[str, int] = {}
    for row, key in enumerate(keys):
        if key and index.setdefault(key, row) != row:
            raise InputError(
                f"In {other.source}, {other.locate(index[key])} and {other.locate(row)} have the same "
                f"'{name}'. The table given to --join needs one row for each patient."
            )
    return index


def _unmatched_notices(clinical: Table, other: Table, partners: np.ndarray) -> list[str]:
    sides = (
        (clinical, other, np.flatnonzero(partners < 0)),
        (other, clinical, np.setdiff1d(np.arange(other.rows), partners)),
    )
    return [
        f"Left out {len(rows):,} of the {table.rows:,} rows of {table.source}, with no match in "
        f"{partner.source}: {listed_rows(table.row_numbers[rows], limit=20)}."
        for table, partner, rows in sides
        if len(rows)
    ]
