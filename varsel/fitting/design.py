"""The design matrix, laid out for the kernels."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from varsel.fitting.compiling import inlined, kernel
from varsel.fitting.fits import lazy
from varsel.fitting.passes import TILE, accumulate
from varsel.fitting.vectors import aligned, padded
from varsel.model.arrays import Flags, Floats, Ints, Subsets

_NARROW = 256  # columns up to which the information matrix at the starting point is kept whole
_CENTRE_SAMPLE = 2000


class Arrays(NamedTuple):
    """What the kernels see of a design."""

    signed: Floats  # (columns, patients): the intercept first, zeros last; events first, non-events negated
    patients: int
    events: int
    first_column: Ints  # of each variable, and one past the last
    reach: Floats  # each column's largest magnitude
    origin: Floats  # each column's value where the table's own value is zero
    separates: Flags  # for each column, whether its variable alone separates the outcome
    null_intercept: float
    null_deviance: float
    null_sums: Floats  # as `accumulate` leaves them for all columns at the intercept-only fit, or empty


@inlined
def list_columns(design: Arrays, subset: Ints, columns: Ints) -> int:
    """Write the subset's columns, intercept first and then zeros to the end, and return their count."""
    columns[0], width = 0, 1
    for place in range(len(subset)):
        if subset[place] >= 0:
            for column in range(design.first_column[subset[place]], design.first_column[subset[place] + 1]):
                columns[width] = column
                width += 1
    for spare in range(width, len(columns)):
        columns[spare] = len(design.signed) - 1
    return width


@kernel
def _null_pass(
    design: Arrays, columns: Ints, beta: Floats, firth: bool, tile: Floats, sums: Floats, lane: int
) -> None:
    accumulate(design.signed, design.patients, columns, len(columns), beta, sums, firth, tile, sums, lane)


