"""`Fits` for rules: a logistic model on the rule's truth value, in closed form from its 2x2 table."""

import numpy as np
from scipy.special import xlogy

from varsel.fitting import wald
from varsel.fitting.fits import Confusion, Fits, Labels, lazy, read_only
from varsel.fitting.packed import Packed
from varsel.model.arrays import Flags, Floats, Ints
from varsel.model.candidates import Rules


class RuleFits(Fits):
    """Rules whose risks come from some patients, scored on them or on others."""

    def __init__(self, packed: Packed, rules: Rules, labels: Labels, trained: "RuleFits | None" = None):
        self._packed, self._rules, self._trained = packed, rules, trained
        self.variables, self._labels = read_only(rules.variables), labels
        self.outcome, self.rows = read_only(packed.outcome), read_only(packed.rows)

    @lazy
    def predicted(self) -> Flags:
        return self._packed.truths(self._rules)

    @lazy
    def confusion(self) -> Confusion:
        patients, hits = self._packed.count(self._rules)
        return self._tabulate(hits, patients - hits)

    @lazy
    def _cells(self) -> Floats:
        """(event or not, rule false or true, rules)"""
        hits, false_alarms, misses, rejections = self.confusion
        return np.array([[misses, hits], [rejections, false_alarms]])

    @lazy
    def _fitted_cells(self) -> Floats:
        """Firth's fit of a 2x2 table adds a half to each cell."""
        return self._trained._fitted_cells if self._trained else self._cells + 0.5 * self.separated

    @lazy
    def risks(self) -> Floats:
        """(2, rules): where the rule is false, and where it is true. An empty side gets the overall risk."""
        if self._trained:
            return self._trained.risks
        one_sided = (self._cells.sum(axis=0) == 0).any(axis=0)
        return np.where(
            one_sided, self.outcome.mean(), self._fitted_cells[0] / self._fitted_cells.sum(axis=0)
        )

    @lazy
    def _medians_and_errors(self) -> tuple[Floats, Floats]:
        return self._packed.medians(self._rules)

    @lazy
    def medians(self) -> Floats:
        """(2, rules): the outcome's median where the rule is false, and where it is true."""
        return self._trained.medians if self._trained else self._medians_and_errors[0]

    @lazy
    def absolute_error(self) -> Floats:
        if not self._trained:
            return self._medians_and_errors[1]
        return np.abs(self._by_side(self.medians) - self.outcome).sum(axis=1)

    def _by_side(self, values: Floats) -> Floats:
        return np.where(self.predicted, values[1][:, None], values[0][:, None])

    @lazy
    def parameters(self) -> Ints:
        """A rule is charged a parameter for each condition, since each was tuned to the outcome."""
        return 1 + self.order

    @lazy
    def separated(self) -> Flags:
        return self._trained.separated if self._trained else (self._cells == 0).any(axis=(0, 1))

    @lazy
    def usable(self) -> Flags:
        return np.ones(len(self), bool)

    @lazy
    def probabilities(self) -> Floats:
        return self._by_side(self.risks)

    @lazy
    def coefficients(self) -> Floats:
        log_odds = np.log(self.risks / (1 - self.risks))
        return np.stack([log_odds[0], log_odds[1] - log_odds[0]], axis=1)

    @lazy
    def standard_errors(self) -> Floats:
        return np.sqrt(np.cumsum((1 / self._fitted_cells).sum(axis=0), axis=0)).T

    @lazy
    def p_values(self) -> Floats:
        statistics = np.square(self.coefficients[:, 1:] / self.standard_errors[:, 1:])
        freedom = np.full(len(self), len((self._trained or self).outcome) - 2)
        return wald.p_values(statistics, np.ones((len(self), 1), np.int64), freedom)

    @lazy
    def deviance(self) -> Floats:
        events, others = self._cells
        risks = self.risks if self._trained else events / np.maximum(events + others, 1)
        return -2 * (xlogy(events, risks) + xlogy(others, 1 - risks)).sum(axis=0)

    @lazy
    def auc(self) -> Floats:
        (misses, hits), (rejections, false_alarms) = self._cells
        youden = hits / np.maximum(hits + misses, 1) - false_alarms / np.maximum(false_alarms + rejections, 1)
        return 0.5 + np.sign(self.risks[1] - self.risks[0]) * youden / 2

    def refit(self, train: Flags) -> "RuleFits":
        fitted_on, scored_on = (self._packed.take(np.flatnonzero(part)) for part in (train, ~train))
        return RuleFits(scored_on, self._rules, self._labels, RuleFits(fitted_on, self._rules, self._labels))
