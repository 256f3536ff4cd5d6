"""A pipeline: a named evolutionary method, put together from other plugins."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import Field

from varsel.model.settings import Generations, Population, Rate, Share

Count = Annotated[int, Field(ge=1)]


@dataclass(frozen=True, kw_only=True)
class Pipeline:
    """Plugins are given by name or as objects. Every field is also an option of the pipeline."""

    description: str = ""
    encoding: Any = "subset"
    selector: Any = "stochastic-uniform"
    fitness: Any = "auc=1,pvalue=1"
    continuous_fitness: Any = None
    """The fitness for a continuous outcome, if the pipeline has one."""
    options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Options of its plugins, by their names. The user's own come on top."""
    max_correlation: Share = 1.0

    population: Population = 80
    crossover_fraction: Share = 0.8
    """Of the children, the share made by crossover. The rest are mutants."""
    mutation_rate: Rate = 0.1
    generations: Generations = 100
    patience: Count | None = None
    """Stop after this many generations without improvement."""
    target: float | None = None
    """Stop when a generation's lowest penalty is no more than this."""
    sample: Count | None = None
    """Score each generation on a fresh sample of this many patients, and the last on everyone."""

    enumerate: bool = False
    """Score every subset of an order where that is cheaper than evolving it."""
    unique: bool = False
    """Replace repeated candidates in each generation with new ones."""
    local_search: bool = False
    """Improve each run's best candidates by swapping one variable or condition at a time."""
    restarts: Count = 1
    """Start again up to this many times, until enough runs agree or the budget of fits is spent."""

    choose: Callable[[Any], int | Sequence[int]] | None = None
    """Given the finished `Search`, return the order to recommend, or several for held-out loss to decide.

    Without it, or if the fitness prices size, the order with the lowest penalty is recommended.
    """
    shrink: bool = False
    """Multiply the formula's coefficients by the held-out calibration slope."""
