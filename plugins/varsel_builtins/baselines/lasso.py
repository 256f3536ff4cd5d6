"""The cross-validated lasso, by scikit-learn."""

import warnings
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from varsel import Flags, Floats, Ints, Path, Search
from varsel_builtins.baselines.full import largest_usable

_STRENGTHS = np.geomspace(1, 1e-3, 31)  # as shares of the weakest penalty that keeps every variable out
_PATIENCE = 3  # weaker penalties to try after the held-out loss has stopped falling
_UNPENALISED = 100.0  # a column stretched by this is all but free of the penalty


@dataclass(frozen=True)
class Lasso:
    """L1-penalised regression, with the penalty that has the least cross-validated log loss."""

    folds: Annotated[int, Field(ge=2)] = 5
    fitness = "aic"
    any_order = True

    def __call__(self, search: Search) -> Path:
        columns, variables = search.columns()
        centre, scale = columns.mean(axis=0), columns.std(axis=0)
        scale = np.where(scale > 0, scale, 1) / np.where(
            np.isin(variables, search.space.forced), _UNPENALISED, 1
        )
        columns = (columns - centre) / scale
        offered = np.ones(len(variables), bool)
        while True:
            path, best = self._path(search, columns * offered, variables)
            models = [_members(beta, variables, search) for beta in path]
            by_entry = list(dict.fromkeys(variable for model in models for variable in model))
            wishes = [variable for variable in by_entry if variable in models[best]]
            chosen = largest_usable(search, wishes)
            if len(chosen) == len(wishes):
                break
            offered &= ~np.isin(variables, list({*wishes} - {*chosen}))  # they clash or are redundant
        slopes = path[best][1:] / scale
        coefficients = np.concatenate([[path[best][0] - slopes @ centre], slopes[np.isin(variables, chosen)]])
        return Path(models, chosen, coefficients)

    def _path(self, search: Search, columns: Floats, variables: Ints) -> tuple[list[Floats], int]:
        """Coefficients at ever weaker penalties, and which of those within the orders did best."""
        outcome, free = search.outcome, ~np.isin(variables, search.space.forced)
        top = np.abs((outcome - outcome.mean()) @ columns[:, free]).max(initial=1e-9) / len(outcome)
        folds = [train for train in search.folds(self.folds) if 0 < outcome[train].mean() < 1]
        path: list[Floats] = []
        losses: list[float] = []
        for strength in 1.001 * top * _STRENGTHS:
            beta = _fit(columns, outcome, strength)
            order = len(_members(beta, variables, search))
            if path and order > search.space.orders[-1]:
                break
            path.append(beta)
            search.findings.fits += 1 + len(folds)
            if max(order, 1) < search.space.orders[0]:
                losses.append(np.inf)  # smaller than the user asked for
                continue
            losses.append(sum(_held_out_loss(columns, outcome, strength, train) for train in folds))
            if len(losses) - 1 - np.argmin(losses) >= _PATIENCE:
                break
        return path, int(np.argmin(losses))


def _members(beta: Floats, variables: Ints, search: Search) -> list[int]:
    """The variables in the model: forced ones, and then by falling size of coefficient."""
    strongest = variables[np.argsort(-np.abs(beta[1:]), kind="stable")[: np.count_nonzero(beta[1:])]]
    return list(dict.fromkeys([*search.space.forced, *strongest.tolist()]))


def _fit(columns: Floats, outcome: Floats, strength: float) -> Floats:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(
        C=1 / (strength * len(outcome)),
        l1_ratio=1,
        solver="liblinear",
        intercept_scaling=_UNPENALISED,
        random_state=0,
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        model.fit(columns, outcome)
    return np.concatenate([model.intercept_, model.coef_[0]])


def _held_out_loss(columns: Floats, outcome: Floats, strength: float, train: Flags) -> float:
    beta = _fit(columns[train], outcome[train], strength)
    scores = beta[0] + columns[~train] @ beta[1:]
    return float(np.logaddexp(0, scores * (1 - 2 * outcome[~train])).sum())
