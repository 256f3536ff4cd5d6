import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit
from scipy.special import logit as log_odds
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

import varsel
from tests.support import awkward, brute_force, logit, simulated, study_of
from varsel.study.metrics import Predictions, assess, overlap_interval
from varsel.study.sample_size import null_log_loss, sample_size
from varsel.study.validation import Scheme, plan_folds


def test_it_equals_a_loop_that_repeats_the_imputation_and_the_search():
    table = simulated(120, 4, (0.7, 0.6, 0.5))
    table.loc[::5, "x0"] = np.nan
    table["y"] = (table.y + table.x0.fillna(0) / 9).rank(method="first").gt(80) * 1  # equal folds
    result = varsel.select(table, "y", method="exhaustive", fitness="deviance", orders=2, validate="4x2")
    aucs, outcomes, risks = [], [], []
    for fold in plan_folds(study_of(table).job.cohort, Scheme(4, 2), seed=0):
        filled = table.fillna(table[fold.train].median())
        train, test = filled[fold.train], filled[~fold.train]
        _, variables = brute_force(table.columns[:-1], 2, lambda names, train=train: -logit(train, names).llf)
        risks.append(logit(train, variables).predict(sm.add_constant(test[variables])))
        outcomes.append(test.y)
        aucs.append(metrics.roc_auc_score(test.y, risks[-1]))
    outcome, risk, validation = np.concatenate(outcomes), np.concatenate(risks), result.validation
    margin = stats.t.ppf(0.975, 7) * np.std(aucs, ddof=1) * np.sqrt(1 / 8 + 1 / 3)

    assert validation.auc == pytest.approx(np.mean(aucs))
    assert validation.auc_interval == pytest.approx((np.mean(aucs) - margin, min(np.mean(aucs) + margin, 1)))
    assert validation.log_loss == pytest.approx(metrics.log_loss(outcome, risk))
    assert validation.brier == pytest.approx(metrics.brier_score_loss(outcome, risk))
    slope = sm.Logit(outcome, sm.add_constant(log_odds(risk))).fit(disp=0).params[1]
    intercept = sm.Logit(outcome, np.ones(len(risk)), offset=log_odds(risk)).fit(disp=0).params[0]
    assert (validation.calibration_slope, validation.calibration_intercept) == pytest.approx(
        (slope, intercept), abs=1e-6
    )


def test_curves_match_their_definitions():
    rng = np.random.default_rng(0)
    scores = rng.normal(-1, 1, 2000)
    outcome, risks = 1.0 * (rng.random(2000) < expit(scores)), expit(scores)
    figures = assess([Predictions(outcome, scores, None, False)])
    assert metrics.auc(*zip(*figures.curves.roc, strict=True)) == pytest.approx(figures.auc, abs=0.003)
    threshold, benefit, _ = figures.curves.decision[19]
    assert benefit == pytest.approx(
        ((risks >= threshold) * (outcome - (1 - outcome) * 0.25)).mean(), abs=1e-5
    )
    lowest, members = (
        figures.curves.calibration[0],
        np.argsort(risks)[: figures.curves.calibration[0].patients],
    )
    assert (lowest.value, lowest.observed) == pytest.approx((risks[members].mean(), outcome[members].mean()))
    assert lowest.interval == pytest.approx(
        proportion_confint(outcome[members].sum(), len(members), method="wilson")
    )
    assert sum(each.patients for each in figures.curves.calibration) == 2000


def test_identical_variants_do_not_differ():
    assert overlap_interval([0.0] * 10, [1] * 10, 10) == (0, (0, 0), 1)


def test_noise_is_not_flattered():
    results = [varsel.select(simulated(133, 40, (), seed=seed), "y", orders="1-3") for seed in range(8)]
    assert np.mean([result.models[-1].auc for result in results]) > 0.68
    assert np.mean([result.validation.auc for result in results]) == pytest.approx(0.5, abs=0.04)
    empty = [result for result in results if result.selected.order == 0]
    assert len(empty) >= 6
    assert empty[0].validation.calibration_slope is None and empty[0].selected.variables == []
    assert empty[0].predict(simulated(3, 40)) == pytest.approx(empty[0].record.data.events / 133)


def test_auto_shrinks_its_formula_but_not_its_odds_ratios():
    table = simulated(150, 12)
    result = varsel.select(table, "y", orders="1-4")
    formula, fit = result.selected.formula, logit(table, result.selected.variables)
    assert {"x0", "x1"} <= set(result.selected.variables) and 0.3 < formula.shrinkage < 1
    assert [term.coefficient for term in formula.terms] == pytest.approx(
        list(formula.shrinkage * fit.params.iloc[1:])
    )
    assert result.selected.coefficients["x0"].interval == pytest.approx(
        tuple(np.exp(fit.conf_int().loc["x0"]))
    )
    assert result.predict(table).mean() == pytest.approx(table.y.mean())
    assert result.selected.held_out_loss == min(model.held_out_loss for model in result.models)


