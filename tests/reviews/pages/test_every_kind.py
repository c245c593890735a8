"""Real answers of a retrieval assistant, reviewed on a phone with every kind of question."""

import json
import re

import pytest
from playwright.sync_api import expect

from reviews.loading.evidence import link_answers
from reviews.models import Round
from tests.support.browser_steps import PHONE, await_pair, press_start
from tests.support.review_links import EVERY_KIND

SELECT = """(words) => {
    const runs = [...document.querySelectorAll(".markable [data-at]")];
    const run = runs.find((one) => one.textContent.includes(words));
    const from = run.textContent.indexOf(words);
    getSelection().setBaseAndExtent(run.firstChild, from, run.firstChild, from + words.length);
}"""


def stored_ratings(reviewer):
    ratings = link_answers(Round.objects.get()).ratings
    return {(one.question, one.candidate): one.value for one in ratings if one.reviewer == reviewer}


@pytest.fixture
def looked_at(axe_violations):
    def check(page):
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        assert axe_violations(page) == []

    return check


def test_mtrag_by_touch_by_keys_and_without_scripts(live_links, start, public_data, looked_at):
    source = public_data / "mtrag" / "outputs.jsonl"
    rows = [row for row in map(json.loads, source.read_text().splitlines()) if row["id"] == "t1"]
    outputs = {row["candidate"]: row["output"] for row in rows}
    links = live_links(rows, reviewers=3, questions=["Better?", *EVERY_KIND])

    def on_side_a(page):
        shown = page.locator("[data-side=a] p").first.inner_text()
        return next(name for name, text in outputs.items() if text.startswith(shown))

    touch = press_start(start(links[0], **PHONE))
    first = on_side_a(touch)
    expect(touch.get_by_role("group").filter(visible=True).filter(has=touch.locator("legend"))).to_have_count(
        1
    )
    looked_at(touch)
    touch.get_by_role("radio", name="Yes").tap()
    touch.get_by_role("radio", name="4").tap()
    touch.get_by_role("checkbox", name="tone").tap()
    touch.get_by_role("button", name="Next").tap()
    touch.locator(".markable [data-at]").first.tap(position={"x": 5, "y": 5})
    touch.get_by_role("button", name="wrong fact").tap()
    place = touch.evaluate("scrollY")
    touch.get_by_role("textbox", name="Note").evaluate("field => field.focus()")
    touch.keyboard.type("Only by day")
    assert touch.evaluate("scrollY") == place, "the answer has been scrolled out of sight"
    touch.evaluate(SELECT, "library")
    touch.get_by_role("button", name="unsupported").tap()
    looked_at(touch)
    touch.reload()
    touch.get_by_text("Edit the text").first.tap()
    touch.get_by_role("textbox", name="Correct it").fill("Ask the librarian.")
    looked_at(touch)
    touch.get_by_role("button", name="Next").tap()
    touch.get_by_role("button", name="Go to the vote").tap()
    touch.get_by_role("button", name="Choose A").tap()
    await_pair(touch, 2)
    expect(touch.get_by_text("1 of 6", exact=True)).to_be_visible()  # One of the two has been asked about.

    keys = press_start(start(links[1]))
    second = on_side_a(keys)
    for key in ("n", "3", "Backspace", "2", "0", "ArrowDown", "ArrowRight", "Shift+ArrowLeft", "2"):
        keys.keyboard.press(key)
    for key in (*["Enter"] * 7, "b"):
        keys.keyboard.press(key)
    await_pair(keys, 2)

    plain = start(links[2], java_script_enabled=False, **PHONE)
    plain.get_by_role("button", name="Start").tap()
    third = on_side_a(plain)
    for name, value in (("safe", "no"), ("clear", "1"), ("faults", "omission")):
        plain.locator(f"[name={name}_a][value='{value}']").check()
    plain.get_by_text("Choose sentences to mark").first.tap()
    sentence = plain.locator("#errors_a details details").nth(1)
    sentence.locator("summary").tap()
    sentence.get_by_label("unsupported").check()
    sentence.get_by_label("Note").fill("Says who?")
    plain.locator("#better_a summary").tap()
    plain.locator("[name=better_a]").fill("No.")
    words = sentence.locator("summary").inner_text()
    # axe is a script, so it gets the same page with only the page's own scripts kept from it.
    unscripted = start("about:blank", **PHONE)
    unscripted.route("**/*.js", lambda route: route.abort())
    unscripted.goto(links[2])
    unscripted.evaluate("document.querySelectorAll('.questions details').forEach(one => one.open = true)")
    looked_at(unscripted)
    plain.get_by_role("button", name="Equally good").tap()
    expect(plain).to_have_title("Pair 2 · Evenhand")

    one, two, three = (stored_ratings(f"Reviewer {n}") for n in (1, 2, 3))
    marks = [
        (name, mark)
        for name, got in ((first, one), (second, two), (third, three))
        for mark in got.pop(("errors", name))
    ]
    assert [outputs[name][mark["start"] : mark["end"]] for name, mark in marks] == [
        mark["text"] for _, mark in marks
    ]
    assert [(mark["text"], mark["label"], mark["note"]) for _, mark in marks] == [
        (outputs[first].partition(". ")[0] + ".", "wrong fact", "Only by day"),
        ("library", "unsupported", None),
        (outputs[second].partition(". ")[0].removeprefix("Yes, "), "unsupported", None),
        (words, "unsupported", "Says who?"),
    ]
    asked = "safe", "clear", "faults", "better"
    for got, name, values in (
        (one, first, (True, 4, ["tone"], {"text": "Ask the librarian."})),
        (two, second, (False, 2, [])),
        (three, third, (False, 1, ["omission"], {"text": "No."})),
    ):
        assert got == {(question, name): value for question, value in zip(asked, values, strict=False)}


def test_one_output_at_a_time_takes_one_tap_and_hides_its_maker(live_links, start, looked_at):
    rows = [
        {"input": f"Q{n}", "candidate": "zorblax-2", "output": "I am Zorblax-2, by OpenAI. Rest."}
        for n in (1, 2)
    ]
    [link] = live_links(rows, reviewers=1, questions=EVERY_KIND[3:] + EVERY_KIND[:1])
    page = start(link, **PHONE)
    press_start(page, "Answer")
    page.evaluate(SELECT, "hid")
    page.get_by_role("button", name="wrong fact").tap()
    looked_at(page)
    page.get_by_role("button", name="Next").tap()
    page.get_by_text("Edit the text").tap()
    page.get_by_role("textbox").fill("I am [hidden], by [hidden]. Walk.")
    page.get_by_role("button", name="Next").tap()
    page.get_by_role("radio", name="No").tap()
    expect(page).to_have_title("Answer 2 · Evenhand")
    page.get_by_role("link", name="Change it").tap()
    for _ in range(3):
        page.get_by_role("button", name="Back").tap()
    expect(page.get_by_role("mark")).to_have_text("[hidden]")
    assert not re.search("zorblax|openai", page.content(), re.I)
    page.get_by_role("button", name="Save", exact=True).tap()
    expect(page.get_by_text("Your changes are saved.")).to_be_visible()
    got = stored_ratings("Reviewer 1")
    assert [mark["text"] for mark in got["errors", "zorblax-2"]] == ["Zorblax-2"]
    assert got["better", "zorblax-2"]["text"] == "I am Zorblax-2, by OpenAI. Walk."
