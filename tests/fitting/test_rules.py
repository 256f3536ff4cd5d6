"""The packed scorer against a plain evaluation, patient by patient."""

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from varsel.fitting.fits import Labels
from varsel.fitting.memo import Memo, digests
from varsel.fitting.packed import Packed
from varsel.fitting.rules import RuleFits
from varsel.model.candidates import Rules, simplify

seeds = st.integers(0, 2**32 - 1)
sizes = st.sampled_from([5, 63, 64, 65, 513, 1100])


def draw(seed, rows, *, continuous=False):
    rng = np.random.default_rng(seed)
    bins = np.array([1, 2, 3, 10, 63])
    codes = rng.integers(bins + 1, size=(rows, len(bins))).astype(np.uint8)
    outcome = rng.integers(9, size=rows) * 1.5 if continuous else (np.arange(rows) % 3 == 0) * 1.0
    variables = rng.integers(-1, len(bins), (12, 5)).astype(np.int32)
    masks = rng.integers(2**64, size=variables.shape, dtype=np.uint64) >> (63 - bins[variables]).astype(
        np.uint64
    )
    rules = Rules(variables, masks, np.sort(rng.integers(3, size=variables.shape), axis=1))
    return RuleFits(Packed.build(codes, bins, outcome, np.arange(rows)), rules, Labels(())), rules, codes


def plainly(rule, codes):
    return np.array(
        [any(all(bins >> int(row[v]) & 1 for v, bins in each) for each in rule) for row in codes], bool
    )


@given(seeds, sizes)
def test_truth_values_and_counts(seed, rows):
    fits, rules, codes = draw(seed, rows)
    truths = np.array([plainly(rules.one(row), codes[fits.rows]) for row in range(len(rules))])
    events = fits.outcome == 1
    assert np.array_equal(fits.predicted, truths)
    expected = [(side & outcome).sum(axis=1) for side in (truths, ~truths) for outcome in (events, ~events)]
    assert np.array_equal(fits.confusion, expected)


@given(seeds, sizes)
def test_absolute_error_about_the_medians(seed, rows):
    fits, _, _ = draw(seed, rows, continuous=True)
    for row, truth in enumerate(fits.predicted):
        sides = [(side, fits.outcome[truth == side]) for side in (0, 1) if (truth == side).any()]
        assert fits.absolute_error[row] == pytest.approx(
            sum(np.abs(y - np.median(y)).sum() for _, y in sides)
        )
        assert [fits.medians[side, row] for side, _ in sides] == [np.median(y) for _, y in sides]


@given(seeds)
def test_closed_forms_match_a_logistic_fit(seed):
    fits, _, _ = draw(seed, 200)
    for row in np.flatnonzero(~fits.separated)[:3]:
        theirs = sm.Logit(fits.outcome, sm.add_constant(fits.predicted[row] * 1.0)).fit(disp=0, use_t=True)
        np.testing.assert_allclose(fits.coefficients[row], theirs.params, atol=1e-6)
        np.testing.assert_allclose(fits.standard_errors[row], theirs.bse, rtol=1e-6)
        assert fits.p_values[row, 0] == pytest.approx(theirs.pvalues[1], abs=1e-6)
        assert fits.deviance[row] == pytest.approx(-2 * theirs.llf)
    for row in range(len(fits)):
        assert fits.auc[row] == pytest.approx(roc_auc_score(fits.outcome, fits.probabilities[row]))


@given(seeds)
def test_simplifying_never_changes_a_prediction(seed):
    _, rules, codes = draw(seed, 150)
    for rule in map(rules.one, range(len(rules))):
        assert np.array_equal(plainly(simplify(rule, factors={1, 2}), codes), plainly(rule, codes))


def test_simplifying_drops_what_is_implied():
    age_70, age_80, diabetic = (0, 0b110), (0, 0b100), (1, 0b10)
    assert simplify(((age_70, age_80),)) == ((age_80,),)
    assert simplify(((age_70,), (age_80, diabetic))) == ((age_70,),)
    assert simplify((((2, 0b101), (2, 0b110)),), factors={2}) == (((2, 0b100),),)


def test_digests_ignore_order_but_not_grouping():
    a, b, c = (0, 1), (1, 2), (2, 1)
    keys = digests(Rules.stack([((a, b), (c,)), ((c,), (b, a)), ((a,), (b, c)), ((a, b, c),)]))
    assert keys[0] == keys[1] and len(set(keys)) == 3


@given(seeds)
def test_the_memo_behaves_like_a_dictionary(seed):
    rng, memo, known = np.random.default_rng(seed), Memo(), {}
    for _ in range(5):
        numbers = rng.integers(3000, size=700).astype(np.int32)
        slots, new = memo.claim(digests(numbers[:, None]))
        assert numbers[new].tolist() == [
            number for number in dict.fromkeys(numbers.tolist()) if number not in known
        ]
        memo.penalties[slots[new]] = rng.random(len(new))
        known |= dict(zip(numbers[new].tolist(), memo.penalties[slots[new]], strict=True))
        assert memo.penalties[slots].tolist() == [known[number] for number in numbers.tolist()]
