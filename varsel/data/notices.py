"""What a reader should know about a cohort's gaps and levels."""

from collections.abc import Iterator

import numpy as np

from varsel.data.cohort import Cohort, flag_as_factor
from varsel.model.phrases import counted, joined

_RARE = 5  # patients at a level


def _abridge(items: list[str]) -> str:
    return joined(items, 4, ", ")


def describe_gaps(cohort: Cohort, *, imputing: bool) -> list[str]:
    gaps = {variable.name: int(np.isnan(variable.values).sum()) for variable in cohort.variables}
    worst = sorted((name for name in gaps if gaps[name]), key=lambda name: -gaps[name])
    if not worst:
        return []
    share = sum(gaps.values()) / len(gaps) / len(cohort)
    amount = f"{counted(sum(gaps.values()), 'missing value')} ({100 * share:.2g}% of all)"
    where = _abridge([f"{name} ({gaps[name]:,})" for name in worst])
    if imputing:
        return [f"Imputed {amount} with the median or most common level: {where}."]
    return [f"Rules do not impute the {amount}: {where}."]


def _levels(cohort: Cohort) -> Iterator[tuple[str, int, float]]:
    """Each level, and each side of a 0/1 flag, with its patients and events."""
    for variable in cohort.variables:
        if (factor := flag_as_factor(variable)).levels:
            known = ~np.isnan(factor.values)
            codes = factor.values[known].astype(np.intp)
            counts = zip(
                np.bincount(codes).tolist(), np.bincount(codes, cohort.outcome[known]).tolist(), strict=True
            )
            for level, (patients, events) in zip(factor.levels, counts, strict=False):
                yield f"{factor.name} = {level}", patients, events


def pure_levels(cohort: Cohort, *, fewest: int) -> list[str]:
    """Levels whose patients all share one outcome, the most surprising first."""
    rate = cohort.outcome.mean()
    pure = [level for level in _levels(cohort) if level[1] >= fewest and level[2] in (0, level[1])]
    pure.sort(key=lambda level: level[1] * np.log(rate if level[2] else 1 - rate))
    return [f"{label} ({events:.0f} events of {patients})" for label, patients, events in pure]


def describe_levels(cohort: Cohort) -> list[str]:
    notices = []
    if not cohort.continuous and (pure := pure_levels(cohort, fewest=_RARE)):
        notices.append(
            f"At some levels all patients or none had the event: {_abridge(pure)}. Check the records."
        )
    if rare := [f"{label} ({patients})" for label, patients, _ in _levels(cohort) if 0 < patients < _RARE]:
        notices.append(f"Rare levels, with under {_RARE} patients, are estimated poorly: {_abridge(rare)}.")
    return notices
