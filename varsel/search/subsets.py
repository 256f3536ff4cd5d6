"""The space of subsets: drawing, repairing, counting and listing them."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from varsel.fitting.clashes import admit, extend, walk
from varsel.model.arrays import Ints, Subsets
from varsel.model.candidates import Subset, stack_subsets
from varsel.search.space import BaseSpace

_PROBES = 48


def _sorted(subsets: Subsets) -> Subsets:
    subsets.view(np.uint32).sort(axis=1)  # unsigned, -1 comes last
    return subsets


class Space(BaseSpace[Subset, Subsets]):
    """Subsets of `names`, by position. `forced` are in all of them; `free` are the others."""

    def batch(self, candidates: Any) -> Subsets:
        subsets = candidates if isinstance(candidates, np.ndarray) else stack_subsets(candidates)
        self._check_variables(subsets)
        subsets = _sorted(np.array(subsets, np.int32, order="C"))
        if ((subsets[:, 1:] == subsets[:, :-1]) & (subsets[:, 1:] >= 0)).any():
            raise ValueError("a subset holds a variable twice; space.repair removes repeats")
        return subsets

    def one(self, batch: Subsets, row: int) -> Subset:
        return tuple([variable for variable in batch[row].tolist() if variable >= 0])

    def variables(self, batch: Subsets) -> Subsets:
        return batch

    def order(self, candidate: Subset) -> int:
        return len(candidate)

    def sample(self, count: int, order: int, rng: np.random.Generator) -> Subsets:
        """Random allowed subsets."""
        return self.repair(np.empty((count, 0), np.int32), order, rng)

    def repair(self, wishes: Ints, order: int, rng: np.random.Generator | None = None) -> Subsets:
        """Allowed subsets of up to `order` variables: the forced ones, then each row's wishes from the left.

        Repeats, clashes and -1 are passed over. With `rng`, short rows are filled with random variables.
        """
        self._check_variables(wishes)
        parts = [np.tile(self.forced, (len(wishes), 1)), wishes] if self.forced else [wishes]
        if rng:
            parts.append(rng.integers(len(self.names), size=(len(wishes), 2 * order), dtype=np.int32))
        out = np.empty((len(wishes), order), np.int32)
        admit(self._clashes, np.require(np.concatenate(parts, axis=1), np.int32, "C"), False, out)
        if rng and order and (short := np.flatnonzero(out[:, -1] < 0)).size:
            everything = rng.random((len(short), len(self.names))).argsort(axis=1)
            out[short] = self.repair(np.hstack([out[short], everything]), order)
        return _sorted(out)

    def _extended(self, subsets: Subsets) -> tuple[Subsets, Ints]:
        room = len(subsets) * len(self.names)
        out, parents = np.empty((room, subsets.shape[1] + 1), np.int32), np.empty(room, np.int64)
        count = extend(self._clashes, np.ascontiguousarray(subsets), out, parents)
        return out[:count], parents[:count]

    def _reduced(self, candidates: Sequence[Subset], places: Sequence[int]) -> tuple[Subsets, Ints]:
        pairs = [
            (subset[:place] + subset[place + 1 :], parent)
            for parent, subset in enumerate(candidates)
            for place in places
            if subset[place] not in self.forced
        ]
        reduced = np.array([subset for subset, _ in pairs], np.int32).reshape(
            len(pairs), len(candidates[0]) - 1
        )
        return reduced, np.array([parent for _, parent in pairs], np.int64)

    def grown(self, candidates: Sequence[Subset]) -> Subsets:
        return self._extended(stack_subsets(candidates))[0]

    def shrunk(self, candidates: Sequence[Subset]) -> Subsets:
        return self._reduced(candidates, range(len(candidates[0])))[0] if candidates[0] else stack_subsets([])

    def swapped(self, candidates: Sequence[Subset], places: Sequence[int]) -> tuple[Subsets, Ints]:
        reduced, origins = self._reduced(candidates, places)
        neighbours, parents = self._extended(reduced)
        return neighbours, origins[parents]

    def bound(self, order: int) -> int:
        """The number of subsets of this order if no two variables clashed."""
        return math.comb(len(self.free), order - len(self.forced)) if order >= len(self.forced) else 0

    def counts(self) -> dict[int, int]:
        """The number of subsets at each order: exact without clashes, and Knuth's estimate with them."""
        if not self.constrained:
            return {order: self.bound(order) for order in self.orders}
        rng = np.random.default_rng(0)
        probes, weights = stack_subsets([self.forced] * _PROBES), np.ones(_PROBES)
        counts = {len(self.forced): 1}
        for added in range(1, max(self.orders) - len(self.forced) + 1):
            children, parents = self._extended(probes)
            if not len(children):
                break
            ways = weights[parents] / added
            counts[len(self.forced) + added] = math.ceil(ways.mean() * len(children) / _PROBES)
            probes = children[rng.choice(len(children), _PROBES, p=ways / ways.sum())]
            weights = np.full(_PROBES, ways.sum() / _PROBES)
        return {order: min(counts.get(order, 0), self.bound(order)) for order in self.orders}

    def listing(self, order: int, start: int, stop: int, size: int) -> Iterator[Subsets]:
        """The allowed ones among subsets number `start` to `stop` of `bound(order)`, `size` at a time."""
        forced, length = np.array(self.forced, np.int32), order - len(self.forced)
        if length == 0:
            yield forced[None]
            return
        free = self.free
        if self.forced:  # one that clashes with a forced variable can never enter
            free = free[np.isin(free, self.grown([self.forced]))]
        total = math.comb(len(free), length)
        first, last = (rank * total // self.bound(order) for rank in (start, stop))
        if first == last:
            return
        at, end = _unrank(first, len(free), length), _unrank(last, len(free), length)
        while at[0] >= 0:
            out = np.empty((size, order), np.int32)
            if count := walk(self._clashes, forced, free, at, end, out):
                yield out[:count]


def _unrank(rank: int, items: int, length: int) -> Ints:
    """The combination that has this rank in dictionary order; one past the last starts with `items`."""
    if rank == math.comb(items, length):
        return np.full(length, items, np.int64)
    chosen, item = [], 0
    for left in range(length - 1, -1, -1):
        while rank >= (block := math.comb(items - item - 1, left)):
            rank, item = rank - block, item + 1
        chosen.append(item)
        item += 1
    return np.array(chosen, np.int64)
