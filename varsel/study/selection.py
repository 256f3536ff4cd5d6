"""A selection from start to finish: search, choose the order, validate, and measure stability."""

import hashlib
import math
from contextlib import suppress

import numpy as np

from varsel.data.reading import read_table
from varsel.data.table import Table
from varsel.model import result
from varsel.model.errors import InputError
from varsel.model.formula import Logistic
from varsel.model.progress import Progress
from varsel.study import description, stability
from varsel.study.effects import describe_effects
from varsel.study.formulas import Formulas, rescaled, values_of
from varsel.study.metrics import Predictions, assess
from varsel.study.prediction import assess_on, read_same_outcome
from varsel.study.sample_size import sample_size
from varsel.study.setup import Study
from varsel.study.storage import provenance
from varsel.study.trial import Attempt, NothingFound, Trial
from varsel.study.validation import CrossValidation, Scheme, fold_tasks, plan_folds, validate
from varsel.study.verdict import cautions
from varsel.study.workers import Workers


class Selecting:
    """Each stage leaves its findings on the object, so that Ctrl-C loses none that were finished."""

    def __init__(
        self, study: Study, saved: result.SavedPopulation | None = None, update: result.Update | None = None
    ) -> None:
        self._study, self._job, self._settings = study, study.job, study.settings
        self._saved, self._update = saved, update
        self._data = description.describe_data(study)
        self._external = None
        if (source := self._settings.external) is not None:
            table = read_table(source, decimal=self._settings.decimal)
            self._external = table, read_same_outcome(table, self._data)
        method = description.describe_method(self._job, self._settings, "")
        external = self._external and _digest(self._external[0], [self._data.outcome, *self._data.candidates])
        facts = [
            self._data.sha256,
            method.model_dump(),
            external,
            *(each and each.model_dump() for each in (saved, update)),
        ]
        self.provenance = provenance(
            self._settings.seed, facts, self._job.method.plugins().values(), self._settings.plugins
        )

        self._attempt: Attempt | None = None
        self._trial: Trial | None = None
        self._fold_trials: dict[str, Trial] = {}
        self._held_out: CrossValidation | None = None
        self._decision: tuple[int, float] | None = None
        self._validation: result.Validation | None = None
        self._subsamples: list[Trial] = []

    def run(self, workers: Workers, progress: Progress) -> result.Selection:
        job, asked = self._job, self._settings.validate
        scheme = None if asked == "none" else Scheme.choose(job.cohort, asked)
        if scheme:
            plan_folds(
                job.cohort, scheme, self._settings.seed
            )  # refuses, before the search, groups that cannot be split
        workers.searches = 1 + (math.prod(scheme) if scheme else 0)
        progress.stage("Searching")
        attempt = self._attempt = Attempt(job, workers)
        [(_, trial)] = workers.run({"search": lambda _: attempt.run(self._saved)}, Trial, spread=False)
        self._trial = trial

        if len(trial.choices) > 1 or (job.method.shrinks and trial.choices != [0]):
            # The method's own folds: --validate never changes the selected model.
            self._held_out = self._cross_validate(workers, Scheme.choose(job.cohort))
        order, _ = self._decision = (
            self._held_out.decide(trial.choices) if self._held_out else (trial.choices[0], 1.0)
        )
        if scheme:
            same = self._held_out and self._held_out.scheme == scheme
            folds = self._held_out if self._held_out and same else self._cross_validate(workers, scheme)
            self._held_out = self._held_out or folds
            self._validation = validate(folds.verdicts(), scheme, null=order == 0)
            if order:
                tasks, done = stability.subsample_tasks(job, order), dict[str, Trial]()
                workers.gather("Measuring stability", tasks, Trial, done)
                self._subsamples = [done[key] for key in tasks]
        progress.stage("Writing the result")
        return self._result(attempt, trial, finished=True)

    def _cross_validate(self, workers: Workers, scheme: Scheme) -> CrossValidation:
        folds = plan_folds(self._job.cohort, scheme, self._settings.seed)
        tasks = fold_tasks(self._job, scheme, folds)
        left = {key: task for key, task in tasks.items() if key not in self._fold_trials}
        workers.gather("Cross-validating", left, Trial, self._fold_trials)
        return CrossValidation(self._job, scheme, folds, [self._fold_trials[key] for key in tasks])

    def partial(self) -> result.Selection | None:
        if self._attempt:
            with suppress(NothingFound):
                return self._result(self._attempt, self._trial or self._attempt.so_far(), finished=False)
        return None

    def _result(self, attempt: Attempt, trial: Trial, *, finished: bool) -> result.Selection:
        job, cohort, problem = self._job, self._job.cohort, attempt.search.problem
        models = {
            order: description.describe_model(cohort, problem, trial, order, refit=finished)
            for order in trial.models
        }
        for order, model in models.items() if self._held_out else ():
            model.held_out_loss, model.held_out_auc = self._held_out.loss(order), self._held_out.auc(order)  # type: ignore[union-attr]
        order, shrinkage = self._decision or (self._provisional(models), 1.0)
        selected = models[order]
        if shrinkage < 1 and isinstance(selected.formula, Logistic):
            selected.formula = rescaled(selected.formula, shrinkage, cohort)
        formula = selected.formula
        fitted = Predictions.of(
            formula, values_of(formula, cohort), cohort.outcome, continuous=cohort.continuous
        )
        listed = [model for model in models.values() if model.order in job.orders]
        selection = result.Selection(
            partial=not finished,
            data=self._data,
            method=description.describe_method(job, self._settings, trial.choice),
            models=listed,
            selected=selected,
            apparent=assess([fitted], null=order == 0),
            validation=self._validation,
            near_ties=stability.near_ties(job, trial, order, Formulas(cohort, problem)),
            effects=describe_effects(formula, cohort),
            search=result.Effort(
                fits=trial.findings.fits, seconds=trial.seconds, generations=trial.findings.traces
            ),
            population=trial.findings.population,
            update=self._update,
            notices=[*self._study.table.notices, *self._study.notices, *trial.findings.notices],
            provenance=self.provenance,
        )
        selection.notices += description.separation_notices(cohort, listed)
        if self._settings.max_correlation is None:
            selection.notices += description.cap_notices(job, problem, listed)
        self._add_evidence(selection)
        selection.notices = [*cautions(selection), *selection.notices]
        return selection

    def _provisional(self, models: dict[int, result.Model]) -> int:
        """Before the method has chosen, the order with the lowest BIC."""
        rows = len(self._job.cohort)
        prices = {
            order: math.log(rows) * max(len(model.coefficients), 1 + order) for order, model in models.items()
        }
        return min(
            models, key=lambda order: (models[order].deviance or models[order].fitness or 0) + prices[order]
        )

    def _add_evidence(self, selection: result.Selection) -> None:
        cohort, selected, data = self._job.cohort, selection.selected, self._data
        if self._subsamples:
            tallied = stability.tally(cohort, selected.formula, selected.order, self._subsamples)
            selection.stability, selection.resampling = tallied
        if data.events is not None:
            log_loss = self._validation.log_loss if self._validation else None
            parameters = int(self._job.sizes.sum())
            selection.sample_size = sample_size(
                data.rows, data.events, len(data.candidates), parameters, log_loss
            )
        if self._external:
            table, outcome = self._external
            try:
                selection.external, notices = assess_on(
                    selected.formula, table, outcome, np.ones(table.rows, bool)
                )
            except InputError as error:  # the selection itself is sound, and must not be lost
                notices = [f"{error} The model was not validated on it."]
            selection.notices += [f"External table: {notice}" for notice in [*table.notices, *notices]]


def _digest(table: Table, names: list[str]) -> str:
    return hashlib.sha256(repr([table.texts(name) for name in names if name in table]).encode()).hexdigest()
