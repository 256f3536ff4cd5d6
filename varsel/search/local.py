"""Local search, for subsets and rules alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from varsel.search.findings import DECIMALS
from varsel.search.search import Search


def climb(search: Search, starts: Sequence[Any]) -> list[tuple[float, Any]]:
    """Improve candidates of one order until no single swap helps, and return their penalties and ends.

    Each place in turn takes the best replacement. All the starts move together, to fill the batches.
    """
    order = search.space.order(starts[0])
    penalties = search.score(starts).tolist()
    climbers = {start: (penalty, order) for start, penalty in zip(starts, penalties, strict=True)}
    place = 0
    while moving := [candidate for candidate, (_, untried) in climbers.items() if untried]:
        neighbours, origins = search.space.swapped(moving, [place % order])
        scores = search.score_allowed(neighbours)
        bounds = np.searchsorted(origins, np.arange(len(moving) + 1)).tolist()
        for candidate, start, stop in zip(moving, bounds, bounds[1:], strict=False):
            penalty, untried = climbers[candidate]
            row = start + int(scores[start:stop].argmin()) if stop > start else None
            if row is not None and scores[row] < penalty - 10.0**-DECIMALS:
                del climbers[candidate]
                climbers.setdefault(search.space.one(neighbours, row), (float(scores[row]), order))
            else:
                climbers[candidate] = penalty, untried - 1
        place += 1
    return sorted((penalty, candidate) for candidate, (penalty, _) in climbers.items())


def polish(search: Search, order: int, breadth: int) -> None:
    """Try every swap of each of the `breadth` best candidates, until those stop changing.

    The best model is often two swaps from the best so far, but only one from a runner-up.
    """
    tried: set[Any] = set()
    while untried := [leader for leader in search.leaders(order, breadth) if leader not in tried]:
        search.score_allowed(search.space.swapped(untried, range(order))[0])
        tried.update(untried)
