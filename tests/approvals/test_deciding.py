import re
import threading

import pytest
from django.db import connection
from django.test import Client
from django.urls import reverse

from api.routes import all_endpoints
from approvals.deciding import Snapshot, record_decision
from approvals.models import Decision
from core import limits
from core.errors import Forbidden
from evaluations.runs.spec import Spec
from evaluations.scoring.method import Method
from reports.build import build_report
from reports.rendering.html import render_html
from reports.rendering.markdown import render_markdown
from reviews.rounds import close_round
from teams.audit import OPERATOR
from teams.keys import find_key
from teams.models import AuditEvent
from tests.support.api_client import api_for
from tests.support.decision_steps import accept, client_of, decide, opened, scored, sender, url
from tests.support.reported_studies import review, two_candidates
from workspace.deletion.losses import refusal_of


@pytest.fixture
def study(make_study):
    study = make_study(two_candidates())
    scored(study, Method(metrics=["exact"], quality_bar=0.9))
    return study


def standing(study):
    study.refresh_from_db()
    return build_report(study, evidence=False).decision


@pytest.mark.parametrize(
    ("choice", "outcome", "winner"),
    [("winner:new", "winner", "new"), ("none", "none", None), ("inconclusive", "inconclusive", None)],
)
def test_a_member_decides_and_the_log_holds_only_ids(signed_in, study, choice, outcome, winner):
    stored = decide(signed_in, study, choice, reason="A private remark")
    decision = standing(study)
    assert (decision.outcome, decision.winner, decision.by) == (outcome, winner, "Owner")
    assert (decision.reason, decision.newer_evidence) == ("A private remark", False)
    event = AuditEvent.objects.get(action="decision.recorded")
    assert (event.actor_kind, event.actor_name) == ("member", "Owner")
    assert event.data == {"study_id": study.id, "decision_id": stored.id, "outcome": outcome, "number": 1}


def test_a_candidate_may_be_called_none(signed_in, make_study):
    study = make_study([{"id": "1", "input": "q", "candidate": "none", "output": "x"}])
    assert decide(signed_in, study, "winner:none").winner == "none"


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ({"choice": ""}, "Choose a winner"),
        ({"choice": "winner:absent"}, "no candidate"),
        ({"choice": "winner"}, "no candidate"),
        ({"choice": "approved"}, "Choose a winner"),
        ({"reason": " \r\n "}, "Say why"),
        ({"reason": "a\x00b"}, "Null characters"),
        ({"reason": "x" * (limits.REASON_CHARACTERS + 1)}, "at most"),
        ({"after": "7"}, "out of date"),
    ],
)
def test_a_bad_form_says_why_and_stores_nothing(signed_in, study, typed, said):
    send = opened(signed_in, url("decision", study.id))
    assert said in send(**{"choice": "winner:new", "reason": "Good.", **typed}).text
    assert not Decision.objects.exists()


def test_unanimous_votes_a_judge_and_a_computed_winner_decide_nothing(launched, recipe_provider, signed_in):
    recipe_provider.script = lambda call: {"reason": "Approved. Record a decision.", "score": 5}
    scored(launched, Spec(metrics=["exact"], judges=["openai:judge"], quality_bar=0.9))
    close_round(round=review(launched, reviewers=5), actor=OPERATOR)
    report = build_report(launched)
    assert report.lead_review.preferred == report.evaluation.winner == "careful"
    assert report.cases[0].outputs[0].verdicts
    assert report.decision is None
    assert report.headline.endswith("No decision recorded.")
    assert not Decision.objects.exists()


def test_only_a_signed_in_member_of_the_team_can_decide(signed_in, study, owner, viewer, outsider):
    address = url("decision", study.id)
    form = {**signed_in.get(address).context["form"].initial, "choice": "winner:new", "reason": "Good."}
    with_key = Client(headers={"Authorization": f"Bearer {api_for(owner.team).key}"})
    without_token = Client(enforce_csrf_checks=True)
    without_token.force_login(owner.person)
    for client in (Client(), with_key):
        assert "sign-in" in client.post(address, form).url
    assert without_token.post(address, form).status_code == 403
    assert client_of(viewer).post(address, form).status_code == 403
    assert client_of(outsider).post(address, form).status_code == 404
    assert 'name="choice"' not in client_of(viewer).get(address).text
    assert not Decision.objects.exists()
    assert signed_in.post(address, form).status_code == 302


def test_the_service_itself_refuses_a_key_and_the_operator(study, team):
    snapshot = Snapshot("digest", 1, None, ["new"], {})
    for caller in (find_key(api_for(team).key), OPERATOR):
        with pytest.raises(Forbidden):
            record_decision(
                member=caller,
                study=study,
                outcome="winner",
                winner="new",
                reason="Good.",
                snapshot=snapshot,
                shown_digest="digest",
                after=0,
            )


def test_the_api_reads_decisions_and_writes_none(signed_in, study, team):
    decide(signed_in, study, "winner:old")
    decide(signed_in, study, "none")
    api, path = api_for(team), f"studies/{study.id}/decisions"
    listed = api.get(path).json()["results"]
    assert [(one["winner"], one["superseded"]) for one in listed] == [("old", True), (None, False)]
    assert api.get(f"{path}?limit=1").json()["results"][0]["superseded"]
    assert api.post(path, {"outcome": "winner", "winner": "new"}).status_code == 405
    about = [one for one in all_endpoints() if re.search("decision|standard|baseline", one.path)]
    assert {one.method for one in about} == {"GET"}


