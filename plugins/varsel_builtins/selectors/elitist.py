"""Selectors that keep the few best unchanged and draw parents from everyone."""

from dataclasses import dataclass

import numpy as np
from pydantic import NonNegativeInt, PositiveInt

from varsel import Generation, Ints


@dataclass(frozen=True)
class Elitist:
    elite: NonNegativeInt = 2

    def survivors(self, generation: Generation) -> Ints:
        return generation.ranking[: self.elite]


@dataclass(frozen=True)
class StochasticUniform(Elitist):
    """Gayou's wheel: slots of length 1/rank, and a cursor that crosses it in equal steps."""

    def parents(self, generation: Generation, count: int) -> Ints:
        wheel = np.cumsum(1 / np.arange(1, len(generation.ranking) + 1))
        cursor = (generation.rng.random() + np.arange(count)) * wheel[-1] / max(count, 1)
        return generation.rng.permutation(
            generation.ranking[np.searchsorted(wheel[:-1], cursor, side="right")]
        )


@dataclass(frozen=True)
class Tournament(Elitist):
    """Each parent is the best of `tournsize` drawn with replacement, as in DEAP's selTournament."""

    tournsize: PositiveInt = 3

    def parents(self, generation: Generation, count: int) -> Ints:
        aspirants = generation.rng.integers(len(generation.penalties), size=(count, self.tournsize))
        return aspirants[np.arange(count), generation.penalties[aspirants].argmin(axis=1)]
