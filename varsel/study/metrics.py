"""How well predictions did."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtri, stdtr, stdtrit

from varsel.fitting.design import Design
from varsel.fitting.fits import Labels
from varsel.fitting.logistic import LogisticFits
from varsel.model.arrays import Flags, Floats
from varsel.model.formula import Formula, Rule, Values
from varsel.model.result import Bin, Curves, Performance

_Z = float(ndtri(0.975))
_FALSE_ALARM_RATES = np.linspace(0, 1, 101)
_THRESHOLDS = np.arange(1, 100) / 100
_FEWEST_IN_BIN = 10


class Predictions(NamedTuple):
    outcome: Floats
    scores: Floats  # log odds, or the value predicted for a continuous outcome
    truth: Flags | None  # of a rule
    continuous: bool

    @classmethod
    def of(cls, formula: Formula, values: Values, outcome: Floats, *, continuous: bool) -> "Predictions":
        if not isinstance(formula, Rule):
            return cls(outcome, formula.log_odds(values, len(outcome)), None, continuous)
        sides = np.array([formula.if_false, formula.if_true])
        truth = formula.holds(values, len(outcome))
        return cls(
            outcome,
            (sides if continuous else logit(sides.clip(1e-12, 1 - 1e-12)))[truth * 1],
            truth,
            continuous,
        )

    @classmethod
    def pooled(cls, parts: list["Predictions"]) -> "Predictions":
        truths = [part.truth for part in parts if part.truth is not None]
        outcome, scores = (np.concatenate([part[field] for part in parts]) for field in range(2))
        return cls(outcome, scores, np.concatenate(truths) if truths else None, parts[0].continuous)

    @property
    def has_both_classes(self) -> bool:
        return not self.continuous and 0 < self.outcome.sum() < len(self.outcome)

    @property
    def weight(self) -> float:
        return auc_weight(float(self.outcome.sum()), len(self.outcome))

    def total_loss(self) -> float:
        """The summed log loss, or absolute error."""
        if self.continuous:
            return float(np.abs(self.scores - self.outcome).sum())
        return float(np.logaddexp(0, self.scores * (1 - 2 * self.outcome)).sum())

    def brier(self) -> float:
        return float(np.square(expit(self.scores) - self.outcome).mean())

    def placements(self) -> tuple[Floats, Floats]:
        """For each event, the share of non-events below it; for each non-event, the share of events above."""
        events, others = np.sort(self.scores[self.outcome == 1]), np.sort(self.scores[self.outcome == 0])

        def share_below(of: Floats, among: Floats) -> Floats:
            return (np.searchsorted(among, of, "left") + np.searchsorted(among, of, "right")) / (
                2 * len(among)
            )

        return share_below(events, others), 1 - share_below(others, events)

    def auc(self) -> float | None:
        return float(self.placements()[0].mean()) if self.has_both_classes else None

    def sensitivities(self) -> Floats:
        """The ROC curve at a fixed grid of false-alarm rates."""
        order = np.argsort(-self.scores)
        ends = np.append(np.diff(self.scores[order]) != 0, True)
        hits, false_alarms = (
            np.append(0, np.cumsum(each[order])[ends]) for each in (self.outcome, 1 - self.outcome)
        )
        return np.interp(_FALSE_ALARM_RATES, false_alarms / false_alarms[-1], hits / hits[-1])


def calibration_slope(predictions: Predictions) -> float | None:
    scores = predictions.scores
    if not predictions.has_both_classes or np.ptp(scores) < 1e-9:
        return None
    design = Design.build([scores], np.ones(1, np.int64), predictions.outcome, np.arange(len(scores)))
    return float(LogisticFits(design, np.zeros((1, 1), np.int32), Labels(("score",))).coefficients[0, 1])


def calibration_intercept(scores: Floats, outcome: Floats) -> float:
    """The shift of the log odds that makes the mean risk equal the event rate."""
    shift = float(logit(outcome.mean()) - np.median(scores))
    for longest in np.geomspace(20, 0.1, 200):  # ever shorter steps cannot cycle
        risks = expit(scores + shift)
        step = float(
            np.clip((outcome - risks).sum() / max((risks * (1 - risks)).sum(), 1e-12), -longest, longest)
        )
        shift += step
        if abs(step) < 1e-12:
            break
    return shift


def auc_weight(events: float, rows: int) -> float:
    """In proportion to the precision of a fold's AUC. Folds of whole centres can differ widely in size."""
    return events * (rows - events) / rows


def overlap_interval(
    figures: list[float], weights: list[float], folds: int
) -> tuple[float, tuple[float, float], float]:
    """The weighted mean of figures from overlapping folds, its 95% interval, and the p-value for zero.

    This is Nadeau and Bengio's correction: folds share training patients, so they count for less.
    """
    mean, count = (
        float(np.average(figures, weights=weights)),
        sum(weights) ** 2 / float(np.square(weights).sum()),
    )
    freedom = max(count - 1, 1)
    error = math.sqrt(float(np.cov(figures, aweights=weights)) * (1 / count + 1 / (folds - 1)))
    margin = float(stdtrit(freedom, 0.975)) * error
    p = 2 * float(stdtr(freedom, -abs(mean) / error)) if error > 1e-15 else float(abs(mean) < 1e-15)
    return mean, (mean - margin, mean + margin), p


