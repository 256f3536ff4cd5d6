"""Penalties already computed, in a hash table keyed by 64-bit digests of the candidates."""

import numpy as np

from varsel.fitting.compiling import inlined, kernel
from varsel.model.arrays import Bits, Floats, Ints, Subsets
from varsel.model.candidates import Batch, Rules


@inlined
def mix(value: np.uint64) -> np.uint64:
    """SplitMix64's scrambling of the bits."""
    value = value + np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@kernel
def _digest_subsets(subsets: Subsets, out: Bits) -> None:
    for row in range(len(subsets)):
        digest = np.uint64(0)
        for place in range(subsets.shape[1]):
            if subsets[row, place] >= 0:
                digest += mix(np.uint64(subsets[row, place]))
        out[row] = digest | np.uint64(1)


@kernel
def _digest_rules(variables: Ints, bins: Bits, alternatives: Ints, out: Bits) -> None:
    for row in range(len(variables)):
        digest, joined, label = np.uint64(0), np.uint64(0), -1
        for gene in range(variables.shape[1]):
            if variables[row, gene] >= 0:
                if alternatives[row, gene] != label and joined:
                    digest, joined = digest + mix(joined), np.uint64(0)
                label = alternatives[row, gene]
                joined += mix(mix(np.uint64(variables[row, gene])) ^ bins[row, gene])
        out[row] = (digest + mix(joined)) | np.uint64(1)


def digests(batch: Batch) -> Bits:
    """Never zero, and blind to the order of variables, conditions and alternatives."""
    out = np.empty(len(batch), np.uint64)
    if isinstance(batch, Rules):
        _digest_rules(*batch.arrays, out)
    else:
        _digest_subsets(batch, out)
    return out


@kernel
def _claim(table: Bits, keys: Bits, slots: Ints, new: Ints) -> int:
    count, wrap = 0, len(table) - 1
    for row in range(len(keys)):
        slot = np.int64(keys[row] >> np.uint64(1)) & wrap
        while table[slot] != 0 and table[slot] != keys[row]:
            slot = (slot + 1) & wrap
        if table[slot] == 0:
            table[slot], new[count] = keys[row], row
            count += 1
        slots[row] = slot
    return count


class Memo:
    """Among ten million candidates, two share a digest about once in 200,000 searches."""

    def __init__(self) -> None:
        self._keys = np.zeros(1024, np.uint64)
        self.penalties: Floats = np.empty(len(self._keys))
        self._count = 0

    def claim(self, keys: Bits) -> tuple[Ints, Ints]:
        """Each key's slot in `penalties`, and the positions of the new keys, whose slots the caller fills."""
        if 2 * (self._count + len(keys)) > len(self._keys):
            self._grow(1 << (3 * (self._count + len(keys))).bit_length())
        slots, new = np.empty((2, len(keys)), np.int64)
        count = _claim(self._keys, keys, slots, new)
        self._count += count
        return slots, new[:count]

    def _grow(self, size: int) -> None:
        used = np.flatnonzero(self._keys)
        keys, penalties = self._keys[used], self.penalties[used]
        self._keys, self.penalties, self._count = np.zeros(size, np.uint64), np.empty(size), 0
        self.penalties[self.claim(keys)[0]] = penalties
