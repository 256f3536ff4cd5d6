"""A scikit-learn scorer as a criterion. scikit-learn is imported only once there is a scorer to run."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from varsel.model.arrays import Flags, Floats
from varsel.model.errors import InputError

if TYPE_CHECKING:
    from varsel.fitting.fits import Fits


def _f1(fits: "Fits") -> Floats:
    hits, false_alarms, misses, _ = fits.confusion
    return 2 * hits / (2 * hits + false_alarms + misses)


def _balanced_accuracy(fits: "Fits") -> Floats:
    return np.mean(
        [(fits.predicted[:, fits.outcome == side] == side).mean(axis=1) for side in (0, 1)], axis=0
    )


def _log_likelihood(fits: "Fits") -> Floats:
    chances = np.where(fits.outcome == 1, fits.probabilities, 1 - fits.probabilities)
    return np.log(np.maximum(chances, np.finfo(float).eps)).mean(axis=1)


# A call to a scorer costs as much as hundreds of fits, so the usual ones are computed for a whole batch.
_BATCHED: dict[str, Callable[["Fits"], Floats]] = {
    "roc_auc": lambda fits: fits.auc,
    "accuracy": lambda fits: (fits.predicted == fits.outcome).mean(axis=1),
    "balanced_accuracy": _balanced_accuracy,
    "f1": _f1,
    "neg_log_loss": _log_likelihood,
    "neg_brier_score": lambda fits: -np.square(fits.probabilities - fits.outcome).mean(axis=1),
}


def is_scorer(given: object) -> bool:
    """Whether it can be called as `scorer(estimator, X, y)`, and not as `criterion(fits)`."""
    return callable(given) and not isinstance(given, type) and _takes(given, 3) and not _takes(given, 1)


def _takes(function: Callable[..., Any], count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))
    except (TypeError, ValueError):
        return False
    return True


@dataclass
class Scorer:
    """One minus a scikit-learn score: on the patients of the fit, or its mean over held-out `folds`."""

    scorer: Any
    folds: int | None = None
    classes: tuple[Any, ...] = (0, 1)
    name: str = field(init=False)
    definition: str = field(init=False)  # tells two scorers of one metric apart in a result

    def __post_init__(self) -> None:
        from sklearn.metrics import get_scorer

        self.scorer = scorer = get_scorer(self.scorer)
        metric = getattr(scorer, "_score_func", scorer)
        self.name = getattr(metric, "__name__", type(metric).__name__)
        self.definition = self.name if metric is scorer else repr(scorer)
        state = getattr(scorer, "__dict__", None)
        self._usual = next((name for name in _BATCHED if vars(get_scorer(name)) == state), None)
        if getattr(scorer, "_kwargs", {}).get("pos_label") is None:
            self.classes = (0, 1)  # most metrics refuse other labels unless they are told the positive one

    def __call__(self, fits: "Fits") -> Floats:
        if self.folds is None:
            return 1 - self._scores(fits)
        return 1 - np.mean([self._scores(fits.refit(train)) for train in self._training_sets(fits)], axis=0)

    def _training_sets(self, fits: "Fits") -> list[Flags]:
        """Most metrics need both classes, so a fold that leaves one alone on a side is passed over."""
        fold = fits.folds(self.folds or 0)
        held_out = np.array([np.bincount(fold, fits.outcome == side) for side in (0, 1)])
        mixed = ((held_out > 0) & (held_out < held_out.sum(axis=1, keepdims=True))).all(axis=0)
        sets = [fold != number for number in np.flatnonzero(mixed)]
        if not sets:
            raise InputError(f"Too few patients of one class to score '{self.name}' on held-out folds.")
        return sets

    def _scores(self, fits: "Fits") -> Floats:
        if self._usual:
            return _BATCHED[self._usual](fits)
        classes = np.array(self.classes)
        patients, truth = np.arange(len(fits.outcome))[:, None], classes[fits.outcome.astype(np.intp)]
        scores = np.zeros(len(fits))
        for row in np.flatnonzero(fits.usable):
            candidate = _Candidate(classes, fits.probabilities[row], fits.predicted[row])
            scores[row] = self.scorer(candidate, patients, truth)
        return scores


@dataclass
class _Candidate:
    """A fitted candidate as the classifier that a scorer expects. Its feature is a patient's position."""

    classes_: Any
    risks: Floats
    events: Flags

    def predict(self, patients: Any) -> Any:
        return self.classes_[self.events[patients[:, 0]].astype(np.intp)]

    def predict_proba(self, patients: Any) -> Floats:
        return np.column_stack([1 - self.risks, self.risks])[patients[:, 0]]

    def decision_function(self, patients: Any) -> Floats:
        others, events = np.log(np.maximum(self.predict_proba(patients), np.finfo(float).tiny)).T
        return events - others

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, Tags, TargetTags

        return Tags("classifier", TargetTags(required=True), classifier_tags=ClassifierTags())
