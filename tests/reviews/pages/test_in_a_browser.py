from playwright.sync_api import expect

from tests.support.browser_steps import PHONE, await_pair, press_start
from tests.support.review_links import AWKWARD_OUTPUT, open_links, review_of, zebra_rows

WIDE_OUTPUT = (
    f"{AWKWARD_OUTPUT}\n\n# Plan\n\n1. **First** {'w' * 200}\n   - nested\n\n"
    f"|{'column|' * 12}\n|{'-|' * 12}\n|{'cell|' * 12}\n\n"
    "```python\ndef dose(kg):  # daily\n    return 'mg', kg * 15\n```\n\n![x](http://127.0.0.1/pixel.png)"
)


def test_votes_by_key_by_tap_and_without_scripts_reach_the_report(cli, server, start, public_data):
    links = open_links(cli, server, public_data / "vicuna80" / "outputs.csv", "--reviewers", 3)

    keyboard = press_start(start(links[0]))
    for position, key in enumerate("abexs", start=2):
        keyboard.keyboard.press(key)
        await_pair(keyboard, position)

    phone = press_start(start(links[1], **PHONE))
    expect(phone.get_by_role("button", name="Choose B")).to_be_in_viewport(ratio=1)
    phone.get_by_label("Flag a serious problem in A").tap()
    phone.get_by_role("button", name="Choose B").tap()
    await_pair(phone, 2)

    plain = start(links[2], java_script_enabled=False)
    plain.get_by_role("button", name="Start").click()
    plain.get_by_label("Your reason").fill("No scripts here")
    plain.get_by_role("button", name="Raw text").click()
    expect(plain.locator("[data-side=a] .raw")).to_be_visible()
    expect(plain.get_by_label("Your reason")).to_have_value("No scripts here")
    plain.get_by_label("Flag a serious problem in B").press("Enter")
    plain.get_by_role("button", name="Equally good").click()
    expect(plain).to_have_title("Pair 2 · Evenhand")
    assert plain.locator(".choices").evaluate(
        "row => { row.parentNode.append(row); return getComputedStyle(row).pointerEvents === 'none' }"
    ), "a pair that has only just appeared takes taps"

    review = review_of(cli, "outputs")
    counts = [
        sum(pair[name] for pair in review["pairs"] for name in names)
        for names in (["a_wins", "b_wins"], ["ties"], ["both_bad"], ["skipped"])
    ]
    assert (review["n_votes"], counts, sum(review["flags"].values())) == (6, [3, 2, 1, 1], 1)


def test_slips_of_the_hand_and_of_the_network_cast_no_vote_and_lose_none(cli, server, start):
    [link] = open_links(cli, server, zebra_rows(9), "--reviewers", 1)
    page = press_start(start(link))
    reason = page.get_by_label("Your reason")

    # Typing, Enter in a field, a change of view and a reload.
    page.keyboard.press("r")
    page.keyboard.type("a b\n1")
    page.get_by_label("Flag a serious problem in A").press("Enter")
    page.get_by_role("link", name="Differences").click()
    expect(page.locator("[data-side] mark")).to_have_count(2)
    expect(reason).to_have_value("a b\n1")
    page.reload()
    await_pair(page, 1)
    expect(reason).to_have_value("a b\n1")

    # A key held down until well after the next pair has come.
    page.keyboard.down("a")
    await_pair(page, 2)
    page.keyboard.down("a")
    page.keyboard.up("a")
    expect(reason).to_have_value("")

    # A second tap that lands just as the next pair appears.
    page.evaluate(
        "new MutationObserver((_, observer) => { observer.disconnect();"
        "document.querySelector('[value=tie]').click() }).observe(document.body, {childList: true})"
    )
    page.get_by_role("button", name="Choose B").dblclick()
    await_pair(page, 3)

    page.get_by_label("Keyboard shortcuts").uncheck()
    page.reload()
    await_pair(page, 3)
    page.keyboard.press("e")

    page.context.set_offline(True)
    page.get_by_role("button", name="Both bad").click()
    expect(page.get_by_role("status")).to_contain_text("not got through yet")
    page.context.set_offline(False)
    await_pair(page, 4)

    [pair] = review_of(cli)["pairs"]
    assert (pair["a_wins"] + pair["b_wins"], pair["ties"], pair["both_bad"]) == (2, 0, 1)


def test_every_page_is_accessible_and_fits_a_small_phone(cli, server, start, axe_violations):
    rows = [
        row | {"input": {"task": "Reply", "chat": [{"role": "user", "content": "Hello"}]}}
        for row in zebra_rows(1, new=WIDE_OUTPUT)
    ]
    [link] = open_links(cli, server, rows)
    page = start(link, **PHONE)

    def check():
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        for theme in ("light", "dark"):
            page.emulate_media(color_scheme=theme)
            assert axe_violations(page) == []

    check()
    page.get_by_label("Your name").fill("Reviewer 1")
    press_start(page)
    check()
    arabic = page.get_by_text("مرحبا")
    assert arabic.evaluate("line => getComputedStyle(line).direction") == "rtl"
    assert "<answer>42</answer> List<String>" in page.locator(".outputs").inner_text()
    assert "2*3*4; \\frac{a}{b}\n    indented line\n" in page.locator(".outputs").inner_text()
    assert page.locator("img").count() == 0

    for _ in range(16):
        page.keyboard.press("Tab")
        assert page.evaluate(
            "() => { const focused = document.activeElement, box = focused.getBoundingClientRect();"
            "const top = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);"
            "return focused.contains(top) || focused === document.body }"
        ), "focus is covered"

    page.get_by_role("link", name="Differences").tap()
    expect(page.locator("mark").first).to_be_visible()
    check()
    page.get_by_role("button", name="Skip").tap()
    expect(page.locator("[data-finished]")).to_be_visible()
    check()
    page.goto(link[:-1])
    check()
