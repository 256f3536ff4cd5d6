"""Small symmetric systems, solved for LANES models at once: the last axis of every array is the model."""

from varsel.fitting.compiling import routine
from varsel.fitting.vectors import fma, if_above, load, root, splat, store
from varsel.model.arrays import Floats


@routine
def factorise(matrix: Floats, width: int, tolerance: float, kept: Floats, factor: Floats) -> None:
    """Cholesky's factor, with its diagonal stored as reciprocals.

    A column that is not `kept`, or that the earlier ones explain to within `tolerance`, gets a reciprocal of
    zero, which takes it out of every later solution.
    """
    for a in range(width):
        squares = splat(0.0)
        for b in range(a):
            known = splat(0.0)
            for c in range(b):
                known = fma(load(factor, (a, c)), load(factor, (b, c)), known)
            entry = (load(matrix, (a, b)) - known) * load(factor, (b, b))
            store(factor, (a, b), entry)
            squares = fma(entry, entry, squares)
        diagonal = load(matrix, (a, a))
        pivot = (diagonal - squares) * load(kept, a)
        store(factor, (a, a), if_above(pivot, diagonal * tolerance, 1.0 / root(pivot), 0.0))


@routine
def solve(factor: Floats, width: int, score: Floats, step: Floats, decrement: Floats) -> None:
    """Newton's step, and its decrement: the fall in deviance that the step expects."""
    squares = splat(0.0)
    for a in range(width):
        known = splat(0.0)
        for b in range(a):
            known = fma(load(factor, (a, b)), load(step, b), known)
        whitened = (load(score, a) - known) * load(factor, (a, a))
        store(step, a, whitened)
        squares = fma(whitened, whitened, squares)
    store(decrement, 0, squares)
    for a in range(width - 1, -1, -1):
        known = splat(0.0)
        for b in range(width - 1, a, -1):
            known = fma(load(factor, (b, a)), load(step, b), known)
        store(step, a, (load(step, a) - known) * load(factor, (a, a)))


@routine
def invert(factor: Floats, width: int, inverse: Floats) -> None:
    """The factor's inverse. Only the lower triangle is written; the upper must already be zero."""
    for a in range(width):
        reciprocal = load(factor, (a, a))
        for b in range(a):
            known = splat(0.0)
            for c in range(b, a):
                known = fma(load(factor, (a, c)), load(inverse, (c, b)), known)
            store(inverse, (a, b), (-0.0 - known) * reciprocal)
        store(inverse, (a, a), reciprocal)
    for a in range(width, (width + 3) // 4 * 4):  # rows are read four at a time
        for b in range(a + 1):
            store(inverse, (a, b), splat(0.0))


@routine
def find_variances(inverse: Floats, width: int, origin: Floats, variances: Floats) -> None:
    """The diagonal of inverse' inverse, except that the first is the variance of `origin · β`."""
    at_origin = splat(0.0)
    for a in range(width):
        along, squares = splat(0.0), splat(0.0)
        for b in range(a + 1):
            along = fma(load(inverse, (a, b)), load(origin, b), along)
        at_origin = fma(along, along, at_origin)
        for axis in range(a, width):
            squares = fma(load(inverse, (axis, a)), load(inverse, (axis, a)), squares)
        store(variances, a, squares)
    store(variances, 0, at_origin)
