"""A selection from start to finish: search, choose the order, validate, and measure stability."""

import hashlib
from contextlib import suppress

from varsel.data.reading import read_table
from varsel.data.table import Table
from varsel.model import result
from varsel.model.progress import Progress
from varsel.study import description, stability
from varsel.study.prediction import read_same_outcome
from varsel.study.setup import Study
from varsel.study.storage import provenance
from varsel.study.trial import Attempt, NothingFound, Trial
from varsel.study.validation import CrossValidation, Scheme, fold_tasks, plan_folds, validate
from varsel.study.workers import Workers
from varsel.study.write_up import Evidence, write_up


class Selecting:
    def __init__(
        self, study: Study, saved: result.SavedPopulation | None = None, update: result.Update | None = None
    ) -> None:
        job, settings, data = study.job, study.settings, description.describe_data(study)
        facts = [data.sha256, description.describe_method(job, settings, "").model_dump()]
        facts += [each.model_dump() for each in (saved, update) if each]
        external = None
        if settings.external is not None:
            table = read_table(settings.external, decimal=settings.decimal)
            external = table, read_same_outcome(table, data)
            facts.append(_digest(table, [data.outcome, *data.candidates]))
        self.provenance = provenance(settings.seed, facts, job.method.plugins().values(), settings.plugins)

        self._study, self._job, self._saved = study, job, saved
        self._evidence = Evidence(data, self.provenance, external, update)
        self._attempt: Attempt | None = None
        self._trial: Trial | None = None
        self._fold_trials: dict[str, Trial] = {}

    def run(self, workers: Workers, progress: Progress) -> result.Selection:
        job, asked = self._job, self._study.settings.validate
        scheme = None if asked == "none" else Scheme.choose(job.cohort, asked)
        if scheme:  # groups that cannot be split are refused before the search
            workers.searches += len(plan_folds(job.cohort, scheme, self._study.settings.seed))
        progress.stage("Searching")
        attempt = self._attempt = Attempt(job, workers)
        [(_, trial)] = workers.run({"search": lambda _: attempt.run(self._saved)}, Trial, spread=False)
        self._trial = trial
        order, _ = self._evidence.decision = self._decide(workers, trial)
        if scheme:
            self._validate(workers, scheme, order)
        progress.stage("Writing the result")
        return write_up(self._study, attempt.search.problem, trial, self._evidence, finished=True)

    def partial(self) -> result.Selection | None:
        if attempt := self._attempt:
            with suppress(NothingFound):
                trial = self._trial or attempt.so_far()
                return write_up(self._study, attempt.search.problem, trial, self._evidence, finished=False)
        return None

    def _decide(self, workers: Workers, trial: Trial) -> tuple[int, float]:
        """The method uses folds of its own, so --validate never changes the selected model."""
        if len(trial.choices) == 1 and not (self._job.method.shrinks and trial.choices[0]):
            return trial.choices[0], 1.0
        self._evidence.held_out = self._cross_validate(workers, Scheme.choose(self._job.cohort))
        return self._evidence.held_out.decide(trial.choices)

    def _validate(self, workers: Workers, scheme: Scheme, order: int) -> None:
        own = self._evidence.held_out
        held_out = own if own and own.scheme == scheme else self._cross_validate(workers, scheme)
        self._evidence.held_out = own or held_out
        self._evidence.validation = validate(held_out.verdicts(), scheme, null=order == 0)
        if order:
            tasks, done = stability.subsample_tasks(self._job, order), dict[str, Trial]()
            workers.gather("Measuring stability", tasks, Trial, done)
            self._evidence.subsamples = [done[key] for key in tasks]

    def _cross_validate(self, workers: Workers, scheme: Scheme) -> CrossValidation:
        folds = plan_folds(self._job.cohort, scheme, self._study.settings.seed)
        tasks = fold_tasks(self._job, scheme, folds)
        left = {key: task for key, task in tasks.items() if key not in self._fold_trials}
        workers.gather("Cross-validating", left, Trial, self._fold_trials)
        return CrossValidation(self._job, scheme, folds, [self._fold_trials[key] for key in tasks])


def _digest(table: Table, names: list[str]) -> str:
    return hashlib.sha256(repr([table.texts(name) for name in names if name in table]).encode()).hexdigest()
