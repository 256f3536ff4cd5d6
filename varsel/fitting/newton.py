"""Newton's method for a batch of logistic models, by maximum likelihood or Firth's penalised likelihood.

Models go through in groups of LANES: each makes its own passes over the patients, and the group solves its
linear systems together. Every model starts from the intercept alone and never reads another's lane, so its
fit depends on nothing but its variables.
"""

import math
from typing import NamedTuple

import numpy as np

from varsel.fitting.algebra import factorise, find_variances, invert, solve
from varsel.fitting.compiling import inlined, kernel, routine
from varsel.fitting.design import Arrays, list_columns
from varsel.fitting.passes import TILE, accumulate
from varsel.fitting.vectors import LANES, aligned, if_above, load, splat, store
from varsel.fitting.wald import wald_statistic
from varsel.model.arrays import Floats, Ints, Subsets

SEPARATED, DEFICIENT = 1, 2  # bits of a model's status

_COLLINEAR = 1e-10  # 1 - R² below which a column adds nothing to the ones before it
_EXHAUSTED = 1e-14  # the same ratio where rounding is all that is left
_SETTLED = 1e-6  # the most that a coefficient's last step may move any patient's log odds
_FLAT = 1e-8  # a fall in deviance too small to matter
_LONGEST_STEP = 3.0  # in log odds; a rare flag's first step would otherwise overshoot by far
_MOST_STEPS = 400


class Workspace(NamedTuple):
    """Scratch space for one group of models."""

    columns: Ints
    widths: Ints
    running: Ints
    kept: Floats  # 1 for a column that is in the model and not collinear
    beta: Floats
    step: Floats  # the last one taken
    proposal: Floats
    origin: Floats
    variances: Floats
    sums: Floats
    factor: Floats
    inverse: Floats
    objective: Floats
    best_objective: Floats
    decrement: Floats
    last_decrement: Floats
    tile: Floats
    block: Floats

    @classmethod
    def allocate(cls, width: int) -> "Workspace":
        return cls(
            np.zeros((LANES, width), np.int64),
            *(np.zeros(LANES, np.int64) for _ in range(2)),
            *(aligned(width, LANES) for _ in range(6)),
            aligned(width + 1, width, LANES),
            *(aligned(width, width, LANES) for _ in range(2)),
            *(aligned(LANES) for _ in range(4)),
            aligned(4, TILE),
            aligned(width + 1, width),
        )


class Estimates(NamedTuple):
    """One row for each model, on the design's standardised scale."""

    coefficients: Floats
    variances: Floats  # the intercept's is taken where the table's own values are zero
    wald: Floats  # a chi-square statistic for each variable
    deviance: Floats
    status: Ints


@inlined
def _begin(design: Arrays, subsets: Subsets, first: int, work: Workspace) -> int:
    """Put a group of models at the intercept-only fit, and return the widest one's width."""
    widest = 0
    for lane in range(LANES):
        present = first + lane < len(subsets)
        width = list_columns(design, subsets[first + lane], work.columns[lane]) if present else 0
        work.widths[lane], work.running[lane] = width, present
        widest = max(widest, width)
    for column in range(len(work.beta)):
        store(work.beta, column, splat(0.0 if column else design.null_intercept))
        store(work.step, column, splat(0.0))
        for lane in range(LANES):
            work.kept[column, lane] = column < work.widths[lane]
            work.origin[column, lane] = design.origin[work.columns[lane, column]]
    store(work.best_objective, 0, splat(np.inf))
    store(work.last_decrement, 0, splat(np.inf))
    return widest


@inlined
def _recall_first_pass(design: Arrays, work: Workspace) -> None:
    """Every model starts at the same point, so on a narrow table the first pass is made once for all."""
    for lane in range(LANES):
        columns = work.columns[lane]
        for a in range(work.widths[lane]):
            work.sums[len(work.sums) - 1, a, lane] = design.null_sums[
                len(design.null_sums) - 1, columns[a], 0
            ]
            for b in range(a + 1):
                work.sums[a, b, lane] = design.null_sums[columns[a], columns[b], 0]
        work.objective[lane] = design.null_deviance


@inlined
def _make_passes(design: Arrays, work: Workspace, firth: bool) -> None:
    for lane in range(LANES):
        if work.running[lane]:
            deviance = accumulate(
                design.signed,
                design.patients,
                work.columns[lane],
                work.widths[lane],
                work.beta,
                work.inverse,
                firth,
                work.tile,
                work.sums,
                lane,
            )
            if not firth:
                work.objective[lane] = deviance


