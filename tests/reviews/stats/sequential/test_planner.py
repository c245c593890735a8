from statistics import median

import pytest
from scipy.stats import binom, binomtest

from reviews.stats.sequential.planner import plan_round, remaining_adaptive
from reviews.stats.sequential.tournament import Tournament
from tests.support.adaptive_simulation import World, field, play


@pytest.mark.parametrize("difference", [0.1, 0.15, 0.25])
def test_a_fixed_round_of_the_planned_size_has_about_the_stated_power(difference):
    plan = plan_round(n_candidates=2, n_cases=1000, difference=difference)
    n = plan.votes_needed
    least = next(k for k in range(n + 1) if binomtest(k, n).proportion_ci(method="wilson").low > 0.5)
    assert binom.sf(least - 1, n, 0.5 + difference) == pytest.approx(plan.power, abs=0.08)


def test_an_adaptive_round_ends_within_the_planned_votes_about_as_often_as_stated():
    plan = plan_round(n_candidates=3, n_cases=1000, adaptive=True, difference=0.2)
    votes = [play(World(field(0.2, 0, 0), seed), 1000)[0].n_votes for seed in range(100)]
    assert sum(n <= plan.votes_needed for n in votes) / 100 == pytest.approx(plan.power, abs=0.12)
    assert median(votes) > plan.votes_needed / 2


def test_a_round_too_small_for_any_preference_says_so():
    plan = plan_round(n_candidates=2, n_cases=4)
    assert (plan.enough, plan.detectable_difference) == (False, None)
    assert "too few to show any preference" in plan.sentence


def test_what_is_left_names_no_candidate_and_fits_the_budget():
    tournament = Tournament(["zebra", "yak"], {("yak", "zebra"): 200})
    for number, choice in enumerate("aab" * 8):
        tournament.deal(number, str(number), "yak", "zebra")
        tournament.answer(number, choice)
    left = remaining_adaptive(tournament)
    assert (left.outlook, left.at_most_votes) == ("preferred", 176)
    assert 0 < left.votes < 176
    assert "yak" not in left.sentence
