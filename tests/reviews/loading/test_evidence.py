"""What rounds hand to the report: lengths, tags, exclusions and endings."""

import pytest
from django.db import connection

from core.errors import BadInput, Forbidden, NotFound
from evaluations.readers import VoteRow
from reviews.exclusions import exclude_reviewer, reinstate_reviewer
from reviews.imported import import_votes
from reviews.loading.evidence import evidence_on_cases, imported_ballots
from reviews.loading.rounds import round_evidence
from reviews.planning.estimates import PlanRequest, plan_for_study, plan_of_round
from reviews.progress import round_progress
from reviews.rounds import close_overdue_rounds, close_round
from teams.audit import OPERATOR, Actor
from tests.support.simulated_reviewers import ballots, ending, events, grid, join, reviewers

TEXTS = {"p": 'a "quoted"\nline\tand C:\\new\\\\', "q": "naïve 😀 مرحبا", "r": {"not": "text"}}
ROWS = [{"id": "c1", "input": "q", "tags": ["x", "y"], "candidate": k, "output": v} for k, v in TEXTS.items()]
LENGTHS = {"p": len(TEXTS["p"]), "q": len(TEXTS["q"]), "r": None}


def imported(study, *votes):
    return import_votes(study=study, votes=[VoteRow(*vote) for vote in votes], name="votes", actor=OPERATOR)


def test_ballots_have_the_lengths_and_tags_of_what_was_reviewed(make_round, make_study):
    round = make_round(ROWS)
    file = imported(round.study, ("c1", "p", "q", "a"), ("c1", "r", "q", "b", None, None, "judge-1"))
    join(round).finish()
    make_study([{**row, "output": "replaced"} for row in ROWS])
    [verdict] = imported_ballots(file, verdicts=True)
    cast = [*ballots(round), *ballots(file), verdict]
    assert (len(cast), verdict.reviewer) == (5, "judge-1")
    for ballot in cast:
        assert (ballot.length_a, ballot.length_b) == (LENGTHS[ballot.a], LENGTHS[ballot.b])
        assert ballot.tags == ("x", "y")


def test_ballots_and_pending_pairs_keep_the_order_of_dealing(make_round):
    round = make_round()
    slow, keen = join(round, "Slow"), join(round, "Keen")
    keen.send(keen.pair())
    slow.send(slow.pair())
    facts, cast = round_evidence(round)
    assert [(one.deal, one.reviewer) for one in cast] == [(0, "Slow"), (1, "Keen")]
    assert [one.deal for one in facts.pending] == [2, 3]


@pytest.mark.parametrize("source", ["links", "imported"])
def test_an_owner_excludes_and_reinstates_with_logged_reasons(make_round, owner, source):
    round, actor = make_round(reviewers=["R1", "R2"]), Actor.of_member(owner)
    if source == "imported":
        round = imported(round.study, ("c1", "zebra-old", "zebra-new", "a", "R1"))
    else:
        reviewers(round)[0].finish()
    before = ballots(round)
    assert exclude_reviewer(round=round, reviewer="R1", reason=" Too quick. ", actor=actor)
    assert not exclude_reviewer(round=round, reviewer="R1", reason="Again.", actor=actor)
    [exclusion] = round_evidence(round)[0].excluded
    assert (exclusion.reviewer, exclusion.reason, exclusion.by) == ("R1", "Too quick.", "Owner")
    assert ballots(round) == before
    assert reinstate_reviewer(round=round, reviewer="R1", reason="A fast reader.", actor=actor)
    assert (round_evidence(round)[0].excluded, round.exclusion_changes.count()) == ([], 2)
    logged = events(round, "reviewer.excluded") + events(round, "reviewer.reinstated")
    changes = [round.exclusion_changes.get(id=event.data["change_id"]) for event in logged]
    assert [change.reason for change in changes] == ["Too quick.", "A fast reader."]
    with pytest.raises(NotFound):
        exclude_reviewer(round=round, reviewer="R3", reason="Who?", actor=actor)
    with pytest.raises(BadInput, match="reason"):
        exclude_reviewer(round=round, reviewer="R1", reason=" ", actor=actor)


def test_nobody_but_an_owner_of_the_team_excludes(make_round, owner, outsider):
    round = make_round(reviewers=["R1"])
    owner.role = "member"
    owner.save()
    for actor in (Actor.of_member(owner), Actor.of_member(outsider), Actor("key", owner.id, "a key")):
        with pytest.raises(Forbidden):
            exclude_reviewer(round=round, reviewer="R1", reason="No.", actor=actor)


def test_an_excluded_reviewers_pairs_go_to_someone_else_while_the_round_is_open(make_round):
    round = make_round(votes_per_pair=1)
    careless = join(round, "Careless")
    careless.send(careless.pair())
    careless.send(careless.pair(), "skip")
    careless.send(careless.pair(), "skip")
    careless.send(careless.pair(), "skip")
    exclude_reviewer(round=round, reviewer="Careless", reason="Guessed.", actor=OPERATOR)
    assert (len(join(round).finish()), ending(round)) == (4, "complete")


def test_a_deadline_is_logged_once_whoever_notices_it(make_round, wait):
    first, second, later = make_round(deadline="1d"), make_round(deadline="1d"), make_round()
    reviewer = join(first)
    assert close_overdue_rounds() == []
    wait(days=2)
    close_round(round=second, actor=OPERATOR)
    assert (close_overdue_rounds(), close_overdue_rounds()) == ([first], [])
    for round in (first, second):
        close_round(round=round, actor=OPERATOR)
        assert [event.data["ending"] for event in events(round, "round.closed")] == ["deadline"]
        assert (ending(round), round.ended_at) == ("deadline", round.deadline)
    assert (reviewer.visit().status, ending(later)) == ("expired", None)


def test_the_planner_agrees_with_the_round_and_its_progress(make_round):
    round = make_round(grid(50), reviewers=2)
    plan = plan_for_study(study=round.study, request=PlanRequest(reviewers=2))
    assert (plan, plan.budget, round.study.rounds.count()) == (plan_of_round(round), 100, 1)
    reviewers(round)[0].finish()
    assert round_progress(round).remaining.votes == 50
    assert round_progress(close_round(round=round, actor=OPERATOR)).remaining is None


@pytest.mark.parametrize("read", [ballots, lambda round: evidence_on_cases(round, ["c1"]).get("votes", [])])
def test_someone_may_join_and_vote_while_a_report_is_read(make_round, read):
    round, late = make_round(grid(1)), ["Latecomer"]

    def vote_just_before_the_votes_are_read(execute, sql, *rest):
        if "reviews_vote" in sql and late:
            join(round, late.pop()).finish()
        return execute(sql, *rest)

    with connection.execute_wrapper(vote_just_before_the_votes_are_read):
        assert [one.reviewer for one in read(round)] == ["Latecomer"]
