"""The reported models, fitted again by statsmodels, or by firthmodels if they are separated."""

import warnings

import numpy as np

from varsel.model.arrays import Floats


def refit(columns: Floats, outcome: Floats, start: Floats, *, firth: bool) -> tuple[Floats, Floats]:
    """Coefficients and standard errors, intercept first, for `columns` as (patients, terms)."""
    centre, scale = columns.mean(axis=0), columns.std(axis=0)
    standardised = (columns - centre) / scale  # both libraries lose digits when scales differ widely
    to_units = np.diag(np.concatenate([[1], 1 / scale]))
    to_units[0, 1:] = -centre / scale
    matrix = np.column_stack([np.ones(len(outcome)), standardised])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        beta, covariance = (
            _firth(matrix, outcome)
            if firth
            else _maximum_likelihood(matrix, outcome, np.linalg.solve(to_units, start))
        )
    return to_units @ beta, np.sqrt(np.diag(to_units @ covariance @ to_units.T))


def _maximum_likelihood(matrix: Floats, outcome: Floats, start: Floats) -> tuple[Floats, Floats]:
    from statsmodels.discrete.discrete_model import Logit

    fit = Logit(outcome, matrix, check_rank=False).fit(start_params=start, disp=0)
    return fit.params, fit.cov_params()


def _firth(matrix: Floats, outcome: Floats) -> tuple[Floats, Floats]:
    from firthmodels import FirthLogisticRegression
    from threadpoolctl import threadpool_limits

    model = FirthLogisticRegression(
        backend="numpy", fit_intercept=False, max_iter=60, max_halfstep=5, gtol=1e-7, xtol=1e-7
    )
    with threadpool_limits(1):  # its many small products are slower on several threads
        risk = model.fit(matrix, outcome).predict_proba(matrix)[:, 1]
    # firthmodels keeps only the diagonal of this covariance, which is not enough to change units.
    weighted = matrix * np.sqrt(risk * (1 - risk))[:, None]
    leverage = np.square(np.linalg.qr(weighted)[0]).sum(axis=1)
    return model.coef_, np.linalg.inv((weighted.T * (1 + leverage)) @ weighted)
