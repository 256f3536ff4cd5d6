"""Vinterbo's genome."""

import numpy as np
from numpy.random import Generator

from varsel import Genomes, Space, Subsets


class Mask:
    """One bit for each variable; one run covers every order."""

    def create(self, space: Space, count: int, rng: Generator) -> Genomes:
        sizes = rng.choice(space.orders, count)
        return self._allowed(
            space, rng.random((count, len(space.names))) * len(space.names) < sizes[:, None], rng
        )

    def cross(self, space: Space, mothers: Genomes, fathers: Genomes, rng: Generator) -> Genomes:
        return self._allowed(space, np.where(rng.random(mothers.shape) < 0.5, mothers, fathers), rng)

    def mutate(self, space: Space, parents: Genomes, rate: float, rng: Generator) -> Genomes:
        """Each set bit clears with probability `rate`, and as many clear bits are expected to set.

        Flipping every bit alike would flood a wide table's models with new variables.
        """
        used = parents.sum(axis=1, keepdims=True)
        setting = rate * np.minimum(used / np.maximum(parents.shape[1] - used, 1), 1)
        return self._allowed(
            space, parents ^ (rng.random(parents.shape) < np.where(parents, rate, setting)), rng
        )

    def decode(self, space: Space, genomes: Genomes) -> Subsets:
        return self._listed(genomes, np.zeros(genomes.shape))

    def _listed(self, masks: Genomes, priority: Genomes) -> Subsets:
        """The set bits of each row, by rising priority, then -1."""
        order = np.argsort(np.where(masks, priority, np.inf), axis=1, kind="stable")[
            :, : masks.sum(axis=1).max()
        ]
        return np.where(np.take_along_axis(masks, order, axis=1), order, -1)

    def _allowed(self, space: Space, masks: Genomes, rng: Generator) -> Genomes:
        """Drop random variables from a mask that clashes or is too large, and add some to one too small."""
        subsets = space.repair(self._listed(masks, rng.random(masks.shape)), space.orders[-1])
        if (small := subsets[:, space.orders[0] - 1] < 0).any():
            subsets[small, : space.orders[0]] = space.repair(subsets[small], space.orders[0], rng)
        allowed = np.zeros((len(masks), len(space.names) + 1), bool)
        np.put_along_axis(allowed, subsets, True, axis=1)
        return allowed[:, :-1]
