import pytest
from django.utils.html import escape

from core.caveats import BLOCKING
from evaluations.models import Study
from reports.models import Record
from reports.records import publishing
from reviews.planning.plan import RoundPlan
from reviews.rounds import open_round
from teams.audit import OPERATOR
from teams.members import ensure_member
from teams.models import AuditEvent
from tests.support.api_client import problem
from tests.support.evaluation_runs import cases, launch
from tests.support.mock_provider import Say
from tests.support.published_records import (
    checked,
    envelope_of,
    fetch,
    outputs,
    payload_of,
    submit,
    votes,
    with_an_error,
)
from tests.support.review_links import EVERY_KIND
from tests.support.simulated_reviewers import join


def cut_short(us, provider):
    provider(lambda request: Say("half an", finish="length"))
    return us.evaluate(cases=cases(2), candidates=[launch("short")], metrics=["exact"])


def from_the_demo_provider(us, provider):
    return us.evaluate(cases=cases(2), candidates=[launch("fake", provider="demo")], metrics=["exact"])


CAUSES = {"truncated": cut_short, "placeholder": from_the_demo_provider}


@pytest.mark.parametrize("code", sorted(BLOCKING))
def test_a_blocking_caveat_is_refused_quoted_overridden_and_shown(us, provider, signed_in, code):
    [caveat] = [
        one for one in CAUSES.get(code, with_an_error)(us, provider)["caveats"] if one["code"] == code
    ]

    refusal = problem(us.api.post("studies/study/records"), 409)
    assert caveat in refusal["caveats"]
    assert caveat["text"] in refusal["detail"]
    assert escape(caveat["text"]) in submit(signed_in, reason="  ").text.partition('id="gate"')[2]
    assert not Record.objects.exists()

    assert submit(signed_in, reason="The client <agreed>.").status_code == 302
    overridden, published = AuditEvent.objects.filter(action__startswith="record.").order_by("id")
    assert (overridden.action, published.action) == ("record.gate_overridden", "record.published")
    assert (overridden.actor_name, code in overridden.data["caveats"]) == ("Owner", True)

    [record] = us.api.get("studies/study/records").json()["results"]
    override = payload_of(record)["record"]["override"]
    assert (override["by"], override["reason"]) == ("Owner", "The client <agreed>.")
    assert caveat in override["caveats"]
    notice = fetch(record["url"]).text.partition('id="override"')[2].partition("</div>")[0]
    assert escape(caveat["text"]) in notice
    assert "The client &lt;agreed&gt;." in notice
    assert checked(envelope_of(record)).result == "pass"


def test_neither_a_member_nor_a_key_can_override(us, client, team, owner):
    with_an_error(us)
    client.force_login(ensure_member(team=team, name="Member", actor=OPERATOR).person)
    assert submit(client, reason="Please.").status_code == 409
    problem(us.api.post("studies/study/records", {"override": True, "reason": "Please."}), 400)
    assert not Record.objects.exists()
    assert not AuditEvent.objects.filter(action__startswith="record.").exists()


def test_the_override_is_logged_even_if_signing_fails(us, signed_in, monkeypatch):
    with_an_error(us)
    monkeypatch.setattr(publishing, "sealed_pieces", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        submit(signed_in, reason="Known.")
    assert AuditEvent.objects.filter(action="record.gate_overridden").exists()
    assert not Record.objects.exists()


def test_an_owner_overrides_only_the_caveats_that_they_saw(us, signed_in):
    with_an_error(us)
    preview = signed_in.get("/studies/study/records/new")
    us.hand_in([{**outputs()[3], "output": None, "error": "timed out"}])
    us.evaluate(metrics=["exact"])
    assert "has changed since your preview" in submit(signed_in, page=preview, reason="Known.").text
    assert not Record.objects.exists()


@pytest.mark.parametrize(("query", "published"), [("", True), ("?receipts=1", False)])
def test_receipts_hold_no_verdict_that_came_after_the_preview(scored, signed_in, query, published):
    preview = signed_in.get(f"/studies/study/records/new{query}")
    late = [{**vote, "judge": "j", "reason": "Quotes a private case."} for vote in votes()]
    assert scored.api.post("studies/study/votes", {"votes": late}).status_code == 201
    submit(signed_in, query, page=preview)
    assert Record.objects.exists() == published


@pytest.mark.parametrize(("query", "published"), [("", True), ("?receipts=1", False)])
def test_receipts_hold_no_name_that_came_after_the_preview(scored, signed_in, query, published):
    round = open_round(study=Study.objects.get(), plan=RoundPlan(), actor=OPERATOR)
    preview = signed_in.get(f"/studies/study/records/new{query}")
    join(round, "Latecomer").finish()
    submit(signed_in, query, page=preview)
    assert Record.objects.exists() == published


@pytest.mark.parametrize(
    ("further", "published"), [({"safe_a": ["no"]}, True), ({"better_a": ["Ours"]}, False)]
)
def test_receipts_hold_no_rewrite_that_came_after_the_preview(scored, signed_in, further, published):
    plan = RoundPlan(questions=["Better?", *EVERY_KIND])
    reviewer = join(open_round(study=Study.objects.get(), plan=plan, actor=OPERATOR))
    reviewer.send(reviewer.pair())
    preview = signed_in.get("/studies/study/records/new?receipts=1")
    reviewer.send(reviewer.last_pair(), further=further)
    submit(signed_in, "?receipts=1", page=preview)
    assert Record.objects.exists() == published
