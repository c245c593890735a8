"""Simulated studies with several rounds, and simulated panels of reviewers with tastes of their own."""

import numpy as np

from reviews.stats.facts import Ballot, RoundFacts
from reviews.stats.other_reviewers import any_reviewers_interval
from reviews.stats.standings import work_out_standings
from reviews.stats.summary import summarise
from reviews.stats.win_rates import win_rates
from tests.support.vote_shorthand import FINISHED


def closed(*ballot_lists, **facts):
    return [
        summarise(RoundFacts(**FINISHED | {"id": f"rd_{n}"} | facts), ballots)
        for n, ballots in enumerate(ballot_lists)
    ]


def ever_names_a_winner(rng, design, n_cases=40, n_rounds=5):
    """Between equals. Each round has new `cases`, or new `people` on the same ones, or the `same` again."""
    leans, reviews = rng.beta(2, 2, n_cases * n_rounds), []
    for number in range(n_rounds):
        first = number * n_cases if design == "cases" else 0
        who = "Reviewer" if design == "same" else f"Reviewer {number}"
        ballots = [
            Ballot(str(case), "alpha", "beta", "a" if rng.random() < leans[case] else "b", who)
            for case in range(first, first + n_cases)
        ]
        reviews += closed(ballots, id=f"rd_{number}")
        if work_out_standings(reviews).preferred:
            return True
    return False


def panel_coverage(rng, n_reviewers, n_trials, n_cases=80, taste=0.8):
    """How often each interval holds the true half, when three of the reviewers vote on each case."""
    covered = np.zeros(2)
    case = np.repeat(np.arange(n_cases), 3)
    voter = np.arange(len(case)) % n_reviewers
    for _ in range(n_trials):
        lean = rng.normal(0, taste, n_reviewers)[voter] + rng.normal(0, 1, n_cases)[case]
        score = 1.0 * (rng.logistic(size=len(case)) < lean)
        first = win_rates(np.zeros(n_cases, int), np.full(n_cases, 3.0), np.bincount(case, score))[0].interval
        covered += [
            low <= 0.5 <= high for low, high in (first, any_reviewers_interval(score, case, voter, first))
        ]
    return covered / n_trials
