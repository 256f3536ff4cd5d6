import random
from types import SimpleNamespace

import numpy as np
from deap import tools

from varsel import Generation
from varsel_builtins.selectors import StochasticUniform, Tournament, Truncation


def generation(size, seed=0, progress=0.0):
    """Individual i has rank i + 1."""
    return Generation(np.arange(size) * 1.0, np.arange(size), progress, np.random.default_rng(seed))


def test_stochastic_uniform_gives_each_its_expectation_rounded():
    expected = 140 / np.arange(1, 81) / (1 / np.arange(1, 81)).sum()
    for seed in range(20):
        counts = np.bincount(StochasticUniform().parents(generation(80, seed), 140), minlength=80)
        assert (np.abs(counts - expected) < 1).all()
    assert StochasticUniform().survivors(generation(80)).tolist() == [0, 1]


def test_figure_3_of_gayou_can_skip_the_last_two():
    assert any(StochasticUniform().parents(generation(8, seed), 9).max() < 6 for seed in range(200))


def test_tournament_draws_like_deaps(monkeypatch):
    monkeypatch.setattr(tools.selection, "random", random.Random(0))
    individuals = [SimpleNamespace(fitness=-rank) for rank in range(10)]
    theirs = np.bincount(
        [-each.fitness for each in tools.selTournament(individuals, 20_000, 4)], minlength=10
    )
    ours = np.bincount(Tournament(tournsize=4).parents(generation(10), 20_000), minlength=10)
    np.testing.assert_allclose(ours / 20_000, theirs / 20_000, atol=0.015)


def test_truncation_mutates_each_of_engorens_125_survivors_once():
    parents = Truncation().parents(generation(500), 250 + 250 + 125)
    assert Truncation().survivors(generation(500)).tolist() == sorted(parents[500:]) == list(range(125))
    assert parents.max() == 124


def test_survival_follows_a_schedule():
    selector = Truncation(survival=(0.1, 0.3))
    assert [len(selector.survivors(generation(100, progress=share))) for share in (0, 0.5, 1)] == [10, 20, 30]
