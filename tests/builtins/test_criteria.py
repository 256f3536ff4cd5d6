import numpy as np
import pytest
from scipy.special import ndtr
from scipy.stats import spearmanr
from sklearn import metrics

from tests.support import awkward, logit, search_of
from varsel_builtins.criteria import CRITERIA
from varsel_builtins.criteria.parsimony import PValue


def grid_auc(outcome, risks):
    points = [
        ((risks[outcome == 0] > cut).mean(), (risks[outcome == 1] > cut).mean()) for cut in np.arange(11) / 10
    ]
    return metrics.auc(*zip(*points, strict=True))


EXPECTED = {
    "auc": lambda fit, y, risks: 1 - metrics.roc_auc_score(y, risks),
    "auc-grid": lambda fit, y, risks: 1 - grid_auc(y, risks),
    "spearman": lambda fit, y, risks: 1 - spearmanr(y, risks).statistic,
    "deviance": lambda fit, y, risks: -2 * fit.llf,
    "aic": lambda fit, y, risks: fit.aic,
    "aicc": lambda fit, y, risks: fit.aic + 2 * (k := len(fit.params)) * (k + 1) / (len(y) - k - 1),
    "bic": lambda fit, y, risks: fit.bic,
    "brier": lambda fit, y, risks: metrics.brier_score_loss(y, risks),
    "accuracy": lambda fit, y, risks: 1 - metrics.accuracy_score(y, risks >= 0.5),
    "balanced-accuracy": lambda fit, y, risks: 1 - metrics.balanced_accuracy_score(y, risks >= 0.5),
}


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize("variables", [["x0", "x1"], ["count", "stage"]])
def test_matches_the_libraries(name, variables):
    table = awkward(150)
    search, fit = search_of(table), logit(table, variables)
    fits = search.fit([[search.space.names.index(variable) for variable in variables]])
    assert CRITERIA[name](fits)[0] == pytest.approx(
        EXPECTED[name](fit, table.y.to_numpy(), fit.predict().round(12))
    )


def test_pvalue_is_the_papers_theta():
    table = awkward(150)
    search = search_of(table)
    fits = search.fit([[search.space.names.index(name) for name in ("x0", "x1", "x3")]])
    p_values = logit(table, ["x0", "x1", "x3"]).pvalues.iloc[1:]
    assert PValue()(fits)[0] == pytest.approx(ndtr(50 * (p_values - 0.1)).mean(), abs=1e-5)


def test_holdout_auc_keeps_groups_together_and_scores_the_rest():
    table = awkward(180).assign(centre=np.arange(180) % 9)
    search = search_of(table, group="centre")
    fits = search.fit([[search.space.names.index("x0")]])
    held_out = table.iloc[fits.rows[fits.folds(3) == 0]]
    assert len(held_out) == 60 and held_out.centre.nunique() == 3
    sign = np.sign(logit(table.drop(held_out.index), ["x0"]).params["x0"])
    assert CRITERIA["holdout-auc"]()(fits)[0] == pytest.approx(
        1 - metrics.roc_auc_score(held_out.y, sign * held_out.x0)
    )


@pytest.mark.parametrize(
    ("p_values", "auc", "penalty"),
    [
        ([0.048, 0.074], 0.670, 0.381),
        ([0.049, 0.066, 0.143], 0.657, 0.687),
        ([0.063, 0.092, 0.200], 0.644, 0.817),
        ([0.015, 0.077, 0.114, 0.183], 0.693, 0.776),
        ([0.019, 0.075, 0.104, 0.210, 0.500], 0.699, 0.835),
    ],
)
def test_table_1_of_gayou_within_its_rounding(p_values, auc, penalty):
    low, high = (1 - auc + error + PValue().theta(np.array([p_values]) + error)[0] for error in (-5e-4, 5e-4))
    assert low - 5e-4 <= penalty <= high + 5e-4


@pytest.mark.parametrize(
    ("p_values", "auc", "computed"),
    [
        ([0.032, 0.006, 0.104, 0.380, 0.367, 0.179], 0.725, 0.872),
        ([0.022, 0.085, 0.140, 0.088, 0.250, 0.614], 0.707, 0.873),
        ([0.051, 0.080, 0.116, 0.490, 0.310, 0.550], 0.695, 0.964),
    ],
)
def test_table_1_at_order_6_gives_other_penalties_than_it_prints(p_values, auc, computed):
    assert 1 - auc + PValue().theta(np.array([p_values]))[0] == pytest.approx(computed, abs=1e-3)
