"""Simulated tables, and the independent answers that tests hold varsel to."""

import itertools
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy.special import expit, ndtr
from sklearn.metrics import roc_auc_score

from varsel.model.settings import Settings
from varsel.plugin.registry import Registry
from varsel.search.search import Search
from varsel.study.setup import load_table, set_up


def simulated(rows=133, columns=8, effects=(1.0, -0.8), *, seed=0, correlation=0.0, intercept=-1.0):
    """Standard normal columns x0, x1, ..., each correlated with the one before, and an outcome y."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(rows, columns))
    for column in range(1, columns):
        values[:, column] = (
            correlation * values[:, column - 1] + np.sqrt(1 - correlation**2) * values[:, column]
        )
    table = pd.DataFrame(values, columns=[f"x{column}" for column in range(columns)])
    risk = expit(intercept + values[:, : len(effects)] @ np.array(effects, float))
    return table.assign(y=(rng.random(rows) < risk).astype(int))


def awkward(rows=90, seed=0):
    """With a factor, a rare flag that often separates, ties, and two correlated columns."""
    rng = np.random.default_rng(seed)
    table = simulated(rows, 4, seed=seed, correlation=0.85, intercept=-0.5)
    table["stage"] = rng.choice(["I", "II", "III"], rows)
    table["rare"] = (rng.permutation(rows) < 3).astype(int)
    table["count"] = rng.poisson(1.5, rows)
    return table


def planted_rule(rows, columns=8, seed=0, flipped=0.05, rule=None):
    """The outcome is a rule, by default `x0 >= 0.5 AND x1 < 0 OR x2 >= 1`, with some labels flipped."""
    table = simulated(rows, columns, seed=seed)
    truth = table.eval(rule or "(x0 >= 0.5) & (x1 < 0) | (x2 >= 1)")
    return table.assign(y=(truth ^ (np.random.default_rng([seed, 1]).random(rows) < flipped)).astype(int))


def study_of(table, outcome="y", **options):
    settings = Settings.parse({"outcome": outcome, **options})
    return set_up(load_table(table, settings), settings, Registry())


def search_of(table, outcome="y", **options):
    return Search(study_of(table, outcome, **options).job.problem())


def logit(table, variables, outcome="y"):
    """statsmodels' fit, with terms named as varsel names them."""
    terms = {"Intercept": np.ones(len(table))}
    for name in variables:
        if table[name].dtype.kind in "biuf":
            terms[name] = table[name].astype(float)
        else:
            terms |= {
                f"{name}[{level}]": 1.0 * (table[name] == level) for level in sorted(set(table[name]))[1:]
            }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return sm.Logit(table[outcome], pd.DataFrame(terms, index=table.index)).fit(
            disp=0, use_t=True, maxiter=200
        )


def papers_penalty(table, variables):
    fit = logit(table, variables)
    return 1 - roc_auc_score(table["y"], fit.predict()) + ndtr(50 * (fit.pvalues.iloc[1:] - 0.1)).mean()


def brute_force(names, order, penalty):
    return min((penalty(list(subset)), list(subset)) for subset in itertools.combinations(names, order))


def comparable(result):
    """A result without its times."""
    stored = result if isinstance(result, dict) else result.to_dict()
    for timed in [stored.get("search", {}), *stored.get("variants", [])]:
        timed.pop("seconds", None)
    return stored


def command(*arguments):
    return [sys.executable, "-m", "varsel", *map(str, arguments)]


def run(*arguments, **options):
    return subprocess.run(command(*arguments), capture_output=True, text=True, timeout=200, **options)
