import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit as log_odds
from scipy.stats import spearmanr

import varsel
from tests.support import awkward, logit, papers_penalty, simulated


def select(table, method, **options):
    return varsel.select(table, "y", method=method, validate="none", **options)


@given(
    st.integers(0, 10**6),
    st.sampled_from([40, 90]),
    st.sampled_from(["deviance", "aic", "aicc", "bic", "aic=1,bic=0.5"]),
    st.sampled_from([None, "2-4", "5", "1,3,6"]),
    st.sampled_from([{}, {"force": "stage"}, {"at_most_one": "x*"}, {"max_correlation": 0.7, "force": "x1"}]),
)
def test_branch_and_bound_equals_exhaustive(seed, rows, fitness, orders, constraints):
    extra = simulated(rows, 4, seed=seed + 1).drop(columns="y").add_prefix("other_")
    table = pd.concat([awkward(rows, seed), extra], axis=1).assign(first=lambda t: 1 * (t.stage == "I"))
    ours, theirs = (
        select(table, method, fitness=fitness, orders=orders, min_events=2, **constraints)
        for method in ("branch-and-bound", "exhaustive")
    )
    assert [model.fitness for model in ours.models] == pytest.approx(
        [model.fitness for model in theirs.models], abs=1e-6
    )
    assert ours.selected.fitness == pytest.approx(theirs.selected.fitness, abs=1e-6)
    assert all(model.proven for model in ours.models)


@pytest.mark.parametrize("seed", range(4))
def test_branch_and_bound_proves_the_overall_optimum_with_a_fraction_of_the_fits(seed):
    table = simulated(200, 18, (0.6, -0.6, 0.4, 0.3), seed=seed, correlation=0.8)
    ours = select(table, "branch-and-bound", options={"branch-and-bound": {"effort": 0}})
    theirs = select(table, "exhaustive", fitness="aic")
    assert ours.selected.variables == theirs.selected.variables and ours.selected.proven
    assert not all(model.proven for model in ours.models)
    assert ours.record.search.fits < theirs.record.search.fits / 10


def test_branch_and_bound_refuses_what_it_cannot_bound():
    with pytest.raises(varsel.InputError, match="cannot bound 'auc'"):
        select(simulated(), "branch-and-bound", fitness="aic,auc")


@pytest.mark.parametrize("method", ["forward", "backward"])
def test_sequential_searches_follow_a_statsmodels_loop(method):
    table = simulated(150, 6, (1, -0.8, 0.4), correlation=0.5)
    names = set(table.columns[:-1])
    path = [set() if method == "forward" else names]
    for _ in range(6 if method == "forward" else 5):
        moves = [path[-1] ^ {name} for name in (names - path[-1] if method == "forward" else path[-1])]
        path.append(min(moves, key=lambda move: logit(table, sorted(move)).aic))
    assert [set(model.variables) for model in select(table, method).models] == sorted(
        filter(None, path), key=len
    )


def test_stepwise_ends_where_no_single_move_helps():
    table = simulated(150, 7, (1, -0.8, 0.4), correlation=0.7)
    for start in ("full", "empty"):
        chosen = select(table, "stepwise", options={"stepwise": {"start": start}}).selected
        assert chosen.fitness == pytest.approx(logit(table, chosen.variables).aic)
        assert all(
            logit(table, sorted({*chosen.variables} ^ {name})).aic > chosen.fitness
            for name in table.columns[:-1]
        )


def test_backward_drops_a_redundant_flag_rather_than_its_factor_and_refuses_wide_tables():
    table = awkward(200).assign(first=lambda t: 1 * (t.stage == "I"))
    assert {"stage", "first"} & set(select(table, "backward").models[-1].variables) == {"stage"}
    with pytest.raises(varsel.InputError, match="too many"):
        select(simulated(60, 80), "backward")


def test_univariate_keeps_what_is_significant_alone():
    table = simulated(200, 10, (1, -0.8, 0.5), correlation=0.5)
    expected = [name for name in table.columns[:-1] if logit(table, [name]).pvalues[name] < 0.05]
    assert select(table, "univariate").selected.variables == expected


def test_lasso_predicts_with_coefficients_that_meet_its_optimality_conditions():
    table = simulated(400, 12, (1, -0.8, 0.5)).assign(x0=lambda t: 50 + 1000 * t.x0)
    result = select(table, "lasso")
    columns = table.drop(columns="y")
    gradient = ((columns - columns.mean()) / columns.std(ddof=0)).T @ (table.y - result.predict(table))
    active = gradient[result.selected.variables].abs()
    assert {"x0", "x1", "x2"} <= set(active.index) and active.min() > 1
    np.testing.assert_allclose(active, active.mean(), rtol=0.02)
    assert gradient.abs().max() == active.max()


def leave_one_out(table, choose):
    risks = []
    for row in table.index:
        variables = choose(table.drop(row))
        risks.append(logit(table.drop(row), variables).params @ [1, *table.loc[row, variables]])
    return spearmanr(risks, table.y).statistic


def test_drees_ranks_orders_by_held_out_spearman():
    table = simulated(50, 3, (0.7, 0.7))
    correlation = leave_one_out(
        table, lambda rest: [max(table.columns[:-1], key=lambda x: logit(rest, [x]).llf)]
    )
    result = select(table, "drees")
    assert result.models[0].ranking == pytest.approx(1 - correlation)
    assert result.selected.ranking == min(model.ranking for model in result.models)


def test_gayou_ranks_orders_by_leave_one_out():
    table = simulated(60, 4)
    result = select(table, "gayou", orders="1-3", fitness="auc=1,pvalue=0.5")
    for model in result.models:
        theta = papers_penalty(table, model.variables) - 1 + model.auc
        expected = 1 - leave_one_out(table, lambda _, model=model: model.variables) + 0.5 * theta
        assert model.ranking == pytest.approx(expected, abs=1e-5)
    assert result.selected.ranking == min(model.ranking for model in result.models)
    assert log_odds(result.predict(table)) == pytest.approx(
        logit(table, result.selected.variables).fittedvalues
    )


def test_leave_one_out_gives_way_to_ten_folds_on_large_cohorts():
    assert any("ten folds" in notice for notice in select(simulated(2100, 3), "gayou", generations=2).notices)


def test_lasso_may_choose_no_variable_or_be_held_to_many():
    assert 0 in [select(simulated(150, 10, (), seed=seed), "lasso").selected.order for seed in range(4, 10)]
    assert select(simulated(150, 12), "lasso", orders="9-12").selected.order >= 9
