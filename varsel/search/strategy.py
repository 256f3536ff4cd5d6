"""Running a pipeline: enumeration where it is cheap, and elsewhere evolution, restarts and local search."""

from functools import partial

import numpy as np

from varsel.model.arrays import Genomes
from varsel.model.candidates import simplify
from varsel.model.result import SavedPopulation
from varsel.plugin.blame import blaming
from varsel.search import refinement
from varsel.search.budget import affordable_fits, is_spent
from varsel.search.engine import Engine
from varsel.search.enumeration import enumerate_orders
from varsel.search.evolution import Evolution
from varsel.search.findings import DECIMALS
from varsel.search.population import pack_population, unpack_population
from varsel.search.search import Search

_AGREEMENT = 16  # restarts that must end at the best model for the search to stop early


def run_pipeline(search: Search, engine: Engine, saved: SavedPopulation | None = None) -> None:
    """Leave the best models in `search`. `saved` is a population to go on from."""
    orders = list(search.space.orders)
    if engine.pipeline.enumerate and engine.traits.form == "subset":
        counts = search.space.counts()
        cheap = [order for order in orders if counts[order] <= 2 * affordable_fits(search, order)]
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


def _evolve(engine: Engine, saved: SavedPopulation | None, search: Search) -> None:
    plan, orders = engine.pipeline, search.space.orders
    local = plan.local_search and engine.traits.orders != "ignored"
    if local:
        refinement.build_upwards(search)
    ends: list[float] = []
    while len(ends) < plan.restarts and _wants_another_run(search, ends):
        evolution = Evolution(search, engine, _genomes(search, engine, saved) if saved and not ends else None)
        trace = evolution.run()
        if not ends:
            search.findings.traces.append(trace)
            if engine.traits.form == "rule":
                search.findings.population = pack_population(search.space.scales, evolution.batch)
        batch, penalties = evolution.batch, evolution.penalties
        ends.append(refinement.finish_run(search, batch, penalties) if local else float(penalties.min()))
    if local:
        refinement.refine(search)
    if plan.restarts > 1 and len(orders) == 1 and orders[0] in search.penalties:
        search.findings.restarts[orders[0]] = _agreeing(search, ends), len(ends)


def _wants_another_run(search: Search, ends: list[float]) -> bool:
    if ends:
        return not is_spent(search) and _agreeing(search, ends) < _AGREEMENT * search.problem.effort**0.5
    # A resample whose local search has spent the budget makes do with that.
    return (
        search.problem.effort >= 1 or not is_spent(search) or search.space.orders[-1] not in search.penalties
    )


def _agreeing(search: Search, ends: list[float]) -> int:
    """How many runs ended at the best candidate found by any means."""
    best = min(search.penalties.get(order, np.inf) for order in search.space.orders)
    return sum(end <= best + 10.0**-DECIMALS for end in ends)


def _genomes(search: Search, engine: Engine, saved: SavedPopulation) -> Genomes | None:
    if not (encode := engine.traits.encode):
        search.notice(f"The encoding '{engine.encoding_name}' cannot read saved rules, so it started afresh.")
        return None
    rules = unpack_population(saved, search.space.scales)
    with blaming(f"The encoding '{engine.encoding_name}'"):
        return np.asarray(encode(search.space, rules, search.rng))


def _keep_simplified(search: Search) -> None:
    """Rank each rule at its true length, and drop one that picks the same patients as a shorter one."""
    space, found = search.space, [rule for order in search.best for rule in search.leaders(order)]
    factors = {variable for variable, scale in enumerate(space.scales) if scale.levels}
    rules = sorted({simplify(rule, factors) for rule in found} - {()})
    rules = [rule for rule in rules if space.allows(space.batch([rule]), any_order=True)[0]]
    shortest: dict[bytes, int] = {}
    kept = []
    for order, rule in sorted((space.order(rule), rule) for rule in rules):
        picked = np.packbits(search.problem.fit(space.batch([rule])).predicted).tobytes()
        if order in space.orders and shortest.setdefault(picked, order) == order:
            kept.append(rule)
    if kept:
        search.findings.ranked = {}
        search.score(kept)
