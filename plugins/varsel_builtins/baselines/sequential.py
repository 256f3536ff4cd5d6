"""Searches that add or remove one variable at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from varsel import InputError, Path, Search, Subset, Subsets, traits
from varsel_builtins.baselines.full import alone, largest_usable

_LISTED = 12  # orders that `forward` reports even after the penalty has stopped falling
_LARGEST_FULL = 250  # coefficients

Step = tuple[float, Subset]


def _best(search: Search, *batches: Subsets) -> Step | None:
    steps = []
    for batch in batches:
        if len(batch) and (penalties := search.score(batch)).min() < np.inf:
            row = int(penalties.round(10).argmin())
            steps.append((float(penalties[row]), search.space.one(batch, row)))
    return min(steps, default=None)


def _first_minimum(search: Search, steps: list[Step]) -> Subset | None:
    """Where the classical procedure stops: before the first step that does not lower the penalty."""
    offered = [step for step in steps if len(step[1]) in search.space.orders]
    if not search.fitness.prices_size or not offered:
        return None
    return next((a for (now, a), (then, _) in pairwise(offered) if then >= now), offered[-1][1])


def _start(search: Search, subset: Subset) -> Step:
    return float(search.score([subset])[0]) if subset else np.inf, subset


def _path(search: Search, steps: list[Step]) -> Path:
    return Path([subset for _, subset in steps], _first_minimum(search, steps))


def additions(search: Search, most: int) -> Iterator[Step]:
    step: Step | None = _start(search, search.space.forced)
    while step:
        yield step
        step = _best(search, search.space.grown([step[1]])) if len(step[1]) < most else None


@traits(fitness="aic", any_order=True)
def forward(search: Search) -> Path:
    """Add the variable that lowers the penalty most, one at a time."""
    steps: list[Step] = []
    for step in additions(search, search.space.orders[-1]):
        if len(step[1]) > max(_LISTED, search.space.orders[0]) and step[0] >= steps[-1][0]:
            break
        steps.append(step)
    return _path(search, steps)


def _full_model(search: Search) -> Subset | None:
    """Everything; where variables clash, those that are best alone. None if the table is too wide."""
    variables, subsets = alone(search)
    wishes = variables[np.argsort(search.score(subsets), kind="stable")] if len(variables) else variables
    allowed = search.space.repair(wishes[None], len(search.space.names))
    if search.fit([search.space.one(allowed, 0)]).parameters[0] > min(len(search.outcome) / 2, _LARGEST_FULL):
        return None
    return largest_usable(search, wishes)


@traits(fitness="aic", any_order=True)
def backward(search: Search) -> Path:
    """From the full model, remove the variable whose loss lowers the penalty most, one at a time."""
    if (full := _full_model(search)) is None:
        raise InputError(
            f"'backward' starts from all {len(search.space.names):,} candidates, which is too many to fit to "
            f"{len(search.outcome):,} patients. Use 'forward' or 'stepwise', or fewer --candidates."
        )
    steps = [_start(search, full)]
    while len(steps[-1][1]) > search.space.orders[0] and (
        step := _best(search, search.space.shrunk([steps[-1][1]]))
    ):
        steps.append(step)
    return _path(search, steps)


@dataclass(frozen=True)
class Stepwise:
    """Add or remove whichever variable lowers the penalty most, until none does."""

    start: Literal["full", "empty"] = "full"
    fitness = "aic"
    any_order = True

    def __call__(self, search: Search) -> Path:
        space = search.space
        full = _full_model(search) if self.start == "full" else None
        if full is None and self.start == "full":
            search.notice(
                "The full model is too large to fit, so the stepwise search started from no variables."
            )
        steps = [_start(search, space.forced if full is None else full)]
        while True:
            penalty, subset = steps[-1]
            moves = [space.grown([subset])] if len(subset) < space.orders[-1] else []
            moves += [space.shrunk([subset])] if len(subset) > space.orders[0] else []
            step = _best(search, *moves)
            if not step or (
                space.orders[0] <= len(subset) <= space.orders[-1] and step[0] >= penalty - 1e-10
            ):
                return Path(list({len(each): each for _, each in steps}.values()), subset)
            steps.append(step)
