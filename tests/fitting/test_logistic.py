"""The kernel against statsmodels, firthmodels, scikit-learn and linear programming."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from firthmodels import FirthLogisticRegression
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from scipy.optimize import linprog
from scipy.special import expit
from sklearn.metrics import log_loss, roc_auc_score

from tests.support import awkward, logit, search_of, simulated
from varsel.fitting import wald
from varsel.fitting.design import Design
from varsel.fitting.fits import Labels
from varsel.fitting.logistic import LogisticFits

KINDS = {
    "normal": lambda rng, rows: rng.normal(size=(1, rows)),
    "skewed": lambda rng, rows: rng.lognormal(0, 1.5, (1, rows)),
    "ties": lambda rng, rows: rng.integers(4, size=(1, rows)) * 1.0,
    "rare": lambda rng, rows: (rng.permutation(rows) < rng.integers(1, 7))[None] * 1.0,
    "factor": lambda rng, rows: (
        (rng.choice(4, rows, p=[0.1, 0.5, 0.3, 0.1]) == np.arange(1, 4)[:, None]) * 1.0
    ),
}
seeds = st.integers(0, 2**32 - 1)
kinds = st.lists(st.sampled_from(sorted(KINDS)), min_size=1, max_size=7)


def draw(seed, rows, kinds):
    rng = np.random.default_rng(seed)
    blocks = [KINDS[kind](rng, rows) for kind in kinds]
    matrix = np.vstack([np.ones(rows), *blocks]).T
    outcome = 1.0 * (
        rng.random(rows) < expit(-0.7 + matrix[:, 1:].clip(-3, 3) @ rng.normal(0, 0.5, matrix.shape[1] - 1))
    )
    assume(3 <= outcome.sum() <= rows - 3 and np.linalg.matrix_rank(matrix) == matrix.shape[1])
    return matrix, np.array([len(block) for block in blocks]), outcome


def fit_all(matrix, sizes, outcome):
    design = Design.build(matrix.T[1:], sizes, outcome, np.arange(len(outcome)))
    return LogisticFits(design, np.arange(len(sizes), dtype=np.int32)[None], Labels(()))


def separable(matrix, outcome):
    """Konis's linear programme."""
    signed = matrix * (2 * outcome - 1)[:, None]
    return -linprog(-signed.sum(axis=0), A_ub=-signed, b_ub=np.zeros(len(signed)), bounds=(-1, 1)).fun > 1e-6


@given(
    seeds, st.sampled_from([45, 133, 257, 700]), kinds, st.lists(st.integers(-6, 9), min_size=21, max_size=21)
)
def test_matches_statsmodels_at_every_scale(seed, rows, kinds, powers):
    matrix, sizes, outcome = draw(seed, rows, kinds)
    assume(not separable(matrix, outcome))
    scales = 10.0 ** np.array([0, *powers[: matrix.shape[1] - 1]])
    fits = fit_all(matrix * scales, sizes, outcome)
    theirs = sm.Logit(outcome, matrix).fit(disp=0, use_t=True, maxiter=200)

    assert not fits.separated[0] and fits.usable[0]
    np.testing.assert_allclose(fits.coefficients[0] * scales, theirs.params, rtol=1e-6, atol=1e-6)
    np.testing.assert_allclose(fits.standard_errors[0] * scales, theirs.bse, rtol=1e-6)
    np.testing.assert_allclose(fits.probabilities[0], theirs.predict()[fits.rows], atol=1e-8)
    assert fits.deviance[0] == pytest.approx(-2 * theirs.llf, abs=1e-7)
    for place, (stop, size) in enumerate(zip(1 + sizes.cumsum(), sizes, strict=True)):
        joint = theirs.wald_test(np.eye(matrix.shape[1])[stop - size : stop], use_f=True, scalar=True)
        assert fits.p_values[0, place] == pytest.approx(joint.pvalue, abs=1e-6)


@given(seeds, st.sampled_from([30, 133, 600, 3000]), kinds)
def test_auc_matches_scikit_learn_and_equal_patients_tie(seed, rows, kinds):
    matrix, sizes, outcome = draw(seed, rows, kinds)
    fits = fit_all(matrix, sizes, outcome)
    distinct, which = np.unique(matrix, axis=0, return_inverse=True)
    scores = distinct @ fits.coefficients[0]
    assume(np.diff(np.sort(scores)).min() > 1e-9)
    assert fits.auc[0] == pytest.approx(roc_auc_score(outcome, scores[which.ravel()]), abs=1e-12)


@given(seeds, st.sampled_from([20, 40, 133]), kinds)
def test_separation_agrees_with_linear_programming(seed, rows, kinds):
    matrix, sizes, outcome = draw(seed, rows, kinds)
    assert fit_all(matrix, sizes, outcome).separated[0] == separable(matrix, outcome)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")  # it stops at rounding error
