"""Simulated rounds, in which a case favours the same candidates for every reviewer who sees it."""

from itertools import combinations

import choix
import numpy as np
import pytest

from reviews.stats.ranking import rank
from reviews.stats.table import A_WINS, B_WINS, TIE, orient, tally
from reviews.stats.win_rates import win_rates

TIE_SHARE = 0.1


def true_rates(ability, case_effect):
    """Each win rate over all the cases that could be drawn, by Gauss-Hermite quadrature."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(150)
    gaps = (ability[:, None] - ability)[..., None] + case_effect * np.sqrt(2) * nodes
    decisive = (1 + np.tanh(gaps / 2)) / 2 @ (weights / weights.sum())
    return (1 - TIE_SHARE) * decisive + TIE_SHARE / 2


def coverage(ability, n_cases, votes_per_pair, case_effect, rounds=500):
    """The shares of win rates' and of strengths' intervals that hold the truth."""
    rng = np.random.default_rng(7)
    ability, size = np.array(ability), len(ability)
    rates = true_rates(ability, case_effect)
    strengths = choix.ilsr_pairwise_dense(rates * (1 - np.eye(size)))
    pairs = np.array(list(combinations(range(size), 2)))
    names = [str(i) for i in range(size)]

    rates_held, strengths_held = [], []
    for _ in range(rounds):
        counts = rng.choice(votes_per_pair, n_cases * len(pairs))
        case, pair = np.divmod(np.repeat(np.arange(len(counts)), counts), len(pairs))
        a, b = pairs[pair].T
        on_case = ability + rng.normal(0, case_effect, (n_cases, size))
        won = on_case[case, a] - on_case[case, b] + rng.logistic(size=len(a)) > 0
        choice = np.where(rng.random(len(a)) < TIE_SHARE, TIE, np.where(won, A_WINS, B_WINS))
        items = tally(orient(size, case, a, b, choice))
        found = win_rates(items.pair, items.n_votes, items.score)
        rates_held += [low <= rates.flat[cell] <= high for cell, (_, _, (low, high)) in found.items()]
        strengths_held += [
            r.interval[0] <= strengths[int(r.candidate)] <= r.interval[1] for r in rank(names, items)
        ]
    return np.mean(rates_held), np.mean(strengths_held)


@pytest.mark.parametrize(
    ("ability", "n_cases", "votes_per_pair", "case_effect", "rounds"),
    [
        ([0, 0], 5, [8], 3, 1000),
        ([4, 0], 8, [8], 3, 1000),
        ([1, 0], 30, [8], 2, 1000),
        ([3, 1, 0, -2], 5, [8], 3, 400),
        ([1, 0.5, 0, -1], 12, [2, 3], 2, 400),
        ([2, 1, 0, 0, -1], 80, [3], 2, 400),
    ],
)
def test_intervals_cover_the_truth_under_strong_case_effects(
    ability, n_cases, votes_per_pair, case_effect, rounds
):
    rates, strengths = coverage(ability, n_cases, votes_per_pair, case_effect, rounds)
    assert rates >= 0.93
    assert strengths >= 0.93
    if n_cases >= 80:
        # Width must not be how coverage is bought.
        assert max(rates, strengths) <= 0.975


@pytest.mark.parametrize("n_cases", [12, 30])
def test_very_uneven_votes_cost_no_coverage(n_cases):
    rates, strengths = coverage([1, 0.5, 0, -1], n_cases, [1, 2, 3, 12], 2)
    assert rates >= 0.94
    assert strengths >= 0.93
