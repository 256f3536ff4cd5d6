"""The check of a criterion."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from varsel.fitting.fits import Fits
from varsel.model.arrays import Flags, Floats
from varsel.plugin.contracts import CriterionTraits, read_traits
from varsel.search.problem import Problem
from varsel.testing.bench import VARIABLES, Files, Options, checking, demand, repeatable

_PIPELINES = {"subset": "genetic", "rule": "rules"}
_DOSE, _IDLE = VARIABLES.index("dose"), VARIABLES.index("idle")


def check_criterion(criterion: Any, options: Options = None, plugins: Files = ()) -> None:
    """Score subsets and rules, as its traits allow: separated, collinear and tied ones among them."""
    with checking("criterion", criterion, options, plugins) as bench:
        traits = read_traits(bench.plugin, CriterionTraits)
        uses = [(form, outcome) for form in traits.forms for outcome in traits.outcomes]
        uses = [use for use in uses if use != ("subset", "continuous")]
        demand(uses, "Its traits leave it nothing to score: only rules can have a continuous outcome.")
        for form, outcome in uses:
            job = bench.job(outcome, method=_PIPELINES[form], fitness=[bench.plugin])
            _Examination(job.problem(), form, binary=outcome == "binary").run()


class _Examination:
    def __init__(self, problem: Problem, form: str, *, binary: bool) -> None:
        self._problem, self._form, self._binary = problem, form, binary
        [self._term] = problem.fitness.terms

    def run(self) -> None:
        batches = [self._candidates(order) for order in (1, 2, 3)]
        advice = "Draw from a generator with a fixed seed, or use fits.folds."
        scores = [repeatable("It", partial(self._score, each), advice) for each in batches]
        demand(np.isfinite(np.concatenate(scores)).any(), f"It rules every {self._form} out.")
        self._check_independence(batches[1], scores[1])
        self._check_threads(batches, scores)
        self._check_reading(batches[1])
        self._check_price()
        if self._binary:
            self._check_bound(batches)
            self._check_direction(batches[1], scores[1])

    def _candidates(self, order: int) -> list[Any]:
        subsets = list(combinations(range(len(VARIABLES)), order))
        if self._form == "subset":
            return subsets
        conditions = [tuple(map(self._condition, subset)) for subset in subsets]
        return [(each,) for each in conditions] + [tuple((one,) for one in each) for each in conditions]

    def _condition(self, variable: int) -> tuple[int, int]:
        """That the variable lies in the upper half of its bins."""
        bins = self._problem.space.scales[variable].bins
        return variable, (1 << bins) - (1 << bins // 2)

    def _fit(self, candidates: list[Any]) -> Fits:
        return self._problem.fit(self._problem.space.batch(candidates))

    def _score(self, candidates: list[Any]) -> Floats:
        fits = self._fit(candidates)
        return np.where(fits.usable, self._term.penalties(fits), np.inf)

    def _check_independence(self, candidates: list[Any], scores: Floats) -> None:
        alone = np.concatenate([self._score([candidate]) for candidate in candidates])
        demand(
            _close(alone, scores) and _close(self._score(candidates[::-1])[::-1], scores),
            "A penalty depends on the rest of the batch. Reduce over patients (axis=1), not candidates.",
        )

    def _check_threads(self, batches: list[list[Any]], scores: list[Floats]) -> None:
        with ThreadPoolExecutor(3) as pool:
            together = list(pool.map(self._score, batches * 3))
        demand(
            all(map(_close, together, scores * 3)),
            "Its penalties change when several threads call it. Keep no state between calls.",
        )

    def _check_reading(self, candidates: list[Any]) -> None:
        if not self._term.traits.patientwise:
            read: set[str] = set()
            self._term.criterion(_Watched(self._fit(candidates), read))  # type: ignore[arg-type]
            wide = " and ".join(sorted(read & {"probabilities", "predicted"}))
            demand(not wide, f"It declares patientwise=False, but reads {wide}.")

    def _check_price(self) -> None:
        if self._term.traits.prices_size:
            pair: list[Any] = [(_DOSE,), (_DOSE, _IDLE)]
            if self._form == "rule":
                pair = [((self._condition(_DOSE),) * order,) for order in (1, 2)]
            short, long = (self._score([candidate])[0] for candidate in pair)
            demand(
                long > short and not _close(long, short),
                "It declares prices_size, but an addition that changes no prediction costs nothing.",
            )

    def _check_bound(self, batches: list[list[Any]]) -> None:
        if size_term := self._term.traits.size_term:
            patients = self._problem.patients.patients
            prices = np.asarray(size_term(np.arange(1, patients), patients))
            demand(np.all(prices[1:] >= prices[:-1]), "Its size_term falls as the parameters grow.")
            for fits in map(self._fit, batches):
                claimed = fits.deviance + np.asarray(size_term(fits.parameters, patients))
                demand(
                    _close(self._term.penalties(fits)[fits.usable], claimed[fits.usable]),
                    "It declares a size_term, but its penalty is not the deviance plus that term.",
                )

    def _check_direction(self, candidates: list[Any], scores: Floats) -> None:
        """A criterion may ignore the fit, as a cost does, but it may not follow the fit the wrong way."""
        known = np.isfinite(scores)
        if known.sum() > len(scores) / 2 and not _close(scores[known], scores[known][0]):
            agreement = np.corrcoef(scores[known], self._fit(candidates).deviance[known])[0, 1]
            demand(
                agreement > -0.7,
                "Models that fit better get higher values. Return a penalty: lower is better.",
            )


def _close(left: Any, right: Any) -> bool:
    return bool(np.allclose(left, right, rtol=1e-6, atol=1e-7))


class _Watched:
    """Fits that note which of their attributes are read."""

    def __init__(self, fits: Fits, read: set[str]) -> None:
        self._fits, self._read = fits, read

    def __getattr__(self, name: str) -> Any:
        self._read.add(name)
        return getattr(self._fits, name)

    def __len__(self) -> int:
        return len(self._fits)

    def refit(self, train: Flags) -> "_Watched":
        return _Watched(self._fits.refit(train), self._read)
