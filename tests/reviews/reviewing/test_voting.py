from collections import Counter

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from core import limits
from core.errors import BadInput, Conflict, NotFound, Throttled
from reviews.exclusions import exclude_reviewer
from reviews.links import release_quota, revoke_link, round_links
from reviews.loading.rounds import round_evidence
from reviews.models import Vote
from reviews.progress import round_progress
from reviews.reviewing import voting
from reviews.rounds import close_round
from teams.audit import OPERATOR
from tests.support.simulated_reviewers import (
    Reviewer,
    ballots,
    ending,
    grid,
    join,
    restart,
    reviewers,
    votes_by_pair,
)


def link_ids(round):
    return [link.id for link in round_links(round)]


@pytest.mark.parametrize(("plan", "status"), [({}, "join"), ({"reviewers": 1}, "start")])
def test_looking_at_a_link_writes_nothing(make_round, plan, status):
    [reviewer] = reviewers(make_round(**plan))
    with CaptureQueriesContext(connection) as queries:
        assert (reviewer.visit().status, reviewer.last_pair()) == (status, None)
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}


def test_a_replayed_form_counts_once_and_stays_on_its_pair(make_round):
    round = make_round(reviewers=2)
    one, two = reviewers(round)
    first = one.pair()
    assert [one.send(first, "a"), one.send(first, "a")] == ["counted", "repeated"]
    second = one.visit().pair
    assert one.send(first, "b") == "repeated"
    restart()
    assert one.visit().pair == second
    [ballot] = ballots(round)
    assert (ballot.case, ballot.choice) == (first.input.replace("question ", "c"), "a")
    assert first.input not in [pair.input for pair in one.finish()]
    two.finish()
    assert set(votes_by_pair(round).values()) == {2}


def test_a_ticket_works_only_on_its_own_link(make_round):
    one, two = reviewers(make_round(reviewers=2))
    two.pair()
    with pytest.raises(BadInput, match="does not belong"):
        two.send(one.pair())


def test_a_change_supersedes_and_an_old_change_does_not_come_back(make_round):
    round = make_round(reviewers=1)
    [reviewer] = reviewers(round)
    reviewer.send(reviewer.pair(), "a", reason=" first\r\nthought ", flag_b=True)
    current, change = reviewer.visit().pair, reviewer.last_pair()
    assert (change.position, change.answer.reason, change.answer.flag_b) == (1, "first\nthought", True)
    assert reviewer.send(change, "b") == "changed"
    assert reviewer.send(reviewer.last_pair(), "tie", flag_a=True) == "changed"
    assert reviewer.send(change, "b") == "repeated"
    [ballot] = ballots(round)
    assert (ballot.choice, ballot.reason, ballot.flag_a, ballot.flag_b) == ("tie", None, True, False)
    assert ballot.seconds is not None
    assert (Vote.objects.count(), reviewer.visit().pair) == (3, current)


@pytest.mark.parametrize("answer", [{"choice": "A!"}, {"reason": "x" * (limits.REASON_CHARACTERS + 1)}])
def test_a_bad_answer_stores_nothing(make_round, answer):
    round = make_round(reviewers=1)
    [reviewer] = reviewers(round)
    with pytest.raises(BadInput, match=next(iter(answer))):
        reviewer.send(reviewer.pair(), **answer)
    assert ballots(round) == []


def test_a_vote_that_rolls_back_leaves_no_trace(make_round):
    round = make_round(reviewers=1)
    [reviewer] = reviewers(round)
    pair = reviewer.pair()
    reviewer.send_and_roll_back(pair)
    assert (reviewer.visit().pair, reviewer.send(pair)) == (pair, "counted")


