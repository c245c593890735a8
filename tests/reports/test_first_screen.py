"""What a member first sees of a report and of a baseline, in a browser."""

from urllib.parse import urlsplit

import pytest
from django.conf import settings
from django.contrib.staticfiles import finders
from django.urls import reverse
from playwright.sync_api import expect

from tests.support.decision_steps import accept
from tests.support.reported_studies import review, run, two_candidates


def serve_static(route):
    route.fulfill(path=finders.find(urlsplit(route.request.url).path.removeprefix("/static/")))


@pytest.fixture
def visit(browser, live_server, signed_in):
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        name = settings.SESSION_COOKIE_NAME
        context.add_cookies([{"name": name, "value": signed_in.cookies[name].value, "url": live_server.url}])
        context.route("**/static/**", serve_static)
        page = context.new_page()

        def go(view, *args):
            page.goto(live_server.url + reverse(view, args=args))
            return page

        yield go


def test_a_round_leads_to_its_own_finding_and_blocking_caveats_are_in_view(visit, make_study):
    rows = [row | {"cost_usd": 0.01 if row["candidate"] == "old" else 0.02} for row in two_candidates()]
    study = make_study([rows[0] | {"output": None, "error": "timed out"}, *rows[1:]])
    run(study, metrics=["exact"], quality_bar=0)
    first = review(study, picks="wrong", reviewers=["Ann"])
    review(study, reviewers=["Ann"])

    page = visit("workspace:round", first.id)
    page.get_by_role("link", name="Read the report").click()
    expect(page.locator("#headline .sentence")).to_contain_text("chose old 11 times")
    page.get_by_role("link", name="Show the study's result").click()
    expect(page.locator("#headline h2")).to_have_text("The reviewer preferred new")
    expect(page.locator("#headline")).to_contain_text("old is the cheapest")
    expect(page.locator("#headline .blocking li").last).to_be_in_viewport()


def test_the_baseline_opens_on_the_newcomer_that_fails(visit, make_study, signed_in):
    rows = two_candidates()
    study = make_study(rows[1::2])
    accept(signed_in, run(study, metrics=["exact"]), "new", max_regression=0.1)
    run(make_study([row | {"candidate": "newer"} for row in rows[::2]]), metrics=["exact"])

    page = visit("workspace:baseline", study.id)
    expect(page.locator("#check h2")).to_have_text("newer fails the check")
    page.get_by_role("link", name="new: pass").click()
    expect(page.locator("#check h2")).to_have_text("new passes the check")
