"""The patients and variables that a study uses."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from varsel.data.table import Column
from varsel.model.arrays import Flags, Floats, Ints
from varsel.model.formula import Input


@dataclass(frozen=True)
class Cohort:
    """Gaps are still open here, so that each training set fills them from its own patients."""

    variables: tuple[Column, ...]  # a factor's reference level comes first
    outcome: Floats
    continuous: bool
    rows: Ints  # each patient's row in the table, rising
    groups: Ints | None  # for every row of the table, the group that no split may divide

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self.variables)

    @property
    def patient_groups(self) -> Ints | None:
        return None if self.groups is None else self.groups[self.rows]

    @property
    def rarer(self) -> int:
        """The size of the smaller outcome class; half the patients for a continuous outcome."""
        events = len(self) // 2 if self.continuous else int(self.outcome.sum())
        return min(events, len(self) - events)

    def take(self, chosen: Flags) -> "Cohort":
        variables = tuple(replace(variable, values=variable.values[chosen]) for variable in self.variables)
        return replace(self, variables=variables, outcome=self.outcome[chosen], rows=self.rows[chosen])

    def only(self, names: Iterable[str]) -> "Cohort":
        wanted = set(names)
        return replace(
            self, variables=tuple(variable for variable in self.variables if variable.name in wanted)
        )

    def digest(self) -> str:
        digest = hashlib.sha256(self.outcome.tobytes())
        for variable in self.variables:
            digest.update(repr((variable.name, variable.levels)).encode())
            digest.update(canonical_bytes(variable.values))
        if (groups := self.patient_groups) is not None:
            digest.update(groups.tobytes())
        return digest.hexdigest()


def canonical_bytes(values: Floats) -> bytes:
    """Equal for equal values, whatever the bits of their NaNs and the signs of their zeros."""
    return np.where(np.isnan(values), np.nan, values + 0.0).tobytes()


def observed(variable: Column) -> Floats:
    return variable.values[~np.isnan(variable.values)]


def level_counts(variable: Column) -> Ints:
    return np.bincount(observed(variable).astype(np.intp), minlength=len(variable.levels))


def is_flag(variable: Column) -> bool:
    """Whether it is a number that is only ever 0 or 1."""
    return not variable.levels and bool(
        np.all((variable.values == 0) | (variable.values == 1) | np.isnan(variable.values))
    )


def flag_as_factor(variable: Column) -> Column:
    """A 0/1 flag as a factor with those two levels, and any other variable as it is."""
    return replace(variable, kind="level", levels=("0", "1")) if is_flag(variable) else variable


def without_unused_levels(variable: Column) -> Column:
    if not variable.levels:
        return variable
    used = np.flatnonzero(level_counts(variable)).tolist() or [0]
    return variable if len(used) == len(variable.levels) else with_levels(variable, used)


def with_levels(variable: Column, positions: list[int]) -> Column:
    """The factor with only these of its levels, in this order."""
    renumbered = np.full(len(variable.levels), np.nan)
    renumbered[positions] = np.arange(len(positions))
    levels = tuple(variable.levels[position] for position in positions)
    return replace(variable, values=recode(variable.values, renumbered), levels=levels)


def recode(positions: Floats, meanings: Floats) -> Floats:
    """Look each level's position up in `meanings`; missing stays missing."""
    return np.append(meanings, np.nan)[np.nan_to_num(positions, nan=-1).astype(np.intp)]


def fill_value(variable: Column) -> float:
    """The median, or the most common level."""
    if variable.levels:
        return float(level_counts(variable).argmax())
    values = observed(variable)
    return float(np.median(values)) if len(values) else 0.0


def column_count(variable: Column) -> int:
    return max(len(variable.levels) - 1, 1)


def design_columns(variables: Iterable[Column]) -> Iterator[Floats]:
    """Each variable with its gaps filled: its numbers, or an indicator for each level but the reference."""
    for variable in variables:
        gaps = np.isnan(variable.values)
        filled = np.where(gaps, fill_value(variable), variable.values) if gaps.any() else variable.values
        if not variable.levels:
            yield filled
        else:
            for level in range(1, 1 + column_count(variable)):
                yield (filled == level).astype(float)


def as_input(variable: Column) -> Input:
    values = observed(variable)
    if variable.levels or not len(values):
        return Input(name=variable.name, levels=list(variable.levels), fill=fill_value(variable))
    low, high = np.percentile(values, [1, 99]).tolist()
    return Input(
        name=variable.name,
        fill=fill_value(variable),
        flag=is_flag(variable),
        low=low,
        high=high,
        mean=values.mean(),
        sd=values.std(),
    )


def correlations(variables: list[Column]) -> Floats:
    """For each pair of a few variables, the largest absolute correlation between their columns."""
    columns = np.array(list(design_columns(variables)))
    with np.errstate(invalid="ignore", divide="ignore"):
        strengths = np.nan_to_num(np.abs(np.atleast_2d(np.corrcoef(columns))))
    starts = np.cumsum([0, *map(column_count, variables[:-1])])
    return np.maximum.reduceat(np.maximum.reduceat(strengths, starts, axis=0), starts, axis=1)
