"""Rules evaluated on patients packed 64 to a word.

For each bin of each variable there is one bit set: the patients in that bin or a later one, with "missing"
counted as the last bin. Any condition is the exclusive-or of the sets at which its bins switch on or off, so
a threshold costs two of them however fine the bins are.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from varsel.fitting.compiling import inlined, kernel, routine
from varsel.fitting.fits import lazy
from varsel.fitting.vectors import LANES, aligned, count_bits, load, padded, splat, store, total
from varsel.model.arrays import Bits, Flags, Floats, Ints
from varsel.model.candidates import Rules

_ONE = np.uint64(1)
_CONDITION, _JOINED, _TRUTH = range(3)  # the rows of the scratch space


@kernel
def _pack(codes: NDArray[np.uint8], first_set: Ints, by_word: Bits, sets: Bits) -> None:
    for word in range((len(codes) + 63) // 64):
        for index in range(len(by_word)):
            by_word[index] = 0
        for patient in range(64 * word, min(64 * word + 64, len(codes))):
            bit = _ONE << np.uint64(patient & 63)
            for variable in range(codes.shape[1]):
                by_word[np.uint64(first_set[variable] + codes[patient, variable])] |= bit
        for variable in range(codes.shape[1]):
            later = np.uint64(0)
            for index in range(first_set[variable + 1] - 1, first_set[variable] - 1, -1):
                later |= by_word[index]
                sets[index, word] = later


@inlined
def _meet(sets: Bits, first: int, count: int, bins: np.uint64, scratch: Bits, opening: bool) -> None:
    """Narrow the current alternative to the patients who meet one condition."""
    switches = (bins ^ (bins << _ONE)) & (~np.uint64(0) >> np.uint64(64 - count))
    started = False
    while switches & (switches - _ONE):
        index = first + np.int64(trailing_zeros(switches))
        for word in range(0, sets.shape[1], LANES):
            before = load(scratch, (_CONDITION, word)) if started else splat(0.0)
            store(scratch, (_CONDITION, word), before ^ load(sets, (index, word)))
        switches, started = switches & (switches - _ONE), True
    index = first + np.int64(trailing_zeros(switches)) if switches else len(sets) - 1
    for word in range(0, sets.shape[1], LANES):
        met = (load(scratch, (_CONDITION, word)) if started else splat(0.0)) ^ load(sets, (index, word))
        store(scratch, (_JOINED, word), met if opening else met & load(scratch, (_JOINED, word)))


@routine
def _evaluate(sets: Bits, first_set: Ints, variables: Ints, bins: Bits, labels: Ints, scratch: Bits) -> None:
    for word in range(0, sets.shape[1], LANES):
        store(scratch, (_TRUTH, word), splat(0.0))
    label, is_open = 0, False
    for gene in range(len(variables) + 1):
        if gene < len(variables) and variables[gene] < 0:
            continue
        if is_open and (gene == len(variables) or labels[gene] != label):
            for word in range(0, sets.shape[1], LANES):
                store(scratch, (_TRUTH, word), load(scratch, (_TRUTH, word)) | load(scratch, (_JOINED, word)))
            is_open = False
        if gene < len(variables):
            first = first_set[variables[gene]]
            _meet(sets, first, first_set[variables[gene] + 1] - first, bins[gene], scratch, not is_open)
            label, is_open = labels[gene], True


@kernel
def _count(
    sets: Bits,
    first_set: Ints,
    events: Bits,
    variables: Ints,
    bins: Bits,
    labels: Ints,
    scratch: Bits,
    counts: Floats,
    truths: Bits,
) -> None:
    """Count each rule's patients and events, and keep its truth values if there is room in `truths`."""
    for rule in range(len(variables)):
        _evaluate(sets, first_set, variables[rule], bins[rule], labels[rule], scratch)
        patients, hits = splat(0.0), splat(0.0)
        for word in range(0, sets.shape[1], LANES):
            truth = load(scratch, (_TRUTH, word))
            patients, hits = patients + count_bits(truth), hits + count_bits(truth & load(events, word))
            if len(truths):
                store(truths, (rule, word), truth)
        counts[0, rule], counts[1, rule] = total(patients), total(hits)


