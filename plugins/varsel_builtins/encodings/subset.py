"""Gayou's genome."""

import numpy as np
from numpy.random import Generator

from varsel import Genomes, Space, Subsets


class Subset:
    """A fixed number of distinct variables; one run for each order."""

    orders = "each"

    def create(self, space: Space, count: int, rng: Generator) -> Genomes:
        return space.sample(count, space.orders[0], rng)

    def cross(self, space: Space, mothers: Genomes, fathers: Genomes, rng: Generator) -> Genomes:
        # Subsets are stored sorted. Shuffling one parent lets any of its genes meet any of the other's.
        fathers = rng.permuted(fathers, axis=1)
        maternal = rng.random(mothers.shape) < 0.5
        inherited, spare = np.where(maternal, mothers, fathers), np.where(maternal, fathers, mothers)
        return space.repair(np.hstack([inherited, rng.permuted(spare, axis=1)]), space.orders[0], rng)

    def mutate(self, space: Space, parents: Genomes, rate: float, rng: Generator) -> Genomes:
        mutated = rng.random(parents.shape) < rate
        newcomers = rng.integers(len(space.names), size=parents.shape, dtype=np.int32)
        # Newcomers wish first, so that one can displace a variable that it clashes with.
        wishes = np.hstack([np.where(mutated, newcomers, -1), np.where(mutated, -1, parents)])
        return space.repair(wishes, space.orders[0], rng)

    def decode(self, space: Space, genomes: Genomes) -> Subsets:
        return genomes
