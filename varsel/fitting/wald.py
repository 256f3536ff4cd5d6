"""Wald tests: a t test for a variable with one coefficient, and an F test for a factor with several."""

import math

import numpy as np

from varsel.fitting.compiling import inlined, kernel, routine
from varsel.fitting.functions import erfc_of_root, log1p_of_small
from varsel.fitting.vectors import LANES, Vector, fma, load, smaller, splat, store, total
from varsel.model.arrays import Floats, Ints

_HILL_FREEDOM = 60  # from here up, Hill's expansion is good to 1e-11


@routine
def wald_statistic(
    beta: Floats, inverse: Floats, lane: int, first: int, size: int, width: int, block: Floats
) -> float:
    """b' V⁻¹ b for `size` coefficients from `first`, where the covariance V is inverse' inverse."""
    for a in range(size):
        block[size, a] = beta[first + a, lane]
        for b in range(a + 1):
            block[a, b] = 0.0
            for axis in range(first + a, width):
                block[a, b] += inverse[axis, first + a, lane] * inverse[axis, first + b, lane]
    statistic = 0.0
    for pivot in range(size):
        if block[pivot, pivot] > 0:
            statistic += block[size, pivot] * block[size, pivot] / block[pivot, pivot]
            for a in range(pivot + 1, size + 1):
                for b in range(pivot + 1, min(a + 1, size)):
                    block[a, b] -= block[a, pivot] * block[b, pivot] / block[pivot, pivot]
    return statistic


@inlined
def _t_tails(log_term: Vector, freedom: int) -> Vector:
    """Both tails of Student's t, given log(1 + t² / freedom), by Hill's expansion (ACM Algorithm 395)."""
    a = freedom - 0.5
    b, y = 48 * a * a, log_term * a
    correction = fma(fma(fma(y, -0.4, -3.3), y, -24.0), y, -85.5) / fma(y * y, 0.8, 100 + b)
    stretch = fma(correction + y + 3.0, 1 / b, 1.0)
    return smaller(erfc_of_root(stretch * stretch * y * 0.5), 1.0)


@routine
def _beta_term(ratio: float, a: float, b: float) -> float:
    """xᵃ(1 - x)ᵇ / B(a, b) at x = 1 / (1 + ratio): the step between adjacent incomplete beta functions."""
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(b * math.log(ratio) - (a + b) * math.log1p(ratio) - log_beta)


@routine
def _upper_tail(statistic: float, size: int, freedom: int) -> float:
    """P(F(size, freedom) > statistic / size). scipy's takes a tenth of a fit for each variable."""
    if freedom < 1 or not statistic > 0:
        return 1.0
    ratio = statistic / freedom
    if size % 2:
        tail, lifted = 0.0, freedom
        term = _beta_term(ratio, freedom / 2, 0.5) if freedom < _HILL_FREEDOM else 0.0
        while lifted < _HILL_FREEDOM:
            tail += 2 * term / lifted
            term *= (lifted + 1) / lifted / (1 + ratio)
            lifted += 2
        tail += total(_t_tails(splat(math.log1p(ratio)), lifted)) / LANES
    else:
        tail = math.exp(-freedom / 2 * math.log1p(ratio))
    for reached in range(2 - size % 2, size, 2):
        tail += 2 * _beta_term(ratio, freedom / 2, reached / 2) / reached
    return min(tail, 1.0)


@kernel
def _tails(statistics: Floats, sizes: Ints, freedom: Ints, out: Floats) -> None:
    """The usual case, a t test with a moderate statistic, runs on vectors. The others are then corrected."""
    for model in range(len(sizes)):
        for place in range(0, sizes.shape[1], LANES):
            ratio = load(statistics, (model, place)) * (1 / freedom[model])
            store(out, (model, place), _t_tails(log1p_of_small(ratio), freedom[model]))
        limit = 0.5 * freedom[model] if freedom[model] >= _HILL_FREEDOM else -1.0
        for place in range(sizes.shape[1]):
            if sizes[model, place] != 1 or not statistics[model, place] <= limit:
                out[model, place] = _upper_tail(statistics[model, place], sizes[model, place], freedom[model])


def p_values(statistics: Floats, sizes: Ints, freedom: Ints) -> Floats:
    """`statistics` and `sizes` have a column for each variable; `freedom` is rows minus coefficients."""
    flat, out = np.zeros(statistics.size + LANES), np.empty(statistics.size + LANES)  # room for a last vector
    flat[:-LANES] = statistics.ravel()
    given, tails = (each[:-LANES].reshape(statistics.shape) for each in (flat, out))
    _tails(given, np.require(sizes, np.int64, ["C", "W"]), freedom, tails)
    return tails
