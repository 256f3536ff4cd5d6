"""Engoren's survival of the fittest."""

from dataclasses import dataclass

import numpy as np

from varsel import Generation, Ints, Rate, rate_at


@dataclass(frozen=True)
class Truncation:
    """The best share survives, and only survivors breed."""

    survival: Rate = 0.25

    def survivors(self, generation: Generation) -> Ints:
        share = rate_at(self.survival, generation.progress)
        return generation.ranking[: max(round(share * len(generation.ranking)), 1)]

    def parents(self, generation: Generation, count: int) -> Ints:
        """Whole rounds of the survivors, so that at the text's rates each is mutated exactly once."""
        survivors = self.survivors(generation)
        rounds = generation.rng.permuted(np.tile(survivors, (count // len(survivors) + 1, 1)), axis=1)
        return rounds.ravel()[rounds.size - count :]