def test_validate_never_changes_the_selected_model():
    table = simulated(100, 6, (0.7, 0.5, 0.4))
    first, *others = (
        varsel.select(table, "y", validate=scheme).selected for scheme in ("default", "none", "3x2")
    )
    assert all(other == first for other in others)


def test_groups_stop_a_patients_twin_rows_from_leaking():
    patients = simulated(50, 30, (), seed=2, intercept=0).assign(person=np.arange(50) * 1.5)
    table, options = pd.concat([patients] * 4), {"method": "forward", "orders": "1-8", "validate": "5x2"}
    assert varsel.select(table, "y", exclude="person", **options).validation.auc > 0.7
    assert varsel.select(table, "y", group="person", **options).validation.auc < 0.62


@pytest.mark.parametrize(
    "method", ["auto", "gayou", "drees", "lasso", "vinterbo", "rules", "engoren", "backward"]
)
def test_a_fold_that_loses_a_rare_level_does_not_fail(method):
    table = awkward(60).assign(rare=lambda t: (t.index == 0) * 1)
    table.loc[1, "stage"], table.loc[2, "stage"] = "0", "IV"  # the reference level, and another
    result = varsel.select(
        table, "y", method=method, force="stage,rare", orders="2-3", generations=3, validate="3x1"
    )
    assert np.isfinite(result.validation.log_loss) and {"stage", "rare"} <= set(result.selected.variables)


def test_stability_credits_a_family_that_its_members_split():
    table = simulated(400, 6, (1.2,))
    table["x1"] = table.x0 + 0.02 * np.random.default_rng(1).normal(size=400)
    result = varsel.select(table, "y", orders=1)
    [family] = result.record.resampling.families
    assert set(family.variables) == {"x0", "x1"} and family.share == 1
    assert (
        result.stability["x0"] + result.stability["x1"] == pytest.approx(1)
        and max(result.stability.values()) < 1
    )
    assert [{*rival.variables, *result.selected.variables} for rival in result.record.near_ties] == [
        {"x0", "x1"}
    ]


def test_rileys_worked_example():
    """24 parameters, a prevalence of 0.174 and a Cox-Snell R² of 0.288, as in the manual of pmsampsize."""
    size = sample_size(1000, 174, 24, 24, null_log_loss(0.174) + np.log(1 - 0.288) / 2)
    assert (size.for_shrinkage, size.for_optimism, size.for_overall_risk, size.needed) == (623, 662, 221, 662)


def test_effects_match_a_chi_square_test():
    table = simulated(200, 2)
    [effect] = varsel.select(
        table, "y", method="forward", force="x0", orders=1, validate="none"
    ).record.effects
    above = table.x0 >= float(effect.split[1].label.removeprefix(">= "))
    assert [side.observed for side in effect.split] == pytest.approx(
        [table.y[~above].mean(), table.y[above].mean()]
    )
    assert effect.p == pytest.approx(
        stats.chi2_contingency(pd.crosstab(above, table.y), correction=False).pvalue
    )


def test_a_tiny_centre_does_not_sway_the_auc():
    table = simulated(400, 2, seed=1).assign(centre=np.repeat(list("abcdefg"), [128, 128, 128, 4, 4, 4, 4]))
    table.loc[384:, "y"] = (table.x0 - table.x1)[384:].groupby(table.centre).rank().le(2) * 1  # all wrong
    result = varsel.select(table, "y", method="forward", group="centre")
    assert result.validation.auc == pytest.approx(result.selected.auc, abs=0.03)


@pytest.mark.parametrize("centres", [2, 5])
def test_centres_of_cases_and_centres_of_controls(centres):
    table = simulated(200, 3, (1.5,)).assign(centre=lambda t: 10 * t.y + t.index % centres)
    result = varsel.select(table, "y", method="forward", group="centre")
    assert result.validation.folds == centres and result.stability["x0"] == 1
    assert result.validation.auc == pytest.approx(result.selected.auc, abs=0.04)


def test_a_few_patients_with_many_rows_each_do_not_make_noise_a_finding():
    def order(seed):
        patients = simulated(16, 6, (), seed=seed).assign(y=np.arange(16) % 2, person=np.arange(16))
        rows = pd.concat([patients] * 8, ignore_index=True)
        rows.iloc[:, :6] += np.random.default_rng(seed).normal(0, 0.05, (128, 6))
        return varsel.select(rows, "y", group="person", orders="1-2", validate="none").selected.order

    assert sum(order(seed) == 0 for seed in range(8)) >= 6
