import pytest

from approvals import preflight, standards
from approvals.models import Revision
from core.errors import BadInput
from evaluations.models import Candidate, Evaluation, Output, Score, Study
from teams.models import AuditEvent
from tests.support.api_client import api_for
from tests.support.decision_steps import client_of, confirmation, decide, opened, scored, standardise, url
from tests.support.mock_provider import Raw
from tests.support.published_records import submit
from tests.support.reported_studies import two_candidates

SLOT = "support-reply"


@pytest.fixture
def decision(launched, signed_in):
    return decide(signed_in, launched, "winner:careful")


@pytest.fixture
def replaced(launched, signed_in, decision):
    """Revision 1 is `careful`, and revision 2 is `brief`."""
    standardise(signed_in, decision)
    standardise(signed_in, decide(signed_in, launched, "winner:brief"))


def test_the_api_serves_the_recipe_and_no_evaluation_changes(
    decision, signed_in, team, recipe_provider, outsider
):
    def stored():
        models = (Study, Evaluation, Score, Output, Candidate)
        return [list(model.objects.order_by("pk").values()) for model in models]

    before, calls, listings = stored(), recipe_provider.calls, len(recipe_provider.listings)
    standardise(signed_in, decision, "Support Reply")
    assert (stored(), recipe_provider.calls, len(recipe_provider.listings)) == (
        before,
        calls + 1,
        listings + 1,
    )
    api = api_for(team, scopes=["read"])
    current = api.get(f"standards/{SLOT}").json()
    assert (current["revision"], current["by"], current["decision_id"]) == (1, "Owner", decision.id)
    assert (current["recipe"]["model"], current["recipe"]["prompt"]) == ("large", "Carefully: {input}")
    assert api.get("standards").json()["results"] == [current]
    assert api_for(outsider.team).get("standards").json()["results"] == []


def test_a_rollback_appends_even_after_the_study_is_gone(replaced, launched, signed_in, team):
    launched.delete()
    assert "since deleted" in signed_in.get(url("standard", SLOT)).text
    send = opened(signed_in, url("roll_back", SLOT, 1))
    assert [send(reason="Too curt").status_code for _ in range(2)] == [302, 302]
    history = api_for(team).get(f"standards/{SLOT}/revisions").json()["results"]
    assert [(one["revision"], one["candidate"], one["restores"]) for one in history] == [
        (1, "careful", None),
        (2, "brief", None),
        (3, "careful", 1),
    ]
    assert api_for(team).get(f"standards/{SLOT}").json()["recipe"] == history[0]["recipe"]
    events = AuditEvent.objects.filter(action__startswith="standard.").order_by("id")
    assert [one.action for one in events] == ["standard.set", "standard.set", "standard.rolled_back"]
    assert events.last().data.keys() == {"slot", "revision", "restores", "study_id", "decision_id"}


@pytest.mark.parametrize(
    ("fault", "said"), [("key revoked", "Incorrect API key"), ("model retired", "no such model")]
)
def test_preflight_runs_again_at_confirmation(replaced, launched, signed_in, recipe_provider, fault, said):
    addresses = url("roll_back", SLOT, 1), confirmation(launched.decisions.latest("number"), "another")
    tabs = [opened(signed_in, address) for address in addresses]
    if fault == "key revoked":
        recipe_provider.models = Raw(401, {"error": {"message": "Incorrect API key"}})
    else:
        recipe_provider.models, recipe_provider.script = ["newer"], lambda call: Raw(404, "model not found")
    for send in tabs:
        page = send().text
        assert "Preflight failed" in page
        assert said in page
    assert Revision.objects.count() == 2


@pytest.mark.parametrize(("change", "said"), [("correction", "superseded"), ("evaluation", "newer evidence")])
def test_a_decision_that_no_longer_holds_sets_nothing(decision, launched, signed_in, change, said):
    send = opened(signed_in, confirmation(decision))
    decide(signed_in, launched, "none") if change == "correction" else scored(launched)
    refused = send()
    assert (refused.status_code, Revision.objects.count()) == (409, 0)
    assert said in refused.text


