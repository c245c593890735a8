import math
import random

import pytest

from reviews.stats.facts import Ballot
from tests.support.vote_shorthand import caveats_of, record, review_of


def simulate(seed, *, n_cases=60, size=2, votes=3, side=0.0, length=0.0, careless=False):
    """Cases have strong effects, and the better a candidate is, the longer it tends to write."""
    rng, ballots = random.Random(seed), []
    for case in range(n_cases):
        names = rng.sample(range(size), 2)
        worth = {name: 1.5 * name / size + rng.gauss(0, 1.5) for name in names}
        lengths = {name: int(300 * math.exp(name / size + rng.gauss(0, 0.5))) for name in names}
        for reviewer in range(votes):
            a, b = rng.sample(names, 2)
            gap = worth[a] - worth[b] + side + math.copysign(length, lengths[a] - lengths[b])
            choice = "a" if rng.random() < 1 / (1 + math.exp(-gap)) or (careless and not reviewer) else "b"
            shown = {"length_a": lengths[a], "length_b": lengths[b]}
            ballots.append(Ballot(str(case), str(a), str(b), choice, f"R{reviewer}", **shown))
    return review_of(ballots)


def alarms(code, rounds, **options):
    return sum(code in caveats_of(simulate(seed, **options)) for seed in range(rounds)) / rounds


@pytest.mark.parametrize(
    "options", [{}, {"votes": 8, "n_cases": 30}, {"size": 12, "n_cases": 150, "votes": 2}]
)
def test_fair_reviewers_seldom_raise_an_alarm(options):
    raised = [caveats_of(simulate(seed, **options)) for seed in range(150)]
    assert sum("side_bias" in codes for codes in raised) <= 6
    assert sum("length_bias" in codes for codes in raised) <= 5


def test_a_real_lean_is_found():
    assert alarms("side_bias", 20, side=1.0) >= 0.8
    assert alarms("length_bias", 20, length=1.0, n_cases=200) >= 0.8


def test_one_reviewer_who_always_taps_a_is_named():
    review = simulate(0, votes=5, careless=True)
    assert [one.leans_to for one in review.reviewers] == ["a", None, None, None, None]
    assert "R0 (side A)" in caveats_of(review)["side_bias"]


def test_a_winner_that_a_file_always_lists_first_is_no_lean():
    review = review_of(record(90, 10, reviewer="R1"), source="imported", ending=None)
    assert (review.side_lean.win_rate, review.side_lean.adjusted_win_rate) == (0.9, None)
    assert "side_bias" not in caveats_of(review)


def test_a_winner_that_is_always_longer_is_not_called_biased():
    def text(length):
        ballots = [ballot._replace(length_a=length, length_b=100) for ballot in record(36, 4)]
        return caveats_of(review_of(ballots)).get("length_bias")

    assert "no sign of bias in itself" in text(400)
    assert text(110) is None
