"""The round form's questions about each output, and the plans that it can start from."""

import re

import pytest

from core.schema import parse
from reviews.models import Round
from reviews.planning.plan import RoundPlan
from reviews.planning.ready_made import READY_MADE
from reviews.reviewing.round_contents import load_contents
from tests.support.page_forms import visit


@pytest.mark.parametrize("name", READY_MADE)
def test_a_ready_made_plan_opens_as_it_is_written(signed_in, study, name):
    visit(signed_in, f"/studies/{study.id}/rounds/new?plan={name}").press("Open the round")
    round, plan = Round.objects.get(), parse(RoundPlan, READY_MADE[name].plan)
    assert (round.question, round.further_questions) == plan.all_questions()
    assert round.instructions == plan.instructions


def test_it_can_be_edited_and_a_fault_keeps_what_was_typed(signed_in, study):
    form = visit(signed_in, f"/studies/{study.id}/rounds/new?plan=support")
    changes = {"questions": "", "q1-text": "", "q4-text": "How kind?", "q4-type": "scale", "q4-max": "1"}
    refused = form.press("Open the round", **changes)
    assert "Check question 4 about each output. To: Needs from 2 to 11 points" in refused.text
    refused.press("Open the round", **{"q4-max": "3"})
    round = Round.objects.get()
    assert (round.question, [one.name for one in round.questions()]) == (
        "",
        ["faults", "corrected", "how_kind"],
    )


def test_one_candidate_is_enough_to_preview_and_open_a_round(signed_in, make_study):
    study = make_study([{"input": "Well?", "candidate": "only", "output": "Yes."}])
    form = visit(signed_in, f"/studies/{study.id}/rounds/new").press("Preview as a reviewer")
    assert "Is it good enough to use?" in visit(signed_in, f"/studies/{study.id}/rounds/preview/1").text
    assert "Is it good enough to use?" in form.press("Open the round").text
    assert Round.objects.get().n_pairs == 1


@pytest.mark.parametrize("names", ["a", "ab", "abc"])
def test_too_few_minutes_lead_to_a_round_that_can_show_something(signed_in, make_study, names):
    rows = [
        {"input": f"Question {n}", "candidate": name, "output": f"{name} {n}" + " word" * 400}
        for n in range(30)
        for name in names
    ]
    form = visit(signed_in, f"/studies/{make_study(rows).id}/rounds/new")
    [n_reviewers] = re.findall(r"About (\d+) reviewers for 20 minutes each", form.text)
    form.press("Plan it that way").press("Open the round")
    round = Round.objects.get()
    assert (round.links.count(), round.adaptive) == (int(n_reviewers), "in an adaptive round" in form.text)
    assert len(load_contents(round.id).layout.cases) == 30
    assert round.budget * round.seconds_per_pair / round.links.count() <= 20 * 60
