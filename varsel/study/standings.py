"""The figures by which variants are compared."""

import itertools
from collections import Counter
from statistics import fmean

import numpy as np
from scipy.special import expit

from varsel.model.comparison import Best, Difference, FoldFigures, Variant
from varsel.study.formulas import values_of
from varsel.study.job import Job
from varsel.study.metrics import Predictions, auc_weight, overlap_interval
from varsel.study.setup import Study
from varsel.study.stability import names_in
from varsel.study.trial import Trial
from varsel.study.validation import CrossValidation, Verdict, validate

_COMPARED = ("auc", "log_loss", "brier", "calibration_error", "absolute_error")
_SAME_PENALTY = 1e-7


def _task_of(study: Study) -> str:
    """Equal for variants that minimise the same fitness over the same space."""
    job, method = study.job, study.job.method
    options = method.settings()["options"]
    terms = sorted((term.name, term.weight, repr(options.get(term.name))) for term in method.fitness.terms)
    return repr(
        (
            terms,
            method.form,
            method.max_correlation,
            job.cohort.names,
            job.forced.tolist(),
            job.groups.tolist(),
        )
    )


def best_known(entries: list[tuple[Study, list[Trial]]]) -> list[dict[int, float] | None]:
    """For each variant, the lowest penalty at each order that any search under the same fitness found.

    None for a variant whose single search has nothing to be held against.
    """
    tasks = [_task_of(study) for study, _ in entries]
    records: dict[str, dict[int, float]] = {task: {} for task in tasks}
    searches = Counter[str]()
    for task, (_, trials) in zip(tasks, entries, strict=True):
        searches[task] += len(trials)
        for order, model in (item for trial in trials for item in trial.models.items()):
            if model.penalty is not None:
                records[task][order] = min(model.penalty, records[task].get(order, np.inf))
    return [records[task] if searches[task] > 1 else None for task in tasks]


def describe_searches(name: str, job: Job, trials: list[Trial], records: dict[int, float] | None) -> Variant:
    cohort, models = job.cohort, []
    for order in job.orders:
        found = [trial.models[order] for trial in trials if order in trial.models]
        if penalties := [model.penalty for model in found if model.penalty is not None]:
            formula = found[0].formula
            fitted = Predictions.of(
                formula, values_of(formula, cohort), cohort.outcome, continuous=cohort.continuous
            )
            hits = (
                sum(penalty <= records[order] + _SAME_PENALTY for penalty in penalties) if records else None
            )
            share = None if hits is None else hits / len(trials)
            best = Best(
                order=order,
                variables=names_in(formula),
                auc=fitted.auc(),
                penalty=fmean(penalties),
                reached_best=share,
            )
            models.append(best)
    decided = [trial for trial in trials if len(trial.choices) == 1]
    shares = [model.reached_best for model in models if model.reached_best is not None]
    return Variant(
        name=name,
        models=models,
        selected=names_in(trials[0].models[trials[0].choices[0]].formula) if trials[0] in decided else [],
        size=fmean([trial.choices[0] for trial in trials]) if len(decided) == len(trials) else None,
        fits=fmean([trial.findings.fits for trial in trials]),
        seconds=fmean([trial.seconds for trial in trials]),
        reached_best=fmean(shares) if shares else None,
    )


def add_validation(variant: Variant, whole: Trial, held_out: CrossValidation) -> None:
    verdicts, (order, _) = held_out.verdicts(), held_out.decide(whole.choices)
    variant.selected = names_in(whole.models[order].formula)
    variant.validation = validate(verdicts, held_out.scheme, null=not any(each.order for each in verdicts))
    variant.folds = [_figures(verdict) for verdict in verdicts]
    variant.size = float(np.mean([verdict.order for verdict in verdicts]))
    picks = [set(names_in(verdict.formula)) for verdict in verdicts[:200]]
    variant.stability = float(
        np.mean([len(a & b) / len(a | b) if a | b else 1 for a, b in itertools.combinations(picks, 2)])
    )


def _figures(verdict: Verdict) -> FoldFigures:
    predictions = verdict.predictions
    figures = FoldFigures(
        repeat=verdict.fold.repeat + 1,
        fold=verdict.fold.number + 1,
        order=verdict.order,
        rows=len(predictions.outcome),
    )
    loss = predictions.total_loss() / len(predictions.outcome)
    if predictions.continuous:
        figures.absolute_error = loss
    else:
        figures.auc, figures.log_loss, figures.brier = predictions.auc(), loss, predictions.brier()
        figures.events = int(predictions.outcome.sum())
        figures.calibration_error = float(abs(expit(predictions.scores).mean() - predictions.outcome.mean()))
    return figures


def add_differences(variants: list[Variant], folds: int) -> str | None:
    """Pair every validated variant with the first, fold by fold, and return the first's name."""
    validated = [variant for variant in variants if variant.folds]
    for variant, figure in itertools.product(validated[1:], _COMPARED):
        pairs = [
            pair
            for pair in zip(variant.folds, validated[0].folds, strict=True)
            if getattr(pair[0], figure) is not None
        ]
        if len(pairs) > 1:
            gaps = [getattr(own, figure) - getattr(theirs, figure) for own, theirs in pairs]
            weights = [auc_weight(own.events, own.rows) if figure == "auc" else own.rows for own, _ in pairs]
            mean, interval, p = overlap_interval(gaps, weights, folds)
            variant.differences[figure] = Difference(mean=mean, interval=interval, p=p)
    return validated[0].name if validated else None
