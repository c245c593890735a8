import math
import random
import tracemalloc

import choix
import numpy as np
import pytest

from reviews.stats import ranking
from reviews.stats.bradley_terry import fit
from reviews.stats.facts import Ballot
from tests.support.vote_shorthand import cases, caveats_of, record, review_of


def strengths(review):
    return {rank.candidate: rank.strength for rank in review.ranking}


def width(rank):
    return rank.interval[1] - rank.interval[0]


def random_ballots(seed, n_candidates, n_cases, n_votes):
    rng = random.Random(seed)
    choices = ["a", "a", "b", "tie", "both_bad", "skip"]
    return [
        Ballot(
            str(rng.randrange(n_cases)), *map(str, rng.sample(range(n_candidates), 2)), rng.choice(choices)
        )
        for _ in range(n_votes)
    ]


def test_a_candidate_that_never_lost_gets_one_added_tie():
    review = review_of(record(10, 0))
    assert strengths(review) == pytest.approx({"alpha": 1.522261, "beta": -1.522261}, abs=1e-6)
    assert review.ranking[0].interval[0] > 0 > review.ranking[1].interval[1]
    assert review.pairs[0].ties == 0
    assert "adds one tie" in caveats_of(review)["separated"]


def test_two_candidates_that_never_lost_to_the_rest_are_separated_too():
    ballots = record(1, 1) + record(1, 1, a="gamma", b="delta") + record(4, 0, a="beta", b="gamma")
    review = review_of(ballots)
    assert all(rank.separated for rank in review.ranking)
    assert strengths(review)["beta"] - strengths(review)["gamma"] == pytest.approx(math.log(4.5 / 0.5))


def test_ties_are_added_only_in_the_group_that_needs_them():
    review = review_of(record(10, 0) + record(2, 1, a="gamma", b="delta"))
    assert [rank.separated for rank in review.ranking] == [True, True, False, False]
    assert strengths(review)["gamma"] == pytest.approx(math.log(2) / 2)


def test_one_tie_is_enough_for_a_finite_fit():
    review = review_of(cases(*["a"] * 10, "tie"))
    assert strengths(review)["alpha"] == pytest.approx(1.522261, abs=1e-6)
    assert "separated" not in caveats_of(review)


def test_candidates_that_never_met_have_no_order_between_them():
    ballots = [*record(2, 1), *record(2, 1, a="gamma", b="delta"), Ballot("c4", "alpha", "gamma", "skip")]
    review = review_of(ballots)
    order = [(rank.candidate, rank.group) for rank in review.ranking]
    assert order == [("alpha", 1), ("beta", 1), ("gamma", 2), ("delta", 2)]
    assert [rank.strength for rank in review.ranking] == pytest.approx(
        [math.log(2) / 2, -math.log(2) / 2] * 2
    )
    assert [pair.win_rate for pair in review.pairs] == [2 / 3, None, 1 / 3]
    assert review.preferred is None
    assert "(alpha and beta) and (gamma and delta)" in caveats_of(review)["disconnected"]


def test_a_candidate_without_votes_has_no_strength_and_comes_last():
    last = review_of(record(2, 1), candidates=["absent"]).ranking[-1]
    assert (last.candidate, last.strength, last.interval, last.group) == ("absent", None, None, 2)


@pytest.mark.parametrize("case", ["tie", "a b", "a", "a a b", "both_bad both_bad"])
def test_intervals_have_width_even_when_every_case_goes_alike(case):
    assert all(0.1 < width(rank) < 10 for rank in review_of(cases(*[case] * 30)).ranking)


def test_copies_of_a_vote_do_not_narrow_the_intervals():
    once = random_ballots(1, 4, 60, 300)
    for single, copied in zip(review_of(once).ranking, review_of(once * 8).ranking, strict=True):
        assert copied.strength == pytest.approx(single.strength)
        assert width(copied) > 0.7 * width(single)


def test_a_link_that_rests_on_one_case_stays_unsure_however_many_voted_on_it():
    sides = record(60, 40) + record(60, 40, a="gamma", b="delta")
    bridge = cases("a " * 150 + "b " * 50, a="beta", b="gamma", prefix="bridge")
    assert all(rank.interval[0] < 0 < rank.interval[1] for rank in review_of(sides + bridge).ranking)


def test_with_many_cases_the_intervals_match_a_bootstrap_of_cases_through_choix():
    rng = np.random.default_rng(3)
    n_cases, pairs = 400, [(0, 1), (0, 2), (1, 2)]
    ability = np.array([0.5, 0, -0.5]) + rng.normal(0, 2, (n_cases, 3))
    wins, ballots = np.zeros((n_cases, 3, 3)), []
    for case in range(n_cases):
        for a, b in pairs * 4:
            won = ability[case, a] - ability[case, b] + rng.logistic() > 0
            wins[(case, a, b) if won else (case, b, a)] += 1
            ballots.append(Ballot(str(case), str(a), str(b), "a" if won else "b"))
    fits = [choix.ilsr_pairwise_dense(rng.choice(wins, n_cases).sum(axis=0)) for _ in range(400)]
    expected = 2 * 1.96 * np.std(fits, axis=0)
    assert [width(rank) for rank in review_of(ballots).ranking] == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("seed", range(5))
def test_strengths_match_choix(seed):
    ballots = random_ballots(seed, 7, 30, 400)
    halves = []
    for ballot in ballots:
        won, lost = (int(ballot.a), int(ballot.b)), (int(ballot.b), int(ballot.a))
        halves += {"a": [won, won], "b": [lost, lost], "skip": []}.get(ballot.choice, [won, lost])
    expected = {str(i): value for i, value in enumerate(choix.ilsr_pairwise(7, halves, tol=1e-12))}
    assert strengths(review_of(ballots)) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("seed", range(10))
def test_the_fit_reaches_the_maximum_on_sparse_and_lopsided_votes(seed):
    rng = np.random.default_rng(seed)
    for _ in range(30):
        size = rng.integers(3, 25)
        wins = np.round(10 ** rng.uniform(0, 5.5, (size, size))) * (rng.random((size, size)) < 2 / size)
        np.fill_diagonal(wins, 0)
        fitted = fit(wins)
        expected_wins = ((fitted.wins + fitted.wins.T) * fitted.chance).sum(axis=1)
        assert expected_wins == pytest.approx(fitted.wins.sum(axis=1), abs=1e-4)
        assert fitted.linked @ fitted.strength == pytest.approx(0, abs=1e-6)


def test_the_block_size_changes_nothing(monkeypatch):
    ballots = random_ballots(2, 5, 200, 400)
    whole = [rank.interval for rank in review_of(ballots).ranking]
    monkeypatch.setattr(ranking, "BLOCK_CELLS", 1)
    assert np.allclose([rank.interval for rank in review_of(ballots).ranking], whole)


def test_memory_follows_the_votes_and_not_cases_times_candidates():
    n_cases = 50_000
    ballots = [Ballot(str(i), str(i % 200), str((i + 1) % 200), "ab"[i % 7 % 2]) for i in range(n_cases)]
    tracemalloc.start()
    review = review_of(ballots)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(review.ranking) == 200
    assert peak < n_cases * 200 * 8 / 3
