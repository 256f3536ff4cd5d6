"""The checks of a baseline and of a pipeline, which both run a whole search."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from varsel.plugin.contracts import Path
from varsel.search.enumeration import enumerate_orders
from varsel.search.runner import Runner
from varsel.search.search import Search
from varsel.study.job import Job
from varsel.study.trial import Attempt, NothingFound, Trial
from varsel.testing.bench import CONSTRAINTS, ContractError, Files, Options, checking, demand, repeatable

_ADVICE = (
    "Build candidates with search.space (grown, shrunk, repair, sample), and score them with search.score."
)


def check_baseline(baseline: Any, options: Options = None, plugins: Files = ()) -> None:
    """Search without constraints and with them. What it calls proven is compared with an enumeration."""
    with checking("baseline", baseline, options, plugins) as bench:
        for constraints in ({}, CONSTRAINTS):
            job = bench.job(method=bench.plugin, **constraints)
            watched = partial(_watch, bench.plugin, _check_path)
            _check_search(replace(job, method=replace(job.method, baseline=watched)))


def check_pipeline(pipeline: Any, options: Options = None, plugins: Files = ()) -> None:
    """Validate its fields, and search briefly with and without constraints."""
    with checking("pipeline", pipeline, options, plugins) as bench:
        plan = bench.entry.configured({name: getattr(bench.plugin, name) for name in bench.entry.options})
        plan = replace(plan, generations=min(plan.generations, 5), population=min(plan.population, 60))
        if plan.choose:
            plan = replace(plan, choose=partial(_watch, plan.choose, _check_choice))
        for constraints in ({}, CONSTRAINTS):
            _check_search(bench.job(method=plan, **constraints))
        if plan.continuous_fitness:
            _check_search(bench.job("continuous", method=plan))


def _watch(work: Callable[[Search], Any], check: Callable[[Search, Any], None], search: Search) -> Any:
    """The study passes over a faulty answer in silence, so it is checked on its way there."""
    answer = work(search)
    check(search, answer)
    return answer


def _check_path(search: Search, path: object) -> None:
    if isinstance(path, Path) and path.chosen is not None:
        _check_allowed(search, [variable for variable in path.chosen if variable >= 0], "It chose")
        demand(
            len(path.chosen) in (*search.space.orders, len(search.space.forced)),
            f"It chose a model of order {len(path.chosen)}, which is not among search.space.orders.",
        )


def _check_choice(search: Search, answer: Any) -> None:
    offered = {*search.best, len(search.space.forced)}
    orders = set(np.atleast_1d(answer).tolist())
    demand(
        orders and orders <= offered, f"`choose` returned {answer!r}, but the orders are {sorted(offered)}."
    )


def _check_allowed(search: Search, candidate: Any, verb: str) -> None:
    space = search.space
    batch = space.batch([candidate])
    names = ", ".join(space.names[variable] for variable in space.variables(batch)[0] if variable >= 0)
    demand(
        space.allows(batch, any_order=True)[0],
        f"{verb} the model of {names}, which ignores the constraints {CONSTRAINTS}. {_ADVICE}",
    )


def _check_search(job: Job) -> None:
    trial = repeatable(
        "Its search", partial(_search, job), "Draw only from the generator that varsel passes in."
    )
    reference = Search(job.problem())
    for order, model in trial.models.items():
        if order:
            _check_allowed(reference, model.candidate, "It reports")
    if trial.findings.proven and job.method.form == "subset":
        enumerate_orders(reference, trial.findings.proven)
        for order, lowest in reference.penalties.items():
            found = trial.findings.ranked.get(order)
            demand(
                found and found[0][0] <= lowest + 1e-6,
                f"It calls order {order} proven, but a better model exists.",
            )


def _search(job: Job) -> Trial:
    try:
        return Attempt(job, Runner()).run().model_copy(update={"seconds": 0.0})
    except NothingFound:
        raise ContractError(
            f"It found no model that meets the constraints and the orders. {_ADVICE}"
        ) from None
