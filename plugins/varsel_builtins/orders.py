"""How the built-in pipelines choose among the orders."""

import numpy as np
from scipy.special import logsumexp

from varsel import Floats, Search
from varsel_builtins.criteria.parsimony import PValue
from varsel_builtins.criteria.ranking import rank_correlation

_CLEAR, _DOUBTFUL = 0.1, 0.15  # levels of the global test
_DRAWS = 999
_FEWEST_GROUPS = 20  # with fewer, rows are taken as independent and held-out groups have the last word


def by_leave_one_out(search: Search) -> int:
    """The paper's penalty, with the Spearman correlation of leave-one-out risks in place of the AUC."""
    best = search.best
    fits, risks = search.fit(list(best.values())), np.empty((len(best), len(search.outcome)))
    for train in search.leave_one_out():
        risks[:, ~train] = fits.refit(train).probabilities
    thetas = np.array([PValue().theta(fits.p_values[[row], :order])[0] for row, order in enumerate(best)])
    penalties = 1 - rank_correlation(risks, search.outcome) + search.fitness.weights.get("pvalue", 0) * thetas
    search.rank(dict(zip(best, penalties, strict=True)))
    return list(best)[int(penalties.round(10).argmin())]


def by_held_out_loss(search: Search) -> list[int]:
    """The least held-out log loss, if a global test finds any signal among the candidates."""
    base, p = len(search.space.forced), global_test(search)
    if p > _DOUBTFUL:
        subject = (
            "the other candidates add to the forced ones" if base else "any candidate predicts the outcome"
        )
        search.notice(
            f"A global test finds no evidence that {subject} (p = {p:.2f}), so none is recommended."
        )
        return [base]
    trusted = search.groups is None or len(np.unique(search.groups)) >= _FEWEST_GROUPS
    return [*search.best] if p <= _CLEAR and trusted else [base, *search.best]


def global_test(search: Search) -> float:
    """The p-value for "no candidate adds to the forced variables", valid with more columns than rows.

    Each column gets a score statistic. Their mean Bayes factor, which answers to a few strong effects as to
    many weak ones, is compared with what random signs on the patients' (or groups') residuals give.
    """
    columns, variables = search.columns()
    forced = np.isin(variables, search.space.forced)
    if forced.all():
        return 1.0
    risks = search.fit([search.space.forced]).probabilities[0] if forced.any() else search.outcome.mean()
    basis = np.linalg.qr(np.column_stack([np.ones(len(columns)), columns[:, forced]]))[0]
    scores = columns[:, ~forced] if forced.any() else columns
    scores -= basis @ (basis.T @ scores)
    scores *= (search.outcome - risks)[:, None]
    scores = _summed_by_group(scores, search)
    scores /= np.maximum(np.linalg.norm(scores, axis=0), 1e-300)

    def evidence(z: Floats) -> Floats:
        return logsumexp(0.25 * z**2, axis=-1)

    totals = scores.sum(axis=0)
    if np.abs(totals).max() > 7:  # Hoeffding's bound puts this beyond chance for any table
        return 0.0
    block = max(2**21 // max(scores.shape), 1)
    signs = (
        search.rng.choice([-1.0, 1.0], (min(block, _DRAWS - done), len(scores)))
        for done in range(0, _DRAWS, block)
    )
    as_strong = sum(int((evidence(each @ scores) >= evidence(totals)).sum()) for each in signs)
    return (1 + as_strong) / (1 + _DRAWS)


def _summed_by_group(scores: Floats, search: Search) -> Floats:
    if search.groups is None or len(labels := np.unique(search.groups)) < _FEWEST_GROUPS:
        return scores
    sums = np.zeros((len(labels), scores.shape[1]))
    np.add.at(sums, np.searchsorted(labels, search.groups), scores)
    return sums
