"""Scoring every subset, in constant memory and in slices that can be resumed or sent elsewhere."""

import math
from collections import deque
from collections.abc import Iterable, Mapping
from functools import partial
from typing import NamedTuple

from varsel.search.search import Search

_SLICE_SECONDS = 2.0  # on one core
_MOST_SLICES = 20_000


class Stretch(NamedTuple):
    """Subsets number `start` to `stop` of one order."""

    order: int
    start: int
    stop: int
    seconds: float


def enumerate_orders(search: Search, orders: Iterable[int] | None = None) -> None:
    """Score every allowed subset of these orders, or of all the space's, and mark their optima as proven."""
    wanted = set(search.space.orders if orders is None else orders)
    counts = {order: count for order, count in search.space.counts().items() if order in wanted}
    seconds = {
        order: min(count, 10**200) * search.problem.seconds_per_fit(order) for order, count in counts.items()
    }
    search.runner.check_duration(sum(counts.values()), sum(seconds.values()))

    slices = {f"slice {number}": stretches for number, stretches in enumerate(_plan(search, seconds))}
    left = {name: {stretch.order for stretch in stretches} for name, stretches in slices.items()}
    for name in search.spread({name: partial(_score, stretches) for name, stretches in slices.items()}):
        finished = left.pop(name)
        search.prove(*(order for order in finished if not any(order in others for others in left.values())))
        if len(counts) == len(search.space.orders):  # else it is only part of the search
            search.runner.progress(len(slices) - len(left), len(slices))


def _plan(search: Search, seconds: Mapping[int, float]) -> list[list[Stretch]]:
    """Cut long orders into slices, and put short ones together, so that threads seldom wait."""
    length = max(_SLICE_SECONDS, sum(seconds.values()) / _MOST_SLICES)
    slices: list[list[Stretch]] = []
    for order, cost in seconds.items():
        total, pieces = search.space.bound(order), math.ceil(cost / length) or 1
        for piece in range(pieces if total else 0):
            stretch = Stretch(order, total * piece // pieces, total * (piece + 1) // pieces, cost / pieces)
            if not slices or sum(each.seconds for each in slices[-1]) + stretch.seconds > length:
                slices.append([])
            slices[-1].append(stretch)
    return slices


def _score(stretches: list[Stretch], search: Search) -> None:
    size = search.problem.batch_size
    batches = (batch for each in stretches for batch in search.space.listing(*each[:3], size))
    deque(search.stream(batches), maxlen=0)
