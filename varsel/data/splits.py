"""Stratified folds that keep groups together.

scikit-learn's StratifiedGroupKFold loops over the groups in Python, too slowly for one group a patient.
"""

import numpy as np

from varsel.model.arrays import Floats, Ints


def deal_folds(outcome: Floats, groups: Ints | None, count: int, rng: np.random.Generator) -> Ints:
    """Each patient's fold. Groups are sorted by their events and size, and dealt out like cards.

    With fewer groups than `count`, each group is one fold.
    """
    group = np.arange(len(outcome)) if groups is None else np.unique(groups, return_inverse=True)[1]
    sizes, events = np.bincount(group), np.bincount(group, outcome)
    order = np.lexsort((rng.random(len(sizes)), -sizes, -events))
    fold = np.empty(len(sizes), np.int64)
    if groups is None:
        fold[order] = np.arange(len(sizes)) % count
    else:  # a new order of folds in each round, so that none always gets the largest group
        count = min(count, len(sizes))
        rounds = np.tile(np.arange(count), (-(-len(sizes) // count), 1))
        fold[order] = rng.permuted(rounds, axis=1).ravel()[: len(sizes)]
    return fold[group]
