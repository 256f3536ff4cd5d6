"""What a criterion sees: a batch of fitted candidates."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from varsel.data.splits import deal_folds
from varsel.model.arrays import Flags, Floats, Ints

Value = TypeVar("Value")


def read_only(array: Any) -> Any:
    """Every criterion of the fitness, and the search itself, read the same arrays."""
    view = array.view()
    view.flags.writeable = False
    return view


class lazy(Generic[Value]):
    """`functools.cached_property` without its lock, which before Python 3.12 all threads share."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, owner: Any, _: type | None = None) -> Value:
        if owner is None:
            return self  # type: ignore[return-value]
        value = self._compute(owner)
        if isinstance(value, np.ndarray):
            value = read_only(value)
        owner.__dict__[self._compute.__name__] = value
        return value


class Labels(NamedTuple):
    names: tuple[str, ...]
    groups: Ints | None = None  # by row of the table

    def groups_of(self, rows: Ints) -> Ints | None:
        return None if self.groups is None else self.groups[rows]


class Confusion(NamedTuple):
    """Counts of patients, one for each candidate."""

    true_positives: Floats
    false_positives: Floats
    false_negatives: Floats
    true_negatives: Floats


class Fits(ABC):
    """A batch of candidates, subsets or rules, fitted to the same patients.

    Arrays have one row for each candidate, are read-only, and are computed when first asked for.
    """

    outcome: Floats
    """(patients,): 1 for an event and 0 otherwise, or the value of a continuous outcome."""
    rows: Ints
    """(patients,): each patient's row in the table, from 0. Patients are not in the table's order."""
    variables: Ints
    """(candidates, order): positions in `names`. Subsets in a batch share one order; rules pad with -1."""
    _labels: Labels

    @property
    def names(self) -> tuple[str, ...]:
        """The names of all the variables that the search chooses from."""
        return self._labels.names

    def folds(self, count: int, seed: int = 0) -> Ints:
        """(patients,): a stratified fold for each, the same for every batch, with groups kept together."""
        groups = self._labels.groups_of(self.rows)
        return deal_folds(self.outcome, groups, count, np.random.default_rng(seed))

    def __len__(self) -> int:
        return len(self.variables)

    @lazy
    def order(self) -> Ints:
        """(candidates,): the number of variables, or of a rule's conditions."""
        return (self.variables >= 0).sum(axis=1)

    @lazy
    def predicted(self) -> Flags:
        """(candidates, patients): a risk of at least a half, or a rule's own truth value."""
        return self.probabilities >= 0.5

    @lazy
    def confusion(self) -> Confusion:
        """The 2x2 table of `predicted` against the outcome."""
        hits = np.count_nonzero(self.predicted & (self.outcome == 1), axis=1)
        return self._tabulate(hits, np.count_nonzero(self.predicted, axis=1) - hits)

    def _tabulate(self, hits: Ints, false_alarms: Ints) -> Confusion:
        events = float(self.outcome.sum())
        return Confusion(
            hits * 1.0, false_alarms * 1.0, events - hits, len(self.outcome) - events - false_alarms
        )

    parameters: lazy[Ints]
    """(candidates,): the number of coefficients, with the intercept."""
    probabilities: lazy[Floats]
    """(candidates, patients): the risk of the event."""
    coefficients: lazy[Floats]
    """(candidates, terms): the intercept first, in the table's units. Zeros pad narrower models."""
    standard_errors: lazy[Floats]
    """(candidates, terms), laid out like `coefficients`."""
    p_values: lazy[Floats]
    """(candidates, order): a Wald test for each variable, joint for a factor. A rule has one in all."""
    deviance: lazy[Floats]
    """(candidates,): minus twice the log likelihood, or its limit under separation."""
    auc: lazy[Floats]
    """(candidates,): the exact area under the ROC curve."""
    separated: lazy[Flags]
    """(candidates,): no maximum-likelihood fit exists, so coefficients, tests and risks are Firth's."""
    usable: lazy[Flags]
    """(candidates,): false for a rank-deficient subset, which never wins."""
    absolute_error: lazy[Floats]
    """(candidates,): rules only. The summed error of predicting the outcome's median on each side."""

    @abstractmethod
    def refit(self, train: Flags) -> "Fits":
        """The same candidates fitted to the patients where `train` is true, and scored on the others."""
