import random
from collections import Counter

import pytest

from core.errors import BadInput
from reviews.exclusions import exclude_reviewer
from reviews.links import release_quota, round_links
from reviews.loading.rounds import round_evidence
from reviews.models import Assignment
from reviews.progress import round_progress
from reviews.rounds import early_close_warning
from reviews.stats.summary import summarise
from teams.audit import OPERATOR
from tests.support.simulated_reviewers import (
    ballots,
    ending,
    events,
    grid,
    join,
    pick,
    restart,
    reviewers,
    votes_by_pair,
)

NAMES = ["zebra-p", "zebra-q", "zebra-r", "zebra-s"]


def play(people, rng, choose, *, wait=None, mishaps=0.0):
    """Reviewers take turns at random until none has a pair."""
    hands, seen = {}, []
    while True:
        for one in rng.sample(people, len(people)):
            if pair := hands.get(one) or one.pair():
                break
        else:
            return seen
        if one not in hands:
            hands[one] = pair
            seen.append(pair)
            continue
        mishap = rng.choice(["skip", "change", "nap", "restart"]) if rng.random() < mishaps else None
        if mishap == "nap":
            wait(minutes=11)
            continue
        one.send(hands.pop(one), "skip" if mishap == "skip" else choose(pair))
        if mishap == "change" and (last := one.last_pair()):
            one.send(last, rng.choice(["skip", choose(last)]))
        if mishap == "restart":
            restart()


def crowd(round, size=3):
    return [join(round) for _ in range(size)] if round.shared_link else reviewers(round)


@pytest.mark.parametrize("seed", range(12))
def test_a_whole_round_keeps_the_rules_of_blinding_and_ends_as_its_report_says(make_round, wait, seed):
    rng = random.Random(seed)
    rows = grid(rng.choice([5, 40]), NAMES[: rng.randint(2, 4)])
    rows[0]["output"], rows[-1]["output"] = None, rows[-2]["output"]
    plan = {"reviewers": 3} if seed % 2 else {}
    round = make_round(rows, adaptive=True, votes_per_pair=1 + (seed % 3 == 0), **plan)
    seen = play(crowd(round), rng, lambda pair: pick(pair, rng, "answer 1", 0.95), wait=wait, mishaps=0.1)

    assert all(pair.a != pair.b and None not in (pair.a, pair.b) for pair in seen)
    dealt = Assignment.objects.values_list("link_id", "case_id", "a", "b")
    assert len({(link, case, frozenset(sides)) for link, case, *sides in dealt}) == len(dealt)
    lefts = Counter()
    for a, b in Assignment.objects.order_by("id").values_list("a", "b"):
        lefts[a, b] += 1
        assert abs(lefts[a, b] - lefts[b, a]) <= 2
    assert all(link.n_votes + link.n_skipped <= (link.quota or 0) for link in round_links(round))
    review = summarise(*round_evidence(round))
    assert review.n_votes <= round.budget
    assert review.preferred == ("zebra-q" if review.ending == "preferred" else None)
    assert review.ending is not None or round.shared_link
    assert len(events(round, "round.closed")) == (review.ending is not None)


def test_a_clear_best_is_named_early_and_no_pair_gets_two_votes(make_round):
    round, rng = make_round(grid(100, NAMES), adaptive=True), random.Random(0)
    play(crowd(round), rng, lambda pair: pick(pair, rng, rate=1))
    round.refresh_from_db()
    assert (round.ending, round.stop["leaders"], round.budget) == ("preferred", ["zebra-p"], 600)
    assert set(votes_by_pair(round).values()) == {1}
    assert len(ballots(round)) < 120


def test_a_matchups_cases_come_in_an_order_that_votes_cannot_change(make_round):
    round = make_round(grid(30, NAMES), adaptive=True, reviewers=1)
    [reviewer] = reviewers(round)
    rng = random.Random(0)
    play([reviewer], rng, lambda pair: rng.choice("ab"))
    sealed = [case for case, _ in round.seal.cases]
    assert sealed != [f"c{number}" for number in range(1, 31)]
    orders = {}
    for ballot in ballots(round):
        orders.setdefault(frozenset([ballot.a, ballot.b]), []).append(ballot.case)
    for cases in orders.values():
        start = sealed.index(cases[0])
        assert cases == (sealed[start:] + sealed[:start])[: len(cases)]