@kernel
def _errors_about_medians(
    truths: Bits, sizes: Floats, outcome: Floats, errors: Floats, medians: Floats
) -> None:
    """With the outcome sorted, a side's error is the sum of its upper half minus that of its lower half."""
    for rule in range(len(truths)):
        for side in range(2):
            size = np.int64(sizes[rule] if side else len(outcome) - sizes[rule])
            seen, error, median = 0, 0.0, 0.0
            for word in range(truths.shape[1]):
                members = truths[rule, word] if side else ~truths[rule, word]
                while members and seen < size:
                    value = outcome[64 * word + np.int64(trailing_zeros(members))]
                    error += value * np.sign(2 * seen + 1 - size)
                    if abs(2 * seen + 1 - size) <= 1:
                        median += value / (2 - size % 2)
                    members, seen = members & (members - _ONE), seen + 1
            errors[rule] += error
            medians[side, rule] = median if size else outcome[len(outcome) // 2]


class Packed:
    """Some patients' bins, in falling order of the outcome. `rows` gives their rows in the table."""

    def __init__(self, codes: NDArray[np.uint8], bins: Ints, outcome: Floats, rows: Ints) -> None:
        self.codes, self.bins, self.outcome, self.rows = codes, bins, outcome, rows
        self.patients = len(rows)
        self._first_set = np.concatenate([[0], np.cumsum(bins + 1)]).astype(np.int64)
        self._words = padded(self.patients, 64 * 8) // 64

    @classmethod
    def build(cls, codes: NDArray[np.uint8], bins: Ints, outcome: Floats, rows: Ints) -> "Packed":
        """`codes` is (patients, variables): the bin, or the number of bins where the value is missing."""
        order = np.argsort(-outcome, kind="stable")
        return cls(codes[order], bins, outcome[order], rows[order])

    def take(self, patients: Ints) -> "Packed":
        return Packed(
            self.codes.take(patients, axis=0), self.bins, self.outcome[patients], self.rows[patients]
        )

    @lazy
    def _sets(self) -> tuple[Bits, Bits]:
        sets = aligned(self._first_set[-1] + 1, self._words).view(np.uint64)  # the last is empty
        _pack(self.codes, self._first_set, np.empty(len(sets), np.uint64), sets)
        events = np.zeros(64 * self._words, bool)
        events[: self.patients] = self.outcome == 1
        return sets, np.packbits(events, bitorder="little").view(np.uint64)

    def _run(self, rules: Rules, kept: int) -> tuple[Floats, Bits]:
        counts, truths = np.empty((2, len(rules))), np.empty((kept, self._words), np.uint64)
        sets, events = self._sets
        _count(
            sets,
            self._first_set,
            events,
            *rules.arrays,
            aligned(3, self._words).view(np.uint64),
            counts,
            truths,
        )
        return counts, truths

    def count(self, rules: Rules) -> Floats:
        """(2, rules): the patients of whom each rule is true, and the events among them."""
        return self._run(rules, 0)[0]

    def truths(self, rules: Rules) -> Flags:
        """(rules, patients)"""
        words = self._run(rules, len(rules))[1]
        return np.unpackbits(words.view(np.uint8), axis=1, count=self.patients, bitorder="little").view(bool)

    def medians(self, rules: Rules) -> tuple[Floats, Floats]:
        """The outcome's medians where each rule is false and true, as (2, rules), and the summed errors."""
        counts, truths = self._run(rules, len(rules))
        errors, medians = np.zeros(len(rules)), np.empty((2, len(rules)))
        _errors_about_medians(truths, counts[0], self.outcome, errors, medians)
        return medians, -errors
