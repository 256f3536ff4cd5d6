"""Columns that should not be candidates, each with its reason."""

import re

import numpy as np

from varsel.data.cohort import observed
from varsel.data.table import Column, Table
from varsel.model.arrays import Floats

MOST_LEVELS = 30  # of a factor that nobody asked for by name
FOLLOW_UP = "named as survival or follow-up time, which is not known when the prediction is made"

_UNIT = r"(time|t|days?|weeks?|months?|mos?|years?|yrs?|duration|length|period)"
_ENDPOINT = r"(event|death|progression|recurrence|relapse|censor\w*|last|outcome|discharge)"
_ABBREVIATION = r"(fup?|os|pfs|dfs|rfs|efs|dss|dmfs|tte|los)"  # also a drug, an eye and an echocardiogram
_FOLLOW_UP_NAME = re.compile(
    r"\bsurv(?!ey|eill|ivin)|\bfollow ?up|\blength of (\w+ )?stay\b|^(time|stime|lenfol|days|months)$"
    rf"|^(last |icu |hospital )?{_ABBREVIATION}$|(?<!5 )\b({_ABBREVIATION}|obs) ?{_UNIT}\b"
    rf"|\b{_UNIT} (of )?{_ABBREVIATION}$|^time {_UNIT}$|\b{_UNIT} in (hospital|icu)\b|\bage at death\b"
    rf"|\b{_UNIT} ?(to|till|until|2) ?({_ENDPOINT}|failure)|^tt? ?(death|event)|\b{_ENDPOINT} {_UNIT}\b"
)
_PERSON = r"(patient|pat|pt|subject|subj|usubj|person|participant)"
_NUMBERED = r"(record|study|case|fall|sample|stay|encounter|hosp|hospital|chart|nhs|row|registration|file)"
# Names that point at a person; at some identifier; and that may, if most values differ.
_PERSONAL_NAME = re.compile(
    rf"\b(mrn|ssn|surname|initials|phone|(first|last|full|family|given) ?name|{_PERSON} ?(name|id|ref))\b"
    r"|^name$"
)
_IDENTIFIER_NAME = re.compile(
    r"\b(id|eid|pid|rid|urn|seqn|uid|uuid|identifier|identity|accession|zip|postcode|medical record)\b"
    rf"|\b({_PERSON}|{_NUMBERED}) ?(id|no|nr|num|number|nummer|code|key|names)\b"
    r"|^(record|patient|subject|case|participant|unnamed \d+)$"
)
_VAGUE_NAME = re.compile(r"^(pt|index|row|no|nr|number)$")
_QUANTITY_NAME = re.compile(r"vol|mm3|count|plate|plt|cost|charge|income|load|copies|energy|area|dose|second")
_DATE_NAME = re.compile(r"\b(date|dob|birthdate|datetime|timestamp)\b")


