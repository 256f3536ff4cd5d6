"""From a table and the settings to a cohort, with an account of everything that was left out."""

import hashlib
import re
from dataclasses import dataclass, replace

import numpy as np

from varsel.data import screening
from varsel.data.cohort import Cohort, canonical_bytes, with_levels, without_unused_levels
from varsel.data.inputs import read_variable, refuse_infinite
from varsel.data.notices import describe_gaps, describe_levels
from varsel.data.outcome import Outcome
from varsel.data.table import Column, Table, label_key, listed, listed_rows
from varsel.model.arrays import Flags, Ints
from varsel.model.errors import InputError, suggest
from varsel.model.settings import Settings

_MOST_NAMED_LEVELS = 200


@dataclass(frozen=True)
class Assembly:
    cohort: Cohort
    left_out: dict[str, str]
    notices: list[str]


def natural_key(name: str) -> list[str | int]:
    """Sorts V5 before V10, whatever the letter case."""
    parts = re.split(r"([0-9]{1,18})", label_key(name))
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def assemble(
    table: Table, outcome: Outcome, settings: Settings, *, imputing: bool, last: int | None = None
) -> Assembly:
    """Variables are sorted by name, unless listed, so that the order of columns never changes a result."""
    notices = []
    if len(outcome.non_events) > 1:
        notices.append(f"In '{outcome.name}', {listed(outcome.non_events)} all count as no event.")
    refuse_infinite(table, outcome.name, outcome.values)
    recent = np.arange(table.rows) >= table.rows - (last or table.rows)
    used = recent & ~np.isnan(outcome.values)
    if (recent & ~used).any():
        notices.append(_dropped(table, recent & ~used, f"no value of '{outcome.name}'"))
    _refuse_few_events(outcome, used, settings)

    screen = _Screen(table, outcome, settings)
    variables = screen.candidates(used)
    if settings.missing == "drop" and variables:
        incomplete = np.any([np.isnan(variable.values) for variable in variables], axis=0)
        if incomplete.any():
            dropped = np.zeros(table.rows, bool)
            dropped[np.flatnonzero(used)[incomplete]] = True
            notices.append(_dropped(table, dropped, "a missing value (--missing drop)"))
            used &= ~dropped
            _refuse_few_events(
                outcome, used, settings, " once incomplete rows are dropped; try --missing impute"
            )
            variables = screen.candidates(used)
    if not variables:
        reasons = "; ".join(f"'{name}': {why}" for name, why in list(screen.left_out.items())[:8])
        raise InputError(f"No candidate variable is left. {reasons}".strip())

    groups = _read_groups(table, settings.group, used) if settings.group else None
    cohort = Cohort(
        tuple(variables), outcome.values[used], outcome.event is None, np.flatnonzero(used), groups
    )
    notices += screen.notices() + describe_gaps(cohort, imputing=imputing) + describe_levels(cohort)
    left_out = {name: screen.left_out[name] for name in sorted(screen.left_out, key=natural_key)}
    return Assembly(cohort, left_out, notices)


def _dropped(table: Table, rows: Flags, why: str) -> str:
    return (
        f"Dropped {rows.sum():,} of {table.rows:,} rows with {why}: {listed_rows(table.row_numbers[rows])}."
    )


def _refuse_few_events(outcome: Outcome, used: Flags, settings: Settings, when: str = "") -> None:
    rows = int(used.sum())
    events = rows // 2 if outcome.event is None else int(outcome.values[used].sum())
    if min(events, rows - events) < settings.min_events:
        counts = f"{events} of {rows} patients have '{outcome.name}' = {outcome.event}"
        raise InputError(
            f"Too few events: {counts if outcome.event else f'there are {rows} patients'}{when}. "
            f"A model needs at least {settings.min_events} with the event and {settings.min_events} without."
        )


def _read_groups(table: Table, name: str, used: Flags) -> Ints:
    column = table.column(name, as_levels=True)
    if (gaps := np.flatnonzero(np.isnan(column.values) & used)).size:
        raise InputError(
            f"The group column '{column.name}' has no value in {listed_rows(table.row_numbers[gaps])}."
        )
    if len(np.unique(column.values[used])) < 2:
        raise InputError(
            f"The group column '{column.name}' has one value only, so nothing could be held out."
        )
    return np.nan_to_num(column.values).astype(np.int64)


