"""Passes over the patients for one model, a vector of patients at a time.

`signed` is the design with each non-event's row negated. A row's margin, `signed · β`, is then positive where
the model leans the right way, and the outcome itself is never needed. Columns are taken four at a time, so
a model's list of columns is filled up with the design's column of zeros.
"""

import math
from typing import TypeAlias

import numpy as np

from varsel.fitting.compiling import inlined, routine
from varsel.fitting.functions import LN2, exp_of_minus
from varsel.fitting.vectors import (
    LANES,
    Vector,
    fma,
    if_above,
    load,
    magnitude,
    product,
    smaller,
    splat,
    store,
    total,
)
from varsel.model.arrays import Floats, Ints

TILE = 256  # patients handled at once, so that a model's columns stay in the first-level cache
MARGIN, WEIGHT, RESIDUAL = range(3)  # the rows of a tile's scratch space

Four: TypeAlias = tuple[Vector, Vector, Vector, Vector]

_ONE, _TWO, _FOUR = np.arange(5)[[1, 2, 4]]  # numba would compile a callee anew for each literal


@inlined
def _chance_of_error(margin: Vector) -> tuple[Vector, Vector, Vector]:
    """The probability given to the wrong outcome, its variance, and 1 + exp(-|margin|)."""
    odds = exp_of_minus(magnitude(margin))
    denominator = odds + 1.0
    likelier = 1.0 / denominator
    rarer = odds * likelier
    return if_above(margin, 0.0, rarer, likelier), rarer * likelier, denominator


@inlined
def logistic(score: Vector) -> Vector:
    return _chance_of_error(-0.0 - score)[0]


@inlined
def _four_at(values: Ints | Floats, first: int) -> Four:
    at = np.uint64(first)  # unsigned, to spare numba's test for counting from the end
    return values[at], values[at + np.uint64(1)], values[at + np.uint64(2)], values[at + np.uint64(3)]


@inlined
def _load_four(signed: Floats, columns: Four, row: int) -> Four:
    a, b, c, d = columns
    return load(signed, (a, row)), load(signed, (b, row)), load(signed, (c, row)), load(signed, (d, row))


@inlined
def _fma_four(factor: Vector, x: Four, sums: Four) -> Four:
    return (
        fma(factor, x[0], sums[0]),
        fma(factor, x[1], sums[1]),
        fma(factor, x[2], sums[2]),
        fma(factor, x[3], sums[3]),
    )


@inlined
def _add_squares(x: Four, before: Vector) -> Vector:
    return fma(x[3], x[3], fma(x[2], x[2], fma(x[1], x[1], fma(x[0], x[0], before))))


@inlined
def margins(
    signed: Floats, columns: Ints, width: int, beta: Floats, start: int, rows: int, out: Floats
) -> None:
    """out = signed · beta over the model's first `width` columns, for `rows` patients from `start`."""
    for first in range(0, width, 4):
        four, b = _four_at(columns, first), _four_at(beta, first)
        for row in range(0, rows, LANES):
            x = _load_four(signed, four, start + row)
            before = load(out, row) if first else splat(0.0)
            store(out, row, fma(b[3], x[3], fma(b[2], x[2], fma(b[1], x[1], fma(b[0], x[0], before)))))


@inlined
def _weigh(tile: Floats, rows: int) -> float:
    """Turn a tile's margins into weights and residuals, and return its deviance."""
    factors, wrong_side = splat(1.0), splat(0.0)
    for row in range(0, rows, LANES):
        margin = load(tile, (MARGIN, row))
        residual, weight, denominator = _chance_of_error(margin)
        store(tile, (WEIGHT, row), weight)
        store(tile, (RESIDUAL, row), residual)
        factors = factors * denominator  # one logarithm a tile: 2 ** TILE is far from overflow
        wrong_side = wrong_side + smaller(margin, 0.0)
    return 2 * (math.log(product(factors)) - total(wrong_side))


@routine
def _add_firth_terms(
    signed: Floats,
    columns: Ints,
    width: int,
    whitener: Floats,
    lane: int,
    start: int,
    rows: int,
    tile: Floats,
) -> None:
    """Give each patient half an event and half a non-event, weighted by leverage."""
    for row in range(0, rows, 2 * LANES):  # two vectors at a time share the loads of the whitener
        other = min(row + LANES, rows - LANES)
        squares = other_squares = splat(0.0)
        for axis in range(0, width, 4):
            u = v = (splat(0.0), splat(0.0), splat(0.0), splat(0.0))
            for place in range(min(axis + 4, width)):
                m = _four_at(whitener[:, place, lane], axis)
                u = _fma_four(load(signed, (columns[place], start + row)), m, u)
                v = _fma_four(load(signed, (columns[place], start + other)), m, v)
            squares, other_squares = _add_squares(u, squares), _add_squares(v, other_squares)
        store(tile, (MARGIN, row), squares)
        store(tile, (MARGIN, other), other_squares)
    for row in range(0, rows, LANES):
        weight, residual = load(tile, (WEIGHT, row)), load(tile, (RESIDUAL, row))
        leverage = weight * load(tile, (MARGIN, row))
        store(tile, (WEIGHT, row), fma(leverage, weight, weight))
        store(tile, (RESIDUAL, row), fma(leverage, residual - 0.5, residual))