def _words(name: str) -> str:
    """'StudyID', 'study_id' and 'Study ID' all become 'study id'."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def _says(pattern: re.Pattern[str], name: str) -> bool:
    return bool(pattern.search(_words(name)) or pattern.search(_words(name.lower())))


def follow_up_columns(table: Table, outcome: str) -> list[str]:
    """Columns named as a survival time, or as the time that goes with an event column."""
    words = {name: _words(name) for name in table.names}
    stems = {re.sub(r" ?(event|status|censor\w*)$", "", each) for each in words.values()} - set(
        words.values()
    )
    stems = stems - {""} | {words[outcome]}

    def named(name: str) -> bool:
        stem = re.sub(rf" {_UNIT}$|^{_UNIT} (to )?", "", words[name])
        return _says(_FOLLOW_UP_NAME, name) or (stem != words[name] and stem in stems)

    return [name for name in table.names if name != outcome and named(name) and _distinct(table, name) > 2]


def _distinct(table: Table, name: str) -> int:
    return len(table.column(name, as_levels=True).levels)


def reason_by_name(table: Table, name: str) -> str | None:
    """Judged before the column is typed, because identifiers often mix numbers and words."""
    if _says(_DATE_NAME, name) and not _words(name).startswith("age ") and _distinct(table, name) > 2:
        return "a date"
    limits = {_PERSONAL_NAME: 2, _IDENTIFIER_NAME: min(12, table.rows / 2), _VAGUE_NAME: table.rows / 2}
    for pattern, most_values in limits.items():
        if _says(pattern, name):
            levels = table.column(name, as_levels=True).levels
            # A fraction is a measurement: radiomics has a feature called "glcm_Id".
            if len(levels) > most_values and not any(re.fullmatch(r"-?\d*\.\d+(e-?\d+)?", x) for x in levels):
                return "an identifier"
    return None


def reason_by_values(variable: Column, outcome: Floats, *, declared_factor: bool) -> str | None:
    values = observed(variable)
    if variable.kind == "date":
        return "a date"
    if len(values) == 0:
        return "empty"
    if 2 * len(values) < len(outcome):
        return f"more than half empty ({1 - len(values) / len(outcome):.0%})"
    distinct = np.unique(values)
    if len(distinct) == 1:
        return "constant"
    if variable.levels and not declared_factor and len(distinct) > min(MOST_LEVELS, max(12, len(values) / 4)):
        return f"an identifier or free text ({len(distinct):,} different values)"
    if variable.levels and not declared_factor and len(distinct) == len(values):
        return "an identifier or free text (no value repeats)"
    if (
        len(variable.levels) > 12
        and not declared_factor
        and all(re.search(r"\d{5}", x) for x in variable.levels)
    ):
        return "an identifier (its values are long codes)"
    if not variable.levels and _counts_rows(values, distinct):
        return "an identifier (it numbers the rows)"
    if not variable.levels and _is_compact_date(distinct):
        return "a date"
    if not variable.levels and _is_serial(values, distinct) and not _says(_QUANTITY_NAME, variable.name):
        return "an identifier (long whole numbers that never repeat)"
    if _determines(variable, distinct, outcome):
        return "determines the outcome by itself"
    return None


def _counts_rows(values: Floats, distinct: Floats) -> bool:
    if len(distinct) < max(len(values), 20) or np.any(distinct % 1):
        return False
    return bool(
        distinct[-1] - distinct[0] < 1.1 * len(values) or (distinct[-1] > 150 and np.all(np.diff(values) > 0))
    )


def _is_serial(values: Floats, distinct: Floats) -> bool:
    if len(distinct) < max(len(values), 20) or distinct[0] < 1e5 or np.any(distinct % 1):
        return False
    return bool(np.any(distinct % 10)) and len(f"{distinct[0]:.0f}") == len(f"{distinct[-1]:.0f}")


def _is_compact_date(distinct: Floats) -> bool:
    """As in 20240131."""
    if not 19_000_000 < distinct[0] < distinct[-1] < 21_000_000:
        return False
    return bool(
        np.isin(distinct % 100, range(1, 32)).all() and np.isin(distinct // 100 % 100, range(1, 13)).all()
    )


def _determines(variable: Column, distinct: Floats, outcome: Floats) -> bool:
    known = ~np.isnan(variable.values)
    if np.array_equal(known, outcome == 1) or np.array_equal(known, outcome == 0):
        return True
    values, outcome = variable.values[known], outcome[known]
    events, others = values[outcome == 1], values[outcome == 0]
    if len(events) + len(others) < len(values):  # a continuous outcome: is this a rescaling of it?
        steps = (
            np.diff(outcome[np.lexsort((outcome, values))]),
            np.diff(outcome[np.lexsort((-outcome, values))]),
        )
        return len(distinct) > 10 and bool(np.all(steps[0] >= 0) or np.all(steps[1] <= 0))
    if not len(events) or not len(others):
        return False
    if not variable.levels and (events.min() > others.max() or events.max() < others.min()):
        return True
    is_code = len(distinct) <= min(len(values) / 4, MOST_LEVELS if variable.levels else 12)
    return is_code and not np.isin(events, others).any()
