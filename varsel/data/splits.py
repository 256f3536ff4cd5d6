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
        return fold
    # Groups without events are dealt afresh, so that both classes reach every fold. Each round takes the
    # folds in a new order, so that none always gets the largest group, and those left out before come first.
    count = min(count, len(sizes))
    held = np.zeros(count, np.intp)
    for members in (order[events[order] != 0], order[events[order] == 0]):
        priority = rng.random((len(members) // count + 1, count))
        priority[0] += held
        fold[members] = priority.argsort(axis=1).ravel()[: len(members)]
        held = np.bincount(fold[members], minlength=count)
    return fold[group]
