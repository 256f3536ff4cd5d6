"""Which patients had the event."""

from typing import NamedTuple

import numpy as np

from varsel.data.cohort import observed, recode
from varsel.data.table import Table, label_key, listed
from varsel.model.arrays import Floats
from varsel.model.errors import InputError

_UNDERSTOOD = {
    "1": {"0"},
    "yes": {"no"},
    "y": {"n"},
    "true": {"false"},
    "dead": {"alive"},
    "died": {"alive", "lived", "survived"},
    "deceased": {"alive", "living"},
}
_FEW_VALUES = 10  # a number with no more values than this is taken for codes, not for a measurement


class Outcome(NamedTuple):
    name: str
    values: Floats  # 1 or 0, or a continuous outcome's own; NaN where missing
    event: str | None  # None for a continuous outcome
    non_events: list[str]


def is_measurement(table: Table, name: str, *, at_least: int | None = None) -> bool:
    column = table.column(name)
    return column.kind == "number" and len(np.unique(observed(column))) >= (at_least or _FEW_VALUES + 1)


def read_measurement(table: Table, name: str) -> Outcome:
    column = table.column(name)
    return Outcome(column.name, column.values, None, [])


def read_events(table: Table, name: str, event: str | None) -> Outcome:
    if is_measurement(table, name):
        raise InputError(
            f"The outcome '{table.find(name)}' is continuous, and this method needs a yes/no outcome. "
            "Recode it, or search for a rule with --method rules."
        )
    column = table.column(name, as_levels=True)
    keys = [label_key(level) for level in column.levels]
    if len(keys) < 2:
        content = f"one class only, {listed(column.levels)}" if keys else "no values"
        raise InputError(
            f"The outcome '{column.name}' has {content}. A model needs patients with and without the event."
        )
    wanted = understood_event(keys) if event is None else label_key(event)
    if wanted not in keys:
        values = listed(column.levels) if len(keys) <= _FEW_VALUES else f"{len(keys)} different values"
        ask = (
            "Say which is the event with --event."
            if event is None
            else f"--event '{event}' is not among them."
        )
        if event is None and len(keys) > 2 and table.column(name).kind == "number":
            ask += " To treat it as continuous, use --method rules --fitness absolute-error."
        raise InputError(f"The outcome '{column.name}' holds {values}. {ask}")
    position = keys.index(wanted)
    others = [level for level in column.levels if level != column.levels[position]]
    values_01 = recode(column.values, (np.arange(len(keys)) == position).astype(float))
    return Outcome(column.name, values_01, column.levels[position], others)


def understood_event(keys: list[str]) -> str | None:
    """The event's key, if the two keys are a coding that needs no explanation."""
    pairs = [keys, keys[::-1]] if len(keys) == 2 else []
    return next((event for event, other in pairs if other in _UNDERSTOOD.get(event, ())), None)


def read_same_events(table: Table, name: str, event: str, non_events: list[str]) -> Outcome:
    """The outcome of other patients: with the same labels, or in another usual coding such as yes for 1."""
    column = table.column(name, as_levels=True)
    keys, known = (
        [label_key(level) for level in column.levels],
        [label_key(each) for each in (event, *non_events)],
    )
    if {*keys} <= {*known}:
        values = recode(column.values, np.array([key == known[0] for key in keys], float))
        return Outcome(column.name, values, event, non_events)
    if understood_event(known) == known[0] and understood_event(keys):
        return read_events(table, name, None)
    raise InputError(
        f"The outcome '{column.name}' holds {listed(column.levels)} in {table.source}, but the model knows "
        f"{listed([event, *non_events])}. Recode it, and leave unknown outcomes blank."
    )
