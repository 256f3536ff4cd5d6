"""Simulated X and y for the estimators."""

import numpy as np
import pandas as pd


def numbers(rows=200, seed=0):
    """Simulated: only b and d matter."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, 5)), columns=list("abcde"))
    return X, (1.5 * X.b - 1.5 * X.d + rng.logistic(size=rows) > 0).astype(int)


def mixed(rows=240):
    """Simulated: only dose and site matter, and dose has gaps."""
    rng = np.random.default_rng(1)
    X = pd.DataFrame(
        {
            "noise": rng.normal(size=rows),
            "dose": rng.normal(size=rows),
            "site": pd.Categorical(rng.choice(["lung", "liver", "brain"], rows)),
            "sex": rng.choice(["f", "m"], rows),
            "flag": rng.random(rows) < 0.5,
        },
        index=range(rows, 0, -1),
    )
    y = np.where(2 * X.dose + 4 * (X.site == "lung") - 1 + rng.logistic(size=rows) > 0, "toxic", "none")
    return X.assign(dose=X.dose.mask(rng.random(rows) < 0.1)), y
