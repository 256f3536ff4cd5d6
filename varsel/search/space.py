"""The models that a search may return. Every encoding and baseline draws from here."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Generic, Self, TypeVar

import numpy as np

from varsel.fitting.clashes import Clashes, admit
from varsel.model.arrays import Flags, Ints, Subsets

One = TypeVar("One")
Many = TypeVar("Many")


class BaseSpace(ABC, Generic[One, Many]):
    """What subsets and rules have in common. `One` is a single candidate, and `Many` a batch of them."""

    def __init__(self, names: tuple[str, ...], orders: Sequence[int], clashes: Clashes) -> None:
        self.names, self.orders = names, tuple(orders)
        self.forced: tuple[int, ...] = tuple(np.flatnonzero(clashes.forced).tolist())
        self.free = np.flatnonzero(~clashes.forced).astype(np.int32)
        self.constrained = bool(clashes.groups.any() or len(clashes.unit_columns))
        self._clashes = clashes

    @property
    def choices(self) -> int:
        """How many things could stand at one place of a candidate."""
        return len(self.names)

    def at(self, *orders: int) -> Self:
        """The same space with other orders."""
        space = copy.copy(self)
        space.orders = orders
        return space

    def allows(self, batch: Many, *, any_order: bool = False) -> Flags:
        """Whether each candidate has the forced variables, no two that clash, and one of the orders."""
        variables = self.variables(batch)
        allowed = np.ones(len(variables), bool)
        if not any_order:
            offered = np.zeros(variables.shape[1] + 1, bool)
            offered[[order for order in self.orders if order < len(offered)]] = True
            allowed = offered[(variables >= 0).sum(axis=1)]
        if self.constrained:
            allowed &= (self.without_clashes(variables) == variables).all(axis=1)
        for variable in self.forced:
            allowed &= (variables == variable).any(axis=1)
        return allowed

    def without_clashes(self, variables: Ints) -> Subsets:
        """A copy with -1 for each variable that clashes with one to its left."""
        out = np.empty(variables.shape, np.int32)
        admit(self._clashes, np.require(variables, np.int32, ["C", "W"]), True, out)
        return out

    def _check_variables(self, variables: Ints) -> None:
        if variables.ndim != 2 or variables.dtype.kind not in "iu":
            raise ValueError(
                f"expected a 2-D array of variable numbers, not {variables.ndim}-D {variables.dtype}"
            )
        if variables.size and not -1 <= variables.min() <= variables.max() < len(self.names):
            raise ValueError(f"variable numbers must lie between -1 and {len(self.names) - 1}")

    @abstractmethod
    def batch(self, candidates: Any) -> Many:
        """A checked batch, from a batch or a list of single candidates."""

    @abstractmethod
    def one(self, batch: Many, row: int) -> One: ...

    @abstractmethod
    def variables(self, batch: Many) -> Subsets: ...

    @abstractmethod
    def order(self, candidate: One) -> int: ...

    @abstractmethod
    def grown(self, candidates: Sequence[One]) -> Many:
        """Every allowed way to add one to candidates of one order."""

    @abstractmethod
    def shrunk(self, candidates: Sequence[One]) -> Many:
        """Every allowed way to take one from candidates of one order."""

    @abstractmethod
    def swapped(self, candidates: Sequence[One], places: Sequence[int]) -> tuple[Many, Ints]:
        """Every allowed way to replace what stands at one of `places`, and whose neighbour each is."""