def test_sides_are_balanced_and_nothing_names_a_candidate(make_round):
    rows = grid(40)
    rows[1]["output"] = "answer 1. I am zebra-new"
    round = make_round(rows, reviewers=3)
    lead = 0
    for reviewer in reviewers(round):
        while pair := reviewer.pair():
            visit = reviewer.visit()
            assert visit.pair == pair
            assert "zebra" not in repr(visit)
            assert round.id not in repr(visit)
            lead += 1 if pair.a == "answer 0" else -1
            assert abs(lead) <= 2
            reviewer.send(pair, "b" if pair.a == "answer 0" else "a")
            if pair.position == 7:
                restart()
    facts, cast = round_evidence(round)
    assert Counter(getattr(ballot, ballot.choice) for ballot in cast) == {"zebra-new": 120}
    assert (facts.n_masks, facts.n_masked_outputs, facts.ending) == (1, 1, "complete")


@pytest.mark.parametrize(("show", "seen"), [(False, None), (True, "truth")])
def test_the_reference_is_sent_only_if_the_round_shows_it(make_round, show, seen):
    round = make_round([{**row, "reference": "truth"} for row in grid(1)], show_reference=show)
    assert join(round).pair().reference == seen


def test_a_lone_reviewer_on_a_shared_link_sees_each_pair_once(make_round):
    round = make_round()
    reviewer = join(round)
    assert len({pair.input for pair in reviewer.finish()}) == 4
    assert (reviewer.visit().status, ending(round), round_progress(round).n_votes) == ("finished", None, 4)


def test_a_name_joins_once_however_it_is_typed(make_round):
    round = make_round()
    assert join(round, "Zoë K", nonce="n").link == join(round, "Zoë K", nonce="n").link
    for name in ("Zoë K", " zoe\u0308  k", "ZOËK"):
        with pytest.raises(voting.NameTaken):
            join(round, name, nonce="m")
    assert round.links.count() == 2


def test_links_already_stored_under_one_name_are_one_reviewer(make_round):
    round = make_round()
    for reviewer in (join(round), join(round), join(round, "Other")):
        reviewer.send(reviewer.pair())
    round.links.filter(position=1).update(name="Kim")
    round.links.filter(position=2).update(name="kim")
    assert [ballot.reviewer for ballot in ballots(round)] == ["Kim", "Kim", "Other"]
    assert round_progress(round).n_reviewers == 2
    exclude_reviewer(round=round, reviewer="Kim", reason="Careless", actor=OPERATOR)
    assert round_progress(round).n_votes == 1
    assert {one.reviewer for one in round_evidence(round)[0].excluded} == {"Kim"}


def test_an_abandoned_pair_returns_and_a_late_vote_counts(make_round, wait):
    round = make_round(votes_per_pair=1)
    slow, keen = join(round), join(round)
    held = slow.pair()
    assert (len(keen.finish()), keen.visit().status) == (3, "waiting")
    wait(minutes=11)
    assert [pair.input for pair in keen.finish()] == [held.input]
    assert (ending(round), slow.send(held)) == ("complete", "counted")
    assert sorted(votes_by_pair(round).values()) == [1, 1, 1, 2]


def test_a_skipped_pair_goes_to_someone_else(make_round):
    round = make_round(votes_per_pair=1)
    assert (len(join(round).finish("skip")), ending(round)) == (4, None)
    assert (len(join(round).finish()), ending(round)) == (4, "complete")


def test_a_round_ends_when_every_personal_link_has_finished_despite_skips(make_round):
    round = make_round(reviewers=2, votes_per_pair=1)
    one, two = reviewers(round)
    assert (len(one.finish("skip")), ending(round)) == (2, None)
    assert (len(two.finish()), ending(round)) == (2, "complete")


def test_the_vote_that_completes_a_round_can_be_changed_for_a_while(make_round, wait):
    round = make_round(reviewers=1)
    [reviewer] = reviewers(round)
    reviewer.finish()
    assert reviewer.send(reviewer.last_pair(), "b") == "changed"
    change = reviewer.last_pair()
    wait(minutes=11)
    assert (reviewer.send(change, "tie"), reviewer.visit().status) == ("refused", "finished")
    assert ballots(round)[-1].choice == "b"


