"""The arrays that Newton's method works in and writes to."""

from typing import NamedTuple

import numpy as np

from varsel.fitting.passes import TILE
from varsel.fitting.vectors import LANES, aligned
from varsel.model.arrays import Floats, Ints

# The rows of `Workspace.terms`, each (width, LANES):
BETA = 0
STEP = 1  # the last one taken
PROPOSAL = 2
KEPT = 3  # 1 for a column that is in the model and not collinear
REACH = 4
ORIGIN = 5
VARIANCE = 6
LAST_PROPOSAL = 7

# The rows of `Workspace.lanes`, each a number for every model of the group:
OBJECTIVE, BEST_OBJECTIVE, DECREMENT, LAST_DECREMENT = range(4)
MOVE = 4  # the most that a coefficient's proposed step moves any patient's log odds
EXHAUSTED = 5  # a kept column's pivot has vanished
FORWARD, BACKWARD = 6, 7  # the shares of the proposal to take, and of the last step to take back

# The rows of `Workspace.counts`:
WIDTH, RUNNING = range(2)


class Workspace(NamedTuple):
    """Scratch space for one group of models. Few arrays, because numba's compile time grows with each."""

    columns: Ints
    counts: Ints
    terms: Floats
    lanes: Floats
    sums: Floats
    factor: Floats
    inverse: Floats
    tile: Floats
    block: Floats

    @classmethod
    def allocate(cls, width: int) -> "Workspace":
        return cls(
            columns=np.zeros((LANES, width), np.int64),
            counts=np.zeros((2, LANES), np.int64),
            terms=aligned(8, width, LANES),
            lanes=aligned(8, LANES),
            sums=aligned(width + 1, width, LANES),
            factor=aligned(width, width, LANES),
            inverse=aligned(width, width, LANES),
            tile=aligned(3, TILE),
            block=aligned(width + 1, width),
        )


class Estimates(NamedTuple):
    """One row for each model, on the design's standardised scale."""

    coefficients: Floats
    variances: Floats  # the intercept's is taken where the table's own values are zero
    wald: Floats  # a chi-square statistic for each variable
    deviance: Floats
    status: Ints

    @classmethod
    def allocate(cls, count: int, order: int, width: int) -> "Estimates":
        matrices = np.zeros((count, width)), np.zeros((count, width)), np.zeros((count, order))
        return cls(*matrices, np.zeros(count), np.zeros(count, np.int64))
