"""Which variables may share a model, and the loops that pick and list such sets."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from varsel.fitting.compiling import inlined, kernel, routine
from varsel.fitting.vectors import LANES, aligned, fma, load, padded, splat, total
from varsel.model.arrays import Flags, Floats, Ints, Subsets

_REMEMBERED_PAIRS = 2**20


class Clashes(NamedTuple):
    forced: Flags
    groups: Ints  # a bit for each at-most-one group that the variable is in
    cap: float  # on the correlation between any two of their columns
    unit_columns: Floats  # centred and of length one; empty without a cap
    first_column: Ints
    verdicts: Ints  # of recent pairs, so that a wide table needs no correlation matrix

    @classmethod
    def build(
        cls,
        forced: Flags,
        groups: Ints,
        cap: float,
        columns: Iterable[Floats] | None,
        sizes: Ints,
        patients: int,
    ) -> "Clashes":
        unit, pairs = aligned(0, 0), 1
        if columns is not None:
            unit, pairs = aligned(int(sizes.sum()), padded(patients, 8)), len(sizes) ** 2
            for out, column in zip(unit, columns, strict=True):
                centred = column - column.mean()
                out[: len(column)] = centred / (np.sqrt(np.square(centred).sum()) or 1)
        verdicts = np.zeros(min(1 << pairs.bit_length(), _REMEMBERED_PAIRS), np.int64)
        return cls(forced, groups, float(cap), unit, np.concatenate([[0], np.cumsum(sizes)]), verdicts)


@routine
def _correlated(unit_columns: Floats, first_column: Ints, cap: float, a: int, b: int) -> bool:
    for left in range(first_column[a], first_column[a + 1]):
        for right in range(first_column[b], first_column[b + 1]):
            correlation = splat(0.0)
            for row in range(0, unit_columns.shape[1], LANES):
                correlation = fma(
                    load(unit_columns, (left, row)), load(unit_columns, (right, row)), correlation
                )
            if abs(total(correlation)) > cap:
                return True
    return False


@inlined
def _clash(clashes: Clashes, a: int, b: int) -> bool:
    if a == b:
        return False
    if clashes.groups[a] & clashes.groups[b]:
        return True
    if len(clashes.unit_columns) == 0 or (clashes.forced[a] and clashes.forced[b]):
        return False
    pair = min(a, b) * len(clashes.groups) + max(a, b)
    slot = pair & (len(clashes.verdicts) - 1)
    verdict = clashes.verdicts[slot]  # one word holds the pair and its answer, so threads need no lock
    if verdict >> 1 != pair:
        verdict = 2 * pair + _correlated(clashes.unit_columns, clashes.first_column, clashes.cap, a, b)
        clashes.verdicts[slot] = verdict
    return verdict & 1 == 1


@inlined
def _fits_with(clashes: Clashes, chosen: Ints, count: int, variable: int) -> bool:
    for place in range(count):
        if chosen[place] >= 0 and _clash(clashes, np.int64(chosen[place]), np.int64(variable)):
            return False
    return True


@kernel
def admit(clashes: Clashes, wishes: Subsets, repeats: bool, out: Subsets) -> None:
    """Fill each row of `out` with the first of its wishes that clash with none before, and then with -1.

    With `repeats`, a variable may come twice and keeps its place: a refused wish leaves a -1 there.
    """
    for row in range(len(wishes)):
        chosen, count = out[row], 0
        for place in range(wishes.shape[1]):
            if count == len(chosen):
                break
            wish = wishes[row, place]
            welcome = wish >= 0
            for earlier in range(0 if repeats else count):
                welcome &= chosen[earlier] != wish
            welcome = welcome and _fits_with(clashes, chosen, count, wish)
            chosen[count] = wish if welcome else -1
            count += welcome or repeats
        for place in range(count, len(chosen)):
            chosen[place] = -1


@inlined
def _insert(subset: Ints, count: int, variable: int) -> None:
    """Add a variable to the first `count` of a rising list."""
    while count and subset[count - 1] > variable:
        subset[count] = subset[count - 1]
        count -= 1
    subset[count] = variable


@kernel
def extend(clashes: Clashes, subsets: Subsets, out: Subsets, parents: Ints) -> int:
    """List each subset with each variable that it lacks and allows, and return how many there are."""
    count, order = 0, subsets.shape[1]
    for row in range(len(subsets)):
        subset, next_member = subsets[row], 0
        for variable in range(len(clashes.groups)):
            if next_member < order and subset[next_member] == variable:
                next_member += 1
            elif _fits_with(clashes, subset, order, variable):
                for place in range(order):
                    out[count, place] = subset[place]
                _insert(out[count], order, variable)
                parents[count] = row
                count += 1
    return count


@kernel
def walk(clashes: Clashes, forced: Ints, free: Ints, at: Ints, stop: Ints, out: Subsets) -> int:
    """List allowed subsets in dictionary order, and return how many were written.

    `at` and `stop` are rising positions in `free`. `at` is left where to go on, or starting with -1 once
    `stop` is reached. A call ends early after many dead ends, so that Ctrl-C is never kept waiting.
    """
    size, count, checked = len(at), 0, 0
    unconstrained = len(clashes.unit_columns) == 0
    for variable in range(len(clashes.groups)):
        unconstrained &= clashes.groups[variable] == 0
    for _ in range(64 * len(out)):
        place = 0
        while place < size and at[place] == stop[place]:
            place += 1
        if place == size or at[place] > stop[place]:
            at[0] = -1
        if at[0] < 0 or count == len(out):
            break
        subset = out[count]
        for place in range(size):
            subset[place] = free[at[place]]
        while checked < size and (unconstrained or _fits_with(clashes, subset, checked, subset[checked])):
            checked += 1
        if checked == size:
            for place in range(len(forced)):
                _insert(subset, size + place, forced[place])
            count, checked = count + 1, checked - 1
        while checked >= 0 and at[checked] == len(free) - size + checked:
            checked -= 1
        if checked < 0:
            at[0] = -1
            break
        at[checked] += 1
        for place in range(checked + 1, size):
            at[place] = at[place - 1] + 1
    return count