def test_a_correction_during_preflight_wins(decision, launched, signed_in, colleague, monkeypatch):
    other = client_of(colleague)
    monkeypatch.setattr(standards, "preflight_recipe", lambda *_: decide(other, launched, "none"))
    assert opened(signed_in, confirmation(decision))().status_code == 409
    assert not Revision.objects.exists()


@pytest.mark.parametrize(
    ("choice", "said"),
    [("none", "names a winner"), ("inconclusive", "names a winner"), ("winner:new", "handed in")],
)
def test_only_a_launched_winner_can_be_a_standard(signed_in, make_study, choice, said):
    decision = decide(signed_in, make_study(two_candidates(2)), choice)
    assert said in signed_in.post(confirmation(decision), {"after": 0}).text
    assert not Revision.objects.exists()


def test_a_second_tab_does_not_replace_a_standard_that_it_never_showed(
    decision, launched, signed_in, colleague
):
    standardise(signed_in, decision)
    later = decide(signed_in, launched, "winner:brief")
    send = opened(signed_in, confirmation(later))
    standardise(client_of(colleague), later)
    refused = send()
    assert (refused.status_code, Revision.objects.count()) == (409, 2)
    assert "Colleague changed this standard" in refused.text
    assert "already the standard" in opened(signed_in, confirmation(later))().text


def test_viewers_and_outsiders_change_no_standard(replaced, launched, viewer, outsider):
    for address in (url("roll_back", SLOT, 1), confirmation(launched.decisions.latest("number"), "another")):
        assert client_of(viewer).post(address, {"after": 2}).status_code == 403
        assert client_of(outsider).post(address, {"after": 2}).status_code == 404
    assert "Roll back to" not in client_of(viewer).get(url("standard", SLOT)).text
    assert Revision.objects.count() == 2


@pytest.mark.parametrize("typed", ["", "..", "a/b", "é", "x" * 1000])
def test_a_slot_must_fit_in_an_address(typed):
    with pytest.raises(BadInput, match="letters"):
        standards.slot_name(typed)


@pytest.mark.parametrize("fault", ["500", "hangs"])
def test_a_model_that_does_not_answer_sets_nothing(
    replaced, launched, signed_in, recipe_provider, monkeypatch, fault
):
    recipe_provider.models = Raw(500, "Internal error")
    if fault == "hangs":
        recipe_provider.delay = 2
        monkeypatch.setattr(preflight, "ANSWER_SECONDS", 0.2)
    else:
        recipe_provider.script = lambda call: Raw(500, "Internal error")
    for address in url("roll_back", SLOT, 1), confirmation(launched.decisions.latest("number"), "another"):
        assert "Preflight failed" in opened(signed_in, address)().text
    assert Revision.objects.count() == 2


def test_a_withdrawn_standard_is_not_served_until_it_is_rolled_back(replaced, signed_in, api):
    stale = opened(signed_in, url("withdraw_standard", SLOT))
    assert opened(signed_in, url("withdraw_standard", SLOT))(reason="Mistyped").status_code == 302
    assert stale().status_code == 409
    assert (api.get(f"standards/{SLOT}").status_code, api.get("standards").json()["results"]) == (404, [])
    history = api.get(f"standards/{SLOT}/revisions").json()["results"]
    assert [one["withdrawn"] for one in history] == [False, False, True]
    assert "Roll back to 2" in signed_in.get(url("standard", SLOT)).text
    opened(signed_in, url("roll_back", SLOT, 2))()
    assert api.get(f"standards/{SLOT}").json()["restores"] == 2


def test_the_records_tab_marks_a_record_whose_decision_was_superseded(decision, launched, signed_in):
    submit(signed_in, study=launched.name, reason="Enough is known.")
    assert "superseded" not in signed_in.get(url("records", launched.id)).text
    decide(signed_in, launched, "none")
    assert "Its decision was superseded" in signed_in.get(url("records", launched.id)).text
