"""Cutting a continuous variable into ranges for rules."""

import math

import numpy as np
from numpy.typing import NDArray

from varsel.data.table import Column
from varsel.model.arrays import Floats
from varsel.model.candidates import MOST_BINS, Scale

_PATIENTS_PER_RANGE = 400
_CLEAR_STEP = 6  # the gain in chi-square over the best cut of the grid
_FEWEST_BEYOND = 10  # patients on either side of such a step


def equally_filled(values: Floats, ranges: int, *, tolerance: float = 0.05) -> list[float]:
    """Cuts with equally many values in each range. To be round, one may move by `tolerance` of a range."""
    ordered = np.sort(values)
    distinct = ordered[np.diff(ordered, prepend=-np.inf) > 0]
    if len(distinct) <= ranges:
        bounds = zip(distinct[:-1].tolist(), distinct[1:].tolist(), strict=True)
    else:
        places, slack = np.arange(1, ranges) * len(ordered) // ranges, int(tolerance * len(ordered) / ranges)
        highs = np.maximum(ordered[places + slack], distinct[1])
        below = distinct[np.searchsorted(distinct, highs) - 1]
        bounds = zip(np.minimum(ordered[places - slack - 1], below).tolist(), highs.tolist(), strict=True)
    cuts = sorted({_roundest(low, high) for low, high in bounds})
    firsts = np.unique(np.searchsorted(ordered, cuts), return_index=True)[1]  # no range stays empty
    return [cuts[place] for place in firsts]


def equally_wide(values: Floats, ranges: int) -> list[float]:
    if not len(values) or values.min() == values.max():
        return []
    edges = np.linspace(values.min(), values.max(), ranges + 1)
    slack = (edges[1] - edges[0]) / 1000
    return sorted({_roundest(edge - slack, edge + slack) for edge in edges[1:-1].tolist()})


def readable_cuts(values: Floats, outcome: Floats) -> list[float]:
    """Round cuts near the deciles, or finer ones in a large cohort, and one at any clear step in the outcome.

    A fine grid on a small cohort lets thresholds chase noise, and rules then predict worse.
    """
    ranges = int(np.clip(len(values) // _PATIENTS_PER_RANGE, 10, MOST_BINS - 1))
    cuts = equally_filled(values, ranges, tolerance=1 / 3)
    order = np.argsort(values, kind="stable")
    ordered, below = values[order], np.arange(1, len(values))
    if not cuts or not outcome.var():
        return cuts
    gaps = np.cumsum(outcome[order] - outcome.mean())[:-1]
    chi_square = (np.diff(ordered) > 0) * gaps**2 * len(values) / (below * below[::-1]) / outcome.var()
    chi_square[(below < _FEWEST_BEYOND) | (below[::-1] < _FEWEST_BEYOND)] = 0
    best = int(chi_square.argmax())
    if chi_square[best] - chi_square[np.searchsorted(ordered, cuts) - 1].max() < _CLEAR_STEP:
        return cuts
    near = np.flatnonzero(chi_square > chi_square[best] - 2)
    return sorted({*cuts, _roundest(float(ordered[near[0]]), float(ordered[near[-1] + 1]))})


def _roundest(low: float, high: float) -> float:
    """The number in (low, high] that takes the fewest digits."""
    top = math.ceil(math.log10(max(abs(low), abs(high), 1e-300)))
    for power in range(top, top - 15, -1):
        for unit in (10, 5):
            multiple = math.floor(high / (unit * 10.0 ** (power - 1)) + 1e-9) * unit
            if low < (number := float(f"{multiple}e{power - 1}")) <= high:
                return number
    return high


def bin_codes(variable: Column, scale: Scale) -> NDArray[np.uint8]:
    """Each patient's bin on the variable's own scale, or the number of bins where the value is missing."""
    values = variable.values
    codes = values if scale.levels else np.searchsorted(scale.cuts, values, side="right")
    return np.where(np.isnan(values), scale.bins, codes).astype(np.uint8)
