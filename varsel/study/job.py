"""A method, a cohort and the constraints: all that one search needs, wherever it runs."""

from dataclasses import dataclass, replace

import numpy as np

from varsel.data.binning import bin_codes, readable_cuts
from varsel.data.cohort import (
    Cohort,
    column_count,
    design_columns,
    flag_as_factor,
    observed,
    without_unused_levels,
)
from varsel.data.table import Column
from varsel.fitting.clashes import Clashes
from varsel.fitting.design import Design
from varsel.fitting.fits import Labels
from varsel.fitting.packed import Packed
from varsel.model.arrays import Flags, Ints
from varsel.model.candidates import MOST_BINS, Scale
from varsel.model.errors import InputError
from varsel.plugin.blame import blaming
from varsel.search.problem import Problem
from varsel.search.rules import RuleSpace
from varsel.search.subsets import Space
from varsel.study.method import Method

SMALL_COHORT = 500  # patients below which the folds are repeated


@dataclass(frozen=True)
class Job:
    cohort: Cohort
    method: Method
    orders: tuple[int, ...]
    forced: Flags
    groups: Ints  # for each variable, a bit for each at-most-one group that it is in
    seed: tuple[int, ...]
    effort: float = 1.0

    def resampled(self, patients: Flags, *key: int) -> "Job":
        """The same job on some patients, knowing nothing of the others: not even their levels or cuts."""
        cohort = self.cohort.take(patients)
        cohort = replace(cohort, variables=tuple(map(without_unused_levels, cohort.variables)))
        # There are ten to fifty resamples to pay for.
        effort = 0.1 if len(self.cohort) < SMALL_COHORT else 0.25
        return replace(self, cohort=cohort, seed=(*self.seed, *key), effort=effort)

    def problem(self) -> Problem:
        cohort = self.cohort
        patients: Design | Packed
        if self.method.form == "subset":
            patients, space = self.design(), Space(cohort.names, self.orders, self._clashes())
        else:
            scales = [self._scale(variable) for variable in cohort.variables]
            codes = np.column_stack([bin_codes(*pair) for pair in zip(cohort.variables, scales, strict=True)])
            bins = np.array([scale.bins for scale in scales])
            patients = Packed.build(codes, bins, cohort.outcome, cohort.rows)
            space = RuleSpace(scales, (codes == bins).any(axis=0), self.orders, self._clashes())  # type: ignore[assignment]
        return Problem(
            patients, space, self.method.fitness, Labels(cohort.names, cohort.groups), self.seed, self.effort
        )

    @property
    def is_resample(self) -> bool:
        return self.effort < 1

    @property
    def sizes(self) -> Ints:
        return np.array([column_count(variable) for variable in self.cohort.variables], np.int64)

    def design(self) -> Design:
        columns = design_columns(self.cohort.variables)
        return Design.build(columns, self.sizes, self.cohort.outcome, self.cohort.rows)

    def _clashes(self) -> Clashes:
        cap = self.method.max_correlation
        columns = design_columns(self.cohort.variables)
        return Clashes.build(
            self.forced, self.groups, cap, columns if cap < 1 else None, self.sizes, len(self.cohort)
        )

    def _scale(self, variable: Column) -> Scale:
        if levels := flag_as_factor(variable).levels:
            scale = Scale(name=variable.name, levels=list(levels))
        else:
            scale = Scale(name=variable.name, cuts=self._cuts(variable))
        if scale.bins > MOST_BINS:
            raise InputError(f"'{scale.name}' has {scale.bins} levels or ranges; a rule allows {MOST_BINS}.")
        return scale

    def _cuts(self, variable: Column) -> list[float]:
        engine, values = self.method.engine, observed(variable)
        if not engine or not engine.traits.cut:
            return readable_cuts(values, self.cohort.outcome[~np.isnan(variable.values)])
        with blaming(f"The encoding '{engine.encoding_name}'"):
            cuts = {float(cut) for cut in engine.traits.cut(variable.name, values)} - {-np.inf, np.inf}
            if np.isnan([*cuts]).any():
                raise ValueError(f"a cut of '{variable.name}' is not a number")
        return sorted(cuts)
