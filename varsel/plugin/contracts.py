"""The four contracts. A plugin need not inherit from them: what it leaves out takes the default here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeVar, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from varsel.model.arrays import Floats, Genomes, Ints
from varsel.model.candidates import Batch
from varsel.model.errors import PluginError, suggest

if TYPE_CHECKING:
    from varsel.fitting.fits import Fits
    from varsel.search.search import Search

Plugin = TypeVar("Plugin")


@runtime_checkable
class Criterion(Protocol):
    def __call__(self, fits: "Fits", /) -> ArrayLike:
        """One penalty for each candidate; lower is better, and infinity rules a candidate out.

        A penalty must not depend on the rest of the batch. Several threads may call at once.
        """


@dataclass(frozen=True)
class CriterionTraits:
    """What a criterion may declare, as attributes or with `varsel.traits`."""

    prices_size: bool = False
    """Larger models pay for their size, so the lowest penalty is also the best order."""
    size_term: Callable[[Ints, int], ArrayLike] | None = None
    """Set if the penalty is the deviance plus `size_term(parameters, patients)`, which never falls."""
    outcomes: tuple[str, ...] = ("binary",)
    forms: tuple[str, ...] = ("subset", "rule")
    patientwise: bool = True
    """It reads `probabilities` or `predicted`. If not, batches can be larger."""


@runtime_checkable
class Encoding(Protocol):
    """Every method works on a whole population, one genome a row. `space` is a `Space` or a `RuleSpace`."""

    def create(self, space: Any, count: int, rng: np.random.Generator, /) -> Genomes: ...

    def cross(self, space: Any, mothers: Genomes, fathers: Genomes, rng: np.random.Generator, /) -> Genomes:
        """As many children as there are mothers."""

    def mutate(self, space: Any, parents: Genomes, rate: float, rng: np.random.Generator, /) -> Genomes: ...

    def decode(self, space: Any, genomes: Genomes, /) -> Batch:
        """Subsets or `Rules`. A candidate that the space does not allow gets an infinite penalty."""


@dataclass(frozen=True)
class EncodingTraits:
    form: Literal["subset", "rule"] = "subset"
    orders: Literal["each", "together", "ignored"] = "together"
    """One run for each order, which `space.orders` then holds alone; one for all; or no limit."""
    cut: Callable[[str, Floats], Sequence[float]] | None = None
    """For rules: the rising cuts for a continuous variable, given its name and values."""
    encode: Callable[[Any, Any, np.random.Generator], Genomes] | None = None
    """For rules: genomes for saved `Rules`, as `encode(space, rules, rng)`. Else `update` starts afresh."""


@dataclass(frozen=True)
class Generation:
    """What a selector is told."""

    penalties: Floats
    ranking: Ints  # positions in the population, best first
    progress: float  # 0 at the first generation, 1 at the limit
    rng: np.random.Generator


@runtime_checkable
class Selector(Protocol):
    def survivors(self, generation: Generation, /) -> Ints:
        """The positions of those who pass into the next generation unchanged."""

    def parents(self, generation: Generation, count: int, /) -> Ints:
        """`count` positions, in random order: mothers, then fathers, then those to be mutated."""


@dataclass(frozen=True)
class Path:
    """A baseline's own models, where they are not simply the best it scored.

    At each order the last model counts, and one that breaks a constraint is passed over.
    """

    models: Sequence[Sequence[int]]
    chosen: Sequence[int] | None = None  # by default, the one with the lowest penalty
    coefficients: Floats | None = None
    """Of the chosen model, in place of its fit: the intercept, then each term."""


@runtime_checkable
class Baseline(Protocol):
    def __call__(self, search: "Search", /) -> Path | None:
        """Score subsets through `search`. Return None to report the best one scored at each order."""


@dataclass(frozen=True)
class BaselineTraits:
    fitness: str | Mapping[Any, float] = "auc=1,pvalue=1"
    """The fitness to use when the user names none."""
    any_order: bool = False
    """It finds its own size, so the default orders do not stop at 12."""


Traits = TypeVar("Traits", CriterionTraits, EncodingTraits, BaselineTraits)


def read_traits(plugin: object, kind: type[Traits]) -> Traits:
    return kind(**{name: getattr(plugin, name) for name in kind.__match_args__ if hasattr(plugin, name)})


_CHOICES: dict[type, dict[str, tuple[str, ...]]] = {
    Criterion: {"outcomes": ("binary", "continuous"), "forms": ("subset", "rule")},
    Encoding: {"form": ("subset", "rule"), "orders": ("each", "together", "ignored")},
}


def misdeclared(plugin: object, contract: type) -> str | None:
    """The first trait whose value would be misread, and what it should be."""
    for name, choices in _CHOICES.get(contract, {}).items():
        if hasattr(plugin, name):
            value, several = getattr(plugin, name), contract is Criterion
            values = value if several and isinstance(value, tuple | list | set) else [value]
            if (several and values is not value) or not all(each in choices for each in values):
                return f"{name} = {value!r}, but it must be {'a tuple' if several else 'one'} of {choices}"
    return None


def traits(**declared: Any) -> Callable[[Plugin], Plugin]:
    """Declare the traits of a criterion or baseline that is a plain function."""
    known = [*CriterionTraits.__match_args__, *BaselineTraits.__match_args__]
    for name in declared:
        if name not in known:
            raise PluginError(f"Unknown trait '{name}'.{suggest(name, known)}")

    def declare(plugin: Plugin) -> Plugin:
        vars(plugin).update(declared)
        return plugin

    return declare
