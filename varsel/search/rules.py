"""The space of rules: the conditions that they are made of, and their neighbours."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from varsel.fitting.clashes import Clashes
from varsel.model.arrays import Bits, Flags, Ints, Subsets
from varsel.model.candidates import Alternatives, Rules, Scale
from varsel.search.space import BaseSpace

_ALL_SETS_UP_TO = 6  # levels


class RuleSpace(BaseSpace[Alternatives, Rules]):
    """Rules over `scales`. A forced variable must be in one of a rule's conditions.

    `condition_variables` and `condition_bins` list the readable conditions: one threshold, a set of
    levels, or whether the value is missing. Those of variable v start at `first_condition[v]`, and
    neighbours in the list have neighbouring thresholds.
    """

    def __init__(self, scales: list[Scale], gaps: Flags, orders: Sequence[int], clashes: Clashes) -> None:
        super().__init__(tuple(scale.name for scale in scales), orders, clashes)
        self.scales = scales
        readable = [_readable(scale, bool(gap)) for scale, gap in zip(scales, gaps, strict=True)]
        self.first_condition = np.array([0, *accumulate(map(len, readable))])
        self.condition_variables = np.repeat(
            np.arange(len(scales), dtype=np.int32), np.diff(self.first_condition)
        )
        self.condition_bins = np.array([bins for each in readable for bins in each], np.uint64)

    @property
    def choices(self) -> int:
        return len(self.condition_bins)

    def batch(self, candidates: Any) -> Rules:
        rules = candidates if isinstance(candidates, Rules) else Rules.stack(candidates)
        self._check_variables(rules.variables)
        if not rules.variables.shape == rules.bins.shape == rules.alternatives.shape:
            raise ValueError("the three arrays of Rules must have one shape")
        return Rules(*rules.arrays)

    def one(self, batch: Rules, row: int) -> Alternatives:
        return batch.one(row)

    def variables(self, batch: Rules) -> Subsets:
        return batch.variables

    def order(self, candidate: Alternatives) -> int:
        return sum(map(len, candidate))

    def grown(self, candidates: Sequence[Alternatives]) -> Rules:
        every = self.condition_variables, self.condition_bins
        parts = [_inserted(rule, label, *every) for rule in candidates for label in range(len(rule) + 1)]
        return self._allowed(parts)[0]

    def shrunk(self, candidates: Sequence[Alternatives]) -> Rules:
        places = range(self.order(candidates[0]))
        return self._allowed(
            [Rules.stack([_without(rule, place)[0] for rule in candidates for place in places])]
        )[0]

    def swapped(self, candidates: Sequence[Alternatives], places: Sequence[int]) -> tuple[Rules, Ints]:
        parts, origins = [], []
        for origin, rule in enumerate(candidates):
            for place in places:
                rest, home, (variable, bins) = _without(rule, place)
                same = np.array([variable], np.int32), np.array([bins], np.uint64)
                moves = [_inserted(rest, home, self.condition_variables, self.condition_bins)]
                moves += [_inserted(rest, label, *same) for label in range(len(rest) + 1) if label != home]
                parts += moves
                origins.append(np.full(sum(map(len, moves)), origin))
        neighbours, allowed = self._allowed(parts)
        return neighbours, np.concatenate(origins)[allowed]

    def _allowed(self, parts: list[Rules]) -> tuple[Rules, Flags | slice]:
        rules = Rules(
            *(np.concatenate(arrays) for arrays in zip(*(part.arrays for part in parts), strict=True))
        )
        allowed = self.allows(rules, any_order=True) if self.constrained or self.forced else slice(None)
        return rules[allowed], allowed


def _readable(scale: Scale, has_gaps: bool) -> list[int]:
    everything, missing = (1 << scale.bins) - 1, 1 << scale.bins
    if not scale.levels:
        below = [(1 << cut) - 1 for cut in range(1, scale.bins)]
        sets = below + [everything ^ bins for bins in below]
    elif scale.bins <= _ALL_SETS_UP_TO:
        sets = list(range(1, everything))
    else:
        small = sorted({1 << a | 1 << b for a in range(scale.bins) for b in range(a + 1)})
        sets = small + [everything ^ bins for bins in small]
    if not has_gaps:
        return sets or [everything]  # a variable can be constant in a fold, and each needs a condition
    return [*sets, missing, everything]


def _without(rule: Alternatives, place: int) -> tuple[Alternatives, int, tuple[int, int]]:
    """The rule less one condition, the label of that condition's alternative, and the condition."""
    label = 0
    while place >= len(rule[label]):
        place, label = place - len(rule[label]), label + 1
    rest = rule[label][:place] + rule[label][place + 1 :]
    return (*rule[:label], rest, *rule[label + 1 :]), label, rule[label][place]


def _inserted(rule: Alternatives, label: int, variables: Ints, bins: Bits) -> Rules:
    """The rule with each of some conditions added to one alternative; one past the last makes a new one."""
    place = sum(map(len, rule[:label]))
    genes = [(*condition, each) for each, conditions in enumerate(rule) for condition in conditions]
    genes.insert(place, (0, 0, label))
    columns = zip(zip(*genes, strict=True), (np.int32, np.uint64, np.int32), strict=True)
    rules = Rules(*(np.tile(np.array(column, kind), (len(variables), 1)) for column, kind in columns))
    rules.variables[:, place], rules.bins[:, place] = variables, bins
    return rules
