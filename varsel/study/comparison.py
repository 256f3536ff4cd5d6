"""Running several variants on the same patients, folds and seeds."""

import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from varsel.data.table import Table
from varsel.model.comparison import Contest, Variant
from varsel.model.errors import InputError
from varsel.model.formula import Stored
from varsel.model.progress import Progress
from varsel.model.settings import Settings
from varsel.plugin.blame import describe
from varsel.plugin.registry import Registry
from varsel.search.findings import Findings
from varsel.search.runner import Runner, Task
from varsel.study import standings
from varsel.study.description import describe_data, describe_method
from varsel.study.job import Job
from varsel.study.setup import Study, set_up
from varsel.study.storage import provenance
from varsel.study.trial import Attempt, Trial
from varsel.study.validation import CrossValidation, Scheme, fold_tasks, plan_folds
from varsel.study.variants import Plan, expand
from varsel.study.workers import Workers


class Ending(Stored):
    """A trial, or why there is none."""

    trial: Trial | None = None
    error: str | None = None


def _guarded(task: Task[Trial], runner: Runner) -> Ending:
    began = time.process_time()  # wall time would depend on how many threads the task happened to get
    try:
        trial = task(runner)
    except Exception as error:
        return Ending(error=str(error) if isinstance(error, InputError) else describe(error))
    findings = Findings(fits=trial.findings.fits, notices=trial.findings.notices)
    return Ending(
        trial=trial.model_copy(update={"findings": findings, "seconds": time.process_time() - began})
    )


def _try_whole(job: Job, runner: Runner) -> Trial:
    return Attempt(job, runner).run()


class Comparing:
    def __init__(self, table: Table, common: Mapping[str, Any], plan: Plan) -> None:
        settings = Settings.parse(common)
        if settings.external is not None:
            raise InputError(
                "A comparison takes no --external table. Validate one method on it with `select`."
            )
        registry, assemblies = Registry(settings.plugins), dict[str, Any]()
        variants = expand(plan, common, registry)
        self._studies = {
            name: set_up(table, each, registry, known=assemblies) for name, each in variants.items()
        }
        first = self._first = next(iter(self._studies.values()))
        for name, study in self._studies.items():
            if not np.array_equal(study.job.cohort.rows, first.job.cohort.rows):
                raise InputError(
                    f"The variant '{name}' keeps other patients than the first. Use --missing impute."
                )

        self._repeats, cohort = plan.repeats or 1, first.job.cohort
        self._scheme = None if settings.validate == "none" else Scheme.choose(cohort, settings.validate)
        if self._scheme and plan.repeats and settings.validate == "default":
            self._scheme = self._scheme._replace(repeats=plan.repeats)
        self._folds = plan_folds(cohort, self._scheme, settings.seed) if self._scheme else []
        self._data = describe_data(first)
        self._methods = {
            name: describe_method(each.job, each.settings, "") for name, each in self._studies.items()
        }
        digests = [assembly.cohort.digest() for assembly in assemblies.values()]
        facts = [
            digests,
            self._repeats,
            [(name, method.model_dump()) for name, method in self._methods.items()],
        ]
        plugins = [each for study in self._studies.values() for each in study.job.method.plugins().values()]
        self.provenance = provenance(settings.seed, facts, plugins, settings.plugins)
        self._endings: dict[str, Ending] = {}

    def _searches(self, name: str) -> dict[str, Task[Trial]]:
        job = self._studies[name].job
        seeds = [job.seed, *((*job.seed, 3, repeat) for repeat in range(1, self._repeats))]
        return {
            f"{name}: search {n}": partial(_try_whole, replace(job, seed=seed))
            for n, seed in enumerate(seeds)
        }

    def _fold_searches(self, name: str) -> dict[str, Task[Trial]]:
        return (
            fold_tasks(self._studies[name].job, self._scheme, self._folds, f"{name}: ")
            if self._scheme
            else {}
        )

    def run(self, workers: Workers, progress: Progress) -> Contest:
        workers.searches = self._repeats + len(self._folds)
        for stage, tasks_of in (("Searching", self._searches), ("Cross-validating", self._fold_searches)):
            sound = [name for name in self._studies if not self._error(name)]
            tasks = {key: partial(_guarded, task) for name in sound for key, task in tasks_of(name).items()}
            if tasks:
                workers.gather(stage, tasks, Ending, self._endings)
        errors = [error for name in self._studies if (error := self._error(name))]
        if len(errors) == len(self._studies):
            raise InputError(f"Every variant failed. {errors[0]}")
        progress.stage("Writing the result")
        return self._result(finished=True)

    def partial(self) -> Contest | None:
        return self._result(finished=False) if self._endings else None

    def _error(self, name: str) -> str | None:
        endings = (self._endings.get(key) for key in self._searches(name) | self._fold_searches(name))
        return next((ending.error for ending in endings if ending and ending.error), None)

    def _trials(self, tasks: Mapping[str, Task[Trial]]) -> list[Trial]:
        """All of them, or none if any is unfinished."""
        trials = [ending.trial for key in tasks if (ending := self._endings.get(key)) and ending.trial]
        return trials if len(trials) == len(tasks) else []

    def _result(self, *, finished: bool) -> Contest:
        searches = {name: self._trials(self._searches(name)) for name in self._studies}
        records = standings.best_known([(self._studies[name], trials) for name, trials in searches.items()])
        variants = [
            self._variant(name, study, searches[name], record)
            for (name, study), record in zip(self._studies.items(), records, strict=True)
        ]
        reference = standings.add_differences(variants, self._scheme.folds) if self._scheme else None
        notices = [] if finished else ["Partial: the run was interrupted. Run it again to finish."]
        notices += [f"'{name}' failed: {error}" for name in self._studies if (error := self._error(name))]
        notices += [*self._first.table.notices, *self._first.notices]
        notices += [
            f"{self._studies[name].job.method.name}: {notice}"
            for name, trials in searches.items()
            for trial in trials[:1]
            for notice in trial.findings.notices
        ]
        return Contest(
            partial=not finished,
            data=self._data,
            repeats=self._repeats,
            reference=reference,
            variants=variants,
            notices=list(dict.fromkeys(notices)),
            provenance=self.provenance,
        )

    def _variant(
        self, name: str, study: Study, searches: list[Trial], records: dict[int, float] | None
    ) -> Variant:
        if (error := self._error(name)) or not searches:
            return Variant(name=name, error=error or "It had not finished.")
        variant = standings.describe_searches(name, study.job, searches, records)
        variant.method = self._methods[name].model_copy(update={"choice": searches[0].choice})
        if self._scheme and (trials := self._trials(self._fold_searches(name))):
            standings.add_validation(
                variant, searches[0], CrossValidation(study.job, self._scheme, self._folds, trials)
            )
        return variant
