"""Criteria of how well the risks rank the patients."""

from dataclasses import dataclass

import numpy as np

from varsel import Fits, Floats, InputError, traits

_STEPS = 10  # between the paper's thresholds: 0, 0.1, ... 1


@traits(patientwise=False)
def auc(fits: Fits) -> Floats:
    """One minus the exact area under the ROC curve."""
    return 1 - fits.auc


def auc_grid(fits: Fits) -> Floats:
    """One minus the area under the ROC curve through Gayou's 11 thresholds."""
    # The trapezoid rule over thresholds is the exact AUC of the risks rounded up to the next threshold.
    cells = np.clip(np.ceil(fits.probabilities * _STEPS - 1e-7), 1, _STEPS).astype(np.intp) - 1
    cells += _STEPS * fits.outcome.astype(np.intp) + 2 * _STEPS * np.arange(len(fits))[:, None]
    counts = np.bincount(cells.ravel(), minlength=2 * _STEPS * len(fits)).reshape(-1, 2, _STEPS)
    others, events = counts[:, 0], counts[:, 1]
    pairs = fits.outcome.sum() * (1 - fits.outcome).sum()
    return 1 - (events * (others.cumsum(axis=1) - others / 2)).sum(axis=1) / max(pairs, 1)


def spearman(fits: Fits) -> Floats:
    """One minus Spearman's correlation between risk and outcome."""
    return 1 - rank_correlation(fits.probabilities, fits.outcome)


def rank_correlation(risks: Floats, outcome: Floats) -> Floats:
    """Spearman's correlation of each row with a 0/1 outcome; zero for a row that is constant."""
    order = np.argsort(risks, axis=1)
    rises = np.diff(np.take_along_axis(risks, order, axis=1), axis=1) > 0
    places = np.arange(risks.shape[1])
    first, last = np.zeros(risks.shape), np.full(risks.shape, places[-1], float)  # of each run of ties
    first[:, 1:] = np.maximum.accumulate(np.where(rises, places[1:], 0), axis=1)
    last[:, -2::-1] = np.minimum.accumulate(np.where(rises, places[:-1], places[-1])[:, ::-1], axis=1)
    ranks = (first + last - places[-1]) / 2
    spread = np.sqrt(np.square(ranks).sum(axis=1) * len(outcome) * outcome.var())
    return (ranks * outcome[order]).sum(axis=1) / np.where(spread > 0, spread, 1)


@dataclass(frozen=True)
class HoldoutAuc:
    """One minus the AUC on one part in `parts` of the patients, of a fit to the rest."""

    parts: int = 3
    seed: int = 0
    patientwise = False

    def __post_init__(self) -> None:
        if self.parts < 2:
            raise InputError("Option 'parts' of 'holdout-auc' must be at least 2.")

    def __call__(self, fits: Fits) -> Floats:
        return 1 - fits.refit(fits.folds(self.parts, self.seed) != 0).auc
