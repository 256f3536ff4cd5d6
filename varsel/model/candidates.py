"""The two forms of candidate, subsets and rules: as batches of arrays, and singly as plain tuples."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import and_
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from varsel.model.arrays import Bits, Subsets
from varsel.model.formula import Condition, Stored

MOST_BINS = 63  # with the bit for "missing" they fill one 64-bit word

Subset: TypeAlias = tuple[int, ...]
Alternatives: TypeAlias = tuple[tuple[tuple[int, int], ...], ...]
"""One rule: its alternatives, each of (variable, bins) conditions."""
Candidate: TypeAlias = Subset | Alternatives


class Scale(Stored):
    """How rules see a variable: as bins, which are its levels or the ranges between its cuts."""

    name: str
    levels: list[str] = []
    cuts: list[float] = []  # a value equal to a cut belongs to the range above it

    @property
    def bins(self) -> int:
        return len(self.levels) or len(self.cuts) + 1

    def condition(self, bits: int) -> Condition:
        """Bit i stands for bin i, and the bit after the last bin for a missing value."""
        chosen = [index for index in range(self.bins) if bits >> index & 1]
        missing = bool(bits >> self.bins & 1)
        if self.levels:
            return Condition(
                variable=self.name, levels=[self.levels[index] for index in chosen], missing=missing
            )
        edges: list[float | None] = [None, *self.cuts, None]
        lows = [edges[index] for index in chosen if index - 1 not in chosen]
        highs = [edges[index + 1] for index in chosen if index + 1 not in chosen]
        return Condition(variable=self.name, ranges=list(zip(lows, highs, strict=True)), missing=missing)


@dataclass(frozen=True)
class Rules:
    """A batch of rules. Each array has a row for each rule and a column for each gene."""

    variables: NDArray[np.int32]  # -1 where the gene is switched off
    bins: Bits  # the bins that meet the condition, as in `Scale.condition`
    alternatives: NDArray[np.int32]  # a label; neighbouring genes that share one are joined by AND

    def __len__(self) -> int:
        return len(self.variables)

    def __getitem__(self, rows: Any) -> "Rules":
        return Rules(self.variables[rows], self.bins[rows], self.alternatives[rows])

    @property
    def arrays(self) -> tuple[NDArray[np.int32], Bits, NDArray[np.int32]]:
        """The three arrays in the types that the kernels are compiled for."""
        return (
            np.require(self.variables, np.int32, ["C", "W"]),
            np.require(self.bins, np.uint64, ["C", "W"]),
            np.require(self.alternatives, np.int32, ["C", "W"]),
        )

    @classmethod
    def stack(cls, rules: Sequence[Alternatives]) -> "Rules":
        genes = [
            [(*condition, label) for label, each in enumerate(rule) for condition in each] for rule in rules
        ]
        shape = len(rules), max(map(len, genes), default=0)
        batch = cls(np.full(shape, -1, np.int32), np.zeros(shape, np.uint64), np.zeros(shape, np.int32))
        for row, rule in enumerate(genes):
            for place, gene in enumerate(rule):
                batch.variables[row, place], batch.bins[row, place], batch.alternatives[row, place] = gene
        return batch

    def one(self, row: int) -> Alternatives:
        """A rule with its conditions and alternatives sorted, so that equal rules compare equal."""
        alternatives: list[list[tuple[int, int]]] = []
        current = None
        for variable, bins, label in zip(*(array[row].tolist() for array in self.arrays), strict=True):
            if variable >= 0:
                if label != current:
                    alternatives.append([])
                alternatives[-1].append((variable, bins))
                current = label
        return tuple(sorted(tuple(sorted(conditions)) for conditions in alternatives))


Batch: TypeAlias = Subsets | Rules


def stack_subsets(subsets: Sequence[Sequence[int]]) -> Subsets:
    batch = np.full((len(subsets), max(map(len, subsets), default=0)), -1, np.int32)
    for row, subset in zip(batch, subsets, strict=True):
        row[: len(subset)] = sorted(subset)
    return batch


def simplify(rule: Alternatives, factors: Container[int] = ()) -> Alternatives:
    """The same rule without conditions or alternatives that others make redundant, whatever the patients."""

    def implies(narrow: tuple[int, int], wide: tuple[int, int]) -> bool:
        return narrow[0] == wide[0] and narrow[1] & ~wide[1] == 0

    def possible(conditions: tuple[tuple[int, int], ...]) -> bool:
        return all(a[1] & b[1] for a in conditions for b in conditions if a[0] == b[0])

    def covered(narrow: tuple[tuple[int, int], ...], wide: tuple[tuple[int, int], ...]) -> bool:
        return all(any(implies(a, b) for a in narrow) for b in wide)

    def tightened(conditions: tuple[tuple[int, int], ...]) -> tuple[tuple[int, int], ...]:
        """Sets of one factor's levels become their intersection. Two thresholds stay two conditions."""
        merged = {
            (
                variable,
                reduce(and_, (b for v, b in conditions if v == variable)) if variable in factors else bins,
            )
            for variable, bins in conditions
        }
        return tuple(sorted(b for b in merged if not any(a != b and implies(a, b) for a in merged)))

    tight = set(filter(possible, map(tightened, rule)))
    return tuple(sorted(a for a in tight if not any(a != b and covered(a, b) for b in tight)))
