"""One search in progress: it scores candidates, never twice, and keeps the best at each order."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from varsel.data.splits import deal_folds
from varsel.fitting.design import Design
from varsel.fitting.fits import Fits, read_only
from varsel.fitting.memo import Memo, digests
from varsel.model.arrays import Flags, Floats, Ints
from varsel.search.findings import DECIMALS, KEPT, Findings
from varsel.search.problem import Problem
from varsel.search.runner import Runner

_CALL_SECONDS = 2e-4  # what Python spends around one batch
_LEAVE_ONE_OUT_UP_TO = 2000  # patients; its cost is quadratic


class Search:
    """What a baseline, or a pipeline's `choose`, works with. Patients come in the order of `outcome`."""

    def __init__(self, problem: Problem, runner: Runner | None = None, name: str = "") -> None:
        self.problem, self.runner = problem, runner or Runner()
        self.space, self.fitness = problem.space, problem.fitness
        self.outcome = read_only(problem.patients.outcome)
        self.rng = np.random.default_rng([*problem.seed, zlib.crc32(name.encode())])
        self.findings = Findings()
        self.spent = 0.0  # estimated seconds of scoring on one core
        self._memo = Memo()

    def score(self, candidates: Any) -> Floats:
        """The penalties of a batch, or a list, of candidates: infinite for those that break a constraint.

        Any order can be scored, but only those of `space.orders` are reported.
        """
        batch = self.space.batch(candidates)
        return self.score_where(batch, self.space.allows(batch, any_order=True))

    def score_where(self, batch: Any, allowed: Flags) -> Floats:
        if allowed.all():
            return self.score_allowed(batch)
        penalties = np.full(len(batch), np.inf)
        penalties[allowed] = self.score_allowed(batch[allowed])
        return penalties

    def score_allowed(self, batch: Any) -> Floats:
        """`score` for a batch that the space itself made."""
        slots, new = self._memo.claim(digests(batch))
        if len(new):
            fresh = batch if len(new) == len(batch) else batch[new]
            parts = list(self._parts(fresh))
            scored = self.stream((part for _, part in parts), threaded=self._is_heavy(fresh))
            for (rows, _), penalties in zip(parts, scored, strict=True):
                self._memo.penalties[slots[new[rows]]] = penalties
        return self._memo.penalties[slots]

    def _is_heavy(self, batch: Any) -> bool:
        return len(self.problem.pieces(len(batch), self.space.variables(batch).shape[1])) > 1

    def _parts(self, batch: Any) -> Iterator[tuple[Ints | slice, Any]]:
        """Cache-sized parts. Subsets are parted by order too, so that criteria never meet padding."""
        width = self.space.variables(batch).shape[1]
        if not isinstance(batch, np.ndarray) or not width or batch[:, -1].min() >= 0:
            yield from ((rows, batch[rows]) for rows in self.problem.pieces(len(batch), width))
            return
        orders = (batch >= 0).sum(axis=1)
        for order in np.unique(orders).tolist():
            rows = np.flatnonzero(orders == order)
            yield from (
                (rows[piece], batch[rows[piece], :order]) for piece in self.problem.pieces(len(rows), order)
            )

    def stream(self, batches: Iterable[Any], *, threaded: bool = True) -> Iterator[Floats]:
        """Score batches without remembering them, and keep the best."""
        for batch, penalties, seconds in (self.runner.map if threaded else map)(self._evaluate, batches):
            self.spent += seconds
            self.findings.fits += len(batch)
            self._keep(batch, penalties)
            yield penalties

    def _evaluate(self, batch: Any) -> tuple[Any, Floats, float]:
        fits = self.problem.fit(batch)
        return batch, self.fitness(fits), _CALL_SECONDS + self.problem.seconds_spent(fits)

    def _keep(self, batch: Any, penalties: Floats) -> None:
        variables = self.space.variables(batch)
        orders = None if variables.min(initial=0) >= 0 else (variables >= 0).sum(axis=1)
        for order in [variables.shape[1]] if orders is None else np.unique(orders).tolist():
            if order in self.space.orders:
                good = penalties <= self.findings.bar(order)
                if (rows := np.flatnonzero(good if orders is None else good & (orders == order))).size:
                    rows = rows[np.argsort(penalties[rows].round(DECIMALS), kind="stable")[:KEPT]]
                    self.findings.admit(
                        order, [(float(penalties[row]), self.space.one(batch, row)) for row in rows]
                    )

    def fit(self, candidates: Any) -> Fits:
        """Fit candidates as one batch, whatever the constraints, without scoring or keeping them."""
        batch = self.space.batch(candidates)
        self.findings.fits += len(batch)
        return self.problem.fit(batch)

    def measure(self, candidates: Any, read: Callable[[Fits], Floats]) -> Floats:
        """`read(fit(candidates))` for any number of candidates, on every core."""
        batch = self.space.batch(candidates)
        self.findings.fits += len(batch)
        pieces = self.problem.pieces(len(batch), self.space.variables(batch).shape[1])
        mapper = self.runner.map if len(pieces) > 1 else map
        return np.concatenate(list(mapper(lambda rows: read(self.problem.fit(batch[rows])), pieces)))

    @property
    def best(self) -> dict[int, Any]:
        """The best candidate so far at each order, lowest order first."""
        return {order: ranked[0][1] for order, ranked in sorted(self.findings.ranked.items())}

    @property
    def penalties(self) -> dict[int, float]:
        """The penalties of `best`."""
        return {order: ranked[0][0] for order, ranked in sorted(self.findings.ranked.items())}

    def leaders(self, order: int, count: int = KEPT) -> list[Any]:
        return [candidate for _, candidate in self.findings.ranked.get(order, [])[:count]]

    @property
    def groups(self) -> Ints | None:
        """Each patient's group, if the user named any."""
        return self.problem.labels.groups_of(self.problem.patients.rows)

    def columns(self) -> tuple[Floats, Ints]:
        """The imputed design as (patients, terms), without the intercept, and each term's variable."""
        patients = self.problem.patients
        if isinstance(patients, Design):
            return patients.columns().T, np.repeat(np.arange(len(patients.sizes)), patients.sizes)
        return patients.codes.astype(float), np.arange(len(patients.bins))

    def folds(self, count: int) -> list[Flags]:
        """The training patients of each of `count` stratified folds."""
        fold = deal_folds(self.outcome, self.groups, count, self.rng)
        return [fold != held_out for held_out in np.unique(fold)]

    def leave_one_out(self) -> list[Flags]:
        """The training patients when each patient, or each group, is left out in turn."""
        if len(self.outcome) <= _LEAVE_ONE_OUT_UP_TO:
            return self.folds(len(self.outcome))
        self.notice(f"Above {_LEAVE_ONE_OUT_UP_TO:,} patients, ten folds take the place of leave-one-out.")
        return self.folds(10)

    def among(self, patients: Flags) -> "Search":
        """A new search on some of the patients. Nothing that it finds is reported."""
        return Search(self.problem.among(np.flatnonzero(patients)), self.runner)

    def notice(self, sentence: str) -> None:
        self.findings.notices = list(dict.fromkeys([*self.findings.notices, sentence]))

    def prove(self, *orders: int) -> None:
        """Declare that no allowed model of these orders beats the best one scored."""
        self.findings.proven = sorted({*self.findings.proven, *orders})

    def rank(self, scores: Mapping[int, float]) -> None:
        """Record the scores by which the method compared the orders."""
        self.findings.ranking = {order: float(score) for order, score in scores.items()}

    def step(self, name: str, work: Callable[["Search"], None], *orders: int) -> None:
        """Do some work that a resumed run need not repeat. It sees the best so far, and its own `rng`."""
        problem = replace(self.problem, space=self.space.at(*orders or self.space.orders))
        child = Search(problem, self.runner, name)
        child.findings.ranked = dict(self.findings.ranked)

        def task(_: Runner) -> Findings:
            try:
                work(child)
            except KeyboardInterrupt:
                self.findings.merge(child.findings)
                raise
            return child.findings

        for _, findings in self.runner.run({name: task}, Findings, spread=False):
            self.findings.merge(findings)

    def spread(self, works: Mapping[str, Callable[["Search"], None]]) -> Iterator[str]:
        """Like `step` for independent pieces of work, which may run elsewhere. Yields each finished name."""
        tasks = {name: partial(_work_alone, self.problem, name, work) for name, work in works.items()}
        for name, findings in self.runner.run(tasks, Findings, spread=True):
            self.findings.merge(findings)
            yield name


def _work_alone(problem: Problem, name: str, work: Callable[[Search], None], runner: Runner) -> Findings:
    search = Search(problem, runner, name)
    work(search)
    return search.findings
