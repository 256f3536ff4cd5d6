"""A genome for rules that a clinician can read."""

import numpy as np
from numpy.random import Generator

from varsel import Genomes, Ints, Rules, RuleSpace

_OFF = -1


class ShortRule:
    """A few conditions, each one threshold or set of levels, that can switch off, move and repeat.

    A genome is each gene's position in the space's list of conditions, and then each gene's alternative.
    The first genes belong to the forced variables.
    """

    form = "rule"

    def create(self, space: RuleSpace, count: int, rng: Generator) -> Genomes:
        shape = count, space.orders[-1]
        conditions = self._random_conditions(space, shape, rng)
        conditions[np.arange(shape[1]) >= rng.choice(space.orders, (count, 1))] = _OFF
        return np.hstack([conditions, rng.integers(rng.integers(1, shape[1] + 1, (count, 1)), size=shape)])

    def cross(self, space: RuleSpace, mothers: Genomes, fathers: Genomes, rng: Generator) -> Genomes:
        maternal = rng.random((len(mothers), mothers.shape[1] // 2)) < 0.5
        return np.where(np.tile(maternal, 2), mothers, fathers)

    def mutate(self, space: RuleSpace, parents: Genomes, rate: float, rng: Generator) -> Genomes:
        """A mutated gene is redrawn, nudges its threshold, switches off, or joins another alternative."""
        conditions, labels = np.hsplit(parents, 2)
        shape, first = conditions.shape, space.first_condition
        kind = np.where(rng.random(shape) < rate, rng.integers(4, size=shape), -1)
        variables = space.condition_variables[conditions]
        nudged = np.clip(conditions + rng.integers(-3, 4, shape), first[variables], first[variables + 1] - 1)
        conditions = np.where((kind == 1) & (conditions != _OFF), nudged, conditions)
        conditions = np.where(kind == 0, self._random_conditions(space, shape, rng), conditions)
        conditions[(kind == 2) & (np.arange(shape[1]) >= len(space.forced))] = _OFF
        return np.hstack([conditions, np.where(kind == 3, rng.integers(shape[1], size=shape), labels)])

    def decode(self, space: RuleSpace, genomes: Genomes) -> Rules:
        conditions, labels = np.hsplit(genomes, 2)
        variables = space.without_clashes(
            np.where(conditions == _OFF, -1, space.condition_variables[conditions])
        )
        rows, order = np.arange(len(genomes))[:, None], np.argsort(labels, axis=1, kind="stable")
        return Rules(
            variables[rows, order], space.condition_bins[conditions[rows, order]], labels[rows, order]
        )

    def encode(self, space: RuleSpace, rules: Rules, rng: Generator) -> Genomes:
        """Each gene becomes the readable condition that differs from it in the fewest bins."""
        genes, genomes = space.orders[-1], self.create(space, len(rules), rng)
        genomes[:, len(space.forced) : genes] = _OFF
        for row, genome in enumerate(genomes):
            unplaced, free = list(space.forced), list(range(len(space.forced), genes))
            for label, conditions in enumerate(rules.one(row)):
                for variable, bins in conditions:
                    if variable in unplaced:
                        unplaced.remove(variable)
                        place = space.forced.index(variable)
                    elif free:
                        place = free.pop()
                    else:
                        continue
                    first, stop = space.first_condition[variable : variable + 2]
                    nearest = np.bitwise_count(space.condition_bins[first:stop] ^ np.uint64(bins)).argmin()
                    genome[place], genome[genes + place] = first + nearest, label
        return genomes

    def _random_conditions(self, space: RuleSpace, shape: tuple[int, ...], rng: Generator) -> Ints:
        """Every variable is as likely as any other, however many conditions it offers."""
        variables = rng.integers(len(space.names), size=shape)
        variables[:, : len(space.forced)] = space.forced
        return rng.integers(space.first_condition[variables], space.first_condition[variables + 1])
