"""The two classifiers: a logistic model and a rule."""

import warnings
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from varsel.api import Result
from varsel.data.reading import read_table
from varsel.data.table import Table
from varsel.estimators.base import StudyEstimator
from varsel.estimators.features import (
    Patients,
    formula_values,
    read_features,
    read_labels,
    support_of,
    two_classes,
)
from varsel.estimators.fitted import Fitted, finish
from varsel.model.arrays import Floats
from varsel.model.errors import InputError
from varsel.model.formula import Values
from varsel.study.selection import Selecting
from varsel.study.update import continue_on

_SETTLED = 20  # patients of the rarer class, from which cuts and orders are good enough to be kept


class _Classifier(ClassifierMixin, StudyEstimator):
    formula_: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False  # the mixin has put it back
        return tags

    def predict_proba(self, X: Any) -> Floats:
        """The second column is the risk of the event, `classes_[1]`."""
        values = self._values(X)
        risks = self.formula_.predict(*values)
        return np.column_stack([1 - risks, risks])

    def _values(self, X: Any) -> tuple[Values, int]:
        check_is_fitted(self)
        features = read_features(self, X, reset=False)
        return formula_values(self.formula_, features), len(features)


@dataclass(kw_only=True, repr=False, eq=False)
class SelectionClassifier(_Classifier):
    """Selects a few features and predicts with their logistic model, exactly as `varsel.select` does.

    docs/scikit-learn.md lists the parameters. After `fit`, `formula_` is the model.
    """

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`groups` keeps the rows of one patient or centre together in every split."""
        study = self._study(self._read(X, y, groups), "subset")
        self._fitted = Fitted(study)
        self.formula_ = self._fitted.formula
        self.support_ = support_of(self.formula_, study.table, self.n_features_in_)
        return self

    @property
    def result_(self) -> Result:
        """What `varsel.select` would return."""
        check_is_fitted(self)
        return self._fitted.result

    def decision_function(self, X: Any) -> Floats:
        """The log odds of the event."""
        values = self._values(X)
        return self.formula_.log_odds(*values)

    def predict(self, X: Any) -> Any:
        events = self.decision_function(X) > 0
        return self.classes_[events.astype(np.intp)]


@dataclass(kw_only=True, repr=False, eq=False)
class RuleClassifier(_Classifier):
    """Predicts the event where a short boolean rule holds.

    docs/scikit-learn.md lists the parameters. After `fit`, `rule_` is the rule's text. So that `partial_fit`
    can go on, the estimator and its pickle hold the last `window` patients: all of them, by default.
    """

    method: Any = "rules"
    window: int | None = None

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Forget every earlier patient and rule. `groups` keeps related rows together in every split."""
        self._history = self._read(X, y, groups).last(self._window())
        return self._search_afresh()

    def partial_fit(self, X: Any, y: Any, classes: Any = None, groups: Any = None) -> Self:
        """Add newer patients to those remembered, and go on evolving the last population of rules."""
        first = not hasattr(self, "_history")
        features, labels = read_features(self, X, reset=first), read_labels(y)
        self._agree_on_classes(labels, classes, first=first)
        new = Patients.of(features, labels == self.classes_[1], groups)
        self._history = (new if first else new.after(self._history)).last(self._window())
        if not self._history.rarer:
            warnings.warn(
                "The remembered patients are all of one class, so nothing was learnt.", stacklevel=2
            )
            return self
        return self._go_on(len(labels)) if self._is_settled() else self._search_afresh()

    def predict(self, X: Any) -> Any:
        """The rule's own truth value, even where the risk is under a half on both its sides."""
        values = self._values(X)
        return self.classes_[self.formula_.holds(*values).astype(np.intp)]

    def _window(self) -> int | None:
        if self.window is not None and not (isinstance(self.window, Integral) and self.window > 1):
            raise InputError("`window` is the number of patients to remember: at least 2, or None for all.")
        return self.window

    def _agree_on_classes(self, labels: Any, classes: Any, *, first: bool) -> None:
        if first:
            self.classes_ = two_classes(labels if classes is None else read_labels(classes))
        if classes is not None and not np.array_equal(np.unique(classes), self.classes_):
            raise InputError(f"`classes` is {classes}, but was {self.classes_} before.")
        if not np.isin(labels, self.classes_).all():
            raise InputError(f"y has labels that are not among the classes {self.classes_}.")

    def _is_settled(self) -> bool:
        if not self.__sklearn_is_fitted__():
            return False
        data = self.result_.record.data
        return min(data.events or 0, data.rows - (data.events or 0)) >= _SETTLED

    def _search_afresh(self) -> Self:
        study = self._study(self._history, "rule")
        return self._keep(finish(Selecting(study), study.settings.jobs), study.table)

    def _go_on(self, new_rows: int) -> Self:
        previous, table = self.result_.record, read_table(self._history.frame)
        settings = self._settings(self._history, table)
        selecting = continue_on(previous, table, settings, self.window, new_rows=new_rows)
        return self._keep(finish(selecting, settings.jobs), table)

    def _keep(self, result: Result, table: Table) -> Self:
        self.result_, self.formula_ = result, result.selected.formula
        self.rule_ = self.formula_.text
        self.support_ = support_of(self.formula_, table, self.n_features_in_)
        return self
