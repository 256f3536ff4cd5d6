"""Cross-validation that repeats everything that saw the data."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from varsel.data.cohort import Cohort
from varsel.data.splits import deal_folds
from varsel.model.arrays import Flags
from varsel.model.errors import InputError
from varsel.model.formula import Formula, Logistic
from varsel.model.result import Validation
from varsel.search.runner import Task
from varsel.study.formulas import rescaled, values_of
from varsel.study.job import SMALL_COHORT, Job
from varsel.study.metrics import Predictions, assess, auc_with_interval, calibration_slope
from varsel.study.trial import Trial, try_resample

VALIDATION, STABILITY = 1, 2  # purposes, each with random streams of its own
MANY_EVENTS = 1000
_LEAST_SHRINKAGE = 0.2  # a slope near zero would erase the formula, and one below it would reverse it


class Scheme(NamedTuple):
    folds: int
    repeats: int

    @classmethod
    def choose(cls, cohort: Cohort, asked: str | tuple[int, int] = "default") -> "Scheme":
        """No more folds than can each be given both outcome classes."""
        default = 5 if cohort.rarer >= MANY_EVENTS else 10, 3 if len(cohort) < SMALL_COHORT else 1
        folds, repeats = asked if isinstance(asked, tuple) else default
        groups = cohort.rows if (named := cohort.patient_groups) is None else named
        classes = [groups] if cohort.continuous else [groups[cohort.outcome == side] for side in (0, 1)]
        folds = max(min(folds, cohort.rarer, *(len(np.unique(each)) for each in classes)), 2)
        alike = asked == "default" and len(np.unique(groups)) <= folds  # every repeat would be the same
        return cls(folds, 1 if alike else repeats)


class Fold(NamedTuple):
    repeat: int
    number: int
    train: Flags


def plan_folds(cohort: Cohort, scheme: Scheme, seed: int, purpose: int = VALIDATION) -> list[Fold]:
    folds = []
    groups = cohort.patient_groups
    for repeat in range(scheme.repeats):
        dealt = deal_folds(
            cohort.outcome, groups, scheme.folds, np.random.default_rng([seed, purpose, repeat])
        )
        folds += [Fold(repeat, number, dealt != number) for number in np.unique(dealt).tolist()]
    usable = [fold for fold in folds if cohort.continuous or np.ptp(cohort.outcome[fold.train])]
    if len(usable) < len(folds) and purpose == VALIDATION:
        raise InputError(
            "All the events, or all the non-events, fall in one group: nothing can be validated."
        )
    return usable


def fold_tasks(job: Job, scheme: Scheme, folds: list[Fold], prefix: str = "") -> dict[str, Task[Trial]]:
    return {
        f"{prefix}fold {fold.repeat}.{fold.number} of {scheme.folds}": partial(
            try_resample, job, fold.train, (VALIDATION, fold.repeat, fold.number)
        )
        for fold in folds
    }


class Verdict(NamedTuple):
    """What one fold chose, and how that did on its held-out patients."""

    fold: Fold
    order: int
    formula: Formula
    predictions: Predictions


@dataclass
class CrossValidation:
    """The folds' trials, and their predictions for their held-out patients at every order."""

    job: Job
    scheme: Scheme
    folds: list[Fold]
    trials: list[Trial]

    def __post_init__(self) -> None:
        self._predictions = [
            {order: self._predict(model.formula, fold) for order, model in trial.models.items()}
            for fold, trial in zip(self.folds, self.trials, strict=True)
        ]
        self._losses = [
            {order: each.total_loss() for order, each in fold.items()} for fold in self._predictions
        ]
        self._everyone = range(len(self.folds))

    def _patients(self, formula: Formula, chosen: Flags) -> Cohort:
        return self.job.cohort.only(spec.name for spec in formula.inputs).take(chosen)

    def _predict(self, formula: Formula, fold: Fold) -> Predictions:
        held_out = self._patients(formula, ~fold.train)
        return Predictions.of(
            formula, values_of(formula, held_out), held_out.outcome, continuous=held_out.continuous
        )

    def loss(self, order: int, among: Iterable[int] | None = None) -> float | None:
        """The mean held-out loss at an order, or None unless every fold has a model of that order."""
        folds = list(self._everyone if among is None else among)
        if not all(order in self._losses[fold] for fold in folds):
            return None
        patients = sum(len(self._predictions[fold][order].outcome) for fold in folds)
        return sum(self._losses[fold][order] for fold in folds) / patients

    def auc(self, order: int) -> float | None:
        if self.loss(order) is None:
            return None
        parts = [fold[order] for fold in self._predictions if fold[order].has_both_classes]
        return auc_with_interval(parts, self.scheme.folds)[0] if parts else None

    def decide(self, choices: list[int], among: Iterable[int] | None = None) -> tuple[int, float]:
        """The order with the least held-out loss, and the factor by which to shrink its formula."""
        folds = list(self._everyone if among is None else among)
        losses = {order: loss for order in choices if (loss := self.loss(order, folds)) is not None}
        order = min(losses, key=losses.__getitem__, default=choices[0])
        if not self.job.method.shrinks or order == 0 or order not in losses:
            return order, 1.0
        slope = calibration_slope(Predictions.pooled([self._predictions[fold][order] for fold in folds]))
        return order, 1.0 if slope is None else float(np.clip(slope, _LEAST_SHRINKAGE, 1))

    def verdicts(self) -> list[Verdict]:
        """A fold's order and shrinkage come from the other folds of its repeat, never from its own."""
        verdicts = []
        for index, (fold, trial) in enumerate(zip(self.folds, self.trials, strict=True)):
            others = [
                other
                for other in self._everyone
                if self.folds[other].repeat == fold.repeat and other != index
            ]
            order, shrinkage = self.decide(trial.choices, others)
            formula = trial.models[order].formula
            if shrinkage < 1 and isinstance(formula, Logistic):
                formula = rescaled(formula, shrinkage, self._patients(formula, fold.train))
            verdicts.append(Verdict(fold, order, formula, self._predict(formula, fold)))
        return verdicts


def validate(verdicts: list[Verdict], scheme: Scheme, *, null: bool) -> Validation:
    performance = assess(
        [each.predictions for each in verdicts], folds=scheme.folds, repeats=scheme.repeats, null=null
    )
    orders = dict(sorted(Counter(each.order for each in verdicts).items()))
    return Validation(**dict(performance), folds=scheme.folds, repeats=scheme.repeats, orders=orders)
