import random
import threading
import time
from dataclasses import replace

import numpy as np
import pytest

import varsel
from varsel import Path, Pipeline, testing, traits
from varsel.plugin.registry import Registry
from varsel_builtins.encodings import Mask, ShortRule, Subset
from varsel_builtins.selectors import Tournament

BUILT_IN = [(entry.kind, entry.name) for entry in Registry().entries if entry.origin == "varsel"]


@pytest.mark.parametrize(("kind", "name"), BUILT_IN)
def test_every_built_in_passes(kind, name):
    assert getattr(testing, f"check_{kind}")(name) is None


def test_options_reach_the_plugin():
    assert testing.check_encoding("rule", {"evolve_cuts": True, "ranges": 4}) is None
    with pytest.raises(testing.ContractError, match="Everyone survives"):
        testing.check_selector("truncation", {"survival": 1})
    with pytest.raises(varsel.InputError, match="no option 'survivl'"):
        testing.check_selector("truncation", {"survivl": 1})


def test_a_cost_that_ignores_the_fit_passes():
    costs = np.array([5, 1, 3, 2, 1, 4, 9, 1, 2, 0])
    assert (
        testing.check_criterion(traits(prices_size=True)(lambda fits: costs[fits.variables].sum(axis=1)))
        is None
    )


class Scratch:
    def __call__(self, fits):
        self.last = fits.deviance
        if threading.current_thread() is not threading.main_thread():
            time.sleep(0.01)
        return np.resize(self.last, len(fits))


class Locked:
    def __init__(self):
        self.lock = threading.Lock()

    def __call__(self, fits):
        return fits.deviance


def global_numbers(count):
    return np.random.random(count)  # noqa: NPY002


def deviance(**declared):
    return traits(**declared)(lambda fits: fits.deviance)


BROKEN_CRITERIA = {
    "must be callable": 3,
    "ZeroDivisionError": lambda fits: 1 / 0,
    "returned shape": lambda fits: fits.probabilities,
    "returned NaN for the model of rare": lambda fits: np.where(fits.separated, np.nan, fits.deviance),
    "rules every subset out": lambda fits: np.full(len(fits), np.inf),
    "rest of the batch": lambda fits: fits.deviance / fits.deviance.max(),
    "global random state": lambda fits: fits.deviance + 0 * global_numbers(len(fits)),
    "two answers": lambda fits: np.random.default_rng().random(len(fits)),
    "several threads": Scratch,
    "cannot be pickled": Locked,
    "read-only": lambda fits: fits.variables.fill(0) or fits.deviance,
    "lower is better": lambda fits: fits.auc,
    "IndexError": lambda fits: fits.p_values[:, fits.order[0] - 1],  # a rule has one p-value
    "reads probabilities": traits(patientwise=False)(
        lambda fits: fits.refit(fits.folds(2) == 0).probabilities.mean(axis=1)
    ),
    "declares prices_size": deviance(prices_size=True),
    "not the deviance plus": deviance(size_term=lambda k, n: 2 * k),
    "size_term falls": deviance(size_term=lambda k, n: -k),
    "must be a tuple": deviance(forms="subset"),
    "nothing to score": deviance(forms=("subset",), outcomes=("continuous",)),
}


def altered(base, **members):
    return type("Altered", (base,), members)


def clear_first(self, space, genomes):
    decoded = genomes.copy()
    genomes[0] = 0
    return decoded


def unconstrained(self, space, count, rng):
    return rng.random((count, len(space.names))).argsort(axis=1)[:, : space.orders[0]]


