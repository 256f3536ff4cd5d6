"""Wald tests: a t test for a variable with one coefficient, and an F test for a factor with several."""

import math

from varsel.fitting.compiling import inlined, kernel, routine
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
def _t_tails(ratio: float, freedom: int) -> float:
    """Both tails of Student's t at t² = ratio × freedom, by Hill's expansion (ACM Algorithm 395)."""
    a = freedom - 0.5
    b = 48 * a * a
    y = a * math.log(1 + ratio)
    correction = (((-0.4 * y - 3.3) * y - 24) * y - 85.5) / (0.8 * y * y + 100 + b)
    return math.erfc(((correction + y + 3) / b + 1) * math.sqrt(y / 2))


@routine
def _beta_term(ratio: float, a: float, b: float) -> float:
    """xᵃ(1 - x)ᵇ / B(a, b) at x = 1 / (1 + ratio): the step between neighbouring incomplete beta functions."""
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(b * math.log(ratio) - (a + b) * math.log1p(ratio) - log_beta)


@inlined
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
        tail += _t_tails(ratio, lifted)
    else:
        tail = math.exp(-freedom / 2 * math.log1p(ratio))
    for reached in range(2 - size % 2, size, 2):
        tail += 2 * _beta_term(ratio, freedom / 2, reached / 2) / reached
    return min(tail, 1.0)


@kernel
def p_values(statistics: Floats, sizes: Ints, freedom: Ints, out: Floats) -> None:
    """`statistics` and `sizes` have a column for each variable; `freedom` is rows minus coefficients."""
    for model in range(statistics.shape[0]):
        for place in range(statistics.shape[1]):
            out[model, place] = _upper_tail(statistics[model, place], sizes[model, place], freedom[model])
