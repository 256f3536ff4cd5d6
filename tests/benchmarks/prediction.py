"""`auto` beside scikit-learn's cross-validated lasso, on patients that neither saw"""

import numpy as np
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler

import varsel
from tests.benchmarks.common import PUBLIC, heading, numeric, public, row


def lasso(table, train, test):
    columns = numeric(table, train)
    scaled = StandardScaler().fit(columns.iloc[train]).transform(columns)
    options = {
        "l1_ratios": [1],
        "solver": "liblinear",
        "intercept_scaling": 10,
        "scoring": "neg_log_loss",
        "random_state": 0,
        "cv": StratifiedKFold(5, shuffle=True, random_state=0),  # some tables are sorted
    }
    model = LogisticRegressionCV(Cs=np.geomspace(0.003, 1, 12), n_jobs=2, **options).fit(
        scaled[train], table.y.iloc[train]
    )
    used = {
        name if name in table else max((own for own in table if name.startswith(own)), key=len)
        for name in columns.columns[model.coef_[0] != 0]
    }
    return model.predict_proba(scaled[test])[:, 1], len(used)


def auto(table, train, test):
    result = varsel.select(table.iloc[train], "y", validate="none")
    return result.predict(table.iloc[test]), result.selected.order


def main():
    heading(
        "Table",
        "Splits",
        "AUC, auto",
        "AUC, lasso",
        "Log loss, auto",
        "Log loss, lasso",
        "Size, auto",
        "Size, lasso",
    )
    for name, table in public(*PUBLIC):
        splits = list(StratifiedKFold(5, shuffle=True, random_state=0).split(table, table.y))[
            : 1 if len(table) > 10_000 else 5
        ]
        figures = [
            [
                (roc_auc_score(table.y.iloc[test], risks), log_loss(table.y.iloc[test], risks), size)
                for risks, size in (auto(table, train, test), lasso(table, train, test))
            ]
            for train, test in splits
        ]
        means = np.mean(figures, axis=0).T.ravel()
        row(name, len(splits), *(f"{mean:.3f}" for mean in means[:4]), *(f"{mean:.1f}" for mean in means[4:]))
