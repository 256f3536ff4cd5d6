import pickle
import subprocess
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import varsel
from tests.features import mixed, numbers
from varsel import GeneticSelector, InputError, RuleClassifier, SelectionClassifier

KINDS = [GeneticSelector, SelectionClassifier, RuleClassifier]


def chosen(estimator):
    return estimator.feature_names_in_[estimator.support_].tolist()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", KINDS)
def test_scikit_learns_checks_pass(kind):
    outcomes = estimator_checks.check_estimator(kind(), on_skip=None)
    assert {each["check_name"] for each in outcomes if each["status"] != "passed"} <= {
        "check_array_api_input"
    }
    estimator_checks.check_dataframe_column_names_consistency(kind.__name__, kind())


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_set_output_transform_polars,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
    ],
)
def test_the_selector_passes_the_checks_on_frames(check):
    assert check("GeneticSelector", GeneticSelector()) is None


def test_the_selector_finds_the_subset_with_the_least_aic():
    X, y = numbers()
    subsets = [list(each) for order in range(1, 6) for each in combinations(X, order)]
    best = min(subsets, key=lambda names: sm.Logit(y, sm.add_constant(X[names])).fit(disp=0).aic)
    selector = GeneticSelector().fit(X, y)
    assert selector.get_feature_names_out().tolist() == best == selector.result_.selected.variables
    np.testing.assert_array_equal(selector.transform(X), X[best])


@pytest.mark.parametrize("method", ["genetic", "auto"])
def test_the_selector_keeps_a_feature_even_when_none_helps(method):
    X = np.repeat(np.random.default_rng(0).normal(size=(30, 3)), 2, axis=0)
    selector = GeneticSelector(method=method).fit(X, [0, 1] * 30)
    assert selector.result_.selected.order == 0
    assert selector.transform(X).shape == (60, 1)


def test_the_classifier_predicts_as_select_does():
    X, y = mixed()
    result = varsel.select(X.assign(y=y), "y", event="toxic", validate="none")
    model = SelectionClassifier().fit(X, y)
    np.testing.assert_allclose(model.predict_proba(X)[:, 1], result.predictions(X)[0].probability, rtol=1e-6)
    assert model.result_.validation is None


def test_an_unshrunk_classifier_matches_statsmodels():
    X, y = numbers()
    model = SelectionClassifier(method="exhaustive", orders=3, force=[0]).fit(X.to_numpy(), y)
    reference = sm.Logit(y, sm.add_constant(X[["a", "b", "d"]])).fit(disp=0)
    np.testing.assert_allclose(model.decision_function(X.to_numpy()), reference.fittedvalues, atol=1e-5)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "convert", [lambda X: X, pl.from_pandas, pd.DataFrame.to_numpy, pd.DataFrame.convert_dtypes]
)
def test_gaps_and_categories_are_accepted(kind, convert):
    X, y = mixed()
    fitted = kind(orders="1-2").fit(convert(X), y)
    assert fitted.support_.tolist() == [False, True, True, False, False]
    if kind is GeneticSelector:
        assert np.asarray(fitted.transform(convert(X)))[:, 1].tolist() == X.site.tolist()
    else:
        assert fitted.score(convert(X), y) > 0.75


@pytest.mark.parametrize("kind", [SelectionClassifier, RuleClassifier])
def test_an_unseen_level_counts_as_missing(kind):
    X, y = mixed()
    model = kind(orders=2).fit(X, y)
    with pytest.warns(UserWarning, match="unseen level 'bone'"):
        unseen = model.predict_proba(X.assign(site="bone"))
    np.testing.assert_array_equal(unseen, model.predict_proba(X.assign(site=None)))


@pytest.mark.parametrize("kind", KINDS)
def test_no_numeric_feature_is_screened_out(kind):
    X, y = numbers(60)
    X = X.set_axis(["survival time", "outcome", "V* [%]", "group", "date"], axis=1)
    X = X.assign(patient_id=range(60), leak=y * 1.0, constant=1.0, note=[f"note {row}" for row in range(60)])
    data = kind(orders=1).fit(X, y).result_.record.data
    assert data.candidates == list(X)[:-2]
    assert set(data.left_out) == {"constant", "note"}


def test_a_rule_is_validated_when_a_fold_leaves_a_factor_one_level():
    X, y = numbers()
    model = RuleClassifier(validate="3x1", orders=2).fit(X.assign(ward=["new"] + ["old"] * 199), y)
    assert model.result_.validation.auc > 0.6


