"""The largest model that can be fitted, for baselines that start from many variables."""

from collections.abc import Sequence

import numpy as np

from varsel import Fits, Ints, Search, Subset


def largest_usable(search: Search, wishes: Sequence[int] | Ints, order: int | None = None) -> Subset:
    """As many of `wishes` as the constraints allow, earlier ones first, less any that are redundant."""
    space = search.space
    wished = np.array(wishes, np.int32)[None]
    subset = space.one(space.repair(wished, order or len(space.names)), 0)
    while not (fits := search.fit([subset])).usable[0] and len(smaller := space.shrunk([subset])):
        rivals = search.fit(smaller)
        helpful = _aliased(rivals) < _aliased(fits)
        subset = space.one(smaller, int(np.where(helpful, rivals.deviance.round(6), np.inf).argmin()))
    return subset


def _aliased(fits: Fits) -> Ints:
    return fits.parameters - np.count_nonzero(fits.standard_errors, axis=1)


def alone(search: Search) -> tuple[Ints, Ints]:
    """The variables that may join the forced ones, and the subsets in which each does."""
    subsets = search.space.grown([search.space.forced])
    return subsets[~np.isin(subsets, search.space.forced)], subsets
