import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import search_of, simulated

CONSTRAINTS = st.fixed_dictionaries(
    {
        "force": st.sampled_from([None, "x8", "x0,x5"]),
        "at_most_one": st.sampled_from([None, "x1,x3,x5", ["x1,x2", "x2,x6,x7"]]),
        "max_correlation": st.sampled_from([1, 0.75, 0.5]),
    }
)
TABLE = simulated(100, 9, correlation=0.8)
CORRELATION = TABLE.corr().abs()


def allowed_subsets(order, force, at_most_one, max_correlation):
    groups = [
        group.split(",") for group in ([at_most_one] if isinstance(at_most_one, str) else at_most_one or [])
    ]
    return [
        subset
        for subset in itertools.combinations(range(9), order)
        if (names := {f"x{variable}" for variable in subset}) >= set(force.split(",") if force else ())
        and all(len(names & set(group)) < 2 for group in groups)
        and all(CORRELATION.loc[a, b] <= max_correlation for a, b in itertools.combinations(names, 2))
    ]


@given(CONSTRAINTS, st.integers(2, 5), st.integers(1, 7), st.integers(1, 40))
def test_slices_list_each_allowed_subset_once(constraints, order, slices, size):
    space = search_of(TABLE, orders=order, **constraints).space
    bounds = sorted({space.bound(order) * piece // slices for piece in range(slices + 1)})
    batches = [
        batch
        for start, stop in itertools.pairwise(bounds)
        for batch in space.listing(order, start, stop, size)
    ]
    assert sorted(tuple(row) for batch in batches for row in batch.tolist()) == allowed_subsets(
        order, **constraints
    )


@given(CONSTRAINTS, st.integers(2, 3))
def test_samples_and_neighbours_are_allowed(constraints, order):
    space = search_of(TABLE, orders=order, **constraints).space
    allowed, everything = allowed_subsets(order, **constraints), list(itertools.combinations(range(9), order))
    assert space.allows(space.batch(everything)).tolist() == [subset in allowed for subset in everything]
    drawn = {tuple(row) for row in space.sample(60, order, np.random.default_rng(0)).tolist() if row[-1] >= 0}
    assert drawn <= set(allowed) and bool(drawn) == bool(allowed)
    for start in allowed[:3]:
        neighbours = {tuple(row) for row in space.swapped([start], range(order))[0].tolist()} - {start}
        assert neighbours == {subset for subset in allowed if len({*subset} - {*start}) == 1}


@pytest.mark.parametrize(("columns", "orders", "models"), [(17, "2-12", 127_840), (30, "1-10", 53_009_101)])
def test_the_papers_counts(columns, orders, models):
    assert (
        sum(search_of(simulated(133, columns), method="exhaustive", orders=orders).space.counts().values())
        == models
    )


def test_counts_under_constraints_are_close():
    space = search_of(simulated(200, 30), method="exhaustive", orders="1-6", at_most_one="x1?,x2?").space
    for order, count in space.counts().items():
        assert 0.5 < count / (math.comb(10, order) + 20 * math.comb(10, order - 1)) < 2


@pytest.mark.parametrize("batch", [[(0, 99)], [(1, 1)], np.array([[0.5]]), np.array([0, 1])])
def test_a_malformed_batch_never_reaches_the_kernel(batch):
    with pytest.raises(ValueError, match="variable"):
        search_of(TABLE).score(batch)
