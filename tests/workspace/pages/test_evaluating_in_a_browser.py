import json
import re
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from tests.support.evaluation_runs import PRICES, case_number, rows, save, verdict
from tests.support.mock_provider import MockProvider, Raw, default_script
from tests.support.processes import Server


@pytest.fixture
def mock():
    with MockProvider() as running:
        yield running


@pytest.fixture
def page(browser, cli, mock):
    """On the form for a new evaluation of 10 cases."""
    (cli.folder / "prices.json").write_text(json.dumps(PRICES))
    cli.env |= mock.env | {"EVENHAND_PRICES": str(cli.folder / "prices.json")}
    cli("eval", save(cli, "rows.json", rows(10)))
    site = Server(cli).start()
    try:
        with browser.new_context() as context:
            page = context.new_page()
            page.goto(re.search(r"http\S+", cli("login", "Owner").stdout)[0])
            page.get_by_role("button").click()
            page.goto(f"{site.url}/studies/rows/evaluations/new")
            yield page
    finally:
        site.kill()


@pytest.fixture
def inspect(page, axe_violations):
    def inspect():
        for width in (360, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert axe_violations(page) == []

    return inspect


def press(page, label):
    page.get_by_role("button", name=label).click()


def shows(page, text):
    expect(page.locator("main")).to_contain_text(text, timeout=30_000)


def add_judge(page, place, model):
    page.locator(f"[name=judge-{place}-provider]").select_option("openai")
    page.locator(f"[name=judge-{place}-model]").fill(model)


def test_failed_verdicts_are_shown_and_retried_once_and_a_bar_is_kept(page, mock, inspect):
    busy = Raw(503, "The model is overloaded", {"x-should-retry": "false"})
    mock.script = lambda r: busy if r.model == "dear" and case_number(r) % 5 == 0 else verdict(4)
    page.get_by_label("Rank candidates by").select_option("judge")
    page.locator("#judges > summary").click()
    for place, model in enumerate(["cheap", "mistyped", "dear"]):
        add_judge(page, place, model)
        press(page, "Add another judge")
    press(page, "Remove judge 2")
    page.get_by_label("What the judges should look for").fill("Mind the dose.")
    page.evaluate("document.querySelectorAll('main details').forEach(one => one.open = true)")
    inspect()
    press(page, "Run the evaluation")
    press(page, "Make the calls")
    for said in ("Some calls failed", "openai:dear: 2 of 10", "The model is overloaded", "Mind the dose."):
        shows(page, said)
    assert {one.model for one in mock.requests} == {"cheap", "dear"}
    inspect()

    stale = page.context.new_page()
    stale.goto(page.url)
    mock.script, mock.calls = default_script, 0
    press(page, "Retry what failed")
    shows(page, "Complete")
    press(stale, "Retry what failed")
    shows(stale, "already carried on")
    assert (stale.url, mock.calls) == (page.url, 2)

    mock.models, mock.listings = Raw(401, "down"), []
    page.get_by_label("Quality bar", exact=True).fill("80")
    shows(page, "must be a number from 0 to 1")
    page.get_by_label("Quality bar", exact=True).fill("0.7")
    press(page, "Use this bar")
    shows(page, "The report keeps the bar of 0.7")
    assert (mock.calls, mock.listings) == (2, [])
    page.get_by_label("Quality bar", exact=True).fill("0.9")
    shows(page, "No winner at this bar")
    page.get_by_label("Save this spec as").fill("Weekly")
    press(page, "Save")
    expect(page.get_by_role("listitem").filter(has_text="Weekly").last).to_contain_text("Quality bar: 0.9")


def test_a_cap_is_raised_and_the_run_carried_on(page, mock, inspect):
    page.get_by_text("Launch a candidate").click()
    page.get_by_label("Candidate's name").fill("new")
    page.get_by_label("Provider or app").select_option("openai")
    page.locator("[name=launch-0-model]").fill("dear")
    page.get_by_label("Prompt", exact=True).fill("Be brief. {input}")
    page.get_by_text("Repeats and spending").click()
    page.get_by_label("Spending cap").fill("0.16")
    page.get_by_label("Passes", exact=False).last.fill("2")
    press(page, "Run the evaluation")
    press(page, "Make the calls")
    shows(page, "stopped at its cap of $0.16")
    shows(page, "Be brief. {input}")
    inspect()
    n_left = 20 - mock.calls
    assert 0 < n_left < 20
    page.get_by_label("Spending cap").fill("5")
    press(page, "Carry on")
    shows(page, f"Calls to candidates{n_left}")
    press(page, "Make the calls")
    shows(page, "20 of 20 calls, $0.20 spent")
    shows(page, "Complete")
    page.get_by_label("Quality bar", exact=True).fill("0.5")
    press(page, "Use this bar")
    shows(page, "The report keeps the bar of 0.5")
    evaluation = page.request.get(urljoin(page.url, "/studies/rows/report.json")).json()["evaluation"]
    # One version was imported, and each of the two runs made one.
    assert (evaluation["bar"], evaluation["dataset_version"], mock.calls) == (0.5, 3, 20)
