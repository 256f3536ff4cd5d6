"""One run of a method on some patients, from the search to the formulas."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from varsel.model.arrays import Flags
from varsel.model.candidates import Candidate
from varsel.model.errors import InputError, PluginError
from varsel.model.formula import Formula, Stored
from varsel.model.phrases import first_line
from varsel.model.result import SavedPopulation
from varsel.plugin.blame import blaming
from varsel.plugin.contracts import Path
from varsel.search.findings import DECIMALS, Findings
from varsel.search.runner import Runner
from varsel.search.search import Search
from varsel.search.strategy import run_pipeline
from varsel.study.formulas import Formulas
from varsel.study.job import Job

_FOLLOWED = 12  # orders up to which a fold reports models that it did not choose


class Fitted(Stored):
    candidate: Candidate
    penalty: float | None
    proven: bool
    formula: Formula


class Trial(Stored):
    models: dict[int, Fitted]  # by order, with the model of no variables or only the forced ones
    choices: list[int]  # several if held-out loss is to decide
    choice: str
    findings: Findings
    seconds: float


def try_resample(job: Job, patients: Flags, key: tuple[int, ...], runner: Runner) -> Trial:
    """A trial on some patients, cut down to what validation needs."""
    job = job.resampled(patients, *key)
    trial = Attempt(job, runner).run()
    models = {
        order: model for order, model in trial.models.items() if order <= _FOLLOWED or order in trial.choices
    }
    return trial.model_copy(update={"models": models, "findings": Findings(fits=trial.findings.fits)})


class NothingFound(InputError):
    pass


class Attempt:
    """A trial in progress. If it is interrupted, `so_far` gives what it had found."""

    def __init__(self, job: Job, runner: Runner) -> None:
        self._job, self._began = job, time.perf_counter()
        self.search = Search(job.problem(), runner)
        self._formulas = Formulas(job.cohort, self.search.problem)

    def run(self, saved: SavedPopulation | None = None) -> Trial:
        method, search = self._job.method, self.search
        if method.engine:
            run_pipeline(search, method.engine, saved)
        elif method.baseline:
            with blaming(f"The baseline '{method.name}'"):
                if (path := method.baseline(search)) is not None:
                    return self._follow(path)
        models = self._models(search.best)
        chooser = method.engine.pipeline.choose if method.engine else None
        if chooser is None or search.fitness.prices_size or self._job.cohort.continuous or not search.best:
            return self._by_penalty(models)
        with blaming(f"The pipeline '{method.name}'"):
            answer = chooser(search)
            wanted = {int(order) for order in ([answer] if isinstance(answer, int | np.integer) else answer)}
        if not (choices := sorted(wanted & {*models})):
            return self._by_penalty(models)
        return self._trial(
            models, choices, first_line(chooser.__doc__).rstrip(".") or "The method's own choice"
        )

    def so_far(self) -> Trial:
        return self._by_penalty(self._models(self.search.best))

    def _follow(self, path: Path) -> Trial:
        if not isinstance(path, Path):
            raise TypeError(f"a baseline returns a varsel.Path or None, not {type(path).__name__}")
        space, chosen = self.search.space, None if path.chosen is None else _as_subset(path.chosen)
        subsets = [*map(_as_subset, path.models), *([chosen] if chosen else [])]
        subsets = [subset for subset in subsets if len(subset) in space.orders]
        usable = self.search.score(subsets) < np.inf if subsets else np.empty(0, bool)
        best = {len(subset): subset for subset, ok in zip(subsets, usable, strict=True) if ok}
        models = self._models(best, may_be_empty=chosen == ())
        if chosen is None or len(chosen) not in models or models[len(chosen)].candidate != chosen:
            return self._by_penalty(models)
        if path.coefficients is not None:
            models[len(chosen)].formula = self._formulas.logistic(chosen, np.asarray(path.coefficients))
        elif self.search.fitness.prices_size and _lowest(models, [0, len(chosen)]) == 0:
            chosen = ()
        return self._trial(models, [len(chosen)], "The method's own stopping rule")

    def _models(self, best: dict[int, Any], *, may_be_empty: bool = False) -> dict[int, Fitted]:
        """`best`, and the base: the model of no variable, or of the forced ones alone."""
        if not (best or may_be_empty or self._job.is_resample):
            raise NothingFound(
                "The search found no model of the orders asked for that meets the constraints and is not "
                "collinear. Lower --orders, or relax --force, --at-most-one or --max-correlation."
            )
        search = self.search
        base = search.space.forced if best else ()
        bases = {len(base): base} if not base or self._job.method.form == "subset" else {}
        known = {each: penalty for ranked in search.findings.ranked.values() for penalty, each in ranked}
        proven = {order: search.best.get(order) for order in search.findings.proven} | bases
        return {
            order: Fitted(
                candidate=candidate,
                penalty=known[candidate] if candidate in known else self._penalty(candidate),
                proven=proven.get(order) == candidate,
                formula=self._formulas.fitted(candidate),
            )
            for order, candidate in sorted((bases | best).items())
        }

    def _penalty(self, candidate: Any) -> float | None:
        """Not every criterion is defined for a model without variables."""
        problem = self.search.problem
        with suppress(PluginError):
            penalty = float(problem.fitness(problem.fit(problem.space.batch([candidate])))[0])
            return penalty if penalty < np.inf else None
        return None

    def _by_penalty(self, models: dict[int, Fitted]) -> Trial:
        offered = [order for order in models if order in self._job.orders]
        if self.search.fitness.prices_size and 0 in models:
            offered.append(0)
        return self._trial(models, [_lowest(models, offered)], "The lowest penalty")

    def _trial(self, models: dict[int, Fitted], choices: list[int], choice: str) -> Trial:
        seconds = time.perf_counter() - self._began
        return Trial(
            models=models, choices=choices, choice=choice, findings=self.search.findings, seconds=seconds
        )


def _as_subset(variables: Sequence[int]) -> tuple[int, ...]:
    return tuple(sorted(int(variable) for variable in variables if variable >= 0))


def _lowest(models: dict[int, Fitted], orders: list[int]) -> int:
    penalties = {order: models[order].penalty for order in orders if order in models}
    scored = [
        (round(penalty, DECIMALS), order) for order, penalty in penalties.items() if penalty is not None
    ]
    return min(scored)[1] if scored else min(models)