BROKEN_ENCODINGS = {
    "must have the methods": object(),
    "`create` ignores the constraints": altered(Subset, create=unconstrained),
    "`mutate` ignores the constraints": altered(
        Subset,
        mutate=lambda s, space, parents, rate, rng: (
            unconstrained(s, space, len(parents), rng) if rate else parents
        ),
    ),
    "`create` ignores the orders": altered(
        Subset, create=lambda s, space, count, rng: space.sample(count, 2, rng)
    ),
    "`cross` must return numbers in 61 rows": altered(
        Subset, cross=lambda s, space, m, f, rng: np.vstack([m, f])
    ),
    "nothing from the fathers": altered(Subset, cross=lambda s, space, m, f, rng: m),
    "`mutate` changes nothing": altered(Subset, mutate=lambda s, space, parents, rate, rng: parents),
    "ignores its rate": altered(
        Subset, mutate=lambda s, space, p, rate, rng: Subset().mutate(space, p, 0.3, rng)
    ),
    "`cross` uses the global random": altered(
        Subset, cross=lambda s, space, m, f, rng: random.choice([m, f])
    ),
    "`create` gave two answers": altered(
        Mask, create=lambda s, space, count, rng: Mask().create(space, count, np.random.default_rng())
    ),
    "`decode` changes the genomes": altered(Subset, decode=clear_first),
    "rest of the batch": altered(Subset, decode=lambda s, space, genomes: genomes[::-1]),
    "Declare orders = 'each'": altered(Subset, orders="together"),
    "holds a variable twice": altered(Subset, decode=lambda s, space, genomes: np.hstack([genomes, genomes])),
    "form is 'rule', but it decodes to subsets": altered(ShortRule, decode=lambda s, space, genomes: genomes),
    "form = 'rules', but it must be one of": altered(ShortRule, form="rules"),
}


def parents(pick):
    return altered(Tournament, parents=lambda self, generation, count: pick(generation, count))


def by_wheel(generation, count):
    fitness = 1 / generation.penalties
    return generation.rng.choice(len(fitness), count, p=fitness / fitness.sum())


BROKEN_SELECTORS = {
    "Asked for 8 parents, it returned 4": parents(lambda g, count: g.ranking[:count]),
    "whole numbers from 0 to 3": parents(lambda g, count: np.full(count, 4)),
    "`survivors` must return a flat array": altered(Tournament, survivors=lambda s, g: g.penalties < 0.5),
    "favours high penalties": parents(lambda g, count: g.rng.choice(g.ranking[-2:], count)),
    "Shuffle them": parents(lambda g, count: g.ranking[np.sort(g.rng.integers(3, size=count))]),
    "global random state": parents(lambda g, count: (global_numbers(count) * 4).astype(int)),
    "changes the generation's arrays": parents(lambda g, count: g.penalties.sort() or np.zeros(count, int)),
    "It raised ValueError": parents(by_wheel),  # penalties may be negative, or infinite
}


def boastful(search):
    search.score(search.space.sample(1, 3, search.rng))
    search.prove(3)


def unchecked(search):
    search.score_allowed(np.array([[0, 1, 2]], np.int32))


def shuffling(search):
    random.random()
    varsel.enumerate_orders(search)


BROKEN_BASELINES = {
    "It chose the model of dose, age, stage, which ignores": lambda search: Path([], (0, 1, 2)),
    "It reports the model of dose, age, stage": unchecked,
    "found no model": lambda search: Path([(0, 1, 2)]),
    "of order 6": lambda search: Path([], (0, 1, 2, 3, 4, 5)),
    "returns a varsel.Path or None": lambda search: [0, 1],
    "order 3 proven": boastful,
    "global random state": shuffling,
    "two answers": lambda search: Path(search.space.sample(20, 4, np.random.default_rng())),
    "Unknown criterion 'aicx'": traits(fitness="aicx")(lambda search: None),
}

SOUND = Pipeline(population=10)
BROKEN_PIPELINES = {
    "must be a varsel.Pipeline": {"encoding": "mask"},
    "Option 'mutation_rate'": replace(SOUND, mutation_rate=10),
    "Unknown selector 'tournement'": replace(SOUND, selector="tournement"),
    "no option 'slop'": replace(SOUND, options={"pvalue": {"slop": 1}}),
    "does not suit a binary outcome": replace(SOUND, fitness="absolute-error"),
    "`choose` returned 40": replace(SOUND, choose=lambda search: 40),
    "global random state": replace(SOUND, choose=lambda search: random.choice([*search.best])),
}

BROKEN = {
    "criterion": BROKEN_CRITERIA,
    "encoding": BROKEN_ENCODINGS,
    "selector": BROKEN_SELECTORS,
    "baseline": BROKEN_BASELINES,
    "pipeline": BROKEN_PIPELINES,
}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(("kind", "fault"), [(kind, fault) for kind in BROKEN for fault in BROKEN[kind]])
def test_a_broken_plugin_is_told_its_fault(kind, fault):
    with pytest.raises(testing.ContractError, match=f"The {kind} '.*' breaks its contract") as caught:
        getattr(testing, f"check_{kind}")(BROKEN[kind][fault])
    assert fault in str(caught.value)
