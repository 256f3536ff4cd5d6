"""The check of an encoding."""

from collections import Counter
from typing import Any

import numpy as np

from varsel.model.arrays import Genomes
from varsel.model.candidates import Rules
from varsel.plugin.contracts import Encoding, EncodingTraits, read_traits
from varsel.plugin.pipeline import Pipeline
from varsel.testing.bench import CONSTRAINTS, Files, Options, checking, demand, repeatable, same

_COUNT = 61  # odd, since crossover often works in pairs
_ADVICE = "Draw only from the rng that is passed in."


def check_encoding(encoding: Any, options: Options = None, plugins: Files = ()) -> None:
    """Create, cross, mutate and decode populations, without constraints and with them."""
    with checking("encoding", encoding, options, plugins) as bench:
        traits = read_traits(bench.plugin, EncodingTraits)
        for constraints in ({}, CONSTRAINTS):
            job = bench.job(method=Pipeline(encoding=bench.plugin), orders="3-5", **constraints)
            space = job.problem().space
            for each in map(space.at, space.orders) if traits.orders == "each" else [space]:
                _Examination(bench.plugin, traits, each).run()


class _Examination:
    def __init__(self, encoding: Encoding, traits: EncodingTraits, space: Any) -> None:
        self._encoding, self._traits, self._space = encoding, traits, space

    def run(self) -> None:
        mothers, fathers = self._make("create", _COUNT), self._make("create", _COUNT, seed=1)
        children, mutants = self._make("cross", mothers, fathers), self._make("mutate", mothers, 0.5)
        for method, genomes in {"create": mothers, "cross": children, "mutate": mutants}.items():
            demand(genomes.shape == mothers.shape, f"`{method}` changes the length of the genomes.")
            self._check_allowed(method, genomes)
        self._check_variation(mothers, children, mutants)
        self._check_orders(np.concatenate([mothers, mutants]))
        alone = [self._candidates(mothers[[row]])[0] for row in range(_COUNT)]
        demand(
            alone == self._candidates(mothers), "What a genome decodes to depends on the rest of the batch."
        )
        self._make("cross", mothers[:1], fathers[:1])
        self._make("mutate", mothers[:1], 1.0)

    def _make(self, method: str, *arguments: Any, seed: int = 0) -> Genomes:
        def make() -> Genomes:
            copies = [each.copy() if isinstance(each, np.ndarray) else each for each in arguments]
            return np.array(
                getattr(self._encoding, method)(self._space, *copies, np.random.default_rng(seed))
            )

        genomes = repeatable(f"`{method}`", make, _ADVICE)
        count = _COUNT if method == "create" else len(arguments[0])
        demand(
            genomes.ndim == 2 and len(genomes) == count and genomes.dtype.kind in "biuf",
            f"`{method}` must return numbers in {count} rows, not {genomes.dtype} {genomes.shape}.",
        )
        return genomes

    def _decode(self, genomes: Genomes) -> Any:
        copy = genomes.copy()
        decoded = self._encoding.decode(self._space, copy)
        demand(same(copy, genomes), "`decode` changes the genomes. Work on a copy.")
        form = "rule" if isinstance(decoded, Rules) else "subset"
        demand(form == self._traits.form, f"Its form is '{self._traits.form}', but it decodes to {form}s.")
        demand(
            len(decoded) == len(genomes),
            f"`decode` made {len(decoded)} candidates of {len(genomes)} genomes.",
        )
        return self._space.batch(decoded)

    def _candidates(self, genomes: Genomes) -> list[Any]:
        def decode() -> list[Any]:
            batch = self._decode(genomes)
            return [self._space.one(batch, row) for row in range(len(batch))]

        return repeatable("`decode`", decode, "A genome must always stand for the same candidate.")

    def _check_allowed(self, method: str, genomes: Genomes) -> None:
        """A few strays only waste their places, since they get an infinite penalty."""
        batch = self._decode(genomes)
        demand(
            (share := self._space.allows(batch, any_order=True).mean()) >= 0.5,
            f"`{method}` ignores the constraints: only {share:.0%} of its candidates have the forced "
            "variables and no clash. Use space.repair, or for rules space.forced and space.without_clashes.",
        )
        demand(
            (share := self._space.allows(batch).mean()) >= 0.5,
            f"`{method}` ignores the orders: only {share:.0%} of its candidates are of space.orders.",
        )

    def _check_variation(self, mothers: Genomes, children: Genomes, mutants: Genomes) -> None:
        before = self._candidates(mothers)
        demand(len(set(before)) > 1, "`create` makes one candidate over and over.")
        demand(
            not same(self._make("cross", mothers, mothers), children),
            "`cross` takes nothing from the fathers.",
        )
        demand(self._candidates(mutants) != before, "`mutate` changes nothing at a rate of 0.5.")
        unchanged = Counter(self._candidates(self._make("mutate", mothers, 0.0))) == Counter(before)
        demand(unchanged, "`mutate` ignores its rate: it changes candidates at a rate of 0.")

    def _check_orders(self, genomes: Genomes) -> None:
        if self._traits.orders == "together":
            demand(
                len(set(map(self._space.order, self._candidates(genomes)))) > 1,
                "It makes only one of space.orders, but is run once for all. Declare orders = 'each'.",
            )