@pytest.mark.parametrize(("status", "end"), [("closed", "early"), ("expired", "deadline"), ("revoked", None)])
def test_a_link_that_has_ended_says_why_and_takes_no_vote(make_round, wait, status, end):
    round = make_round(deadline="1d")
    reviewer = join(round)
    reviewer.send(reviewer.pair())
    pair = reviewer.pair()
    if status == "revoked":
        revoke_link(round=round, link_id=link_ids(round)[0], actor=OPERATOR)
    else:
        wait(days=2 if status == "expired" else 0)
        close_round(round=round, actor=OPERATOR)
    assert (reviewer.send(pair), reviewer.visit().status, reviewer.last_pair()) == ("refused", status, None)
    assert (join(round), len(ballots(round)), ending(round)) == (None, 1, end)


def test_a_slow_reviewers_share_is_kept_until_it_is_released(make_round):
    round = make_round(grid(6), reviewers=2, votes_per_pair=1)
    slow, keen = reviewers(round)
    slow.send(slow.pair())
    assert (len(keen.finish()), keen.visit().status) == (3, "finished")
    revoke_link(round=round, link_id=link_ids(round)[0], actor=OPERATOR)
    assert (keen.finish(), ending(round)) == ([], None)
    assert release_quota(round=round, link_id=link_ids(round)[0], actor=OPERATOR).released == 2
    assert (keen.visit().status, keen.visit().progress.total) == ("start", 5)
    assert (len(keen.finish()), ending(round), len(votes_by_pair(round))) == (2, "complete", 6)


def test_a_release_that_leaves_nobody_is_an_early_close(make_round):
    round = make_round(reviewers=2)
    reviewers(round)[1].finish()
    release_quota(round=round, link_id=link_ids(round)[0], actor=OPERATOR)
    assert ending(round) == "early"


def test_only_a_rounds_own_personal_link_can_be_released(make_round):
    shared, personal = make_round(), make_round(reviewers=1)
    with pytest.raises(Conflict):
        release_quota(round=shared, link_id=link_ids(shared)[0], actor=OPERATOR)
    with pytest.raises(NotFound):
        release_quota(round=shared, link_id=link_ids(personal)[0], actor=OPERATOR)


def test_guessing_is_throttled_and_a_valid_link_from_that_address_is_not(make_round):
    [reviewer] = reviewers(make_round(reviewers=1))
    guesser = Reviewer(reviewer.link["token"][:-1] + "0")
    for _ in range(limits.BAD_TOKENS_PER_MINUTE):
        with pytest.raises(NotFound):
            guesser.visit()
    with pytest.raises(Throttled):
        guesser.visit()
    assert len(reviewer.finish()) == 4


def test_new_reviewers_are_throttled_and_those_who_joined_are_not(make_round, monkeypatch):
    monkeypatch.setattr(limits, "NEW_REVIEWERS_PER_MINUTE", 1)
    round = make_round()
    reviewer = join(round)
    with pytest.raises(Throttled):
        join(round)
    assert len(reviewer.finish()) == 4


def test_a_vote_and_its_next_pair_take_the_same_few_statements_throughout(make_round):
    counts = set()
    for reviewer in reviewers(make_round(grid(30), reviewers=3, votes_per_pair=2)):
        pair = reviewer.pair()
        for _ in range(19):
            with CaptureQueriesContext(connection) as queries:
                reviewer.send(pair)
                pair = reviewer.visit().pair
            counts.add(sum("SAVEPOINT" not in query["sql"] for query in queries))
    assert max(counts) <= 8


@pytest.mark.parametrize("change", [revoke_link, release_quota])
def test_a_change_to_a_link_that_is_rolled_back_leaves_no_trace(make_round, change):
    round = make_round(reviewers=3)
    first, second, _ = link_ids(round)
    with transaction.atomic():
        change(round=round, link_id=first, actor=OPERATOR)
        transaction.set_rollback(True)
    revoke_link(round=round, link_id=second, actor=OPERATOR)
    assert len(reviewers(round)[0].finish()) == 4
