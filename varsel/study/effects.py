"""The outcome against each chosen variable alone, as in Table 2 of Gayou et al."""

import numpy as np
from scipy.special import chdtrc

from varsel.data.binning import equally_filled
from varsel.data.cohort import Cohort, flag_as_factor, observed
from varsel.data.table import Column
from varsel.model.arrays import Flags, Floats
from varsel.model.formula import Formula, Rule, exact
from varsel.model.result import Bin, Effect
from varsel.study.formulas import values_of
from varsel.study.metrics import binned, summarise

_MOST = 30  # variables described; Engoren's rules use them all


def describe_effects(formula: Formula, cohort: Cohort) -> list[Effect]:
    predicted = formula.predict(values_of(formula, cohort), len(cohort))
    variables = cohort.only(spec.name for spec in formula.inputs).variables[:_MOST]
    return [_effect(flag_as_factor(each), formula, cohort, predicted) for each in variables]


def _effect(variable: Column, formula: Formula, cohort: Cohort, predicted: Floats) -> Effect:
    def summary(members: Flags, label: str | None = None) -> Bin:
        mean = None if label else float(variable.values[members].mean())
        figures = {"label": label, "value": mean, "predicted": float(predicted[members].mean())}
        return summarise(cohort.outcome[members], continuous=cohort.continuous).model_copy(update=figures)

    sides = {label: members for label, members in _sides(variable, formula).items() if members.any()}
    known, bins = ~np.isnan(variable.values), []
    for group in [] if variable.levels or not known.any() else binned(observed(variable)):
        members = known.copy()
        members[known] = group
        bins.append(summary(members))
    split = [summary(members, label) for label, members in sides.items()]
    return Effect(variable=variable.name, split=split, p=_difference(split, cohort.outcome[known]), bins=bins)


def _sides(variable: Column, formula: Formula) -> dict[str, Flags]:
    """By level; or below and above the rule's own cut, or a round number near the median."""
    values = variable.values
    if variable.levels:
        return {level: values == place for place, level in enumerate(variable.levels)}
    conditions = (
        [each for joined in formula.alternatives for each in joined] if isinstance(formula, Rule) else []
    )
    own = [
        cut for each in conditions if each.variable == variable.name for pair in each.ranges for cut in pair
    ]
    cuts = [cut for cut in own if cut is not None] or equally_filled(observed(variable), 2, tolerance=0.1)
    if not cuts:
        return {}
    cut = min(cuts, key=lambda cut: abs(np.mean(observed(variable) < cut) - 0.5))
    return {f"< {exact(cut)}": values < cut, f">= {exact(cut)}": values >= cut}


def _difference(split: list[Bin], outcome: Floats) -> float | None:
    """Pearson's chi-square test, or its counterpart for means."""
    if len(split) < 2 or outcome.var() == 0:
        return None
    statistic = sum(side.patients * (side.observed - outcome.mean()) ** 2 for side in split) / outcome.var()
    return float(chdtrc(len(split) - 1, statistic))