class _Screen:
    """Decides which columns become candidates."""

    def __init__(self, table: Table, outcome: Outcome, settings: Settings) -> None:
        self._table, self._outcome = table, outcome
        self._references = {table.find(name): level for name, level in settings.reference.items()}
        self._factors = {*table.match(settings.categorical), *self._references}
        self._declared = {
            table.find(name) for name in (*settings.categorical, *settings.reference) if name in table
        }
        self._named = {table.find(name) for name in (*settings.candidates, *settings.force) if name in table}
        self._follow_up = screening.follow_up_columns(table, outcome.name)

        roles = dict.fromkeys(table.match(settings.exclude), "excluded")
        if settings.group:
            roles[table.find(settings.group)] = "the group column"
        if settings.on:
            roles[table.find(settings.on.partition("=")[0])] = "an identifier"
        roles[outcome.name] = "the outcome"
        for name in settings.force:
            if name in table and table.find(name) in roles:
                raise InputError(f"'{table.find(name)}' cannot be forced: it is {roles[table.find(name)]}.")
        patterns = (*settings.candidates, *settings.force) if settings.candidates else ()
        matches = [table.match([pattern]) for pattern in patterns] or [list(table.names)]
        offered = dict.fromkeys(name for names in matches for name in sorted(names, key=natural_key))
        self._offered = [name for name in offered if name not in roles]
        self.left_out = {name: roles[name] for name in offered if name in roles and name != outcome.name}

    def candidates(self, used: Flags) -> list[Column]:
        kept: dict[str, Column] = {}
        originals: dict[bytes, str] = {}
        for name in sorted(self._offered, key=lambda name: name not in self._named):
            if name not in self.left_out and (variable := self._admit(name, used, originals)):
                kept[name] = self._with_reference(variable)
        return [kept[name] for name in self._offered if name in kept]

    def _admit(self, name: str, used: Flags, originals: dict[bytes, str]) -> Column | None:
        named, factor = name in self._named, name in self._factors
        reason = screening.FOLLOW_UP if name in self._follow_up else None
        if not named and (reason := reason or screening.reason_by_name(self._table, name)):
            self.left_out[name] = reason
            return None
        column = (read_variable if named else Table.column)(self._table, name, as_levels=factor)
        refuse_infinite(self._table, name, column.values)
        variable = (
            column if used.all() else without_unused_levels(replace(column, values=column.values[used]))
        )
        digest = hashlib.sha1(canonical_bytes(variable.values) + repr(variable.levels).encode()).digest()
        if not named:
            reason = screening.reason_by_values(
                variable, self._outcome.values[used], declared_factor=name in self._declared
            )
            if reason or digest in originals:
                self.left_out[name] = reason or f"a duplicate of '{originals[digest]}'"
                return None
        if len(variable.levels) > _MOST_NAMED_LEVELS:
            raise InputError(
                f"'{name}' has {len(variable.levels):,} levels; a factor may have {_MOST_NAMED_LEVELS}."
            )
        originals.setdefault(digest, name)
        return variable

    def _with_reference(self, variable: Column) -> Column:
        if (level := self._references.get(variable.name)) is None:
            return variable
        keys = [label_key(each) for each in variable.levels]
        if label_key(level) not in keys:
            hint = suggest(level, variable.levels) or f" Its levels are {listed(variable.levels)}."
            raise InputError(f"'{variable.name}' has no level '{level}' to be the reference.{hint}")
        first = keys.index(label_key(level))
        return with_levels(variable, [first, *(place for place in range(len(keys)) if place != first)])

    def notices(self) -> list[str]:
        if not self._follow_up or self._outcome.event is None:
            return []
        return [
            f"The table has follow-up time ({listed(sorted(self._follow_up))}), but censoring is "
            "not modelled: a patient who left early without the event counts as never having it."
        ]
