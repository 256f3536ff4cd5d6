"""other packages on the same work, with the quality of each answer (needs the `peers` extra)"""

import numpy as np
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

import varsel
from tests.benchmarks.common import heading, numeric, public, row, timed
from tests.support import logit, simulated


def tables():
    yield "simulated 400 × 17", simulated(400, 17, (0.8, -0.6, 0.5), seed=11, correlation=0.3)
    yield "simulated 600 × 100", simulated(600, 100, (0.8, 0, -0.6, 0, 0.5), seed=12, correlation=0.6)
    yield "simulated 10,000 × 30", simulated(10_000, 30, (0.3, -0.3, 0.2, 0.2, 0.1), seed=13, correlation=0.6)
    for name, table in public("saheart", "orn"):
        columns = numeric(table)
        columns = columns.loc[:, columns.std() > 0.15]
        yield name, ((columns - columns.mean()) / columns.std()).assign(y=table.y)


def plain():
    return LogisticRegression(C=np.inf, max_iter=200)


def genetic(X, y):
    import random

    from sklearn_genetic import GAFeatureSelectionCV

    sizes = {"population": 30, "generations": 15}
    random.seed(0)
    theirs = GAFeatureSelectionCV(
        plain(), scoring="roc_auc", population_size=30, generations=15, n_jobs=2, verbose=False
    )
    yield "sklearn-genetic-opt", lambda: theirs.fit(X, y).support_
    yield (
        "`GeneticSelector`",
        lambda: varsel.GeneticSelector(random_state=0, n_jobs=2, **sizes).fit(X, y).get_support(),
    )


def sequential(X, y):
    from mlxtend.feature_selection import SequentialFeatureSelector as Mlxtend

    def forward():
        result = varsel.select(
            X.assign(y=y), "y", method="forward", fitness="deviance", orders=5, validate="none"
        )
        return X.columns.isin(result.selected.variables)

    everyone = [(np.arange(len(y)), np.arange(len(y)))]  # scored in sample, as varsel's is
    mlxtend = Mlxtend(plain(), k_features=5, scoring="neg_log_loss", cv=0, n_jobs=2)
    sklearn = SequentialFeatureSelector(
        plain(), n_features_to_select=5, scoring="neg_log_loss", cv=everyone, n_jobs=2
    )
    yield "mlxtend, forward to 5", lambda: X.columns.isin(mlxtend.fit(X, y).k_feature_names_)
    yield "scikit-learn, forward to 5", lambda: sklearn.fit(X, y).get_support()
    yield "`forward` to 5", forward


def against_abess(name, table):
    import abess

    X, orders = table.drop(columns="y"), range(1, min(table.shape[1], 13))
    their_seconds, theirs = timed(
        lambda: [
            abess.LogisticRegression(support_size=[k], thread=2).fit(X.to_numpy(), table.y) for k in orders
        ]
    )
    options = {"fitness": "deviance", "max_correlation": 1, "orders": orders, "validate": "none"}
    cells = []
    for method in ("auto", "forward"):
        seconds, result = timed(lambda m=method: varsel.select(table, "y", method=m, **options))
        gains = [
            -2 * logit(table, X.columns[fit.coef_ != 0]).llf - model.deviance
            for fit, model in zip(theirs, result.models, strict=True)
        ]
        cells += [
            f"{result.record.search.seconds:.2g} ({seconds:.2g})",
            f"{sum(g > 1e-4 for g in gains)} / {sum(g < -1e-4 for g in gains)}",
        ]
    row(name, their_seconds, *cells)


def main():
    varsel.select(simulated(), "y", method="genetic", validate="none")
    varsel.GeneticSelector().fit(simulated().drop(columns="y"), simulated().y)
    heading("Table", "Selector", "Seconds", "Variables", "Held-out AUC")
    for name, table in tables():
        train, test = train_test_split(table, test_size=0.4, stratify=table.y, random_state=0)
        X, y = train.drop(columns="y"), train.y
        for label, select in (*genetic(X, y), *sequential(X, y)):
            seconds, support = timed(select)
            chosen = X.columns[np.asarray(support, bool)]
            auc = roc_auc_score(test.y, plain().fit(X[chosen], y).decision_function(test[chosen]))
            row(name, label, seconds, len(chosen), f"{auc:.3f}")
    heading(
        "Table",
        "abess, s",
        "`auto`: search (whole), s",
        "Orders better / worse",
        "`forward`, s",
        "Better / worse",
    )
    for name, table in tables():
        against_abess(name, table)
