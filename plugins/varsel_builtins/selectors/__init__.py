"""Selectors: who survives, and who breeds."""

from varsel_builtins.selectors.elitist import StochasticUniform, Tournament
from varsel_builtins.selectors.truncation import Truncation

SELECTORS = {"stochastic-uniform": StochasticUniform, "truncation": Truncation, "tournament": Tournament}
