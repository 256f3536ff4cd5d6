"""`Fits` for subsets of variables: logistic regression."""

import threading
from functools import lru_cache

import numpy as np

from varsel.fitting import ranking, wald
from varsel.fitting.design import Design
from varsel.fitting.fits import Fits, Labels, lazy, read_only
from varsel.fitting.newton import FIRTH, LIKELIHOOD, LIMIT, fit_models
from varsel.fitting.steps import DEFICIENT, SEPARATED
from varsel.fitting.workspace import Estimates, Workspace
from varsel.model.arrays import Flags, Floats, Ints, Subsets


@lru_cache(maxsize=64)
def _workspace(thread: int, width: int) -> Workspace:
    return Workspace.allocate(width)


class LogisticFits(Fits):
    """Subsets fitted to one design, and scored on it or on other patients with the same columns."""

    def __init__(self, design: Design, subsets: Subsets, labels: Labels, scored_on: Design | None = None):
        self._design, self._scored_on = design, scored_on or design
        self._subsets = np.array(subsets, np.int32, order="C")
        self._aim = LIKELIHOOD
        self.variables, self._labels = read_only(subsets), labels
        self.outcome, self.rows = read_only(self._scored_on.outcome), read_only(self._scored_on.rows)

    def _estimate(self, subsets: Subsets, aim: int) -> Estimates:
        out = Estimates.allocate(len(subsets), subsets.shape[1], self._width)
        fit_models(self._design.arrays, subsets, aim, _workspace(threading.get_ident(), self._width), out)
        return out

    @lazy
    def _width(self) -> int:
        return self._design.width(self._subsets)

    @lazy
    def _maximum_likelihood(self) -> Estimates:
        return self._estimate(self._subsets, self._aim)

    @lazy
    def _estimates(self) -> Estimates:
        estimates = self._maximum_likelihood
        if self.separated.any():
            firth = self._estimate(self._subsets[self.separated], FIRTH)
            estimates.coefficients[self.separated] = firth.coefficients
            estimates.variances[self.separated] = firth.variances
            estimates.wald[self.separated] = firth.wald
        return estimates

    @lazy
    def _sizes(self) -> Ints:
        return np.append(self._design.sizes, 0)[self._subsets]

    @lazy
    def _columns(self) -> Ints:
        """Each term's column in the design; the column of zeros fills the rows."""
        sizes = self._sizes.ravel()
        shift = self._design.first_column[self._subsets.ravel()] - (np.cumsum(sizes) - sizes)
        columns = np.full((len(self), self.parameters.max(initial=1)), -1)
        columns[:, 0] = 0
        real = np.arange(1, columns.shape[1]) < self.parameters[:, None]
        columns[:, 1:][real] = np.repeat(shift, sizes) + np.arange(sizes.sum())
        return columns

    @lazy
    def parameters(self) -> Ints:
        return 1 + self._sizes @ np.ones(self._sizes.shape[1], np.int64)

    @lazy
    def separated(self) -> Flags:
        return self._maximum_likelihood.status & SEPARATED != 0

    @lazy
    def usable(self) -> Flags:
        return self._maximum_likelihood.status & DEFICIENT == 0

    @lazy
    def coefficients(self) -> Floats:
        beta = self._estimates.coefficients[:, : self._columns.shape[1]] / self._design.scale[self._columns]
        beta[:, 0] -= (beta * self._design.centre[self._columns]).sum(axis=1)
        return beta

    @lazy
    def standard_errors(self) -> Floats:
        return (
            np.sqrt(self._estimates.variances[:, : self._columns.shape[1]])
            / self._design.scale[self._columns]
        )

    @lazy
    def p_values(self) -> Floats:
        return wald.p_values(self._estimates.wald, self._sizes, self._design.patients - self.parameters)

    @lazy
    def deviance(self) -> Floats:
        if self._scored_on is not self._design:
            scores = ranking.predict(
                self._scored_on, self._subsets, self._estimates.coefficients, as_risk=False
            )
            return 2 * np.logaddexp(0, scores * (1 - 2 * self.outcome)).sum(axis=1)
        # Following a separated model to its limit takes twenty steps, so it is done only when asked for.
        if "_maximum_likelihood" not in vars(self):
            self._aim = LIMIT
        deviance = self._maximum_likelihood.deviance
        if self._aim != LIMIT and self.separated.any():
            deviance[self.separated] = self._estimate(self._subsets[self.separated], LIMIT).deviance
        return deviance

    @lazy
    def probabilities(self) -> Floats:
        return ranking.predict(self._scored_on, self._subsets, self._estimates.coefficients, as_risk=True)

    @lazy
    def auc(self) -> Floats:
        return ranking.auc(self._scored_on, self._subsets, self._estimates.coefficients)

    def refit(self, train: Flags) -> "LogisticFits":
        used = np.unique(self._subsets[self._subsets >= 0])  # only their columns need copying
        fitted_on, scored_on = (self._scored_on.take(np.flatnonzero(part), used) for part in (train, ~train))
        renumbered = np.where(self._subsets >= 0, np.searchsorted(used, self._subsets), -1)
        fits = LogisticFits(fitted_on, renumbered, self._labels, scored_on)
        fits.variables = self.variables
        return fits
