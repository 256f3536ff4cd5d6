"""Transcendental functions of a vector, as polynomials: numba would call the scalar ones lane by lane."""

import math

import numpy as np
from scipy.special import erfcx

from varsel.fitting.compiling import inlined
from varsel.fitting.vectors import Vector, fma, low_bits_to_exponent, root, smaller, splat

LN2 = math.log(2)
_ROUNDER = 1.5 * 2**52 + 1023  # adding it leaves the nearest integer, plus the exponent bias, in the low bits

# Coefficients run from the highest power down.
_EXP = tuple(1 / math.factorial(power) for power in range(10, -1, -1))
_ATANH = tuple(2 / power for power in range(17, 0, -2))
_ERFCX = tuple(
    np.polynomial.chebyshev.cheb2poly(
        np.polynomial.chebyshev.chebinterpolate(lambda u: erfcx(4 / (u + 1) - 2) * 2 / (u + 1), 20)
    )[::-1].tolist()
)


@inlined
def _polynomial(coefficients: tuple[float, ...], x: Vector) -> Vector:
    value = splat(coefficients[0])
    for coefficient in coefficients[1:]:
        value = fma(value, x, coefficient)
    return value


@inlined
def exp_of_minus(x: Vector) -> Vector:
    """exp(-x) for x >= 0, to a relative 1e-12."""
    x = smaller(x, 700.0)
    shifted = fma(x, -1 / LN2, _ROUNDER)
    return _polynomial(_EXP, fma(_ROUNDER - shifted, LN2, -0.0 - x)) * low_bits_to_exponent(shifted)


@inlined
def log1p_of_small(x: Vector) -> Vector:
    """log(1 + x) for 0 <= x <= 0.5, to a relative 1e-13."""
    ratio = x / (x + 2.0)
    return ratio * _polynomial(_ATANH, ratio * ratio)


@inlined
def erfc_of_root(square: Vector) -> Vector:
    """erfc(√square), to a relative 1e-11."""
    t = 2.0 / (root(square) + 2.0)
    return exp_of_minus(square) * t * _polynomial(_ERFCX, fma(t, 2.0, -1.0))
