"""Exact search that skips every family of subsets whose largest member already fits too badly.

A node is some included variables and some free ones. No subset between the two has a lower deviance than
their union, so a node survives only while that bound, plus the size term, could still beat a record.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import NonNegativeFloat

from varsel import Fits, Floats, InputError, Ints, Search, Subsets, climb
from varsel_builtins.baselines.sequential import additions

_MOST_CANDIDATES = 120
_NODES_AT_ONCE = 512
_SLACK = 1e-6  # deviances are not exact, least of all limits under separation


@dataclass(frozen=True)
class Nodes:
    members: Subsets  # the included variables, then the free ones, most important first, then -1
    included: Ints
    deviance: Floats  # of all the members

    def __len__(self) -> int:
        return len(self.included)

    def __getitem__(self, rows: Any) -> "Nodes":
        return Nodes(self.members[rows], self.included[rows], self.deviance[rows])

    def __add__(self, other: "Nodes") -> "Nodes":
        return Nodes(
            np.vstack([self.members, other.members]),
            np.append(self.included, other.included),
            np.append(self.deviance, other.deviance),
        )


@dataclass(frozen=True)
class BranchAndBound:
    """Proves the optimum for deviance, AIC, AICc and BIC without trying every subset."""

    effort: NonNegativeFloat = 1.0
    """After the overall optimum, roughly the seconds to spend on proving the other orders' optima too."""
    fitness = "aic"

    def __call__(self, search: Search) -> None:
        space = search.space
        if search.fitness.unbounded:
            raise InputError(
                f"'branch-and-bound' cannot bound '{search.fitness.unbounded[0]}'. It needs the deviance "
                "plus a size term: deviance, aic, aicc or bic. For other fitnesses use --method exhaustive."
            )
        if len(space.names) > _MOST_CANDIDATES:
            raise InputError(
                f"'branch-and-bound' takes up to {_MOST_CANDIDATES} candidates, not {len(space.names):,}. "
                "Use --method auto, or fewer --candidates."
            )
        for _, subset in additions(search, space.orders[-1]):
            if subset:
                climb(search, [subset])  # good records prune early
        tree = _Tree(search)
        if search.fitness.prices_size:
            tree.explore(tree.overall_records, np.inf)
            search.prove(*sorted(search.penalties, key=search.penalties.__getitem__)[:1])
        allowance = self.effort if search.fitness.prices_size else np.inf
        if tree.explore(tree.records_by_order, allowance):
            search.prove(*space.orders)
        else:
            search.notice(
                "The optimum over all orders is proven. Raise the option 'effort' to prove every order's too."
            )


class _Tree:
    def __init__(self, search: Search) -> None:
        self._search, self._space = search, search.space
        self._sizes = np.append(np.bincount(search.columns()[1]), 0)
        self._orders = np.array(search.space.orders)
        self._price = search.fitness.size_term(
            np.arange(self._sizes.sum() + self._orders[-1] + 2), len(search.outcome)
        )

    def records_by_order(self) -> Floats:
        penalties = self._search.penalties
        return np.array([penalties.get(order, np.inf) for order in self._space.orders])

    def overall_records(self) -> Floats:
        return np.full(len(self._orders), self.records_by_order().min())

    def explore(self, records: Callable[[], Floats], seconds: float) -> bool:
        """Score every subset that might beat its order's record. False if the allowance ran out first."""
        everything = np.concatenate([self._space.forced, self._space.free]).astype(np.int32)[None]
        stack = [self._bounded(everything, np.array([len(self._space.forced)]))]
        while stack and seconds >= 0:
            nodes = stack.pop()
            while stack and len(nodes) + len(stack[-1]) <= _NODES_AT_ONCE:
                nodes += stack.pop()
            members, included = self._children(nodes, records())
            if len(members):
                children = self._bounded(members, included)
                children = children[self._largest_hopeful(children, records()) > children.included]
                children = children[np.argsort(-children.deviance, kind="stable")]
                stack += [
                    children[start : start + _NODES_AT_ONCE]
                    for start in range(0, len(children), _NODES_AT_ONCE)
                ]
                seconds -= len(members) * self._search.problem.seconds_per_fit(
                    int((members >= 0).sum(axis=1).mean())
                )
        return not stack

    def _largest_hopeful(self, nodes: Nodes, records: Floats) -> Ints:
        """The highest order at which each node might hold a new record, or -1."""
        included = nodes.included[:, None]
        extra = (self._sizes[nodes.members] - 1)[:, : self._orders[-1]]
        extra = (extra * (np.arange(extra.shape[1]) < included)).sum(axis=1, keepdims=True)
        bounds = self._search.fitness.deviance_weight * (nodes.deviance[:, None] - _SLACK)
        hopeful = bounds + self._price[1 + self._orders + extra] <= records
        hopeful &= (self._orders >= included) & (
            self._orders <= (nodes.members >= 0).sum(axis=1, keepdims=True)
        )
        return np.where(hopeful, self._orders, -1).max(axis=1)

    def _children(self, nodes: Nodes, records: Floats) -> tuple[Subsets, Ints]:
        """Score each node's leading variables, and return the children that need a bound of their own.

        Child j includes the first j members and drops the next. With the leading sets, they cover the node.
        """
        width = nodes.members.shape[1]
        places, largest = np.arange(width), self._largest_hopeful(nodes, records)[:, None]
        rows, kept = np.nonzero((places + 1 > nodes.included[:, None]) & (places < largest))
        leading = np.where(places <= kept[:, None], nodes.members[rows], -1)[:, : self._orders[-1]]
        allowed = np.ones((len(largest), width + 1), bool)
        if len(rows):
            allowed[rows, kept + 1] = self._space.allows(leading, any_order=True)
            self._search.score(leading[np.isin(kept + 1, self._orders)])

        remaining = (nodes.members >= 0).sum(axis=1)[rows] - 1
        branching = allowed[rows, kept] & (remaining > kept)
        rows, kept = rows[branching], kept[branching]
        padded = np.pad(nodes.members[rows], ((0, 0), (0, 1)), constant_values=-1)
        members = np.where(places < kept[:, None], padded[:, :-1], padded[:, 1:])

        last = kept + 1 == largest[rows, 0]  # one more variable at most: small fits cost less than a bound
        if last.any():
            children, added = np.nonzero((members[last] >= 0) & (places >= kept[last, None]))
            ends = np.where(places < kept[last][children, None], members[last][children], -1)[
                :, : self._orders[-1]
            ]
            ends[np.arange(len(ends)), kept[last][children]] = members[last][children, added]
            self._search.score(ends)
        return members[~last], kept[~last]

    def _bounded(self, members: Subsets, included: Ints) -> Nodes:
        """Fit each node's members, and sort its free ones so that the bound rises fastest."""
        width = int((members >= 0).sum(axis=1).max())
        measured = self._search.measure(members[:, :width], _deviance_and_p_values)
        p_values = np.full((len(members), len(self._sizes)), 2.0)
        ascending = np.sort(members[:, :width].astype(np.uint32), axis=1).astype(np.int32)
        np.put_along_axis(p_values, ascending, measured[:, 1:], axis=1)
        p_values[:, -1] = 2
        keys = np.take_along_axis(p_values, members, axis=1)
        keys[np.arange(members.shape[1]) < included[:, None]] = -1
        return Nodes(
            np.take_along_axis(members, np.argsort(keys, axis=1, kind="stable"), axis=1),
            included,
            measured[:, 0],
        )


def _deviance_and_p_values(fits: Fits) -> Floats:
    return np.column_stack([fits.deviance, fits.p_values])
