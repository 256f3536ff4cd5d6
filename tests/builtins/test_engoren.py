"""The worked examples of Engoren (2000), and the rest of the text's system."""

import numpy as np
import pandas as pd
import pytest

import varsel
from tests.support import planted_rule, search_of, simulated
from varsel_builtins.encodings.rule import Chromosome, swap_segments

TEN_PATIENTS = pd.DataFrame(
    {
        "NYHA": ["III", "I", "II", None, "IV", "III", "II", "I", "I", "IV"],
        "DM": ["yes", "no", "yes", "no", "yes", "no", "yes", "no", "yes", "yes"],
        "y": ["died", "lived", "lived", "lived", "died", "lived", "died", "lived", "died", "died"],
    }
)


def bits(*chromosomes):
    return np.array([[int(bit) for bit in text.replace(" ", "")] for text in chromosomes], np.uint8)


def engoren(table, **options):
    return search_of(table, method="engoren", candidates=list(table.columns[:-1]), min_events=1, **options)


def test_the_ten_patients():
    search = engoren(TEN_PATIENTS)
    rules = Chromosome().decode(search.space, bits("0000 0 0", "0000 0 1", "0001 1 1", "1111 0 0"))
    assert (10 * (1 - search.score(rules))).round().tolist() == [1, 8, 7, 5]
    fits = search.fit(rules)
    assert sorted(fits.rows[fits.predicted[1]] + 1) == [1, 3, 4, 5, 7, 9, 10]


def test_the_28_bit_chromosome_and_its_sodium_gene():
    rng = np.random.default_rng(0)
    table = pd.concat([TEN_PATIENTS] * 20, ignore_index=True)
    table.insert(2, "Na", rng.integers(100, 170, 200))
    table.insert(3, "PaO2", rng.normal(80, 15, 200))
    cuts = {"Na": [115, 124, 131, 136, 140, 142, 144, 148, 156]}
    space, encoding = engoren(table, options={"rule": {"cuts": cuts}}).space, Chromosome(cuts=cuts)
    assert encoding.create(space, 500, rng).shape == (500, 28)
    assert encoding.layout(space).operators.tolist() == [4, 6, 17]

    rule = encoding.decode(space, bits("1010 0 1 1 0111001100 1 1111111111")).one(0)
    assert [[space.scales[variable].condition(bins).text for variable, bins in each] for each in rule] == [
        ["NYHA in {I, III}"],
        ["DM = yes", "(115 <= Na < 136 or 142 <= Na < 148)", "PaO2 is present"],
    ]


def test_the_texts_crossover_and_a_shifted_one():
    a, b = bits("1010011111000000111100110000"), bits("1100001000001111011111111000")
    swap_segments(a, b, np.array([0]), np.array([0]), np.array([4]))
    assert np.array_equal(
        np.vstack([a, b]), bits("1100011111000000111100110000", "1010001000001111011111111000")
    )
    a, b = bits("11110000"), bits("00000000")
    swap_segments(a, b, np.array([1]), np.array([5]), np.array([3]))
    assert np.array_equal(np.vstack([a, b]), bits("10000000", "00000111"))


def test_crossover_conserves_bits_and_mutation_flips_at_its_rate():
    space, rng, encoding = engoren(simulated(300, 10)).space, np.random.default_rng(0), Chromosome(segments=3)
    zeros = np.zeros((400, encoding.layout(space).length), np.uint8)
    children = encoding.cross(space, zeros, zeros + 1, rng)
    assert ((children[:200] + children[200:]).sum(axis=1) == zeros.shape[1]).all()
    assert np.abs(np.diff(children.astype(int))).sum(axis=1).max() > 2  # several segments
    assert encoding.mutate(space, zeros, 0.01, rng).mean() == pytest.approx(0.01, rel=0.2)


def test_the_three_ways_to_cut():
    values = np.random.default_rng(0).lognormal(size=5000)
    filled = np.bincount(np.searchsorted(Chromosome().cut("x", values), values, side="right"))
    assert len(filled) == 10 and filled.min() >= 450 and filled.max() <= 550
    wide = Chromosome(spacing="equally-wide", ranges=4).cut("x", values)
    np.testing.assert_allclose(wide, np.linspace(values.min(), values.max(), 5)[1:-1], rtol=0.005)
    assert Chromosome(cuts={"x": [1, 2]}).cut("x", values) == [1, 2]


def test_evolving_cuts_find_a_threshold_that_fixed_ones_miss():
    table = simulated(3000, 1, (1,))
    table["y"] = (table.x0 >= 0.1) * 1
    options = {
        "method": "engoren",
        "candidates": "x0",
        "validate": "none",
        "generations": 60,
        "mutation_rate": 0.1,
    }
    fixed, evolving = (
        varsel.select(
            table, "y", options={"rule": {"ranges": 3, "evolve_cuts": evolve}}, **options
        ).selected.fitness
        for evolve in (False, True)
    )
    assert fixed > 0.05 and evolving < 0.02


def test_each_generation_has_a_fresh_sample_and_the_finalists_meet_everyone():
    samples = []

    def watching(fits):
        samples.append(frozenset(fits.rows.tolist()))
        return (fits.predicted != fits.outcome).mean(axis=1)

    table, options = planted_rule(1000, 4), {"engoren": {"sample": 100}}
    result = varsel.select(
        table, "y", method="engoren", fitness=watching, generations=5, validate="none", options=options
    )
    assert len({sample for sample in samples if len(sample) == 100}) == 5
    truth = result.predictions(table)[0]["rule"]
    assert result.selected.fitness == pytest.approx((truth != table.y).mean())


def test_it_stops_at_a_target_accuracy():
    options = {"engoren": {"target": 0.25}}
    result = varsel.select(planted_rule(1000, 4), "y", method="engoren", validate="none", options=options)
    lowest = result.record.search.generations[0].lowest
    assert lowest[-1] <= 0.25 < min(lowest[:-1], default=1)


def test_a_continuous_outcome_is_predicted_by_medians():
    table = planted_rule(600, 4, flipped=0).assign(y=lambda t: 10.0 * t.y + t.x3 / 10).drop(columns="x3")
    result = varsel.select(table, "y", method="rules", validate="3x1")
    predictions, _ = result.predictions(table)
    medians = table.y.groupby(predictions["rule"]).transform("median")
    np.testing.assert_allclose(predictions["prediction"], medians)
    assert result.selected.absolute_error == pytest.approx((table.y - medians).abs().mean())
    assert result.validation.absolute_error < 1 and result.validation.auc is None


def test_the_users_cuts_are_used_or_refused():
    def scales(cuts):
        options = {
            "method": "engoren",
            "validate": "none",
            "generations": 1,
            "options": {"rule": {"cuts": cuts}},
        }
        return varsel.select(simulated(100, 2), "y", **options).record.population.scales

    assert scales({"X0": [-np.inf, 0.5, np.inf]})[0].cuts == [0.5]
    for cuts, message in (({"x9": [1]}, "not a continuous candidate"), ({"x0": [np.nan]}, "not a number")):
        with pytest.raises(varsel.InputError, match=message):
            scales(cuts)
