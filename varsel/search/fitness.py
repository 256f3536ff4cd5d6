"""The fitness: a weighted sum of criteria."""

from dataclasses import dataclass

import numpy as np

from varsel.fitting.fits import Fits
from varsel.model.arrays import Floats, Ints
from varsel.model.errors import InputError, PluginError
from varsel.plugin.blame import blaming
from varsel.plugin.contracts import Criterion, CriterionTraits, read_traits


@dataclass(frozen=True)
class Term:
    name: str
    criterion: Criterion
    weight: float

    @property
    def traits(self) -> CriterionTraits:
        return read_traits(self.criterion, CriterionTraits)

    def penalties(self, fits: Fits) -> Floats:
        with blaming(f"The criterion '{self.name}'"), np.errstate(all="ignore"):
            penalties = np.asarray(self.criterion(fits), float)
        if penalties.shape != (len(fits),):
            raise PluginError(
                f"The criterion '{self.name}' returned shape {penalties.shape} for {len(fits)} candidates. "
                "It must return one number for each."
            )
        if not penalties.min() > -np.inf and (faulty := ~(penalties > -np.inf) & fits.usable).any():
            row = int(faulty.argmax())
            model = ", ".join(fits.names[variable] for variable in fits.variables[row] if variable >= 0)
            value = "NaN" if np.isnan(penalties[row]) else "minus infinity"
            raise PluginError(f"The criterion '{self.name}' returned {value} for the model of {model}.")
        return penalties


class Fitness:
    def __init__(self, terms: list[Term]) -> None:
        self.weights = {term.name: term.weight for term in terms}
        self.terms = [term for term in terms if term.weight]
        if not self.terms:
            raise InputError("The fitness needs a criterion whose weight is above zero.")
        self.prices_size = any(term.traits.prices_size for term in self.terms)
        self.patientwise = any(term.traits.patientwise for term in self.terms)
        self.deviance_weight = sum(term.weight for term in self.terms if term.traits.size_term)
        self.unbounded = [term.name for term in self.terms if not term.traits.size_term]

    def __call__(self, fits: Fits) -> Floats:
        total = sum(term.weight * term.penalties(fits) for term in self.terms)
        return np.where(fits.usable, total, np.inf)

    def size_term(self, parameters: Ints, patients: int) -> Floats:
        """Where nothing is `unbounded`, the penalty is `deviance_weight` times the deviance, plus this."""
        total = np.zeros(np.shape(parameters))
        for term in self.terms:
            if size_term := term.traits.size_term:
                total += term.weight * np.asarray(size_term(parameters, patients))
        return total