@pytest.mark.parametrize(
    ("plan", "choice", "end", "told"),
    [({}, None, "preferred", "answered"), ({"margin": 0.2}, "tie", "equal", "answered"),
     ({"budget": 7}, "tie", "budget", "budget")],
)  # fmt: skip
def test_it_closes_itself_and_nothing_late_changes_its_result(make_round, plan, choice, end, told):
    round, rng = make_round(grid(80), adaptive=True, **plan), random.Random(0)
    slow, keen = join(round), join(round)
    slow.send(slow.pair(), choice or pick(slow.pair(), rng, rate=1))
    change, held = slow.last_pair(), slow.pair()
    if "budget" in plan:
        assert (len(keen.finish(choice)), keen.visit().status) == (5, "waiting")
        slow.send(held, choice)
    play([keen], rng, lambda pair: choice or pick(pair, rng, rate=1))
    before = round_evidence(round)
    assert before[0].ending == end
    assert slow.send(change, "both_bad") == "refused"
    assert slow.send(held, "b") == ("repeated" if "budget" in plan else "refused")
    assert (round_evidence(round), join(round)) == (before, None)
    for visit in (slow.visit(), reviewers(round)[0].visit()):
        assert (visit.status, visit.closed_because, bool(visit.changeable)) == ("closed", told, False)
        assert "zebra" not in repr(visit)


def test_a_vote_that_rolls_back_does_not_close_the_round(make_round):
    round = make_round(adaptive=True, budget=1, reviewers=1)
    [reviewer] = reviewers(round)
    pair = reviewer.pair()
    reviewer.send_and_roll_back(pair)
    assert (ending(round), round_progress(round).remaining.at_most_votes) == (None, 1)
    assert (reviewer.send(pair), ending(round)) == ("counted", "budget")


def test_an_abandoned_pair_returns_and_a_late_vote_counts(make_round, wait):
    round = make_round(grid(3), adaptive=True)
    slow, keen, third = join(round), join(round), join(round)
    held = slow.pair()
    assert (len(keen.finish()), keen.visit().status) == (1, "waiting")
    wait(minutes=11)
    assert keen.pair().input in (held.input, third.pair().input)
    assert (slow.send(held), len(ballots(round)), len(round_evidence(round)[0].pending)) == ("counted", 2, 2)


def test_personal_links_share_the_budget_until_one_is_released(make_round):
    round = make_round(grid(20), adaptive=True, budget=6, reviewers=2)
    slow, keen = reviewers(round)
    slow.pair()
    assert (len(keen.finish("tie")), keen.visit().status, ending(round)) == (3, "finished", None)
    release_quota(round=round, link_id=round_links(round)[0].id, actor=OPERATOR)
    assert (len(keen.finish("tie")), ending(round)) == (3, "budget")


def test_it_ends_when_skips_have_used_the_quotas(make_round):
    round = make_round(adaptive=True, reviewers=2)
    assert [len(one.finish("skip")) for one in reviewers(round)] == [2, 2]
    assert ending(round) == "budget"


def test_an_excluded_reviewer_cannot_stop_it(make_round):
    round, rng = make_round(grid(40), adaptive=True), random.Random(0)
    careless = join(round, "Careless")
    exclude_reviewer(round=round, reviewer="Careless", reason="Failed every check.", actor=OPERATOR)
    play([careless], rng, lambda pair: pick(pair, rng, rate=1))
    assert (len(ballots(round)), ending(round)) == (40, None)
    play([join(round)], rng, lambda pair: pick(pair, rng, "answer 1", 1))
    assert (ending(round), summarise(*round_evidence(round)).preferred) == ("preferred", "zebra-new")


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ({"margin": 0.1}, "margin: goes only with an adaptive"),
        ({"budget": 5}, "budget: goes only with an adaptive"),
        ({"adaptive": True, "margin": 10}, "margin: .* less than 0.5"),
        ({"adaptive": True, "budget": 0}, "budget: must be 1 or more"),
    ],
)
def test_a_bad_plan_names_its_field(make_round, plan, message):
    with pytest.raises(BadInput, match=message):
        make_round(**plan)


def test_only_a_fixed_round_warns_of_an_early_close(make_round):
    assert "wider intervals" in early_close_warning(make_round())
    assert early_close_warning(make_round(adaptive=True)) is None
