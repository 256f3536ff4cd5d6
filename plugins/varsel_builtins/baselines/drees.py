"""The sequential selection of DREES, which Gayou et al. compare with."""

from collections import Counter, defaultdict

import numpy as np

from varsel import Path, Search, Subset
from varsel_builtins.criteria.ranking import rank_correlation


def drees(search: Search) -> Path:
    """Forward selection by likelihood ratio in each leave-one-out fold, ranked by held-out Spearman."""
    votes: defaultdict[int, Counter[Subset]] = defaultdict(Counter)
    risks = np.full((search.space.orders[-1] + 1, len(search.outcome)), search.outcome.mean())
    folds = search.leave_one_out()
    for done, train in enumerate(folds):
        fold = search.among(train)
        if models := [model for model in _forward(fold) if len(model) in search.space.orders]:
            held_out = search.fit(models).refit(train).probabilities
            for model, risk in zip(models, held_out, strict=True):
                votes[len(model)][model] += 1
                risks[len(model), ~train] = risk
        search.findings.fits += fold.findings.fits
        search.runner.progress(done + 1, len(folds))
    favourites = {
        order: min(votes[order], key=lambda model: (-votes[order][model], model)) for order in sorted(votes)
    }
    penalties = dict(
        zip(favourites, 1 - rank_correlation(risks[list(favourites)], search.outcome), strict=True)
    )
    search.rank(penalties)
    return Path(
        list(favourites.values()), favourites[min(penalties, key=penalties.__getitem__)] if votes else None
    )


def _forward(search: Search) -> list[Subset]:
    models = [search.space.forced]
    while len(models[-1]) < search.space.orders[-1] and len(larger := search.space.grown(models[-1:])):
        deviances = search.measure(larger, lambda fits: np.where(fits.usable, fits.deviance, np.inf))
        if deviances.min() == np.inf:
            break
        models.append(search.space.one(larger, int(deviances.round(8).argmin())))
    return models
