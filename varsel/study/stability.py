"""How much of the selection would be the same with other patients."""

from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np

from varsel.data.cohort import Cohort, correlations
from varsel.model.candidates import Candidate
from varsel.model.formula import Formula
from varsel.model.result import Chosen, Resampling, Rival
from varsel.search.runner import Task
from varsel.study.formulas import Formulas
from varsel.study.job import Job
from varsel.study.trial import Trial, try_resample
from varsel.study.validation import MANY_EVENTS, STABILITY, Scheme, plan_folds

_THIRDS = 3  # a subsample leaves out a third; folds overlap too much to show instability
_RELATED = 0.8
_SHOWN = 10


def subsample_tasks(job: Job, order: int) -> dict[str, Task[Trial]]:
    """Searches held to the selected order, on two thirds of the patients."""
    scheme = Scheme.choose(job.cohort, (_THIRDS, 3 if job.cohort.rarer >= MANY_EVENTS else 7))
    engine = job.method.engine
    if engine:
        job = replace(
            job,
            method=replace(
                job.method, engine=replace(engine, pipeline=replace(engine.pipeline, choose=None))
            ),
        )
    if not engine or engine.traits.orders != "ignored":
        # Rules, and methods that follow a path, reach an order through the lower ones.
        direct = engine and job.method.form == "subset"
        job = replace(job, orders=(order,) if direct else tuple(each for each in job.orders if each <= order))
    return {
        f"subsample {fold.repeat}.{fold.number} at order {order}": partial(
            try_resample, job, fold.train, (STABILITY, fold.repeat, fold.number)
        )
        for fold in plan_folds(job.cohort, scheme, job.seed[0], STABILITY)
    }


def names_in(formula: Formula) -> list[str]:
    return [spec.name for spec in formula.inputs]


def tally(
    cohort: Cohort, selected: Formula, order: int, trials: list[Trial]
) -> tuple[dict[str, float], Resampling]:
    picks = [names_in(trial.models.get(order, trial.models[trial.choices[0]]).formula) for trial in trials]
    counts = Counter(dict.fromkeys(names_in(selected), 0))
    counts.update(name for names in picks for name in names)
    shares = {name: count / len(picks) for name, count in counts.most_common()}
    families = [
        Chosen(variables=family, share=float(np.mean([bool({*family} & {*names}) for names in picks])))
        for family in _families(cohort, list(shares))
    ]
    models = Counter(map(tuple, picks)).most_common(_SHOWN)
    return shares, Resampling(
        subsamples=len(picks),
        fraction=1 - 1 / Scheme.choose(cohort, (_THIRDS, 1)).folds,
        families=sorted(families, key=lambda family: -family.share),
        models=[Chosen(variables=list(names), share=count / len(picks)) for names, count in models],
    )


def _families(cohort: Cohort, names: list[str]) -> list[list[str]]:
    """The most chosen variable gathers those correlated with it; then the next most chosen, and so on."""
    variables = {variable.name: variable for variable in cohort.variables}
    related = correlations([variables[name] for name in names]) > _RELATED
    families, left = [], list(range(len(names)))
    while left:
        members = [index for index in left if index == left[0] or related[left[0], index]]
        left = [index for index in left if index not in members]
        families.append([names[index] for index in members])
    return [family for family in families if len(family) > 1]


def near_ties(job: Job, trial: Trial, order: int, formulas: Formulas) -> list[Rival]:
    """Models of the selected order within 2 of its deviance, or within 0.01 on other scales."""
    selected, fitness = trial.models[order], job.method.fitness
    if selected.penalty is None:
        return []
    margin = 2 * fitness.deviance_weight or 0.01 * (selected.penalty if job.cohort.continuous else 1)
    rivals: dict[tuple[str, ...], tuple[float, Formula]] = {}
    ranked: list[tuple[float, Candidate]] = trial.findings.ranked.get(order, [])
    for penalty, candidate in ranked:
        if candidate != selected.candidate and penalty <= selected.penalty + margin and len(rivals) < _SHOWN:
            formula = formulas.fitted(candidate)
            rivals.setdefault(tuple(names_in(formula)), (penalty, formula))
    return [
        Rival(variables=list(names), fitness=penalty, rule=formula.text if formula.form == "rule" else None)
        for names, (penalty, formula) in rivals.items()
    ]
