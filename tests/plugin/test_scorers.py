from itertools import combinations

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import fbeta_score, get_scorer, make_scorer, roc_auc_score
from sklearn.model_selection import cross_val_score

import varsel
from tests.features import mixed, numbers
from varsel import GeneticSelector, SelectionClassifier


def mean_margin(estimator, X, y):
    return np.mean(estimator.decision_function(X) * (2 * y - 1))


USUAL = ["roc_auc", "accuracy", "balanced_accuracy", "f1", "neg_log_loss", "neg_brier_score"]


def unpenalised():
    return LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10)


@pytest.mark.parametrize(
    "scorer",
    [
        *map(get_scorer, [*USUAL, "average_precision", "f1_macro"]),
        make_scorer(fbeta_score, beta=2),
        mean_margin,
    ],
)
def test_a_scorer_in_the_fitness_gives_scikit_learns_score(scorer):
    X, y = numbers()
    model = varsel.select(
        X.assign(y=y), "y", method="exhaustive", fitness=scorer, orders=2, validate="none"
    ).selected
    scores = [scorer(unpenalised().fit(X[list(pair)], y), X[list(pair)], y) for pair in combinations(X, 2)]
    assert model.fitness == pytest.approx(1 - max(scores), abs=1e-6)


@pytest.mark.parametrize(
    "scoring", ["roc_auc", make_scorer(roc_auc_score, response_method="predict_proba", max_fpr=1)]
)
def test_scoring_is_held_out_and_adds_to_the_fitness(scoring):
    X, y = numbers()
    folds = np.empty(200, int)

    def constant(fits):
        folds[fits.rows] = fits.folds(3)
        return np.full(len(fits), 10.0)

    selector = GeneticSelector(scoring=scoring, cv=3, fitness=constant, orders=2).fit(X, y)
    splits = [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(3)]
    expected = cross_val_score(unpenalised(), X[["b", "d"]], y, cv=splits, scoring="roc_auc").mean()
    assert selector.result_.selected.fitness == pytest.approx(11 - expected)


def test_a_scorer_may_name_its_positive_label():
    X, y = mixed()
    scorer = make_scorer(fbeta_score, beta=2, pos_label="none")
    model = SelectionClassifier(method="exhaustive", orders=1, scoring=scorer, cv=None).fit(X, y)
    assert model.result_.selected.fitness == pytest.approx(1 - scorer(model, X, y))


def test_folds_without_an_event_are_passed_over():
    X, _ = numbers()
    ranks = X.a.rank().to_numpy()
    assert GeneticSelector(scoring="roc_auc", orders=1).fit(X, ranks > 197).result_.selected.fitness == 0
    with pytest.raises(varsel.InputError, match="Too few patients of one class"):
        GeneticSelector(scoring="roc_auc").fit(X, ranks > 199)
