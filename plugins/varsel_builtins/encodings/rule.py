"""Engoren's genome."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal
from weakref import WeakKeyDictionary

import numpy as np
from numpy.random import Generator
from pydantic import Field, PositiveInt

from varsel import (
    MOST_BINS,
    Floats,
    Genomes,
    InputError,
    Ints,
    Rules,
    RuleSpace,
    equally_filled,
    equally_wide,
)
from varsel_builtins.encodings.layout import Layout

_LAYOUTS: WeakKeyDictionary[RuleSpace, dict[int | None, Layout]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Chromosome:
    """One gene for each variable, with one bit for each level or range, joined by AND and OR bits."""

    ranges: Annotated[int, Field(ge=2, le=MOST_BINS)] = 10
    spacing: Literal["equally-filled", "equally-wide"] = "equally-filled"
    cuts: dict[str, list[float]] = field(default_factory=dict)
    """The user's own cuts, by variable."""
    evolve_cuts: bool = False
    segments: PositiveInt = 2
    """A crossover swaps up to this many segments."""
    shift: Annotated[float, Field(ge=0, le=1)] = 0.25
    """The chance that a segment lands at another position."""

    form = "rule"
    orders = "ignored"

    def cut(self, name: str, values: Floats) -> Sequence[float]:
        for own, cuts in self.cuts.items():
            if own.strip().casefold() == name.casefold():
                return cuts
        cutter = equally_filled if self.spacing == "equally-filled" else equally_wide
        return cutter(values, MOST_BINS if self.evolve_cuts else self.ranges)

    def layout(self, space: RuleSpace) -> Layout:
        known, evolving = _LAYOUTS.setdefault(space, {}), self.ranges if self.evolve_cuts else None
        if evolving not in known:
            known[evolving] = Layout(space.scales, evolving)
        return known[evolving]

    def create(self, space: RuleSpace, count: int, rng: Generator) -> Genomes:
        continuous = {scale.name.casefold() for scale in space.scales if not scale.levels}
        if unknown := [name for name in self.cuts if name.strip().casefold() not in continuous]:
            raise InputError(
                f"Option 'cuts' of 'rule' names '{unknown[0]}', which is not a continuous candidate."
            )
        layout = self.layout(space)
        bits = rng.integers(2, size=(count, layout.length), dtype=np.uint8)
        return np.hstack([bits, np.tile(layout.first_cuts(), (count, 1))])

    def cross(self, space: RuleSpace, mothers: Genomes, fathers: Genomes, rng: Generator) -> Genomes:
        """Each pair has two children, so half the pairs are enough. A child keeps its own parent's cuts."""
        length, pairs = self.layout(space).length, (len(mothers) + 1) // 2
        daughters, sons = mothers[:pairs].copy(), fathers[:pairs].copy()
        segments = rng.integers(1, self.segments + 1, pairs)
        for segment in range(self.segments):
            sizes = rng.integers(1, max(length // 2, 1) + 1, pairs) * (segment < segments)
            here, elsewhere = rng.integers(length - sizes + 1, size=(2, pairs))
            swap_segments(
                daughters, sons, here, np.where(rng.random(pairs) < self.shift, elsewhere, here), sizes
            )
        return np.concatenate([daughters, sons])[: len(mothers)]

    def mutate(self, space: RuleSpace, parents: Genomes, rate: float, rng: Generator) -> Genomes:
        layout, children = self.layout(space), parents.copy()
        hits = rng.choice(children.size, rng.binomial(children.size, rate), replace=False, shuffle=False)
        rows, places = np.divmod(hits, children.shape[1])
        is_bit = places < layout.length
        children[rows[is_bit], places[is_bit]] ^= 1
        if len(layout.movable_bins):
            rows, places = rows[~is_bit], places[~is_bit]
            moved = children[rows, places] + rng.choice([-3, -2, -1, 1, 2, 3], len(rows))
            limits = layout.movable_bins[(places - layout.length) // layout.cuts_per_gene]
            children[rows, places] = np.clip(moved, 1, limits - 1)
        return children

    def decode(self, space: RuleSpace, genomes: Genomes) -> Rules:
        layout = self.layout(space)
        alternatives = np.zeros((len(genomes), len(space.names)), np.int32)
        np.cumsum(genomes[:, layout.operators] == 0, axis=1, out=alternatives[:, 1:])  # 0 is OR
        # A gene that clashes with a forced one, or an earlier one, is switched off.
        kept = np.full(len(space.names) + 1, -1, np.int32)
        allowed = space.without_clashes(np.concatenate([space.forced, space.free]).astype(np.int32)[None])[0]
        kept[allowed] = allowed
        return Rules(np.tile(kept[:-1], (len(genomes), 1)), layout.bins(genomes), alternatives)

    def encode(self, space: RuleSpace, rules: Rules, rng: Generator) -> Genomes:
        """A variable that the saved rules lack keeps a random gene."""
        layout, genomes = self.layout(space), self.create(space, len(rules), rng)
        bins, labels = layout.bins(genomes), np.full((len(rules), len(space.names)), -1)
        rows, genes = np.nonzero(rules.variables >= 0)
        bins[rows, rules.variables[rows, genes]] = rules.bins[rows, genes]
        labels[rows, rules.variables[rows, genes]] = rules.alternatives[rows, genes]
        layout.write(genomes, bins)
        labels = np.maximum.accumulate(labels, axis=1)
        genomes[:, layout.operators] = labels[:, 1:] == labels[:, :-1]
        return genomes


def swap_segments(left: Genomes, right: Genomes, left_starts: Ints, right_starts: Ints, sizes: Ints) -> None:
    """In each row, exchange a segment of `left` with an equally long one of `right`."""
    offsets = np.arange(len(left)) * left.shape[1] - (np.cumsum(sizes) - sizes)
    along = np.arange(sizes.sum())
    here, there = (
        np.repeat(offsets + left_starts, sizes) + along,
        np.repeat(offsets + right_starts, sizes) + along,
    )
    left.ravel()[here], right.ravel()[there] = right.ravel()[there], left.ravel()[here]
