"""People stop part-way, and that must not cost a round its answer."""

import pytest

from reports.build import build_report
from reviews.dealing.pool import HOLD_SECONDS, Pool
from reviews.models import Assignment
from reviews.progress import round_remaining
from reviews.rounds import close_round
from teams.audit import OPERATOR
from tests.support.simulated_reviewers import grid, join, restart, reviewers


def vote_for_the_first(person, pair):
    person.send(pair, "a" if pair.a == "answer 0" else "b")


def left_behind(make_round, n_votes_each):
    """Twenty people each vote for the same candidate, and close the tab."""
    round = make_round(grid(60), adaptive=True)
    for number in range(20):
        person = join(round, f"Visitor {number}")
        for _ in range(n_votes_each):
            vote_for_the_first(person, person.pair())
    return round


@pytest.mark.parametrize(("n_votes_each", "other_process"), [(2, False), (1, False), (1, True)])
def test_the_winner_is_named_once_the_left_pairs_have_votes(make_round, wait, n_votes_each, other_process):
    round = left_behind(make_round, n_votes_each)
    wait(minutes=11)
    if other_process:
        restart()
    estimate, last, n_votes = round_remaining(round).votes, join(round, "Last"), 0
    while pair := last.pair():
        vote_for_the_first(last, pair)
        n_votes += 1
    report = build_report(round.study)
    assert (report.reviews[0].ending, report.reviews[0].preferred) == ("preferred", "zebra-old")
    assert n_votes <= estimate <= n_votes + 2
    assert "too close" not in report.headline


def test_a_round_closed_on_its_gaps_says_that_they_are_why(make_round):
    round = close_round(round=left_behind(make_round, 1), actor=OPERATOR)
    headline = build_report(round.study).headline
    assert "not clear while unanswered pairs count against it" in headline
    assert "too close" not in headline


@pytest.mark.parametrize(
    "plan",
    [
        {},
        {"adaptive": True},
        {"reviewers": 2},
        {"reviewers": 2, "adaptive": True},
    ],
)
def test_a_left_pair_goes_first_to_the_next_reviewer(make_round, wait, plan):
    round = make_round(grid(30, ["zebra-p", "zebra-q", "zebra-r"]), **plan)
    for number in range(2):
        (join(round, f"Visitor {number}") if round.shared_link else reviewers(round)[number]).pair()
        wait(minutes=11)
    left, dealt = ((row.case_id, {row.a, row.b}) for row in Assignment.objects.order_by("id"))
    assert dealt == left


def test_a_left_pair_is_dealt_to_one_reviewer_at_a_time():
    pool = Pool(5, 3)
    pool.deal("gone", 0, 0)
    pool.lapse(HOLD_SECONDS)
    pool.deal("next", pool.choose("next"), HOLD_SECONDS)
    assert (pool.seen["next"], pool.choose("third")) == (1, 1)
