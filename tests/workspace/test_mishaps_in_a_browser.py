"""Forgotten passwords, mistyped names and providers that fail, as a team meets them in a browser."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connections
from playwright.sync_api import expect

from evaluations.readers import votes_from_rows
from evaluations.runs.spec import Spec
from evaluations.studies import ensure_study
from evenhand.cli.commands.team import login
from reviews.planning.plan import RoundPlan
from reviews.rounds import open_round
from teams.audit import OPERATOR
from teams.members import ensure_member
from tests.support.decision_steps import CASES, RECIPES, decide, scored, url
from tests.support.mock_provider import Raw
from tests.support.published_records import submit
from tests.support.reported_studies import review, two_candidates
from tests.support.simulated_reviewers import reviewers
from workspace.imports import import_into

pytestmark = pytest.mark.django_db(transaction=True)
PASSWORD = "three unrelated words"


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).last.click()


def follow(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name, exact=True).first.click()


def sees(page, *texts):
    for text in texts:
        expect(page.locator("body")).to_contain_text(text)


def test_people_and_their_links(visit, team, outsider, capsys):
    def sign_in_link(name):
        login(name, None, None)
        return re.search(r"/sign-in/\w+", capsys.readouterr().out)[0]

    def invite(page, name):
        page.goto("/team")
        page.get_by_label("Name", exact=True).fill(name)
        press(page, "Make a link")
        return re.search(r"/join/\w+", page.get_by_label(f"Invitation link for {name}").input_value())[0]

    ours, theirs = visit(), visit()
    theirs.context.clear_cookies()
    used, spare = sign_in_link("Outsider"), sign_in_link("Outsider")
    theirs.goto(used)
    press(theirs, "Sign in")
    expect(theirs.locator("header").first).to_contain_text("Another team")
    theirs.goto("/account")
    theirs.get_by_label("Email").fill("outsider@example.org")
    theirs.get_by_label("New password").fill(PASSWORD)
    press(theirs, "Save")
    assert (theirs.goto(spare).status, team.members.count()) == (404, 1)

    link = invite(ours, "Outsider")
    assert invite(ours, "Outsider") == link
    theirs.goto(link)
    press(theirs, "Join the team")
    ours.goto("/team")
    ours.once("dialog", lambda dialog: dialog.accept())
    with ours.expect_navigation():
        ours.get_by_role("listitem").filter(has_text="outsider@").get_by_role("button", name="Remove").click()
    assert theirs.goto(link).status == 404
    expect(theirs.locator("main a[href='/']")).to_be_visible()

    ensure_member(team=team, name="Second owner", actor=OPERATOR, role="owner")
    theirs.goto(sign_in_link("Second owner"))
    press(theirs, "Sign in")
    invite(theirs, "Friend")
    ours.goto("/team")
    ours.get_by_label("Role of Second owner").select_option("member")
    with ours.expect_navigation():
        ours.get_by_role("listitem").filter(has_text="Second owner").get_by_role(
            "button", name="Save"
        ).click()
    sees(ours, "cancelled the invitations for Friend")

    ours.goto("/team/keys")
    ours.get_by_label("Name").fill("Nightly")
    press(ours, "Make a key")
    follow(ours, "Audit log")
    assert not re.search(r"None|\['", ours.inner_text("main"))
    ours.locator("[name=about]").fill("nightly")
    press(ours, "Filter")
    expect(ours.locator("main .rows > li")).to_have_text([re.compile("Key created.*Nightly, ending", re.S)])


def test_a_standard_waits_for_its_model_and_can_be_withdrawn(visit, team, signed_in, provider):
    mock, study = provider(lambda call: "right"), ensure_study(team=team, name="replies")
    # Launching starts an event loop, and Playwright has this thread's.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(scored, study, Spec(cases=CASES[:2], candidates=RECIPES, metrics=["exact"])).result()
        thread.submit(connections.close_all)
    decide(signed_in, study, "winner:careful")
    page = visit()
    page.goto(url("decision", study.id))
    follow(page, "Make it a standard")
    page.get_by_label("Slot").fill("Suport reply")
    press(page, "Continue")
    working = mock.models, mock.script
    mock.models, mock.script = Raw(500, "Internal error"), lambda call: Raw(500, "Internal error")
    press(page, "Set the standard")
    sees(page, "Preflight failed, so the standard was not changed")
    mock.models, mock.script = working
    press(page, "Set the standard")
    follow(page, "Withdraw")
    press(page, "Withdraw the standard")
    sees(page, "This standard is withdrawn")

    submit(signed_in, study=study.name)
    decide(signed_in, study, "none")
    page.goto(url("records", study.id))
    sees(page, "Its decision was superseded")
    page.goto(re.search(r"/records/\w+", page.get_by_label("The record's link").input_value())[0])
    expect(page.locator("#verify")).to_contain_text("install")


def test_each_round_and_case_shows_its_own_evidence(visit, make_study):
    study = make_study(two_candidates())
    first = review(study)
    review(study, picks="wrong")
    plan = RoundPlan(reviewers=2, cases=["c0"], questions=["Which is safer?", "Which is kinder?"])
    for reviewer in reviewers(ties := open_round(study=study, plan=plan, actor=OPERATOR)):
        reviewer.send(reviewer.pair(), "tie", further={"choice_2": ["both_bad"]})
    verdict = {"case": "c0", "a": "new", "b": "old", "choice": "a", "judge": "a-model"}
    import_into(study=study, batch=votes_from_rows([verdict]), actor=OPERATOR)
    page = visit()
    for round, said in ((first, "Reviewers preferred new"), (ties, "every one of those votes was a tie")):
        page.goto(url("round", round.id))
        follow(page, "Read the report")
        sees(page, said)
    page.goto(f"{url('case', study.id)}?id=c0")
    sees(page, re.compile("Which is kinder. ... and ... both bad"), "a-model: new over old")

    page.goto(url("new_round", study.id))
    page.get_by_label("Only what is new").uncheck()
    page.locator("#id_reviewers").fill("First, Second, Third")
    press(page, "Open the round")
    assert [link.name for link in study.rounds.latest("opened_at").links.order_by("position")] == [
        "First",
        "Second",
        "Third",
    ]

    for text, said, can_import in (
        ("id,input,reference\nc0,q0,\n", "This will remove 1 reference", True),
        ("case,a,b,choice\nc99,new,old,a\n", "the study has no case 'c99'", False),
    ):
        page.goto(url("data", study.id))
        with page.expect_navigation():
            page.set_input_files(
                "#id_file", {"name": "a.csv", "mimeType": "text/csv", "buffer": text.encode()}
            )
        sees(page, said)
        expect(page.get_by_role("button", name="Import")).to_be_enabled(enabled=can_import)