@inlined
def _add_totals(out: Floats, row: int, first: int, count: int, lane: int, sums: Four, fresh: bool) -> None:
    totals = total(sums[0]), total(sums[1]), total(sums[2]), total(sums[3])
    for offset in range(count):
        before = 0.0 if fresh else out[row, first + offset, lane]
        out[row, first + offset, lane] = before + totals[offset]


@inlined
def _add_rows(
    signed: Floats,
    columns: Ints,
    a: int,
    count: int,
    start: int,
    rows: int,
    tile: Floats,
    sums: Floats,
    lane: int,
) -> None:
    """Add `count` rows of the information from row `a`, and their part of the score.

    Four rows are always written out. `count` is a constant, and the compiler drops the sums never stored.
    """
    left, fresh = _four_at(columns, a), start == 0
    for b in range(0, a, 4):
        right = _four_at(columns, b)
        h0 = h1 = h2 = h3 = (splat(0.0), splat(0.0), splat(0.0), splat(0.0))
        for row in range(0, rows, LANES):
            weight = load(tile, (WEIGHT, row))
            x, y = _load_four(signed, left, start + row), _load_four(signed, right, start + row)
            h0, h1 = _fma_four(weight * x[0], y, h0), _fma_four(weight * x[1], y, h1)
            h2, h3 = _fma_four(weight * x[2], y, h2), _fma_four(weight * x[3], y, h3)
        _add_totals(sums, a, b, _FOUR, lane, h0, fresh)
        _add_totals(sums, a + 1, b, 4 * (count > 1), lane, h1, fresh)
        _add_totals(sums, a + 2, b, 4 * (count > 2), lane, h2, fresh)
        _add_totals(sums, a + 3, b, 4 * (count > 3), lane, h3, fresh)

    score = h0 = h1 = h2 = h3 = (splat(0.0), splat(0.0), splat(0.0), splat(0.0))
    for row in range(0, rows, LANES):
        weight, x = load(tile, (WEIGHT, row)), _load_four(signed, left, start + row)
        score = _fma_four(load(tile, (RESIDUAL, row)), x, score)
        h0, h1 = _fma_four(weight * x[0], x, h0), _fma_four(weight * x[1], x, h1)
        h2, h3 = _fma_four(weight * x[2], x, h2), _fma_four(weight * x[3], x, h3)
    _add_totals(sums, a, a, _ONE, lane, h0, fresh)
    _add_totals(sums, a + 1, a, 2 * (count > 1), lane, h1, fresh)
    _add_totals(sums, a + 2, a, 3 * (count > 2), lane, h2, fresh)
    _add_totals(sums, a + 3, a, 4 * (count > 3), lane, h3, fresh)
    _add_totals(sums, len(sums) - 1, a, count, lane, score, fresh)


@routine
def accumulate(
    signed: Floats,
    patients: int,
    columns: Ints,
    width: int,
    beta: Floats,
    whitener: Floats,
    firth: bool,
    tile: Floats,
    sums: Floats,
    lane: int,
) -> float:
    """Return the deviance at `beta[:, lane]`, and put its derivatives in `sums[:, :, lane]`.

    The information matrix goes in the lower triangle and the score in the last row. With `firth` they are
    Firth's modified ones, and `whitener` must be the inverse Cholesky factor of the plain information.
    """
    length = signed.shape[1]
    deviance = -2 * LN2 * (length - patients)  # the rows of zeros that fill the last vector
    for start in range(0, length, TILE):
        rows = min(TILE, length - start)
        margins(signed, columns, width, beta[:, lane], start, rows, tile[MARGIN])
        deviance += _weigh(tile, rows)
        if firth:
            _add_firth_terms(signed, columns, width, whitener, lane, start, rows, tile)
        for a in range(0, width, 4):
            if width - a > 2:
                _add_rows(signed, columns, a, _FOUR, start, rows, tile, sums, lane)
            elif width - a > 1:
                _add_rows(signed, columns, a, _TWO, start, rows, tile, sums, lane)
            else:
                _add_rows(signed, columns, a, _ONE, start, rows, tile, sums, lane)
    return deviance
