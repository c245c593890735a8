"""Seeded files in which a few cases have most of the votes."""

import random
from collections import defaultdict
from statistics import mean

import numpy as np
import pytest

from reviews.stats.facts import Ballot
from reviews.stats.preference import lead_is_clear
from reviews.stats.ranking import rank
from reviews.stats.table import orient, tally
from tests.support.vote_shorthand import review_of

DESIGNS = {
    "one busy case": [1] * 40 + [60],
    "a few busy cases": [1] * 25 + [40] * 5,
    "halves": [1] * 15 + [20] * 15,
    "a long tail": [max(1, 200 // place) for place in range(1, 61)],
    "few cases": [1, 1, 1, 2, 2, 3, 30, 50],
}


def file_between_equals(n_votes, rng):
    """Each case leans its own way, often strongly."""
    case = np.repeat(np.arange(len(n_votes)), n_votes)
    choice = (rng.random(len(case)) < rng.beta(0.5, 0.5, len(n_votes))[case]).astype(np.int64)
    return tally(orient(2, case, np.zeros_like(case), np.ones_like(case), choice))


def names_a_winner(items):
    return lead_is_clear(items, 0) or lead_is_clear(items, 1)


def ranks_one_clearly_first(items):
    return rank(["x", "y"], items)[0].interval[0] > 0


@pytest.mark.parametrize("design", DESIGNS)
def test_between_equals_few_files_name_a_winner(design):
    rng = np.random.default_rng(1)
    files = [file_between_equals(DESIGNS[design], rng) for _ in range(1500)]
    assert mean(map(names_a_winner, files)) <= 0.06
    assert mean(map(ranks_one_clearly_first, files[:150])) <= 0.06


def made_up_votes(seed):
    rng = random.Random(seed)
    return [
        Ballot(
            str(rng.randrange(5)),
            *rng.sample("xyz", 2),
            rng.choice(["a", "a", "b", "tie"]),
            rng.choice(["Ann", "Bo", "Cy", None]),
        )
        for _ in range(30)
    ]


def rate_over_cases(ballots, name, rival):
    by_case = defaultdict(list)
    for one in ballots:
        if {one.a, one.b} == {name, rival}:
            by_case[one.case].append(0.5 if one.choice == "tie" else getattr(one, one.choice) == name)
    return mean(map(mean, by_case.values())) if by_case else 0


def test_the_lead_rests_on_whoever_it_would_be_lost_without():
    n_resting = 0
    for ballots in map(made_up_votes, range(80)):
        review = review_of(ballots)
        rivals = set("xyz") - {review.leader}
        needed = [
            who
            for who in ("Ann", "Bo", "Cy")
            if review.leader
            and any(
                rate_over_cases([one for one in ballots if one.reviewer != who], review.leader, rival)
                < 0.5 + 1e-9
                for rival in rivals
            )
        ]
        assert review.lead_rests_on == needed
        n_resting += bool(needed)
    assert n_resting > 10


@pytest.mark.parametrize("seed", range(10))
def test_a_named_reviewers_repeated_rows_change_no_agreement(seed):
    once = list({(one.case, *sorted(one[1:3]), one.reviewer): one for one in made_up_votes(seed)}.values())
    repeated = once + [one for one in once if one.reviewer == "Ann"] * 3
    unnamed = [one._replace(reviewer=None) for one in once]
    assert dict(review_of(repeated).agreement) == pytest.approx(dict(review_of(unnamed).agreement))


def test_a_reviewer_of_two_minds_is_half_a_voice_for_each():
    said = [("a", "Ann"), ("b", "Ann"), ("a", "Bo")]
    assert review_of([Ballot("1", "x", "y", choice, who) for choice, who in said]).agreement.raw == 0.5
