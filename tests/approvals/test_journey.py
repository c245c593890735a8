"""From synthetic votes to a revoked record, in a browser, against the real server."""

import json
import re

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.decision_steps import CASES, RECIPES
from tests.support.processes import Server

SCREENS = (("light", 320), ("dark", 1280))


class Journey:
    """A signed-in owner's page, and the steps that they can take on the study `replies`."""

    def __init__(self, cli, server, page, axe_violations):
        self.cli, self.server, self.page, self.axe_violations = cli, server, page, axe_violations

    def press(self, name):
        self.page.get_by_role("button", name=name).click()

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).first.click()

    def sees(self, words, within="main"):
        expect(self.page.locator(within)).to_contain_text(words)

    def audit(self):
        """The page fits a phone and a desktop, and axe finds nothing in either theme."""
        self.page.wait_for_load_state()
        self.page.evaluate("document.querySelectorAll('main details').forEach(one => one.open = true)")
        for theme, width in SCREENS:
            self.page.emulate_media(color_scheme=theme, reduced_motion="reduce")
            self.page.set_viewport_size({"width": width, "height": 800})
            assert self.page.evaluate("document.documentElement.scrollWidth") == width
            assert self.axe_violations(self.page) == []

    def open_tab(self, name):
        self.page.goto(f"{self.server.url}/studies/replies/decision")
        self.page.get_by_role("navigation", name="Study").get_by_role("link", name=name).click()

    def vote_for(self, output):
        [link] = re.findall(r"http://\S+/r/\S+", self.cli("review", "replies", "--reviewers", 1).stdout)
        with self.page.context.browser.new_context(java_script_enabled=False) as context:
            page = context.new_page()
            page.goto(link)
            page.get_by_role("button", name="Start").click()
            for position in range(1, len(CASES) + 1):
                expect(page).to_have_title(f"Pair {position} · Evenhand")
                side = "A" if output in page.text_content("[data-side=a]") else "B"
                page.get_by_role("button", name=f"Choose {side}").press("Enter")
            expect(page).not_to_have_title(re.compile("Pair"))

    def decide(self, choice, reason):
        self.open_tab("Decision")
        self.page.get_by_role("radio", name=choice).check()
        self.page.get_by_label("Reason").fill(reason)
        self.press("Record as Owner")
        self.sees(reason, within="#standing")

    def standardise(self):
        self.follow("Make it a standard")
        self.page.get_by_label("Slot").fill("Support reply")
        self.press("Continue")
        self.press("Set the standard")
        self.sees("Nothing was deployed", within="body")


@pytest.fixture
def journey(browser, axe_violations, cli, recipe_provider):
    server = Server(cli)
    cli.env |= {**recipe_provider.env, "EVENHAND_URL": server.url}
    spec = {
        "name": "replies",
        "cases": CASES,
        "candidates": RECIPES,
        "metrics": ["exact"],
        "quality_bar": 0.9,
    }
    (cli.folder / "spec.json").write_text(json.dumps(spec))
    cli("eval", "spec.json")
    server.start()
    try:
        with browser.new_context() as context:
            page = context.new_page()
            page.set_default_timeout(15_000)
            page.goto(cli("login", "Owner").stdout.strip())
            page.locator("main button").click()
            page.get_by_role("link", name="Standards").wait_for()
            yield Journey(cli, server, page, axe_violations)
    finally:
        server.kill()


def test_from_votes_to_a_revoked_record(journey):
    for step in (
        vote_decide_and_correct,
        roll_back_a_standard,
        accept_a_baseline_and_compare,
        publish_and_revoke,
    ):
        step(journey)


def vote_decide_and_correct(journey):
    journey.vote_for("right")
    journey.open_tab("Report")
    journey.sees("No decision recorded", within="#decision")

    journey.decide("brief", "It costs less.")
    journey.sees("It goes against the votes, which favour careful.", within="#standing")
    journey.standardise()

    journey.decide("careful", "The reviewers were right.")
    journey.sees("It costs less.", within="#history")
    journey.audit()
    journey.standardise()
    journey.open_tab("Report")
    journey.sees("Chosen by Owner", within="#decision")


def roll_back_a_standard(journey):
    journey.follow("Standards")
    journey.audit()
    journey.follow("support-reply")
    journey.follow("Roll back to 1")
    journey.audit()
    journey.press("Roll back")
    journey.sees("Rollback to 1", within="#history")
    journey.audit()
    headers = {"Authorization": f"Bearer {journey.cli('key', 'create').stdout.strip()}"}
    served = httpx.get(f"{journey.server.url}/api/v1/standards/support-reply", headers=headers).json()
    assert (served["revision"], served["recipe"]["model"]) == (3, "small")


def accept_a_baseline_and_compare(journey):
    journey.open_tab("Baseline")
    journey.follow("Accept a baseline")
    journey.audit()
    journey.press("Accept as Owner")
    journey.sees("This is the baseline itself")
    journey.follow("brief: fail")
    journey.sees("brief fails the check")
    journey.audit()
    journey.follow("Compare two")
    journey.page.get_by_label("Candidate in B").select_option("brief")
    journey.press("Compare")
    journey.sees("1.000 → 0.000")
    journey.audit()


def publish_and_revoke(journey):
    journey.open_tab("Records")
    journey.press("Preview")
    journey.sees("Chosen by Owner", within=".draft")
    journey.audit()
    journey.press("Publish")
    link = journey.page.get_by_label("The record's link").input_value()
    journey.audit()
    with journey.page.context.browser.new_context() as context:
        outsider = Journey(journey.cli, journey.server, context.new_page(), journey.axe_violations)
        outsider.page.goto(link)
        outsider.sees("Chosen by Owner", within="#decision")
        assert "The reviewers were right." not in outsider.page.content()
        outsider.audit()
        for name in ("Download the record", "Download the public keys"):
            with outsider.page.expect_download() as download:
                outsider.follow(name)
            download.value.save_as(journey.cli.folder / download.value.suggested_filename)
        journey.cli(*outsider.page.inner_text("#verify pre").split()[1:])

        journey.page.once("dialog", lambda dialog: dialog.accept())
        journey.press("Revoke")
        journey.sees("its link no longer works")
        assert outsider.page.reload().status == 410
        outsider.sees("This record was revoked")
