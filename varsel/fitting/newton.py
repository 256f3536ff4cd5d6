"""Newton's method for a batch of logistic models, by maximum likelihood or Firth's penalised likelihood.

Models go through in groups of LANES: each makes its own passes over the patients, and the group solves its
linear systems together. Every model starts from the intercept alone and never reads another's lane, so its
fit depends on nothing but its variables.
"""

import math

import numpy as np

from varsel.fitting import workspace as at
from varsel.fitting.algebra import factorise, find_variances, invert, solve
from varsel.fitting.compiling import kernel, routine
from varsel.fitting.design import Arrays, list_columns
from varsel.fitting.passes import accumulate
from varsel.fitting.steps import DEFICIENT, SEPARATED, advance, extrapolate, lengthen_first_step
from varsel.fitting.vectors import LANES, if_above, load, splat, store
from varsel.fitting.wald import wald_statistic
from varsel.fitting.workspace import Estimates, Workspace
from varsel.model.arrays import Floats, Ints, Subsets

# What to fit. With LIKELIHOOD, a model known to be separated is only marked; with LIMIT it is followed.
LIKELIHOOD, LIMIT, FIRTH = range(3)

_COLLINEAR = 1e-10  # 1 - R² below which a column adds nothing to the ones before it
_EXHAUSTED = 1e-14  # the same ratio where rounding is all that is left
_MOST_STEPS = 400


@routine
def _begin(
    design: Arrays, subsets: Subsets, aim: int, columns: Ints, counts: Ints, terms: Floats, status: Ints
) -> int:
    """Put a group of models at the intercept-only fit, and return the widest one's width."""
    for column in range(terms.shape[1]):
        store(terms, (at.BETA, column), splat(0.0 if column else design.null_intercept))
        for row in (at.STEP, at.LAST_PROPOSAL, at.KEPT, at.REACH, at.ORIGIN):
            store(terms, (row, column), splat(0.0))
    widest = 0
    for lane in range(LANES):
        present = lane < len(subsets)
        width = list_columns(design, subsets[lane], columns[lane]) if present else 0
        counts[at.WIDTH, lane], counts[at.RUNNING, lane], widest = width, present, max(widest, width)
        for place in range(width):
            column = np.uint64(columns[lane, place])
            terms[at.KEPT, place, lane] = 1.0
            terms[at.REACH, place, lane], terms[at.ORIGIN, place, lane] = (
                design.reach[column],
                design.origin[column],
            )
            if design.separates[column] and aim != FIRTH:
                status[lane] = SEPARATED
    return widest


@routine
def _recall_first_pass(null_sums: Floats, columns: Ints, widths: Ints, sums: Floats) -> None:
    """Every model starts at the same point, so on a narrow table the first pass is made once for all."""
    for lane in range(LANES):
        for a in range(widths[lane]):
            column = np.uint64(columns[lane, a])
            sums[np.uint64(len(sums) - 1), a, lane] = null_sums[np.uint64(len(null_sums) - 1), column, 0]
            for b in range(a + 1):
                sums[a, b, lane] = null_sums[column, np.uint64(columns[lane, b]), 0]


@routine
def _make_passes(signed: Floats, patients: int, work: Workspace, firth: bool) -> None:
    """With `firth`, the plain information must have been factorised: its determinant is the penalty."""
    for lane in range(LANES):
        if work.counts[at.RUNNING, lane]:
            columns, width, beta = work.columns[lane], work.counts[at.WIDTH, lane], work.terms[at.BETA]
            objective = accumulate(
                signed, patients, columns, width, beta, work.inverse, firth, work.tile, work.sums, lane
            )
            for column in range(width if firth else 0):
                if work.terms[at.KEPT, column, lane]:
                    reciprocal = work.factor[column, column, lane]
                    objective += 2 * math.log(reciprocal) if reciprocal else np.inf
            work.lanes[at.OBJECTIVE, lane] = objective


@routine
def _iterate(design: Arrays, work: Workspace, width: int, aim: int, status: Ints) -> None:
    terms, lanes, sums, factor, running = (
        work.terms,
        work.lanes,
        work.sums,
        work.factor,
        work.counts[at.RUNNING],
    )
    store(lanes, at.OBJECTIVE, splat(design.null_deviance))
    store(lanes, at.BEST_OBJECTIVE, splat(np.inf))
    store(lanes, at.LAST_DECREMENT, splat(np.inf))
    for steps in range(_MOST_STEPS):
        if steps == 0 and len(design.null_sums):
            _recall_first_pass(design.null_sums, work.columns, work.counts[at.WIDTH], sums)
        else:
            _make_passes(design.signed, design.patients, work, np.False_)
        factorise(sums, width, _EXHAUSTED if steps else _COLLINEAR, terms[at.KEPT], factor)
        for column in range(0 if steps else width):
            store(terms, (at.KEPT, column), if_above(load(factor, (column, column)), 0.0, 1.0, 0.0))
        if aim == FIRTH:
            invert(factor, width, work.inverse)
            _make_passes(design.signed, design.patients, work, np.True_)
            factorise(sums, width, _EXHAUSTED, terms[at.KEPT], factor)
        solve(factor, width, sums[len(sums) - 1], terms[at.PROPOSAL], lanes[at.DECREMENT])
        if steps == 0:
            lengthen_first_step(terms, lanes, width, design.patients, design.events)
            for lane in range(min(LANES, len(status)) if aim == LIKELIHOOD else 0):
                running[lane] = status[lane] != SEPARATED
        elif aim == FIRTH:
            extrapolate(terms, lanes, width)
        if not advance(terms, lanes, factor, width, aim == FIRTH, running, status):
            return
    for lane in range(LANES):
        if running[lane]:
            status[lane] = SEPARATED


@routine
def _report(first_column: Ints, subsets: Subsets, first: int, work: Workspace, out: Estimates) -> None:
    beta, variances = work.terms[at.BETA], work.terms[at.VARIANCE]
    for lane in range(min(LANES, len(subsets) - first)):
        model, width = np.uint64(first + lane), work.counts[at.WIDTH, lane]
        out.deviance[model] = max(work.lanes[at.BEST_OBJECTIVE, lane], 0.0)
        for column in range(width):
            out.coefficients[model, column], out.variances[model, column] = (
                beta[column, lane],
                variances[column, lane],
            )
            if not work.terms[at.KEPT, column, lane]:
                out.status[model] |= DEFICIENT
        term = np.int64(1)
        for place in range(subsets.shape[1]):
            variable = subsets[model, place]
            size = first_column[variable + 1] - first_column[variable] if variable >= 0 else 0
            if size > 1:
                out.wald[model, place] = wald_statistic(
                    beta, work.inverse, lane, term, size, width, work.block
                )
            elif size and variances[term, lane]:
                out.wald[model, place] = beta[term, lane] * beta[term, lane] / variances[term, lane]
            term += size


@kernel
def fit_models(design: Arrays, subsets: Subsets, aim: int, work: Workspace, out: Estimates) -> None:
    """Fit every subset. `out` must start as zeros."""
    for first in range(0, len(subsets), LANES):
        status = out.status[first:]
        width = _begin(design, subsets[first:], aim, work.columns, work.counts, work.terms, status)
        _iterate(design, work, width, aim, status)
        invert(work.factor, width, work.inverse)
        find_variances(work.inverse, width, work.terms[at.ORIGIN], work.terms[at.VARIANCE])
        _report(design.first_column, subsets, first, work, out)
