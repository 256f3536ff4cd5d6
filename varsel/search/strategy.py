"""Running a pipeline: enumeration where it is cheap, and elsewhere evolution, restarts and local search."""

from functools import partial
from typing import Any

import numpy as np

from varsel.model.arrays import Genomes
from varsel.model.candidates import simplify
from varsel.model.result import SavedPopulation
from varsel.plugin.blame import blaming
from varsel.search.engine import Engine
from varsel.search.enumeration import enumerate_orders
from varsel.search.evolution import Evolution
from varsel.search.findings import DECIMALS, KEPT
from varsel.search.local import climb, polish
from varsel.search.population import pack_population, unpack_population
from varsel.search.search import Search

_ORDER_SECONDS = 0.4  # the budget for an order, in estimated seconds on one core
_FEWEST_FITS = 1500  # ... but never less than this many fits
_AGREEMENT = 16  # restarts that must end at the best model for the search to stop early
_CLIMBERS = 8


def run_pipeline(search: Search, engine: Engine, saved: SavedPopulation | None = None) -> None:
    """Leave the best models in `search`. `saved` is a population to go on from."""
    orders = list(search.space.orders)
    if engine.pipeline.enumerate and engine.traits.form == "subset":
        counts = search.space.counts()
        cheap = [order for order in orders if counts[order] <= 2 * _affordable(search, order)]
        # An estimate of none is taken at its word, except where a walk can cheaply make sure.
        enumerate_orders(search, [order for order in cheap if counts[order] or order <= 3])
        orders = [order for order in orders if order not in cheap]
    if engine.traits.orders == "each":
        for done, order in enumerate(orders):
            search.step(f"order {order}", partial(_evolve, engine, None), order)
            search.runner.progress(done + 1, len(orders))
    elif orders:
        search.step("all orders", partial(_evolve, engine, saved), *orders)
    if engine.traits.form == "rule":
        _keep_simplified(search)


def _affordable(search: Search, order: int) -> float:
    """The fits that an order's budget buys."""
    return search.problem.effort * max(_ORDER_SECONDS / search.problem.seconds_per_fit(order), _FEWEST_FITS)


def _breadth(search: Search, order: int, share: float, most: int) -> int:
    """How many whole neighbourhoods a share of the budget buys."""
    neighbours = order * max(search.space.choices, 1) * len(search.space.orders)
    return int(np.clip(share * _affordable(search, order) // neighbours, 1, most))


def _evolve(engine: Engine, saved: SavedPopulation | None, search: Search) -> None:
    plan, orders = engine.pipeline, search.space.orders
    local = plan.local_search and engine.traits.orders != "ignored"
    if local:
        _build_upwards(search)
    budget = _affordable(search, orders[-1]) * search.problem.seconds_per_fit(orders[-1])
    # A resample whose local search has spent the budget makes do with that.
    required = search.problem.effort >= 1 or orders[-1] not in search.penalties
    ends: list[float] = []
    while len(ends) < plan.restarts and (search.spent < budget or (required and not ends)):
        evolution = Evolution(search, engine, _genomes(search, engine, saved) if saved and not ends else None)
        trace = evolution.run()
        if not ends:
            search.findings.traces.append(trace)
            if engine.traits.form == "rule":
                search.findings.population = pack_population(search.space.scales, evolution.batch)
        ends.append(_finish(search, evolution) if local else float(evolution.penalties.min()))
        if (
            _agreeing(ends, search.penalties.get(orders[0], 0) if len(orders) == 1 else min(ends))
            >= _AGREEMENT * search.problem.effort**0.5
        ):
            break
    if local:
        _refine(search)
    if plan.restarts > 1 and len(orders) == 1 and orders[0] in search.penalties:
        search.findings.restarts[orders[0]] = _agreeing(ends, search.penalties[orders[0]]), len(ends)


def _genomes(search: Search, engine: Engine, saved: SavedPopulation) -> Genomes | None:
    if not (encode := engine.traits.encode):
        search.notice(f"The encoding '{engine.encoding_name}' cannot read saved rules, so it started afresh.")
        return None
    rules = unpack_population(saved, search.space.scales)
    with blaming(f"The encoding '{engine.encoding_name}'"):
        return np.asarray(encode(search.space, rules, search.rng))


def _agreeing(ends: list[float], best: float) -> int:
    return sum(end <= best + 10.0**-DECIMALS for end in ends)


def _finish(search: Search, evolution: Evolution) -> float:
    """Climb from a run's best candidates, and return the lowest penalty reached."""
    ranking = np.argsort(evolution.penalties, kind="stable")[: np.isfinite(evolution.penalties).sum()]
    leaders = dict.fromkeys(search.space.one(evolution.batch, row) for row in ranking[: 2 * _CLIMBERS])
    if not leaders:
        return np.inf
    order = search.space.order(next(iter(leaders)))
    starts: list[Any] = [leader for leader in leaders if search.space.order(leader) == order]
    return climb(search, starts[: _breadth(search, order, 0.02, _CLIMBERS)])[0][0]


def _build_upwards(search: Search) -> None:
    """A good model is usually a good smaller one with an addition."""
    for order in search.space.orders:
        smaller = (
            [()] if order == 1 else search.leaders(order - 1, _breadth(search, order, 0.1 * order, KEPT))
        )
        if smaller:
            _climb_from_best(search, order, search.space.grown(smaller))


def _refine(search: Search) -> None:
    orders = search.space.orders
    if len(orders) > 1:
        for order in orders[-2::-1]:
            if larger := search.leaders(order + 1):
                _climb_from_best(search, order, search.space.shrunk(larger))
        _build_upwards(search)
    for order in orders:
        polish(search, order, _breadth(search, order, 0.15, KEPT))


def _climb_from_best(search: Search, order: int, batch: Any) -> None:
    penalties = search.score(batch)
    rows = np.argsort(penalties, kind="stable")[: _breadth(search, order, 0.05, _CLIMBERS)]
    if starts := [search.space.one(batch, row) for row in rows if penalties[row] < np.inf]:
        climb(search, list(dict.fromkeys(starts)))


def _keep_simplified(search: Search) -> None:
    """Rank each rule at its true length, and drop one that picks the same patients as a shorter one."""
    space, found = search.space, [rule for order in search.best for rule in search.leaders(order)]
    factors = {variable for variable, scale in enumerate(space.scales) if scale.levels}
    rules = sorted({simplify(rule, factors) for rule in found} - {()})
    rules = [rule for rule in rules if space.allows(space.batch([rule]), any_order=True)[0]]
    shortest: dict[bytes, int] = {}
    kept = []
    for rule in sorted(rules, key=space.order):
        picked = np.packbits(search.problem.fit(space.batch([rule])).predicted).tobytes()
        if space.order(rule) in space.orders and shortest.setdefault(
            picked, space.order(rule)
        ) == space.order(rule):
            kept.append(rule)
    if kept:
        search.findings.ranked = {}
        search.score(kept)
