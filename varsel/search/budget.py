"""How much work an order may have. It is estimated, not clocked, so that results are repeatable."""

import numpy as np

from varsel.search.search import Search

_ORDER_SECONDS = 0.4  # on one core
_FEWEST_FITS = 1500  # however slow a fit is


def affordable_fits(search: Search, order: int) -> float:
    return search.problem.effort * max(_ORDER_SECONDS / search.problem.seconds_per_fit(order), _FEWEST_FITS)


def is_spent(search: Search) -> bool:
    order = search.space.orders[-1]
    return search.spent >= affordable_fits(search, order) * search.problem.seconds_per_fit(order)


def breadth(search: Search, order: int, share: float, most: int) -> int:
    """How many whole neighbourhoods a share of the budget buys."""
    neighbours = order * max(search.space.choices, 1) * len(search.space.orders)
    return int(np.clip(share * affordable_fits(search, order) // neighbours, 1, most))
