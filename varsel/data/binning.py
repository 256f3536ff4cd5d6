"""Cutting a continuous variable into ranges for rules."""

import math

import numpy as np
from numpy.typing import NDArray

from varsel.data.inputs import encode
from varsel.data.table import Column
from varsel.model.arrays import Floats
from varsel.model.candidates import Scale
from varsel.model.formula import Input


def equally_filled(values: Floats, ranges: int, *, tolerance: float = 0.05) -> list[float]:
    """Cuts that leave equally many values in each range. To be round, one may move by `tolerance` of a range."""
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
    """Each patient's bin, or the number of bins where the value is missing."""
    values = encode(Input(name=scale.name, levels=scale.levels), variable)
    codes = values if scale.levels else np.searchsorted(scale.cuts, values, side="right")
    return np.where(np.isnan(values), scale.bins, codes).astype(np.uint8)
