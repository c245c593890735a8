"""Context, sources and evidence on a reviewer's page."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.browser_steps import PHONE, press_start

CASE = {"id": "1", "input": "When is it due?", "context": ["Fees are due in May.", "Logged by zebra-9."]}
SOURCE = {
    "title": "Found by zebra-9",
    "text": "The <b>form</b> says June. I am ChatGPT.",
    "url": "http://127.0.0.1/page?utm_source=okapi-7",
    "retriever": "private",
}
ROWS = [
    CASE | {"candidate": "zebra-9", "output": "See [1], not `x[1]` or [7].", "sources": [SOURCE]},
    CASE | {"candidate": "okapi-7", "output": "See [1], not `x[1]` or [7]."},
]
ROWS[1]["evidence"] = {"diff": "+ made by okapi-7", "log": "private"}


@pytest.mark.parametrize("scripts", [True, False])
def test_passages_are_masked_folded_and_opened_by_a_citation(live_links, start, scripts):
    [link] = live_links(ROWS, reviewers=1, show_evidence=["diff"])
    page = start(link, java_script_enabled=scripts, **PHONE)
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    press_start(page)
    expect(page.locator("[data-context]")).to_have_count(1)
    for secret in ("zebra", "okapi", "ChatGPT", "private", "utm_"):
        assert secret not in page.content()
    expect(page.get_by_text("+ made by [hidden]")).to_be_visible()
    expect(page.locator("a.cite")).to_have_text(["[1]", "[1]"])
    for target, words in (("source", "The <b>form</b> says June."), ("context", "Fees are due in May.")):
        passage = page.locator(".passage .rich", has_text=words)
        expect(passage).to_be_hidden()
        page.locator(f"a.cite[href^='#{target}']").click()
        expect(passage).to_be_in_viewport()
    assert not any("/page" in url for url in fetched)


def test_real_passages_fit_a_phone(live_links, start, public_data, axe_violations):
    lines = (public_data / "mtrag" / "outputs.jsonl").read_text().splitlines()
    rows = [row for row in map(json.loads, lines) if row["id"] == "t1"]
    page = press_start(start(live_links(rows, reviewers=1)[0], **PHONE))
    page.get_by_role("button", name="Choose A").click()
    expect(page.get_by_text("Already read")).to_have_count(1)
    expect(page.locator("[data-context] details")).to_have_count(len(rows[0]["context"]))
    page.locator("[data-context] summary").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    assert axe_violations(page) == []


@pytest.mark.parametrize(
    ("question", "links"),
    [
        ("Which is better?", ["Go to A", "Go to B"]),
        ({"name": "ok", "type": "yes_no", "text": "Is it right?"}, ["Back"]),
    ],
)
def test_a_passage_leads_back_by_letter_only_where_answers_have_one(live_links, start, question, links):
    rows = [row | {"output": f"Day {day}."} for day, row in enumerate(ROWS)]
    [link] = live_links(rows, reviewers=1, questions=[question])
    page = press_start(start(link), "Pair" if isinstance(question, str) else "Answer")
    expect(page.locator("[data-context] details").first.locator("a.button")).to_have_text(links)
