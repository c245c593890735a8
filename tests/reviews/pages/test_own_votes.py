"""Typing, changing votes and coming back, in a browser."""

from playwright.sync_api import expect

from tests.support.browser_steps import PHONE, await_pair, press_start
from tests.support.review_links import open_links, review_of, zebra_rows

CODE = "```python\nif kg:\n        return adjusted(weight_in_kg, age_in_years, kidney_function, other)\n```"
TABLE = "|Drug|Dose|Route|Times|Maximum|Warning|\n" + "|-" * 6 + "|\n" + "|Paracetamol" * 6 + "|"


def said(cli):
    return [(one["choice"], one["reason"], one["flag_a"]) for one in review_of(cli)["votes"]]


def test_typing_is_not_voting_and_any_vote_can_be_changed(cli, server, start):
    [link] = open_links(cli, server, zebra_rows(9), "--reviewers", 1)
    page = press_start(start(link))
    reason = page.get_by_label("Your reason")
    for text in ("A is wrong", "unsafe", "poor", "5 mg", "wrong"):
        page.keyboard.type(text, delay=30)
        expect(reason).to_have_value(text)
        reason.fill("")
        page.keyboard.press("Escape")
    page.get_by_label("Flag a serious problem in A").check()
    page.keyboard.type("bad", delay=500)
    page.keyboard.type(" dose, see label", delay=30)
    page.keyboard.press("Escape")
    for position, key in enumerate("be", start=2):
        page.keyboard.press(key)
        await_pair(page, position)

    page.get_by_role("link", name="Your votes").click()
    expect(page.locator(".own-votes li").last).to_contain_text("bad dose, see label")
    page.get_by_role("link", name="Change your vote on pair 1").click()
    await_pair(page, 1)
    page.get_by_role("link", name="Raw text").click()
    expect(page.locator("[data-side=a] .raw")).to_be_visible()
    page.get_by_role("button", name="Both bad").click()
    await_pair(page, 3)

    page.keyboard.press("u")
    await_pair(page, 2)
    reason.fill("Added later")
    page.reload()
    expect(page.get_by_role("status")).to_contain_text("not saved yet")
    page.get_by_role("button", name="Keep my vote").click()
    await_pair(page, 3)
    assert said(cli) == [("both_bad", "bad dose, see label", True), ("tie", "Added later", False)]

    page.get_by_role("button", name="Choose A").click()
    await_pair(page, 4)
    expect(page.get_by_text("Vote 3 saved")).to_be_visible()
    page.route(
        "**/r/**", lambda route: route.abort() if route.request.method == "POST" else route.continue_()
    )
    page.get_by_role("button", name="Choose A").click()
    expect(page.get_by_role("status")).to_contain_text("not got through yet")
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    expect(page.get_by_role("status")).to_contain_text("did not get through")
    expect(page.locator(".saved")).to_have_count(0)


def test_a_second_device_is_sent_to_the_reviewers_own_link(cli, server, start):
    [link] = open_links(cli, server, zebra_rows(3))
    first, second = (start(link, java_script_enabled=False, **PHONE) for _ in range(2))
    first.get_by_label("Your name").fill("Reviewer 1")
    first.get_by_role("button", name="Start").tap()
    first.get_by_role("button", name="Choose B").press("Enter")
    expect(first).to_have_title("Pair 2 · Evenhand")
    second.get_by_label("Your name").fill("reviewer 1")
    second.get_by_role("button", name="Start").tap()
    expect(second.get_by_role("alert")).to_contain_text("carry on by your own link")
    own = first.url.partition("?")[0]
    assert own.rpartition("/")[2] not in second.content()

    second.goto(own)
    second.get_by_role("link", name="Change last vote").tap()
    second.get_by_label("Your reason").fill("Second thoughts")
    second.get_by_role("button", name="Keep my vote").tap()
    expect(second).to_have_title("Pair 2 · Evenhand")
    second.goto(own + "?votes")
    assert (said(cli), review_of(cli)["n_reviewers"]) == ([("b", "Second thoughts", False)], 1)


def test_on_a_phone_a_wide_table_says_so_and_wrapped_code_keeps_its_indent(cli, server, start):
    [link] = open_links(cli, server, zebra_rows(1, old=CODE, new=TABLE), "--reviewers", 1)
    page = press_start(start(link, **PHONE))
    hint = page.locator(".table-wrap").evaluate("table => getComputedStyle(table, '::before').content")
    assert "Scroll sideways" in hint
    starts = page.locator("pre").evaluate(
        """pre => { const starts = {}, texts = document.createTreeWalker(pre, NodeFilter.SHOW_TEXT);
        for (let text; text = texts.nextNode();) for (let at = 0; at < text.length; at++) {
          const range = new Range(); range.setStart(text, at); range.setEnd(text, at + 1);
          const box = range.getBoundingClientRect();
          if (text.data[at].trim()) starts[Math.round(box.top)] ??= box.left }
        return Object.values(starts) }"""
    )
    _, outer, indented, *wrapped = starts
    assert outer < indented <= min(wrapped)
