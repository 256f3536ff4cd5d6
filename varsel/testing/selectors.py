"""The check of a selector."""

from typing import Any

import numpy as np

from varsel.model.arrays import Floats, Ints
from varsel.plugin.contracts import Generation, Selector
from varsel.testing.bench import Files, Options, checking, demand, repeatable

_SIZE = 60


def check_selector(selector: Any, options: Options = None, plugins: Files = ()) -> None:
    """Pick from small and large populations, with ties and with candidates that are ruled out."""
    spread = np.random.default_rng(0).permutation(_SIZE) / _SIZE
    awkward = [
        spread[:4],
        spread * 900 - 450,
        np.ones(9),
        np.where(spread < 0.7, spread, np.inf),
        np.full(5, np.inf),
    ]
    with checking("selector", selector, options, plugins) as bench:
        for penalties in awkward:
            for progress, count in ((0.0, 1), (0.5, len(penalties)), (1.0, 2 * len(penalties))):
                _pick(bench.plugin, "survivors", penalties, progress)
                parents = _pick(bench.plugin, "parents", penalties, progress, count)
                demand(len(parents) == count, f"Asked for {count} parents, it returned {len(parents)}.")
        _check_pressure(bench.plugin, spread)


def _pick(selector: Selector, method: str, penalties: Floats, progress: float, *count: int) -> Ints:
    def pick() -> Ints:
        ranking = np.argsort(penalties, kind="stable")
        generation = Generation(penalties.copy(), ranking.copy(), progress, np.random.default_rng(1))
        positions = np.array(getattr(selector, method)(generation, *count))
        untouched = np.array_equal(generation.penalties, penalties) and np.array_equal(
            generation.ranking, ranking
        )
        demand(untouched, f"`{method}` changes the generation's arrays. Work on a copy.")
        return positions

    positions = repeatable(f"`{method}`", pick, "Draw only from generation.rng.")
    whole = positions.dtype.kind in "iu" and np.isin(positions, range(len(penalties))).all()
    demand(
        positions.ndim == 1 and (whole or not positions.size),
        f"`{method}` must return a flat array of whole numbers from 0 to {len(penalties) - 1}.",
    )
    return positions.astype(np.intp)


def _check_pressure(selector: Selector, penalties: Floats) -> None:
    survivors = penalties[_pick(selector, "survivors", penalties, 0.5)]
    parents = penalties[_pick(selector, "parents", penalties, 0.5, 10 * _SIZE)]
    demand(len(survivors) < _SIZE, "Everyone survives, which leaves no room for children.")
    demand(
        parents.mean() < 0.55 and not (len(survivors) and survivors.min() > 0.8),
        "It favours high penalties. Lower is better, and generation.ranking starts with the best.",
    )
    demand(
        np.ptp(parents) == 0 or min((np.diff(parents) > 0).sum(), (np.diff(parents) < 0).sum()) > 0,
        "Its parents are sorted, so only the worst would be mutated. Shuffle them.",
    )
