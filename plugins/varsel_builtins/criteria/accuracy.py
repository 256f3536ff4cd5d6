"""Criteria of how close the predictions come to each patient's outcome."""

import numpy as np

from varsel import Fits, Floats, traits


def brier(fits: Fits) -> Floats:
    """The mean squared error of the risks."""
    return np.square(fits.probabilities - fits.outcome).mean(axis=1)


@traits(patientwise=False)
def accuracy(fits: Fits) -> Floats:
    """The share of patients whose predicted class is wrong."""
    return (fits.confusion.false_positives + fits.confusion.false_negatives) / len(fits.outcome)


@traits(patientwise=False)
def balanced_accuracy(fits: Fits) -> Floats:
    """One minus the mean of sensitivity and specificity."""
    hits, false_alarms, misses, rejections = fits.confusion
    return (
        misses / np.maximum(hits + misses, 1) + false_alarms / np.maximum(false_alarms + rejections, 1)
    ) / 2


@traits(patientwise=False, outcomes=("continuous",), forms=("rule",))
def absolute_error(fits: Fits) -> Floats:
    """For a continuous outcome: the absolute error, per patient, of the median on each side of a rule."""
    return fits.absolute_error / len(fits.outcome)
