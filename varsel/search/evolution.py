"""The evolutionary loop: DEAP's generate-and-update algorithm, with a whole generation held in one array."""

import copy
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from deap import algorithms, base, tools

from varsel.fitting.memo import digests
from varsel.model.arrays import Floats, Genomes, Ints
from varsel.model.result import Trace
from varsel.model.settings import rate_at
from varsel.plugin.blame import blaming
from varsel.plugin.contracts import Generation
from varsel.search.engine import Engine
from varsel.search.search import Search


class Penalty(base.Fitness):
    weights = (-1.0,)


class Individual:
    """DEAP's view of one row of the population."""

    __slots__ = ("fitness",)

    def __init__(self) -> None:
        self.fitness = Penalty()

    def __deepcopy__(self, memo: dict[int, Any]) -> "Individual":
        clone = copy.copy(self)
        clone.fitness = self.fitness.__deepcopy__(memo)
        return clone


def _mean_of_usable(penalties: tuple[float, ...]) -> float:
    usable = [penalty for penalty in penalties if penalty < math.inf]
    return sum(usable) / len(usable) if usable else math.inf


class Evolution:
    """One run. It is also the toolbox that DEAP calls: `generate`, `map` and `update`."""

    evaluate = None  # `map` scores the whole generation instead

    def __init__(self, search: Search, engine: Engine, start: Genomes | None = None) -> None:
        self._search, self._engine, self._plan = search, engine, engine.pipeline
        self._space, self._rng = search.space, search.rng
        self._sampling = (self._plan.sample or math.inf) < len(search.outcome)
        self._start = start
        self._individuals = [
            Individual() for _ in range(self._plan.population if start is None else len(start))
        ]
        self.logbook = tools.Logbook()
        self.genomes: Genomes
        self.batch: Any
        self.penalties: Floats

    def run(self) -> Trace:
        """Evolve until a stopping rule holds. Then `penalties` are the last generation's, on all patients."""
        champion, best, stalled = tools.HallOfFame(1), math.inf, 0
        statistics = tools.Statistics(lambda individual: -individual.fitness.wvalues[0])
        statistics.register("lowest", min)
        statistics.register("mean", _mean_of_usable)
        for _ in range(self._plan.generations):
            # Scores from different samples cannot be compared, so no champion outlives its sample.
            _, log = algorithms.eaGenerateUpdate(
                self, 1, None if self._sampling else champion, statistics, False
            )
            self.logbook.append(log[0] | {"gen": len(self.logbook)})
            lowest = champion[0].fitness.values[0] if champion else log[0]["lowest"]
            best, stalled = min(best, lowest), 0 if lowest < best else stalled + 1
            if stalled == self._plan.patience or (
                self._plan.target is not None and lowest <= self._plan.target
            ):
                break
        if self._sampling:
            self.penalties = self._score(self._search)
        lowest, mean = (
            [x if x < math.inf else None for x in xs] for xs in self.logbook.select("lowest", "mean")
        )
        return Trace(
            order=self._space.orders[0] if self._engine.traits.orders == "each" else None,
            lowest=lowest,
            mean=mean,
        )

    def generate(self) -> list[Individual]:
        parents = self._select() if len(self.logbook) else None
        with blaming(f"The encoding '{self._engine.encoding_name}'"):
            if parents:
                self.genomes = self._breed(*parents)
            else:
                self.genomes = self._create(len(self._individuals)) if self._start is None else self._start
            self._decode()
            if self._plan.unique:
                self._replace_repeats()
        return self._individuals

    def map(self, _: None, individuals: list[Individual]) -> Iterator[tuple[float]]:
        search = self._search
        if self._sampling and self._plan.sample:
            patients = np.sort(
                self._rng.choice(len(search.outcome), self._plan.sample, replace=False, shuffle=False)
            )
            search = Search(search.problem.among(patients).unreported(), search.runner)
        self.penalties = self._score(search)
        if search is not self._search:
            self._search.findings.fits += search.findings.fits
            self._search.spent += search.spent
        return zip(self.penalties.tolist())

    def update(self, individuals: list[Individual]) -> None:
        self._ranking = np.argsort(self.penalties, kind="stable")

    def _score(self, search: Search) -> Floats:
        return search.score_where(self.batch, self._space.allows(self.batch))

    def _select(self) -> tuple[Ints, Ints, Ints, Ints]:
        """The positions of the survivors, the mothers, the fathers, and those to be mutated."""
        progress = len(self.logbook) / max(self._plan.generations - 1, 1)
        generation = Generation(self.penalties, self._ranking, progress, self._rng)
        self._rate = rate_at(self._plan.mutation_rate, progress)
        size = len(self.genomes)
        with blaming(f"The selector '{self._engine.selector_name}'"):
            survivors = _positions(self._engine.selector.survivors(generation), size)[:size]
            crossed = math.floor(self._plan.crossover_fraction * (size - len(survivors)) + 0.5)
            count = size - len(survivors) + crossed
            parents = _positions(self._engine.selector.parents(generation, count), size)
            if len(parents) != count:
                raise ValueError(f"asked for {count} parents, it returned {len(parents)}")
        return survivors, parents[:crossed], parents[crossed : 2 * crossed], parents[2 * crossed :]

    def _create(self, count: int) -> Genomes:
        return np.asarray(self._engine.encoding.create(self._space, count, self._rng))

    def _breed(self, survivors: Ints, mothers: Ints, fathers: Ints, mutated: Ints) -> Genomes:
        encoding, genomes = self._engine.encoding, self.genomes
        parts = [genomes[survivors]]
        if len(mothers):
            parts.append(encoding.cross(self._space, genomes[mothers], genomes[fathers], self._rng))
        if len(mutated):
            parts.append(encoding.mutate(self._space, genomes[mutated], self._rate, self._rng))
        return np.concatenate(parts)

    def _decode(self) -> None:
        self.batch = self._space.batch(self._engine.encoding.decode(self._space, self.genomes))
        if not len(self.batch) == len(self.genomes) == len(self._individuals):
            sizes = f"{len(self.genomes)} genomes and {len(self.batch)} candidates"
            raise ValueError(f"a population of {len(self._individuals)} became {sizes}")

    def _replace_repeats(self) -> None:
        repeated = np.ones(len(self.genomes), bool)
        repeated[np.unique(digests(self.batch), return_index=True)[1]] = False
        if repeated.any():
            self.genomes = np.concatenate([self.genomes[~repeated], self._create(int(repeated.sum()))])
            self._decode()


def _positions(chosen: Any, size: int) -> Ints:
    positions = np.asarray(chosen)
    if not positions.size:
        return np.empty(0, np.intp)
    if (
        positions.ndim != 1
        or positions.dtype.kind not in "iu"
        or not 0 <= positions.min() <= positions.max() < size
    ):
        raise ValueError(f"it must return a flat array of positions from 0 to {size - 1}")
    return positions
