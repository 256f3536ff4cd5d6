import random
from collections import Counter

import numpy as np
import pytest

import varsel
from tests.support import awkward, brute_force, comparable, papers_penalty, simulated

SUBSET_METHODS = (
    "auto gayou vinterbo genetic exhaustive branch-and-bound forward backward stepwise drees lasso univariate"
)


def test_exhaustive_equals_a_statsmodels_loop():
    table = simulated(100, 6, correlation=0.4)
    result = varsel.select(table, "y", method="exhaustive", orders="1-4", validate="none")
    for model in result.models:
        penalty, variables = brute_force(
            table.columns[:-1], model.order, lambda names: papers_penalty(table, names)
        )
        assert (model.variables, model.proven) == (variables, True)
        assert model.fitness == pytest.approx(penalty, abs=1e-5)
    assert result.selected.fitness == min(model.fitness for model in result.models)
    assert result.record.search.fits == 6 + 15 + 20 + 15


@pytest.mark.parametrize("seed", range(3))
def test_auto_finds_the_optimum_where_it_cannot_enumerate(seed):
    table = simulated(133, 75, (0.8, 0, 0, -0.6), seed=seed, correlation=0.6)
    options = {"orders": 4, "max_correlation": 0.8}
    found, best = varsel.compare(
        table, "y", methods=["auto", "exhaustive"], validate="none", **options
    ).variants
    assert found.models[0].variables == best.models[0].variables
    assert found.fits < best.fits / 5


@pytest.mark.parametrize("method", ["gayou", "vinterbo", "genetic"])
def test_no_model_is_fitted_twice(method):
    seen = Counter()

    def counting(fits):
        seen.update(map(tuple, fits.variables.tolist()))
        return 1 - fits.auc

    result = varsel.select(
        simulated(columns=12), "y", method=method, fitness=counting, orders="2-4", validate="none", jobs=1
    )
    assert set(seen.values()) == {1} and len(seen) > 50
    assert abs(result.record.search.fits - len(seen)) <= 3


def test_elitism_and_both_stopping_rules():
    def trace(**options):
        result = varsel.select(
            simulated(columns=17), "y", method="gayou", orders=4, validate="none", **options
        )
        return result.record.search.generations[0]

    whole = trace()
    assert whole.lowest == sorted(whole.lowest, reverse=True)
    assert whole.mean[-1] < whole.mean[0]
    assert len(whole.lowest) == whole.lowest.index(whole.lowest[-1]) + 1 + 50
    assert len(trace(generations=7).lowest) == 7


@pytest.mark.parametrize("method", ["auto", "gayou", "rules", "exhaustive"])
def test_one_seed_gives_one_result_whatever_the_jobs(method):
    table = awkward(600) if method != "exhaustive" else simulated(300, 14)
    python_state, numpy_state = random.getstate(), np.random.get_state()[1].copy()  # noqa: NPY002
    options = {"method": method, "orders": "1-5", "validate": "3x1", "seed": 5, "generations": 12}
    one, two, three = (comparable(varsel.select(table, "y", jobs=jobs, **options)) for jobs in (1, 2, 3))
    assert one == two == three
    assert random.getstate() == python_state
    assert np.array_equal(np.random.get_state()[1], numpy_state)  # noqa: NPY002


def test_the_order_of_columns_changes_nothing():
    table = awkward()
    first, second = (
        varsel.select(each, "y", method="gayou", validate="none") for each in (table, table.iloc[:, ::-1])
    )
    assert comparable(first) == comparable(second)


@pytest.mark.parametrize("method", [*SUBSET_METHODS.split(), "rules", "engoren"])
def test_every_method_honours_the_constraints(method):
    table = simulated(150, 7, (1.5, 1, 1, 1), correlation=0.3).assign(twin=lambda t: t.x0 + 0.3 * t.x5)
    constraints = {"force": "x6", "at_most_one": "x1,x2,x3", "max_correlation": 0.8}
    result = varsel.select(table, "y", method=method, validate="none", generations=10, **constraints)
    assert result.models
    for model in [*result.models, result.selected]:
        chosen = set(model.variables)
        assert "x6" in chosen and len(chosen & {"x1", "x2", "x3"}) < 2 and not chosen >= {"x0", "twin"}


def test_a_rank_deficient_subset_never_wins():
    table = simulated(120, 2).assign(both=lambda t: t.x0 + t.x1)
    assert [
        model.order for model in varsel.select(table, "y", method="exhaustive", validate="none").models
    ] == [1, 2]


def test_tied_models_are_decided_by_name():
    table = simulated(120, 2, (2,)).assign(a=lambda t: -2 * t.x0)
    assert varsel.select(
        table, "y", method="exhaustive", orders=1, fitness="deviance", validate="none"
    ).models[0].variables == ["a"]
