"""Writing the cohort, the method and the models down for the result."""

import math
from dataclasses import fields
from typing import Any

import numpy as np
from scipy.special import stdtr, stdtrit

from varsel.data.cohort import Cohort, design_columns, flag_as_factor, level_counts, observed
from varsel.data.notices import pure_levels
from varsel.data.table import Column
from varsel.fitting import reference
from varsel.fitting.fits import Fits
from varsel.model import result
from varsel.model.arrays import Floats
from varsel.model.formula import Rule
from varsel.model.phrases import first_line, joined
from varsel.model.settings import Settings
from varsel.search.problem import Problem
from varsel.study.job import Job
from varsel.study.setup import Study
from varsel.study.stability import names_in
from varsel.study.trial import Trial

_DECISIVE = (
    *(
        "outcome",
        "event",
        "candidates",
        "exclude",
        "categorical",
        "reference",
        "missing",
        "group",
        "min_events",
    ),
    *("force", "at_most_one", "orders", "validate", "seed"),
)
_REFITTED = 40  # variables up to which a model that was not selected is fitted again


def describe_data(study: Study) -> result.Data:
    cohort = study.job.cohort
    return result.Data(
        source=study.table.source,
        outcome=study.outcome.name,
        event=study.outcome.event,
        non_events=study.outcome.non_events,
        table_rows=study.table.rows,
        rows=len(cohort),
        events=None if cohort.continuous else int(cohort.outcome.sum()),
        candidates=list(cohort.names),
        variables={variable.name: _describe_variable(variable) for variable in cohort.variables},
        left_out=study.assembly.left_out,
        sha256=cohort.digest(),
    )


def _describe_variable(variable: Column) -> result.Variable:
    values, factor = observed(variable), flag_as_factor(variable)
    counts = level_counts(factor).tolist() if factor.levels else []
    return result.Variable(
        missing=len(variable.values) - len(values),
        levels=dict(zip(factor.levels, counts, strict=True)),
        quartiles=[] if factor.levels or not len(values) else np.percentile(values, [25, 50, 75]).tolist(),
    )


def describe_method(job: Job, settings: Settings, choice: str) -> result.Method:
    own: dict[str, Any] = {field.name: getattr(settings, field.name) for field in fields(settings)}
    return result.Method(
        name=job.method.name,
        description=job.method.description,
        fitness=job.method.fitness.weights,
        criteria={term.name: first_line(term.criterion.__doc__) for term in job.method.fitness.terms},
        orders=list(job.orders),
        choice=choice,
        settings={name: own[name] for name in _DECISIVE} | job.method.settings(),
    )


def describe_model(
    cohort: Cohort, problem: Problem, trial: Trial, order: int, *, refit: bool
) -> result.Model:
    """With `refit`, a logistic model's coefficients are those of statsmodels or firthmodels."""
    fitted = trial.models[order]
    formula, fits = fitted.formula, problem.fit(problem.space.batch([fitted.candidate]))
    agreeing, restarts = trial.findings.restarts.get(order, (None, None))
    model = result.Model(
        order=order,
        variables=names_in(formula),
        fitness=fitted.penalty,
        proven=fitted.proven,
        auc=None,
        deviance=None,
        estimator=None,
        coefficients={},
        formula=formula,
        ranking=trial.findings.ranking.get(order),
        restarts=restarts,
        restarts_agreeing=agreeing,
    )
    if isinstance(formula, Rule):
        model.rule, model.sides = formula.text, _sides(fits, continuous=cohort.continuous)
    if cohort.continuous:
        model.absolute_error = float(fits.absolute_error[0]) / len(cohort)
        return model
    model.auc, model.deviance = float(fits.auc[0]), float(fits.deviance[0])
    model.estimator = "firth" if fits.separated[0] and order else "ml"
    estimates, errors = fits.coefficients[0], fits.standard_errors[0]
    if isinstance(formula, Rule):
        terms = ["rule"][:order]
    else:
        terms = [term.name for term in formula.terms]
        model.p_values = dict(zip(model.variables, fits.p_values[0].tolist(), strict=True))
        if refit and order and (order <= _REFITTED or order in trial.choices):
            estimates, errors = _refitted(
                cohort.only(model.variables), estimates, errors, model.estimator == "firth"
            )
    freedom = max(len(cohort) - len(terms) - 1, 1)
    pairs = zip(["Intercept", *terms], estimates.tolist(), errors.tolist(), strict=False)
    for term, estimate, error in pairs:  # a column may be named like another's level
        model.coefficients[f'"{term}"' if term in model.coefficients else term] = _coefficient(
            estimate, error, freedom
        )
    return model


def _sides(fits: Fits, *, continuous: bool) -> result.Sides:
    hits, false_alarms, misses, rejections = (float(count[0]) for count in fits.confusion)
    sides = result.Sides(
        patients_true=int(hits + false_alarms), patients_false=len(fits.outcome) - int(hits + false_alarms)
    )
    if not continuous:
        sides.sensitivity, sides.specificity = (
            hits / (hits + misses),
            rejections / (rejections + false_alarms),
        )
    return sides


def _refitted(cohort: Cohort, estimates: Floats, errors: Floats, firth: bool) -> tuple[Floats, Floats]:
    """The library's fit, unless it fails or stops away from the fit that was scored and predicts."""
    columns = np.column_stack(list(design_columns(cohort.variables)))
    if columns.std(axis=0).min() < 1e-100:
        return estimates, errors
    try:
        theirs, their_errors = reference.refit(columns, cohort.outcome, estimates, firth=firth)
    except (np.linalg.LinAlgError, ValueError):
        return estimates, errors
    agrees = np.all(np.abs(theirs - estimates) < 1e-5 * errors) and np.all(np.isfinite(their_errors))
    return (theirs, their_errors) if agrees else (estimates, errors)


def _coefficient(estimate: float, error: float, freedom: int) -> result.Coefficient:
    def odds(log_odds: float) -> float | None:
        return math.exp(log_odds) if log_odds < 700 else None

    margin = float(stdtrit(freedom, 0.975)) * error
    p = 2 * float(stdtr(freedom, -abs(estimate) / error)) if error else 1.0
    interval = odds(estimate - margin), odds(estimate + margin)
    return result.Coefficient(estimate=estimate, se=error, p=p, odds_ratio=odds(estimate), interval=interval)


def separation_notices(cohort: Cohort, models: list[result.Model]) -> list[str]:
    separated = [model for model in models if model.estimator == "firth" and model.rule is None]
    if not separated:
        return []
    involved = cohort.only(name for model in separated for name in model.variables)
    causes = ", ".join(pure_levels(involved, fewest=1)[:4]) or "a combination of the variables"
    orders = joined([str(model.order) for model in separated])
    return [f"Firth's fit is used at order {orders}, where the outcome is separated by {causes}."]


def cap_notices(job: Job, problem: Problem, models: list[result.Model]) -> list[str]:
    """Say so if the method's own correlation cap kept some candidate from joining a reported variable."""
    cap, names = job.method.max_correlation, job.cohort.names
    used = {names.index(name) for model in models for name in model.variables}
    pairs = (np.column_stack([np.full(len(names), each), np.arange(len(names))]) for each in used)
    if cap == 1 or all(problem.space.without_clashes(each).min() >= 0 for each in pairs):
        return []
    return [f"Only models without a correlation above {cap:g} were searched. --max-correlation 1 lifts this."]
