"""The owner that the demo, or `evenhand login` with no name, makes."""

import pytest

from approvals.history import sign
from approvals.models import Decision
from core.errors import BadInput
from teams.audit import OPERATOR
from teams.members import ensure_member, first_owner
from teams.models import AuditEvent
from tests.support.decision_steps import client_of, confirmation, decide, opened, scored, url
from tests.support.published_records import outputs, submit


@pytest.fixture
def unnamed(team):
    return client_of(first_owner(team))


@pytest.fixture
def study(make_study):
    return make_study([{**outputs()[0], "output": None, "error": "timed out"}, *outputs()[1:]])


def test_a_decision_asks_for_a_name_once(unnamed, team, study):
    ensure_member(team=team, name="Colleague", actor=OPERATOR)
    address, typed = url("decision", study.id), {"choice": "none", "reason": "Neither will do."}
    assert "Your name" in unnamed.get(address).text
    send = opened(unnamed, address)
    for refused in ("", " ", "colleague", first_owner(team).name):
        assert list(send(name=refused, **typed).context["form"].errors) == ["name"]
    assert not Decision.objects.exists()

    assert send(name="Team lead", **typed).status_code == 302
    assert "Your name" not in unnamed.get(address).text
    decide(unnamed, study, "inconclusive")
    assert [one.by for one in Decision.objects.all()] == ["Team lead"] * 2


def test_a_baseline_asks_for_a_name(unnamed, study):
    address = url("accept_baseline", study.id, scored(study).id)
    assert "Your name" in unnamed.get(address).text
    opened(unnamed, address)(name="Team lead", candidate="new", min_cases=1)
    assert study.baselines.get().by == "Team lead"


def test_a_standard_asks_for_a_name(unnamed, team, launched):
    colleague = client_of(ensure_member(team=team, name="Colleague", actor=OPERATOR))
    address = confirmation(decide(colleague, launched, "winner:careful"))
    assert "Your name" in unnamed.get(address).text
    opened(unnamed, address)(name="Team lead")
    assert team.revisions.get().by == "Team lead"


def test_only_a_record_that_overrides_the_gate_asks_for_a_name(unnamed, study):
    assert submit(unnamed).status_code == 302
    scored(study)
    assert "Your name" in submit(unnamed, reason="Known.").text
    assert submit(unnamed, reason="Known.", name="Team lead").status_code == 302
    assert AuditEvent.objects.get(action="record.gate_overridden").actor_name == "Team lead"


def test_no_service_signs_without_a_name(team):
    with pytest.raises(BadInput, match="your own name"):
        sign(Decision(), member=first_owner(team), team_id=team.id, after=0, reason="")
