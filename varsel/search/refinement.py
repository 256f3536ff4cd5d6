"""Where a pipeline's local search starts from: before, during and after its evolution."""

from typing import Any

import numpy as np

from varsel.model.arrays import Floats
from varsel.search.budget import breadth
from varsel.search.findings import KEPT
from varsel.search.local import climb, polish
from varsel.search.search import Search

_CLIMBERS = 8


def build_upwards(search: Search) -> None:
    """A good model is usually a good smaller one with an addition."""
    for order in search.space.orders:
        leaders = search.leaders(order - 1, breadth(search, order, 0.1 * order, KEPT))
        if smaller := [()] if order == 1 else leaders:
            _climb_from_best(search, order, search.space.grown(smaller))


def finish_run(search: Search, generation: Any, penalties: Floats) -> float:
    """Climb from the best of a run's last generation, and return the lowest penalty reached."""
    ranking = np.argsort(penalties, kind="stable")[: np.isfinite(penalties).sum()]
    leaders = dict.fromkeys(search.space.one(generation, row) for row in ranking[: 2 * _CLIMBERS])
    if not leaders:
        return np.inf
    order = search.space.order(next(iter(leaders)))
    starts = [leader for leader in leaders if search.space.order(leader) == order]
    return climb(search, starts[: breadth(search, order, 0.02, _CLIMBERS)])[0][0]


def refine(search: Search) -> None:
    """Pass what each order has found to its neighbours, and then polish the leaders."""
    orders = search.space.orders
    if len(orders) > 1:
        for order in orders[-2::-1]:
            if larger := search.leaders(order + 1):
                _climb_from_best(search, order, search.space.shrunk(larger))
        build_upwards(search)
    for order in orders:
        polish(search, order, breadth(search, order, 0.15, KEPT))


def _climb_from_best(search: Search, order: int, batch: Any) -> None:
    penalties = search.score(batch)
    rows = np.argsort(penalties, kind="stable")[: breadth(search, order, 0.05, _CLIMBERS)]
    if starts := [search.space.one(batch, row) for row in rows if penalties[row] < np.inf]:
        climb(search, list(dict.fromkeys(starts)))
