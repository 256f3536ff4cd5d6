"""Screening one variable at a time."""

from dataclasses import dataclass

import numpy as np

from varsel import Path, Search, Share
from varsel_builtins.baselines.full import alone, largest_usable


@dataclass(frozen=True)
class Univariate:
    """Keep what is significant alone, then fit those together."""

    alpha: Share = 0.05
    any_order = True

    def __call__(self, search: Search) -> Path:
        space = search.space
        variables, subsets = alone(search)
        if not len(variables):
            return Path([space.forced], space.forced)
        p_values = search.measure(subsets, lambda fits: fits.p_values)[subsets == variables[:, None]]
        ranked = variables[np.argsort(p_values, kind="stable")]
        chosen = largest_usable(search, ranked[: int((p_values < self.alpha).sum())], space.orders[-1])
        orders = [order for order in space.orders if order <= max(len(chosen), 12, space.orders[0])]
        models = [space.one(space.repair(ranked[None].astype(np.int32), order), 0) for order in orders]
        return Path([*models, chosen], chosen)