@inlined
def _add_firth_penalty(work: Workspace) -> None:
    for lane in range(LANES):
        for column in range(work.widths[lane] if work.running[lane] else 0):
            if work.kept[column, lane]:
                reciprocal = work.factor[column, column, lane]
                work.objective[lane] += 2 * math.log(reciprocal) if reciprocal else np.inf


@inlined
def _advance(design: Arrays, work: Workspace, lane: int, firth: bool) -> int:
    """Take, halve or stop at one model's step. Return SEPARATED if its likelihood has no maximum."""
    width, best = work.widths[lane], work.best_objective[lane]
    if not work.objective[lane] <= best + 1e-11 * (abs(best) + 100):
        for column in range(width):
            work.step[column, lane] /= 2
            work.beta[column, lane] -= work.step[column, lane]
        return 0

    longest, move, room, exhausted = 0.0, 0.0, _LONGEST_STEP, False
    for column in range(width):
        length = abs(work.proposal[column, lane])
        longest = max(longest, length)
        move = max(move, length * design.reach[work.columns[lane, column]])
        room = max(room, abs(work.beta[column, lane]))
        exhausted |= (work.factor[column, column, lane] == 0) & (work.kept[column, lane] != 0)
    shortening = room / longest if longest > room else 1.0
    for column in range(width):
        work.step[column, lane] = shortening * work.proposal[column, lane]
        work.beta[column, lane] += work.step[column, lane]

    # Near a maximum Newton's gains shrink quadratically. Under separation they shrink by a constant factor
    # while the steps stay long.
    decrement = work.decrement[lane]
    stalled = _FLAT > decrement > 0.05 * work.last_decrement[lane]
    separated = not firth and (exhausted or (stalled and move > 0.05))
    work.best_objective[lane], work.last_decrement[lane] = work.objective[lane], decrement
    if separated or move < _SETTLED / (10 if firth else 1) or (stalled and decrement < 1e-18):
        work.running[lane] = False
    return SEPARATED if separated else 0


@routine
def _iterate(design: Arrays, work: Workspace, widest: int, firth: bool, status: Ints) -> None:
    for steps in range(_MOST_STEPS):
        if steps == 0 and len(design.null_sums):
            _recall_first_pass(design, work)
        else:
            _make_passes(design, work, False)
        factorise(work.sums, widest, _EXHAUSTED if steps else _COLLINEAR, work.kept, work.factor)
        if steps == 0:
            for column in range(widest):
                store(work.kept, column, if_above(load(work.factor, (column, column)), 0.0, 1.0, 0.0))
        if firth:
            _add_firth_penalty(work)
            invert(work.factor, widest, work.inverse)
            _make_passes(design, work, firth)
            factorise(work.sums, widest, _EXHAUSTED, work.kept, work.factor)
        solve(work.factor, widest, work.sums[len(work.sums) - 1], work.proposal, work.decrement)
        running = 0
        for lane in range(LANES):
            if work.running[lane]:
                status[lane] = _advance(design, work, lane, firth)
                running += work.running[lane]
        if not running:
            return
    for lane in range(LANES):
        if work.running[lane]:
            status[lane] = SEPARATED


@inlined
def _report(design: Arrays, subset: Ints, work: Workspace, lane: int, out: Estimates, model: int) -> None:
    width = work.widths[lane]
    out.deviance[model] = max(work.best_objective[lane], 0.0)
    for column in range(width):
        out.coefficients[model, column] = work.beta[column, lane]
        out.variances[model, column] = work.variances[column, lane]
        if not work.kept[column, lane]:
            out.status[model] |= DEFICIENT
    column = 1
    for place in range(len(subset)):
        if subset[place] >= 0:
            size = design.first_column[subset[place] + 1] - design.first_column[subset[place]]
            if size > 1:
                statistic = wald_statistic(work.beta, work.inverse, lane, column, size, width, work.block)
            else:
                beta, variance = out.coefficients[model, column], out.variances[model, column]
                statistic = beta * beta / variance if variance else 0.0
            out.wald[model, place] = statistic
            column += size


@kernel
def fit_models(design: Arrays, subsets: Subsets, firth: bool, work: Workspace, out: Estimates) -> None:
    """Fit every subset. `out` must start as zeros. A separated model's deviance is the likelihood's limit."""
    for first in range(0, len(subsets), LANES):
        widest = _begin(design, subsets, first, work)
        _iterate(design, work, widest, firth, out.status[first:])
        invert(work.factor, widest, work.inverse)
        find_variances(work.inverse, widest, work.origin, work.variances)
        for model in range(first, min(first + LANES, len(subsets))):
            _report(design, subsets[model], work, model - first, out, model)