@given(seeds, st.sampled_from([60, 133, 400]), kinds, st.booleans())
def test_separated_models_get_firths_fit_and_the_limiting_deviance(seed, rows, kinds, deviance_first):
    matrix, sizes, outcome = draw(seed, rows, [*kinds[:3], "rare"])
    flagged = matrix[:, -1] == 1
    outcome[flagged] = 1
    assume(not separable(matrix[~flagged, :-1], outcome[~flagged]))
    assume(np.linalg.matrix_rank(matrix[~flagged, :-1]) == matrix.shape[1] - 1)
    fits = fit_all(matrix, sizes, outcome)
    _ = fits.deviance if deviance_first else fits.p_values
    theirs = FirthLogisticRegression(
        backend="numpy", fit_intercept=False, max_iter=999, gtol=1e-10, xtol=1e-10
    )
    theirs.fit(matrix, outcome)

    assert fits.separated[0]
    np.testing.assert_allclose(fits.coefficients[0], theirs.coef_, rtol=1e-6, atol=1e-6)
    np.testing.assert_allclose(fits.standard_errors[0], theirs.bse_, rtol=1e-6)
    limit = sm.Logit(outcome[~flagged], matrix[~flagged, :-1]).fit(disp=0, maxiter=200)
    assert fits.deviance[0] == pytest.approx(-2 * limit.llf, abs=1e-6)


@given(
    st.floats(1e-6, 300), st.integers(1, 9), st.sampled_from([1, 2, 5, 19, 59, 60, 61, 130, 40_000, 10**6])
)
def test_wald_tails_match_scipy(statistic, size, freedom):
    out = wald.p_values(np.array([[statistic]]), np.array([[size]]), np.array([freedom]))
    expected = stats.f.sf(statistic / size, size, freedom)
    assert out[0, 0] == pytest.approx(expected, abs=1e-8)
    assert out[0, 0] == pytest.approx(expected, rel=0.01)


def test_complete_separation_has_a_deviance_of_zero_and_finite_estimates():
    table = simulated(60, 2)
    table["y"] = (table.x0 + table.x1 > 0) * 1
    fits = search_of(table).fit([(0, 1)])
    assert fits.separated[0] and fits.deviance[0] < 1e-6
    assert np.isfinite(fits.coefficients).all() and (fits.p_values < 0.05).all()


def test_a_far_outlier_is_not_taken_for_separation():
    table = simulated(200, 2)
    table.loc[table.y.idxmax(), "x0"] = 999_999
    fits = search_of(table).fit([(0, 1)])
    assert not fits.separated[0]
    np.testing.assert_allclose(
        fits.coefficients[0], logit(table[table.x0 < 99], ["x0", "x1"]).params, rtol=1e-6
    )


def test_a_collinear_subset_is_unusable_and_keeps_the_deviance_of_its_span():
    table = simulated(100, 2).assign(x2=lambda t: 1e6 * t.x0 - 3 * t.x1 + 7)
    search = search_of(table)
    fits = search.fit([(0, 1, 2), (0, 1)])
    assert fits.usable.tolist() == [False, True]
    assert fits.deviance[0] == pytest.approx(fits.deviance[1])
    assert search.score([(0, 1, 2)])[0] == np.inf


def test_a_fit_does_not_depend_on_its_batch():
    search = search_of(awkward().assign(rare=lambda t: t.y * (t.index < 20)), method="exhaustive")
    subsets = search.space.sample(50, 3, np.random.default_rng(0))
    together = search.fit(subsets)
    assert together.separated.any() and not together.separated.all()
    for row in range(len(subsets)):
        alone = search.fit(subsets[[row]])
        for name in ("p_values", "auc", "deviance", "probabilities"):
            assert np.array_equal(getattr(alone, name)[0], getattr(together, name)[row])


def test_a_wide_table_gives_the_same_fit_as_a_narrow_one():
    table = simulated(80, 300)
    wide, narrow = (search_of(each).fit([(0, 1, 2)]) for each in (table, table[["x0", "x1", "x2", "y"]]))
    np.testing.assert_allclose(wide.coefficients, narrow.coefficients, atol=1e-12)


def test_refit_scores_the_other_patients():
    table = simulated(150, 4)
    fits = search_of(table).fit([(0, 3), (1, 2)])
    train = fits.rows % 3 > 0
    held_out = fits.refit(train)
    theirs = logit(table.iloc[fits.rows[train]], ["x1", "x2"])
    others = table.iloc[held_out.rows]
    risks = theirs.predict(pd.DataFrame({"Intercept": 1.0, "x1": others.x1, "x2": others.x2}))
    np.testing.assert_allclose(held_out.probabilities[1], risks, atol=1e-8)
    assert held_out.auc[1] == pytest.approx(roc_auc_score(others.y, risks))
    assert held_out.deviance[1] == pytest.approx(2 * log_loss(others.y, risks, normalize=False))
    assert held_out.variables.tolist() == [[0, 3], [1, 2]]


def test_a_pickled_design_gives_the_same_bits():
    problem, subsets = search_of(awkward()).problem, np.array([[0, 2, 3]], np.int32)
    design = pickle.loads(pickle.dumps(problem.patients))
    assert np.array_equal(
        LogisticFits(design, subsets, problem.labels).p_values, problem.fit(subsets).p_values
    )


def test_a_wide_factor_beside_a_narrow_separated_model():
    table = simulated(900, 1, (1,)).assign(site=np.arange(900) % 36, flag=lambda t: t.y * (t.index < 20))
    search = search_of(table, categorical="site")
    flag, site, x0 = range(3)
    together = search.fit([(site, x0), (flag, x0)])
    assert together.separated.tolist() == [False, True]
    assert np.array_equal(together.p_values[1], search.fit([(flag, x0)]).p_values[0])
    assert together.deviance[0] == pytest.approx(-2 * logit(table.astype({"site": str}), ["site", "x0"]).llf)
