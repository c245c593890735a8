import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from django.db import connection

from reviews.rounds import close_overdue_rounds
from tests.support.simulated_reviewers import ballots, ending, events, grid, join, reviewers, votes_by_pair

pytestmark = pytest.mark.django_db(transaction=True)


def at_once(jobs):
    barrier = threading.Barrier(len(jobs))

    def run(job):
        barrier.wait()
        try:
            return job()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(jobs)) as threads:
        return list(threads.map(run, jobs))


def test_one_form_sent_many_times_at_once_counts_once(make_round):
    round = make_round(reviewers=1)
    [reviewer] = reviewers(round)
    pairs = at_once([reviewer.pair] * 8)
    assert len(set(pairs)) == 1
    assert Counter(at_once([lambda: reviewer.send(pairs[0])] * 8)) == {"counted": 1, "repeated": 7}
    assert (len(ballots(round)), reviewer.visit().pair.position) == (1, 2)


def test_personal_links_voting_at_once_fill_the_round_exactly(make_round):
    round = make_round(grid(16, ["p", "q", "r"]), reviewers=8)
    assert [len(seen) for seen in at_once([one.finish for one in reviewers(round)])] == [18] * 8
    assert (list(votes_by_pair(round).values()), ending(round)) == ([3] * 48, "complete")
    lefts = Counter((ballot.a, ballot.b) for ballot in ballots(round))
    assert all(abs(count - lefts[b, a]) <= 2 for (a, b), count in lefts.items())


def test_a_crowd_on_a_shared_link_fills_the_round_exactly(make_round):
    round = make_round(grid(60))

    def review():
        reviewer = join(round)
        return reviewer.finish() if reviewer else []

    assert sum(map(len, at_once([review] * 40))) == 180
    assert (set(votes_by_pair(round).values()), ending(round)) == ({3}, "complete")


@pytest.mark.parametrize("plan", [{}, {"reviewers": 8}])
def test_a_crowd_spends_an_adaptive_budget_exactly_and_closes_it_once(make_round, plan):
    round = make_round(grid(30, ["p", "q", "r"]), adaptive=True, budget=50, **plan)
    people = reviewers(round) if plan else [join(round) for _ in range(8)]
    at_once([partial(one.finish, "tie") for one in people])
    assert (list(votes_by_pair(round).values()), ending(round)) == ([1] * 50, "budget")
    assert len(events(round, "round.closed")) == 1


def test_many_callers_log_one_deadline_once(make_round, wait):
    round = make_round(deadline="1h")
    wait(hours=2)
    assert sum(map(len, at_once([close_overdue_rounds] * 6))) == len(events(round, "round.closed")) == 1