def test_groups_stay_together():
    X, y = numbers()
    groups, splits = np.arange(200) // 10, []

    def spy(fits):
        splits.append(pd.Series(fits.folds(4)).groupby(groups[fits.rows]).nunique().max())
        return fits.deviance

    GeneticSelector(fitness=spy, orders=1).fit(X, y, groups=groups)
    assert set(splits) == {1}


@pytest.mark.parametrize("kind", [GeneticSelector, SelectionClassifier])
def test_a_pickle_holds_the_result_and_no_patient(kind):
    X, y = numbers(2000)
    stored = pickle.dumps(kind(method="genetic", scoring="roc_auc", orders=2).fit(X, y))
    assert pickle.loads(stored).result_.selected.variables == ["b", "d"]
    assert X.b.to_numpy()[:1].tobytes() not in stored
    assert len(stored) < X.to_numpy().nbytes / 2


def test_several_processes_give_the_scores_of_one():
    X, y = mixed()
    pipeline = make_pipeline(GeneticSelector(), SelectionClassifier(method="forward"))
    search = GridSearchCV(pipeline, {"geneticselector__orders": [1, 2]}, cv=3, scoring="roc_auc", n_jobs=2)
    search.fit(X, y)
    assert search.best_params_ == {"geneticselector__orders": 2}
    assert search.best_score_ == cross_val_score(search.best_estimator_, X, y, cv=3, scoring="roc_auc").mean()
    scores = [cross_val_score(RuleClassifier(), X, y, cv=2, n_jobs=jobs).tolist() for jobs in (1, 2)]
    assert scores[0] == scores[1]


def test_a_seed_fixes_the_search():
    X, y = numbers()
    selector = GeneticSelector(population=6, generations=3, random_state=4)
    traces = [
        clone(selector).set_params(**changed).fit(X, y).result_.record.search.generations
        for changed in ({}, {"n_jobs": 2}, {"random_state": 5})
    ]
    assert traces[0] == traces[1] != traces[2]


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (RuleClassifier(method="genetic"), "needs a rule"),
        (SelectionClassifier(method="rules"), "needs a subset"),
        (GeneticSelector(method="gentic"), "Did you mean 'genetic'"),
        (GeneticSelector(scoring="roc_auc", cv=1), "number of folds"),
        (RuleClassifier(window=0), "patients to remember"),
    ],
)
def test_bad_parameters_are_refused(estimator, message):
    with pytest.raises(InputError, match=message):
        estimator.fit(*numbers())


def test_importing_varsel_leaves_scikit_learn_alone():
    code = "import sys, varsel; varsel.select, varsel.Fits; print('sklearn' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def batch(cause, seed, rows=300):
    """Simulated: the event is one flag's doing."""
    X = pd.DataFrame(np.random.default_rng(seed).integers(2, size=(rows, 4)), columns=list("abcd"))
    return X, X[cause].to_numpy()


def test_partial_fit_follows_a_drift_within_its_window():
    model = RuleClassifier(window=300).fit(*batch("a", 0))
    assert model.rule_ == "a = 1"
    for seed in (1, 2):
        X, y = batch("c", seed, 150)
        before = model.predict_proba(X)[:, 1]
        model = pickle.loads(pickle.dumps(model)).partial_fit(X, y)
        tested = model.result_.record.update.new_patients
        assert (tested.rows, tested.auc) == (150, pytest.approx(roc_auc_score(y, before)))
    assert (model.rule_, model.result_.record.data.rows) == ("c = 1", 300)


def test_partial_fit_is_varsels_update_on_the_whole_history():
    X, y = numbers(400)
    table = X.assign(y=y)
    first = varsel.select(table[:250], "y", method="rules", validate="none")
    model = RuleClassifier().partial_fit(X[:250], y[:250]).partial_fit(X[250:], y[250:])
    assert model.result_.record.population == varsel.update(first, table).record.population
    assert model.fit(X[:100], y[:100]).result_.record.data.rows == 100


def test_partial_fit_waits_for_both_classes_and_outgrows_a_small_start():
    X, y = batch("a", 0)
    model = RuleClassifier(scoring="balanced_accuracy", fitness={"length": 0.4})
    with pytest.warns(UserWarning, match="one class"):
        model.partial_fit(X[y == 0][:9], y[y == 0][:9], classes=[0, 1])
    with pytest.raises(NotFittedError):
        model.predict(X)
    model.partial_fit(X.assign(a=0)[:20], y[:20])  # 'a' has been constant so far
    assert chosen(model.partial_fit(X, y).partial_fit(X, y)) == ["a"]
    assert model.result_.record.update is not None
    with pytest.raises(InputError, match="not among the classes"):
        model.partial_fit(X, y + 1)
