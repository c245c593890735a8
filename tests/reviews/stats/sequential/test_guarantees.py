"""Seeded rounds with a look after every vote."""

import random
from statistics import median

import pytest

from reviews.stats.sequential.live import LiveRates
from tests.support.adaptive_simulation import World, field, leaving, play, play_visitors, steady


def reasons(rates, n_rounds, n_cases, *, case_effect=0.0, **settings):
    worlds = (World(rates, seed, case_effect=case_effect) for seed in range(n_rounds))
    return [play(world, n_cases, **settings)[0].stop().reason for world in worlds]


def test_between_equals_at_most_one_round_in_twenty_ever_names_a_preference():
    ended = reasons(field(0, 0), 1000, 40, case_effect=0.9, votes_per_pair=3)
    assert ended.count("preferred") <= 50
    assert ended.count("budget") >= 950


def slow_for_b(choice, rng):
    return rng.randrange(40) if choice == "b" else 0


def often_abandons_b(choice, rng):
    return None if choice == "b" and rng.random() < 0.5 else 0


@pytest.mark.parametrize("delay", [slow_for_b, often_abandons_b])
def test_votes_for_one_side_that_come_late_or_never_name_no_false_winner(delay):
    assert reasons(field(0, 0), 200, 400, budget=100, delay=delay).count("preferred") <= 10


def test_reviewers_who_leave_cost_a_round_few_more_votes():
    def votes_needed(stay):
        rounds = [play_visitors(World(field(0.2, 0, -0.1), seed), 400, stay) for seed in range(60)]
        assert {tuple(one.stop().leaders) for one in rounds} == {("c0",)}
        return median(one.n_votes for one in rounds)

    assert votes_needed(leaving) <= 1.5 * votes_needed(steady)


def test_reviewers_who_leave_name_no_false_winner():
    stops = [play_visitors(World(field(0, 0), seed), 100, leaving).stop() for seed in range(200)]
    assert sum(stop.reason == "preferred" for stop in stops) <= 10


def test_a_left_pair_counts_against_both_sides_only_until_it_has_a_vote():
    votes = [(str(case), "x", "y", "a") for case in range(12)]
    left = [(*deal[:3], None) for deal in votes[::3]]
    with_gaps = sorted([*left, *(deal for deal in votes if int(deal[0]) % 3)], key=lambda deal: int(deal[0]))
    assert not LiveRates(with_gaps).beats("x", "y")
    filled = LiveRates(with_gaps + votes[::3])
    assert filled.beats("x", "y")
    assert filled.interval("x", "y") == LiveRates(votes).interval("x", "y")


def test_the_best_of_five_is_named_from_a_small_part_of_the_pairs():
    rounds = [play(World(field(0.25, 0.03, 0, -0.1, -0.2), seed), 500)[0] for seed in range(40)]
    assert {tuple(one.stop().leaders) for one in rounds} == {("c0",)}
    assert median(one.n_votes for one in rounds) < 300


def test_leaders_within_the_margin_are_called_equal():
    stops = [play(World(field(0.1, 0.1, -0.3), seed), 2000, margin=0.15)[0].stop() for seed in range(20)]
    assert sum(stop.reason == "equal" and sorted(stop.leaders) == ["c0", "c1"] for stop in stops) >= 18


def test_the_report_replays_the_deals_to_the_result_that_the_round_stopped_on():
    for seed in range(30):
        world = World(field(0.15, 0, -0.1), seed, case_effect=0.5)
        tournament, deals = play(world, 40, votes_per_pair=2, delay=lambda _, rng: rng.randrange(5))
        preferred = LiveRates(deals, depth=2).preferred(world.names, {})
        assert tournament.stop().leaders == ([preferred] if preferred else [])


@pytest.mark.parametrize("rate", [0.2, 0.5, 0.9])
def test_an_interval_holds_the_true_rate_at_every_look(rate):
    rng, n_held = random.Random(7), 0
    for _ in range(100):
        deals = [(str(case), "x", "y", "a" if rng.random() < rate else "b") for case in range(80)]
        intervals = (LiveRates(deals[:n]).interval("x", "y") for n in range(5, 81, 5))
        n_held += all(low <= rate <= high for low, high in intervals)
    assert n_held >= 95


def test_more_votes_on_the_same_cases_are_no_more_evidence():
    once = [(str(case), "x", "y", "a") for case in range(6)]
    assert LiveRates(once * 20).interval("x", "y") == LiveRates(once).interval("x", "y")