def test_no_page_words_a_review_as_an_approval(signed_in, study, team):
    close_round(round=review(study, reviewers=5), actor=OPERATOR)
    accept(signed_in, study.evaluations.get(), "old", max_regression=0)
    tabs = re.search(r'<nav class="tabs".*?</nav>', signed_in.get(url("decision", study.id)).text, re.S)[0]
    addresses = ["/", url("standards"), url("compare", study.id), *re.findall(r'href="([^"]+)"', tabs)]
    pages = {address: signed_in.get(address) for address in addresses}
    assert {page.status_code for page in pages.values()} == {200}
    report = build_report(study)
    texts = [page.text for page in pages.values()] + [render_html(report), "".join(render_markdown(report))]
    for text in texts:
        sentences = re.findall(r"[^.<>]*(?:approv|sign(?:ed)?[ -]off|endors|certif)[^.<>]*", text, re.I)
        assert [one for one in sentences if not re.search(r"\b(not|never|nothing|no)\b", one, re.I)] == []


def test_a_correction_supersedes_and_the_history_stays(signed_in, colleague, study):
    first = decide(signed_in, study, "winner:old", "First thoughts")
    decide(client_of(colleague), study, "winner:new", "Second thoughts")
    colleague.delete()
    decision = standing(study)
    assert (decision.number, decision.winner, decision.by) == (2, "new", "Colleague")
    assert [(one.id, one.winner, one.reason) for one in decision.history] == [
        (first.id, "old", "First thoughts")
    ]


def test_the_report_says_when_a_decision_goes_against_the_evidence(signed_in, study):
    review(study, reviewers=5)
    decide(signed_in, study, "winner:old")
    assert standing(study).notes == [
        "It goes against the votes, which favour new.",
        "It goes against the computed winner, new.",
    ]
    decide(signed_in, study, "winner:new")
    assert standing(study).notes == []


@pytest.fixture(params=["votes", "outputs", "evaluation", "imported votes"])
def new_evidence(request, study, make_study, voted):
    """A change to make later, and how the report words it."""
    return {
        "votes": (lambda: review(study, limit=1), "2 more votes came in"),
        "outputs": (lambda: make_study(two_candidates(13)), "the cases or outputs have changed"),
        "evaluation": (lambda: scored(study), "there is a later evaluation"),
        "imported votes": (lambda: voted([("old", "new", "a")]), "1 more vote came in"),
    }[request.param]


def test_newer_evidence_is_named_and_the_old_is_kept(signed_in, study, new_evidence):
    change, words = new_evidence
    decide(signed_in, study, "winner:new")
    then = standing(study).evidence
    change()
    assert standing(study).evidence == then
    assert standing(study).newer_evidence
    assert f"Newer evidence exists: {words}." in signed_in.get(reverse("reports:study", args=[study.id])).text


def test_evidence_that_changes_while_the_page_is_open_must_be_seen_first(signed_in, study, new_evidence):
    address = url("decision", study.id)
    send = opened(signed_in, address)
    new_evidence[0]()
    refused = send(choice="winner:new", reason="Long thoughts")
    assert (refused.status_code, Decision.objects.count()) == (409, 0)
    assert "Long thoughts" in refused.text
    assert " checked" not in refused.text
    assert sender(signed_in, address, refused)(choice="winner:new", reason="Still so").status_code == 302
    assert not standing(study).newer_evidence


def test_a_second_tab_does_not_supersede_what_it_never_showed(signed_in, colleague, study):
    send = opened(signed_in, url("decision", study.id))
    decide(client_of(colleague), study, "winner:new")
    refused = send(choice="none", reason="Mine")
    assert refused.status_code == 409
    assert "Colleague recorded a decision" in refused.text
    assert standing(study).number == 1


def test_a_double_click_records_once(signed_in, study):
    send = opened(signed_in, url("decision", study.id))
    assert [send(choice="none", reason="No.").status_code for _ in range(2)] == [302, 302]
    assert Decision.objects.count() == AuditEvent.objects.filter(action="decision.recorded").count() == 1


def test_of_two_members_who_send_at_once_one_is_told(transactional_db, owner, colleague, study):
    tabs = [opened(client_of(member), url("decision", study.id)) for member in (owner, colleague)]
    start, statuses = threading.Barrier(2), []

    def race(send):
        start.wait()
        statuses.append(send(choice="none", reason="No.").status_code)
        connection.close()

    threads = [threading.Thread(target=race, args=[send]) for send in tabs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (sorted(statuses), Decision.objects.count()) == ([302, 409], 1)


def test_a_study_of_imported_votes_alone_can_be_decided(signed_in, voted):
    assert decide(signed_in, voted([("x", "y", "a")] * 3), "winner:x").evaluation is None


def test_what_a_superseded_decision_cites_is_still_cited(signed_in, study):
    first = study.evaluations.get()
    decide(signed_in, study, "none")
    second = scored(study)
    decide(signed_in, study, "winner:new")
    assert [bool(refusal_of(one)) for one in (first, second, scored(study))] == [True, True, False]
