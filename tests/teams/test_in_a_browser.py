"""Stale tabs, double clicks and ended sessions, on a real server."""

import re

import httpx
import pytest
from playwright.sync_api import expect

PASSWORD = "three unrelated words"
ROWS = [{"id": "c1", "input": "Why?", "reference": "So", "old": "So", "new": "Thus"}]
SEND_AT_ONCE = """() => {
    const body = new URLSearchParams(new FormData(document.querySelector("form.card")));
    const send = async () => (await (await fetch("", {method: "POST", body})).text()).match(/eh_\\w+/)[0];
    return Promise.all([send(), send(), send(), send()]);
}"""


@pytest.fixture
def context(browser, server):
    with browser.new_context(base_url=server.url) as opened:
        opened.set_default_timeout(15_000)
        yield opened


@pytest.fixture
def study(cli, server):
    """The id of a scored study in the first team."""
    headers = {"Authorization": f"Bearer {cli('key', 'create').stdout.strip()}"}
    with httpx.Client(base_url=f"{server.url}/api/v1/", headers=headers) as api:
        made = api.post("studies", json={"name": "Refunds"}).json()
        api.post("studies/Refunds/cases", json={"rows": ROWS}).raise_for_status()
        api.post("studies/Refunds/evaluations", json={"metrics": ["exact"]}).raise_for_status()
    return made["id"]


def link_page(context, cli):
    page = context.new_page()
    page.goto(re.search(r"/sign-in/\w+", cli("login", "Owner").stdout)[0])
    return page


def press(page, label):
    with page.expect_navigation():
        page.get_by_role("button", name=label, exact=True).click()


def press_twice(page, label):
    """As a double click does: the server acts on the first, whose answer and cookies never arrive."""

    def drop_the_first(route):
        request = route.request
        first = httpx.post(request.url, content=request.post_data_buffer, headers=request.all_headers())
        assert first.status_code in (200, 302)
        route.continue_()

    page.route("**/*", drop_the_first, times=1)
    press(page, label)


def test_a_double_click_or_a_reload_gets_the_first_outcome(browser, context, cli, study):
    page = link_page(context, cli)
    press_twice(page, "Sign in")
    expect(page.locator("header")).to_contain_text("Owner")

    page.goto("/team/keys")
    page.get_by_label("Name").fill("Nightly")
    press_twice(page, "Make a key")
    secret = page.get_by_label("The new key").input_value()
    page.reload()
    expect(page.get_by_label("The new key")).to_have_value(secret)
    expect(page.get_by_text("Nightly")).to_have_count(1)

    page.get_by_label("Name").fill("Weekly")
    assert len(set(page.evaluate(SEND_AT_ONCE))) == 1

    page.goto("/team")
    page.get_by_label("Name", exact=True).fill("Colleague")
    press_twice(page, "Make a link")
    with browser.new_context() as theirs:
        joining = theirs.new_page()
        joining.goto(page.get_by_label("Invitation link").input_value())
        joining.get_by_label("Email").fill("colleague@example.org")
        joining.get_by_label("Password").fill(PASSWORD)
        press_twice(joining, "Join the team")
        expect(joining.locator("header")).to_contain_text("Colleague")

    page.goto(f"/studies/{study}/delete")
    page.get_by_label("Type the study").fill("Refunds")
    press_twice(page, page.locator("main form button").inner_text())
    expect(page.get_by_role("status")).to_have_text("The study is deleted.")

    page.goto("/account")
    page.get_by_label("Email").fill("owner@example.org")
    page.get_by_label("New password").fill(PASSWORD)
    press_twice(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Your account is saved.")
    page.get_by_label("Name of a new team").fill("Research")
    press_twice(page, "Make the team")
    expect(page.get_by_role("heading", level=1)).to_have_text("Research")


def test_a_stale_tab_keeps_its_team_its_colleagues_tags_and_what_was_typed(context, cli, study):
    first = link_page(context, cli)
    press(first, "Sign in")
    second = context.new_page()
    for page in (first, second):
        page.goto("/")
        page.get_by_text("Add tags").click()
    for page, tag in ((first, "nightly"), (second, "release")):
        page.get_by_label("Tags, with commas").fill(tag)
        assert page.get_by_role("button", name="Save").bounding_box()["height"] < 40
        press(page, "Save")
    expect(second.locator(".tags .badge")).to_have_text(["release", "nightly"])

    first.goto("/team")
    second.goto("/account")
    second.get_by_label("Name of a new team").fill("Research")
    press(second, "Make the team")
    first.get_by_label("Name", exact=True).fill("Colleague")
    press(first, "Make a link")
    expect(first.locator("header")).to_contain_text("My team")
    expect(first.get_by_label("Invitation link for Colleague")).to_be_visible()
    second.get_by_role("link", name="Audit log").click()
    expect(second.locator("header")).to_contain_text("Research")
    expect(second.get_by_text("Invitation created")).to_have_count(0)

    for page in (first, second):
        page.goto(f"/studies/{study}/decision")
        expect(page.locator("header")).to_contain_text("My team")
        page.get_by_role("radio").last.check()
        page.get_by_label("Reason").fill("Too few cases to tell.")
    context.clear_cookies()
    press(first, "Record as Owner")
    expect(first.get_by_text("Your session had ended")).to_be_visible()
    first = link_page(context, cli)
    press(first, "Sign in")
    press(first, "Send it now")
    expect(first.get_by_role("status")).to_have_text("Your decision is recorded.")
    # Signing in again has outdated this tab's token.
    press(second, "Record as Owner")
    expect(second.get_by_text("Too few cases to tell.")).to_be_visible()
