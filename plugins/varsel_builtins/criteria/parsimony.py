"""Criteria against variables and conditions that do not earn their place."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from varsel import Fits, Floats, traits


@dataclass(frozen=True)
class PValue:
    """Gayou's θ: the mean over variables of Φ(slope × (p - threshold))."""

    threshold: float = 0.1
    slope: float = 50.0
    patientwise = False

    def __call__(self, fits: Fits) -> Floats:
        return self.theta(fits.p_values)

    def theta(self, p_values: Floats) -> Floats:
        return np.einsum("ij->i", ndtr(self.slope * (p_values - self.threshold))) / max(p_values.shape[1], 1)


@traits(prices_size=True, patientwise=False, outcomes=("binary", "continuous"))
def size(fits: Fits) -> Floats:
    """The order, as a share of the number of candidate variables."""
    return fits.order / len(fits.names)


@traits(prices_size=True, patientwise=False, outcomes=("binary", "continuous"))
def length(fits: Fits) -> Floats:
    """The order times the standard error of a balanced accuracy, or of a mean absolute error."""
    outcome = fits.outcome
    events = int(np.count_nonzero(outcome == 1))
    if events + np.count_nonzero(outcome == 0) < len(outcome):
        return fits.order * np.abs(outcome - np.median(outcome)).mean() / np.sqrt(len(outcome))
    return fits.order * np.sqrt(1 / max(events, 1) + 1 / max(len(outcome) - events, 1)) / 4
