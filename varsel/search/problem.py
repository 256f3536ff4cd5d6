"""What is searched: some patients, a space and a fitness."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from varsel.fitting.design import Design
from varsel.fitting.fits import Fits, Labels, lazy
from varsel.fitting.logistic import LogisticFits
from varsel.fitting.packed import Packed
from varsel.fitting.rules import RuleFits
from varsel.model.arrays import Ints
from varsel.search.fitness import Fitness

_LONGEST_BATCH = 0.04  # seconds
_SHARED_FROM = 6e-4  # seconds of work from which two threads beat one


@dataclass(frozen=True)
class Problem:
    patients: Design | Packed
    space: Any  # a Space with a Design, a RuleSpace with Packed
    fitness: Fitness
    labels: Labels
    seed: tuple[int, ...]
    effort: float = 1.0  # scales the budget of fits for restarts

    def among(self, positions: Ints) -> "Problem":
        return replace(self, patients=self.patients.take(positions))

    def fit(self, batch: Any) -> Fits:
        if isinstance(self.patients, Packed):
            return RuleFits(self.patients, batch, self.labels)
        return LogisticFits(self.patients, batch, self.labels)

    def seconds_per_fit(self, order: int) -> float:
        """A rough cost on one core. Plans rest on it instead of on a clock, so that they are repeatable."""
        if isinstance(self.patients, Packed):
            return self._seconds(order, 0.0)
        return self._seconds(
            1 + order * self.patients.mean_size, 1 - (1 - self.patients.separating_share) ** order
        )

    def seconds_spent(self, fits: Fits) -> float:
        """The same estimate for a batch whose widths and separation are known."""
        if isinstance(self.patients, Packed):
            return len(fits) * self._seconds(fits.variables.shape[1], 0.0)
        return len(fits) * self._seconds(
            fits.parameters.sum() / len(fits), np.count_nonzero(fits.separated) / len(fits)
        )

    def _seconds(self, width: float, separated: float) -> float:
        rows = self.patients.patients
        if isinstance(self.patients, Packed):
            return 1e-7 + width * (3e-8 + rows * 2e-12)
        return float(
            (4e-7 + width**2 * 4e-9 + rows * (4e-9 + width * 3e-10 + width**2 * 5e-11)) * (1 + 6 * separated)
        )

    @lazy
    def batch_size(self) -> int:
        """Few enough candidates for their risks to stay in the cache, and for Ctrl-C to be answered."""
        cells = 2**26 if isinstance(self.patients, Packed) and not self.fitness.patientwise else 2**18
        in_time = _LONGEST_BATCH / self.seconds_per_fit(max(self.space.orders, default=1))
        return int(np.clip(min(cells / self.patients.patients, in_time) // 8 * 8, 8, 8192))

    def pieces(self, count: int, order: int) -> list[slice]:
        """Batches of even size. They do not depend on the number of threads, so no result can."""
        pieces = -(-count // self.batch_size)
        if count * self.seconds_per_fit(order) > _SHARED_FROM:
            pieces += pieces % 2
        size = -(-count // pieces)
        return [slice(start, start + size) for start in range(0, count, size)]

    def unreported(self) -> "Problem":
        """The same problem with no order worth keeping, for scores that will be thrown away."""
        return replace(self, space=self.space.at())