class Design:
    """Standardised columns of some patients, events first.

    `rows` gives each patient's row in the table. A column is `(value - centre) / scale`. The centre is the
    median, which leaves a rare flag zero for most patients and keeps its arithmetic exact under separation.
    """

    def __init__(self, signed: Floats, events: int, sizes: Ints, rows: Ints, centre: Floats, scale: Floats):
        if signed.shape[1] != padded(len(rows)) or signed.ctypes.data % 64 or not signed.flags.carray:
            values, signed = signed, aligned(len(signed), padded(len(rows)))
            signed[:, : len(rows)] = values
        self._signed = signed
        self.events, self.patients = events, len(rows)
        self.sizes, self.rows, self.centre, self.scale = sizes, rows, centre, scale
        self.first_column = np.concatenate([[1], 1 + np.cumsum(sizes)]).astype(np.int64)
        self.outcome = (np.arange(self.patients) < events).astype(float)
        self._widest = np.concatenate([[1], 1 + np.cumsum(np.sort(sizes)[::-1])]).tolist()

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy must be aligned and padded for the vectors of the machine that receives it.
        values = self._signed[:, : self.patients]
        return Design, (values, self.events, self.sizes, self.rows, self.centre, self.scale)

    @classmethod
    def build(cls, columns: Iterable[Floats], sizes: Ints, outcome: Floats, rows: Ints) -> "Design":
        """From columns without gaps, the number of them that each variable has, and a 0/1 outcome."""
        order = np.argsort(outcome == 0, kind="stable")
        sign = 2 * outcome[order] - 1
        signed = aligned(int(sizes.sum()) + 2, padded(len(rows)))
        signed[0, : len(rows)] = sign
        body = signed[1:-1, : len(rows)]
        for out, column in zip(body, columns, strict=True):
            out[:] = column[order]
        centre = np.median(body[:, :: 1 + len(rows) // _CENTRE_SAMPLE], axis=1)
        body -= centre[:, None]
        scale = np.array([np.abs(column).sum() / max(np.count_nonzero(column), 1) or 1.0 for column in body])
        body /= scale[:, None]
        body *= sign
        centre, scale = np.concatenate([[0], centre, [0]]), np.concatenate([[1], scale, [1]])
        return cls(signed, int(outcome.sum()), sizes, rows[order], centre, scale)

    def take(self, patients: Ints, variables: Ints | None = None) -> "Design":
        """The columns of some variables, or of all, for some patients. Both are given as rising positions."""
        chosen = np.zeros(len(self.sizes), bool)
        chosen[slice(None) if variables is None else variables] = True
        columns = np.concatenate([[True], np.repeat(chosen, self.sizes), [True]])
        centre, scale = self.centre[columns], self.scale[columns]
        signed = self._signed[columns].take(patients, axis=1)
        events = int(np.searchsorted(patients, self.events))
        return Design(signed, events, self.sizes[chosen], self.rows[patients], centre, scale)

    def width(self, subsets: Subsets) -> int:
        """Room for the coefficients of any of these models."""
        widest = self._widest[min(subsets.shape[1], len(self.sizes))]
        if widest > 32:  # worth the time to count
            widest = 1 + int(np.append(self.sizes, 0)[subsets].sum(axis=1).max(initial=0))
        return padded(widest, 4)

    def columns(self) -> Floats:
        """A copy of every variable's columns, as (columns, patients), in the table's units."""
        columns = self._signed[1:-1, : self.patients] * (2 * self.outcome - 1)
        columns *= self.scale[1:-1, None]
        columns += self.centre[1:-1, None]
        return columns

    @lazy
    def arrays(self) -> Arrays:
        share = (
            (self.events or 0.5) / self.patients if self.events < self.patients else 1 - 0.5 / self.patients
        )
        deviance = -2 * (self.events * math.log(share) + (self.patients - self.events) * math.log1p(-share))
        reach = np.maximum(self._signed.max(axis=1), -self._signed.min(axis=1))
        intercept = math.log(share / (1 - share))
        origin = np.concatenate([[1], -self.centre[1:] / self.scale[1:]])
        layout = self._signed, self.patients, self.events, self.first_column
        arrays = Arrays(*layout, reach, origin, self._separates(), intercept, deviance, np.empty((0, 0, 1)))
        return arrays._replace(null_sums=_null_sums(arrays)) if len(self._signed) <= _NARROW else arrays

    @lazy
    def mean_size(self) -> float:
        return float(self.sizes.mean())

    @lazy
    def separating_share(self) -> float:
        """Of the variables, the share that separate the outcome alone."""
        return float(np.logical_or.reduceat(self.arrays.separates, self.first_column[:-1]).mean())

    def _separates(self) -> Flags:
        """A factor's reference level has no column, so the sum of its other levels' columns is tried too."""
        found = _one_sided(self._signed[:, : self.patients], self.events)
        for variable in np.flatnonzero(self.sizes > 1):
            columns = slice(self.first_column[variable], self.first_column[variable + 1])
            summed = (self._signed[columns, : self.patients] * self.scale[columns, None]).sum(
                axis=0, keepdims=True
            )
            found[columns.start] |= _one_sided(summed, self.events)[0]
        return found


def _one_sided(signed: Floats, events: int) -> Flags:
    """Whether each column varies, and yet no event lies on the non-events' side of some cut."""
    if not 0 < events < signed.shape[1]:
        return np.zeros(len(signed), bool)
    lowest = signed[:, :events].min(axis=1) + signed[:, events:].min(axis=1)
    highest = signed[:, :events].max(axis=1) + signed[:, events:].max(axis=1)
    return (lowest >= 0) != (highest <= 0)


def _null_sums(arrays: Arrays) -> Floats:
    width = padded(len(arrays.signed) - 1, 4)
    columns = np.minimum(np.arange(width, dtype=np.int64), len(arrays.signed) - 1)
    beta, sums = np.zeros((width, 1)), np.zeros((width + 1, width, 1))
    beta[0] = arrays.null_intercept
    _null_pass(arrays, columns, beta, False, aligned(3, TILE), sums, 0)
    return sums
