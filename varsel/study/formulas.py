"""Turning a fitted candidate into a formula that predicts by itself."""

from varsel.data.cohort import Cohort, as_input
from varsel.data.inputs import encode
from varsel.fitting.rules import RuleFits
from varsel.model.arrays import Floats
from varsel.model.candidates import Alternatives, Subset
from varsel.model.formula import Formula, Input, Logistic, Rule, Term, Values
from varsel.search.problem import Problem
from varsel.study.metrics import calibration_intercept


class Formulas:
    def __init__(self, cohort: Cohort, problem: Problem) -> None:
        self._cohort, self._problem = cohort, problem
        self._inputs: dict[int, Input] = {}

    def fitted(self, candidate: Subset | Alternatives) -> Formula:
        fits = self._problem.fit(self._problem.space.batch([candidate]))
        if isinstance(fits, RuleFits):
            return self._rule(candidate, fits)  # type: ignore[arg-type]
        formula = self.logistic(candidate, fits.coefficients[0])  # type: ignore[arg-type]
        # Firth's fit pulls every risk towards a half.
        return rescaled(formula, 1.0, self._cohort) if fits.separated[0] else formula

    def logistic(self, subset: Subset, coefficients: Floats) -> Logistic:
        for variable in subset:
            if variable not in self._inputs:
                self._inputs[variable] = as_input(self._cohort.variables[variable])
        inputs = [self._inputs[variable] for variable in subset]
        labels = [(spec.name, level) for spec in inputs for level in spec.levels[1:] or (None,)]
        terms = [
            Term(variable=name, level=level, coefficient=value)
            for (name, level), value in zip(labels, coefficients[1:].tolist(), strict=True)
        ]
        return Logistic(inputs=inputs, intercept=float(coefficients[0]), terms=terms)

    def _rule(self, rule: Alternatives, fits: RuleFits) -> Rule:
        scales = self._problem.space.scales
        used = sorted({variable for conditions in rule for variable, _ in conditions})
        inputs = [
            Input(name=scales[variable].name, levels=scales[variable].levels)
            if scales[variable].levels
            else as_input(self._cohort.variables[variable]).model_copy(update={"fill": None})
            for variable in used
        ]
        alternatives = [
            [scales[variable].condition(bins) for variable, bins in conditions] for conditions in rule
        ]
        if_false, if_true = (fits.medians if self._cohort.continuous else fits.risks)[:, 0].tolist()
        return Rule(inputs=inputs, alternatives=alternatives, if_true=if_true, if_false=if_false)


def values_of(formula: Formula, cohort: Cohort) -> Values:
    wanted = {spec.name: spec for spec in formula.inputs}
    return {each.name: encode(wanted[each.name], each) for each in cohort.variables if each.name in wanted}


def rescaled(formula: Logistic, shrinkage: float, cohort: Cohort) -> Logistic:
    """The terms multiplied by `shrinkage`, and the intercept refitted so that mean risk is the event rate."""
    terms = [term.model_copy(update={"coefficient": term.coefficient * shrinkage}) for term in formula.terms]
    shrunk = Logistic(
        inputs=formula.inputs, intercept=0.0, terms=terms, shrinkage=formula.shrinkage * shrinkage
    )
    intercept = calibration_intercept(
        shrunk.log_odds(values_of(formula, cohort), len(cohort)), cohort.outcome
    )
    return shrunk.model_copy(update={"intercept": intercept})
