"""From what a selection has found so far to its result."""

import math
from dataclasses import dataclass, field

import numpy as np

from varsel.data.outcome import Outcome
from varsel.data.table import Table
from varsel.model import result
from varsel.model.errors import InputError
from varsel.model.formula import Logistic
from varsel.search.problem import Problem
from varsel.study import description, stability
from varsel.study.effects import describe_effects
from varsel.study.formulas import Formulas, rescaled, values_of
from varsel.study.metrics import Predictions, assess
from varsel.study.prediction import assess_on
from varsel.study.sample_size import sample_size
from varsel.study.setup import Study
from varsel.study.trial import Trial
from varsel.study.validation import CrossValidation
from varsel.study.verdict import cautions


@dataclass
class Evidence:
    """Each stage leaves its findings here, so that Ctrl-C loses none that were finished."""

    data: result.Data
    provenance: result.Provenance
    external: tuple[Table, Outcome] | None
    update: result.Update | None
    held_out: CrossValidation | None = None
    decision: tuple[int, float] | None = None  # the order, and the shrinkage of its formula
    validation: result.Validation | None = None
    subsamples: list[Trial] = field(default_factory=list)


def write_up(
    study: Study, problem: Problem, trial: Trial, evidence: Evidence, *, finished: bool
) -> result.Selection:
    job, cohort, found = study.job, study.job.cohort, trial.findings
    models = {
        order: description.describe_model(cohort, problem, trial, order, refit=finished)
        for order in trial.models
    }
    if held_out := evidence.held_out:
        for order, model in models.items():
            model.held_out_loss, model.held_out_auc = held_out.loss(order), held_out.auc(order)
    order, shrinkage = evidence.decision or (_lowest_bic(models, len(cohort)), 1.0)
    selected, listed = models[order], [model for model in models.values() if model.order in job.orders]
    if shrinkage < 1 and isinstance(selected.formula, Logistic):
        selected.formula = rescaled(selected.formula, shrinkage, cohort)
    values = values_of(selected.formula, cohort)
    fitted = Predictions.of(selected.formula, values, cohort.outcome, continuous=cohort.continuous)

    notices = [*study.table.notices, *study.notices, *found.notices]
    notices += description.separation_notices(cohort, listed)
    if study.settings.max_correlation is None:
        notices += description.cap_notices(job, problem, listed)
    selection = result.Selection(
        partial=not finished,
        data=evidence.data,
        method=description.describe_method(job, study.settings, trial.choice),
        models=listed,
        selected=selected,
        apparent=assess([fitted], null=order == 0),
        validation=evidence.validation,
        near_ties=stability.near_ties(job, trial, order, Formulas(cohort, problem)),
        effects=describe_effects(selected.formula, cohort),
        search=result.Effort(fits=found.fits, seconds=trial.seconds, generations=found.traces),
        population=found.population,
        update=evidence.update,
        notices=notices,
        provenance=evidence.provenance,
    )
    _add_reliability(selection, study, evidence)
    if evidence.external:
        _add_external(selection, *evidence.external)
    selection.notices = [*cautions(selection), *selection.notices]
    return selection


def _lowest_bic(models: dict[int, result.Model], rows: int) -> int:
    """A provisional order, for a run interrupted before its method had chosen."""

    def bic(order: int) -> float:
        model = models[order]
        return (model.deviance or model.fitness or 0) + math.log(rows) * max(
            len(model.coefficients), 1 + order
        )

    return min(models, key=bic)


def _add_reliability(selection: result.Selection, study: Study, evidence: Evidence) -> None:
    selected, data = selection.selected, selection.data
    if evidence.subsamples:
        tallied = stability.tally(study.job.cohort, selected.formula, selected.order, evidence.subsamples)
        selection.stability, selection.resampling = tallied
    if data.events is not None:
        log_loss = evidence.validation.log_loss if evidence.validation else None
        parameters = int(study.job.sizes.sum())
        selection.sample_size = sample_size(
            data.rows, data.events, len(data.candidates), parameters, log_loss
        )


def _add_external(selection: result.Selection, table: Table, outcome: Outcome) -> None:
    everyone = np.ones(table.rows, bool)
    try:
        selection.external, notices = assess_on(selection.selected.formula, table, outcome, everyone)
    except InputError as error:  # the selection itself is sound, and must not be lost
        notices = [f"{error} The model was not validated on it."]
    selection.notices += [f"External table: {notice}" for notice in [*table.notices, *notices]]