def summarise(outcome: Floats, *, continuous: bool, repeats: int = 1) -> Bin:
    """The event rate with Wilson's interval, or the mean with its own."""
    count, mean = max(len(outcome) // repeats, 1), float(outcome.mean())
    if continuous:
        centre, margin = mean, _Z * float(outcome.std()) / math.sqrt(max(count - 1, 1))
    else:
        centre = (count * mean + _Z**2 / 2) / (count + _Z**2)
        margin = _Z * math.sqrt(count * mean * (1 - mean) + _Z**2 / 4) / (count + _Z**2)
    return Bin(
        patients=count, observed=mean, interval=(min(centre - margin, mean), max(centre + margin, mean))
    )


def binned(values: Floats, repeats: int = 1) -> list[Flags]:
    """Up to ten groups of similar values. Equal values stay together, and no group gives a patient away."""
    count = int(np.clip(len(values) // repeats // (2 * _FEWEST_IN_BIN), 1, 10))
    ordered, fewest, edges, last = np.sort(values), _FEWEST_IN_BIN * repeats, [], 0
    for value in np.unique(ordered[np.arange(1, count) * len(values) // count]):
        for end in (np.searchsorted(ordered, value, "left"), np.searchsorted(ordered, value, "right")):
            if end - last >= max(fewest, len(values) // (2 * count)) and len(values) - end >= fewest:
                edges.append(ordered[end])
                last = int(end)
    group = np.searchsorted(edges, values, "right")
    return [group == index for index in range(len(edges) + 1)]


def assess(parts: list[Predictions], *, folds: int = 1, repeats: int = 1, null: bool = False) -> Performance:
    """One set of predictions, or one for each fold. The AUC is averaged within folds: pooling biases it."""
    pooled = Predictions.pooled(parts)
    rows, loss = len(pooled.outcome) // repeats, pooled.total_loss() / len(pooled.outcome)
    if pooled.continuous:
        return Performance(rows=rows, absolute_error=loss)
    figures = Performance(
        rows=rows, events=int(pooled.outcome.sum()) // repeats, log_loss=loss, brier=pooled.brier()
    )
    if not pooled.has_both_classes:
        return figures
    ranked = [part for part in parts if part.has_both_classes]
    if not ranked:
        return figures
    figures.auc, (low, high) = auc_with_interval(ranked, folds)
    figures.auc_interval = max(low, 0.0), min(high, 1.0)
    if not null:
        figures.calibration_slope = calibration_slope(pooled)
        figures.calibration_intercept = calibration_intercept(pooled.scores, pooled.outcome)
    if pooled.truth is not None:
        figures.sensitivity = float(pooled.truth[pooled.outcome == 1].mean())
        figures.specificity = 1 - float(pooled.truth[pooled.outcome == 0].mean())
        figures.balanced_accuracy = (figures.sensitivity + figures.specificity) / 2
    figures.curves = _curves(ranked, pooled, repeats)
    return figures


def auc_with_interval(parts: list[Predictions], folds: int) -> tuple[float, tuple[float, float]]:
    if len(parts) > 1:
        return overlap_interval(
            [part.auc() or 0.0 for part in parts], [part.weight for part in parts], folds
        )[:2]
    placements = parts[0].placements()  # DeLong's variance
    auc = float(placements[0].mean())
    margin = _Z * math.sqrt(
        sum(each.var() / (len(each) - 1) if len(each) > 1 else 0.25 for each in placements)
    )
    return auc, (auc - margin, auc + margin)


def _curves(ranked: list[Predictions], pooled: Predictions, repeats: int) -> Curves:
    sensitivities = np.average([part.sensitivities() for part in ranked], 0, [part.weight for part in ranked])
    risks, outcome = expit(pooled.scores), pooled.outcome
    calibration = [
        summarise(outcome[members], continuous=False, repeats=repeats).model_copy(
            update={"value": float(risks[members].mean())}
        )
        for members in binned(risks, repeats)
    ]
    hits, false_alarms = (
        len(each) - np.searchsorted(np.sort(each), _THRESHOLDS)
        for each in (risks[outcome == 1], risks[outcome == 0])
    )
    odds = _THRESHOLDS / (1 - _THRESHOLDS)
    benefit, treating_all = (
        (hits - false_alarms * odds) / len(outcome),
        outcome.mean() - (1 - outcome.mean()) * odds,
    )
    return Curves(
        roc=[(0.0, 0.0), *np.column_stack([_FALSE_ALARM_RATES, sensitivities]).round(5).tolist()],
        calibration=calibration,
        decision=np.column_stack([_THRESHOLDS, benefit, treating_all]).round(5).tolist(),
    )
