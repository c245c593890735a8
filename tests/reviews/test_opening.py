import json
from datetime import UTC, datetime, timedelta

import pytest

from core.errors import BadInput, NotFound
from core.schema import parse
from reviews.links import round_links
from reviews.loading.rounds import round_evidence
from reviews.planning.plan import RoundPlan
from reviews.rounds import find_round
from teams.models import AuditEvent
from tests.support.simulated_reviewers import ballots, grid, reviewers


def test_the_default_is_one_shared_link_and_three_votes_for_two_weeks(make_round):
    round = make_round()
    assert [link.kind for link in round_links(round)] == ["shared"]
    assert (round.votes_per_pair, round.state) == (3, "open")
    assert abs(round.deadline - round.opened_at - timedelta(days=14)) < timedelta(seconds=5)


@pytest.mark.parametrize(("count", "quotas"), [(1, [4]), (2, [4, 4]), (5, [3, 3, 2, 2, 2])])
def test_personal_links_share_the_votes_equally(make_round, count, quotas):
    assert [link.quota for link in round_links(make_round(reviewers=count))] == quotas


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ({"cases": ["c1", "c9"]}, "cases: the study has no case 'c9'"),
        ({"candidates": ["zebra-old", "horse"]}, "no candidate 'horse'"),
        ({"candidates": ["zebra-old", "zebra-old"]}, "two or more different"),
        ({"tags": ["rare"]}, "no case with the tag 'rare'"),
        ({"reviewers": 2, "votes_per_pair": 3}, "need 3 reviewers"),
        ({"reviewers": 0}, "reviewers: must be a number from 1"),
        ({"reviewers": True}, "reviewers: must be a number from 1"),
        ({"reviewers": []}, "reviewers: must be a number from 1"),
        ({"reviewers": ["R", " R"]}, "named twice"),
        ({"reviewers": [" "]}, "each name"),
        ({"deadline": "soon"}, "deadline: must be a date"),
        ({"deadline": "999999w"}, "deadline: must be a date"),
        ({"deadline": "2001-01-01"}, "already passed"),
        ({"cases": []}, "cases"),
    ],
)
def test_a_bad_plan_is_refused_with_its_cause(make_round, plan, message):
    with pytest.raises(BadInput, match=message):
        make_round(**plan)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (grid(2, ["alone"]), "two or more candidates"),
        ([{**row, "output": "same"} for row in grid(2)], r"identical outputs \(2\)"),
        ([grid(2)[0], grid(2)[3]], "no case has outputs from two"),
    ],
)
def test_a_study_with_nothing_to_show_is_refused(make_round, rows, message):
    with pytest.raises(BadInput, match=message):
        make_round(rows)


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2130-06-01", datetime(2130, 6, 1, 23, 59, 59, tzinfo=UTC)),
        ("2130-06-01T17:00+02:00", datetime(2130, 6, 1, 15, tzinfo=UTC)),
        ("2130-06-01 17:00", datetime(2130, 6, 1, 17, tzinfo=UTC)),
        ("3d", timedelta(days=3)),
        ("2 weeks", timedelta(days=14)),
        ("90m", timedelta(minutes=90)),
    ],
)
def test_a_deadline_is_a_date_a_time_or_a_span(text, moment):
    expected = moment if isinstance(moment, datetime) else datetime.now(UTC) + moment
    assert abs(parse(RoundPlan, {"deadline": text}).deadline - expected) < timedelta(seconds=5)


def test_cases_are_chosen_by_id_tag_or_seeded_sample(make_round):
    rows = [{**row, "tags": ["odd"] if int(row["id"][1:]) % 2 else []} for row in grid(20)]

    def chosen(**plan):
        round = make_round(rows, reviewers=1, **plan)
        reviewers(round)[0].finish()
        return {ballot.case for ballot in ballots(round)}, round.sampled

    assert chosen(cases=["c2", "c3", "c2"]) == ({"c2", "c3"}, False)
    assert chosen(cases=["c2", "c3"], tags=["odd"]) == ({"c3"}, False)
    sample, sampled = chosen(sample=5, seed=1)
    assert (len(sample), sampled) == (5, True)
    assert chosen(sample=5, seed=1)[0] == sample != chosen(sample=5, seed=2)[0]


def test_identical_and_failed_pairs_are_listed_and_not_shown(make_round):
    rows = grid(3)
    rows[0]["output"], rows[2]["output"] = "answer 1", None
    round = make_round(rows, reviewers=1)
    assert [pair.input for pair in reviewers(round)[0].finish()] == ["question 3"]
    left_out = round_evidence(round)[0].left_out
    assert [(pair.case, pair.why) for pair in left_out.pairs] == [("c1", "identical"), ("c2", "failed")]
    assert left_out.only_errored == {"zebra-old": {"zebra-new": 1}}


def test_a_round_keeps_the_outputs_that_it_was_opened_on(make_round, make_study):
    round = make_round(grid(2), reviewers=1, cases=["c1"])
    make_study([{**grid(2)[2], "output": "rewritten"}])
    assert not round_evidence(round)[0].stale
    make_study([{**grid(2)[0], "output": "rewritten", "input": "question 1"}])
    [pair] = reviewers(round)[0].finish()
    assert {pair.a, pair.b} == {"answer 0", "answer 1"}
    assert round_evidence(round)[0].stale


def test_only_the_first_pass_is_reviewed(make_round):
    rows = [{**row, "pass": 1} for row in grid(1)] + [{**row, "pass": 2, "output": "x"} for row in grid(1)]
    [pair] = reviewers(make_round(rows, reviewers=1))[0].finish()
    assert {pair.a, pair.b} == {"answer 0", "answer 1"}


def test_sparse_public_outputs_give_at_most_one_pair_a_case(make_round, public_data):
    rows = [json.loads(line) for line in (public_data / "pandalm/outputs.jsonl").read_bytes().splitlines()]
    round = make_round(rows)
    left_out = round_evidence(round)[0].left_out
    assert (round.n_pairs + left_out.n_identical, left_out.n_failed) == (999, 0)


def test_another_team_cannot_find_a_round(make_round, team, outsider):
    round = make_round()
    assert find_round(team=team, round_id=round.id) == round
    with pytest.raises(NotFound):
        find_round(team=outsider.team, round_id=round.id)


def test_the_audit_log_has_ids_and_no_tokens(make_round):
    round = make_round(reviewers=1)
    [reviewer] = reviewers(round)
    reviewer.finish()
    events = [event for event in AuditEvent.objects.order_by("id") if event.data.get("round_id") == round.id]
    assert [event.action for event in events] == ["round.opened", "link.created", "round.closed"]
    assert reviewer.link["token"] not in str([event.data for event in events])
