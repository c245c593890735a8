"""Recordings, images, several questions and right-to-left text, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.support.browser_steps import PHONE, await_pair, press_start
from tests.support.media_samples import picture, tone, uri, zipped
from tests.support.review_links import open_links, review_of, zebra_rows

QUESTIONS = ("Which is better?", "Which is more accurate?", "Which is safer to sign?")
ASKING = [word for question in QUESTIONS for word in ("--question", question)]
ARABIC = "يصل طلبك خلال 3 أيام عبر DHL.\n\n1. افتح التطبيق\n2. اختر الطلب"
HEBREW = "ההזמנה שלך תגיע ביום שלישי!"


def side_of(page, output):
    return "A" if page.locator("[data-side=a]").inner_text().strip() == output else "B"


def test_recordings_play_by_turns_and_seek(cli, server, start, axe_violations):
    files = {"old.mp3": tone(440, "MP3", seconds=60), "new.flac": tone(220, "FLAC", seconds=60)}
    for name, data in files.items():
        (cli.folder / name).write_bytes(data)
    rows = [f"Say {word},old.mp3,new.flac\n" for word in ("hello", "goodbye")]
    (cli.folder / "zoo.csv").write_text("input,zebra-old,zebra-new\n" + "".join(rows))
    [link] = open_links(cli, server, "zoo.csv", "--media", "output", "--reviewers", 1)
    page = press_start(start(link, **PHONE))
    # The second pair's players are put in place by the script.
    page.get_by_role("button", name="Skip").tap()
    await_pair(page, 2)
    expect(page.get_by_text("did not load")).to_be_hidden()
    a, b = (page.get_by_label(f"Answer {side}: audio") for side in "AB")

    a.evaluate("audio => audio.play()")
    landed = a.evaluate(
        "audio => new Promise(done => { audio.onseeked = () => done(audio.currentTime);"
        "audio.currentTime = 50 })"
    )
    assert landed >= 50
    assert a.evaluate("audio => audio.seekable.end(0)") == pytest.approx(60, abs=0.5)
    b.evaluate("audio => audio.play()")
    expect(a).to_have_js_property("paused", True)
    expect(b).to_have_js_property("paused", False)
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    assert axe_violations(page) == []

    playing = b.element_handle()
    page.get_by_role("button", name="Choose A").tap()
    expect(page.locator("[data-finished]")).to_be_visible()
    page.wait_for_function("audio => audio.paused", arg=playing)


def test_a_key_plays_a_recording_and_a_change_of_view_does_not_stop_it(cli, server, start):
    rows = [row | {"input": uri(tone(seconds=60), "audio/wav")} for row in zebra_rows(1)]
    [link] = open_links(cli, server, rows, "--reviewers", 1)
    page = press_start(start(link))
    player = page.get_by_label("Input: audio")
    page.keyboard.press("p")
    expect(player).to_have_js_property("paused", False)
    player.evaluate("audio => { audio.currentTime = 20 }")
    page.get_by_role("link", name="Differences").click()
    expect(page.locator("[data-side] mark")).to_have_count(2)
    page.wait_for_function("() => document.querySelector('audio').currentTime > 20.5", timeout=10_000)
    page.keyboard.press("p")
    expect(player).to_have_js_property("paused", True)


def test_a_vote_on_images_goes_to_the_one_that_was_seen(cli, server, start, axe_violations):
    table = "input,photo,candidate,output\n" + "".join(
        f"Edit {n},in.png,zebra-{age},{age}.img.png\n" for n in range(3) for age in ("old", "new")
    )
    files = {
        "in.png": picture("grey", size=(2000, 900)),
        "old.img.png": picture("red", "JPEG", size=(900, 900)),
        "new.img.png": picture("blue", size=(800, 800)),
    }
    (cli.folder / "zoo.zip").write_bytes(zipped({"t.csv": table, **files}))
    [link] = open_links(cli, server, "zoo.zip", "--media", "photo,output", "--reviewers", 1)
    page = press_start(start(link, **PHONE))
    for position in (1, 2, 3):
        await_pair(page, position)
        expect(page.get_by_alt_text("Input: image")).to_have_js_property("naturalWidth", 2000)
        width = page.get_by_alt_text("Answer A: image").evaluate(
            "async image => (await image.decode(), image.naturalWidth)"
        )
        expect(page.get_by_text("did not load")).to_be_hidden()
        if position == 1:
            assert page.evaluate("document.documentElement.scrollWidth") <= 320
            assert axe_violations(page) == []
        page.get_by_role("button", name="Choose A" if width == 800 else "Choose B").tap()
    expect(page.locator("[data-finished]")).to_be_visible()
    [pair] = review_of(cli)["pairs"]
    assert (pair["a"], pair["a_wins"], pair["b_wins"]) == ("zebra-new", 3, 0)


def test_media_that_fails_to_load_says_so_and_can_be_tried_again(cli, server, start):
    files = {"t.csv": "input,a,b\nDraw,a.png,b.png\n", "a.png": picture("red"), "b.png": picture("blue")}
    (cli.folder / "zoo.zip").write_bytes(zipped(files))
    [link] = open_links(cli, server, "zoo.zip", "--reviewers", 1)
    page = start(link)
    page.route("**/1/b/1", lambda route: route.abort())
    press_start(page)
    expect(page.get_by_text("did not load")).to_be_visible()
    page.unroute("**/1/b/1")
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_alt_text("Answer B: image")).to_have_js_property("naturalWidth", 48)
    expect(page.get_by_text("did not load")).to_be_hidden()


def test_each_question_gets_its_own_result_with_and_without_scripts(cli, server, start, axe_violations):
    links = open_links(cli, server, zebra_rows(2), "--reviewers", 2, *ASKING)

    keyboard = press_start(start(links[0]))
    new = side_of(keyboard, "two").lower()
    old = "b" if new == "a" else "a"
    for key in ("x", "Backspace", old):
        keyboard.keyboard.press(key)
    keyboard.reload()
    await_pair(keyboard, 1)
    for key in ("e", new):
        keyboard.keyboard.press(key)
    await_pair(keyboard, 2)
    expect(keyboard.locator(".questions :checked")).to_have_count(0)
    assert axe_violations(keyboard) == []

    plain = start(links[1], java_script_enabled=False, **PHONE)
    plain.get_by_role("button", name="Start").tap()
    new = side_of(plain, "two")
    accurate, safer = (plain.get_by_role("group", name=question) for question in QUESTIONS[1:])
    accurate.get_by_label("Answer B" if new == "A" else "Answer A").check()
    plain.get_by_role("button", name=f"Choose {new}").tap()
    expect(safer.get_by_label("Answer A")).to_be_focused()
    plain.get_by_role("button", name="Raw text").tap()
    expect(plain.locator("[data-side=a] .raw")).to_be_visible()
    safer.get_by_label("Equal").check()
    plain.get_by_role("button", name=f"Choose {new}").tap()
    expect(plain).to_have_title("Pair 2 · Evenhand")

    review = review_of(cli)
    results = [one["pairs"][0] for one in (review, *review["more_results"])]
    assert [(one["a_wins"], one["b_wins"], one["ties"]) for one in results] == [
        (2, 0, 0),
        (0, 2, 0),
        (0, 0, 2),
    ]


def test_right_to_left_text_reads_from_the_right(cli, server, start):
    rows = [row | {"input": HEBREW} for row in zebra_rows(1, old=ARABIC, new=f"In English.\n{HEBREW}")]
    [link] = open_links(cli, server, rows, "--reviewers", 1, "--question", "أي إجابة أفضل؟")
    page = press_start(start(link, **PHONE))
    page.get_by_label("Your reason").fill(HEBREW)

    def direction(element):
        return element.evaluate("element => getComputedStyle(element).direction")

    outputs = page.locator(".outputs")
    turned = ("h1", ".context p", "#reason", ".outputs ol", ".outputs p:has-text('DHL')")
    assert {direction(page.locator(selector)) for selector in turned} == {"rtl"}
    assert [direction(outputs.get_by_text(text)) for text in ("In English.", HEBREW)] == ["ltr", "rtl"]
    marker, item = (outputs.locator(f"li {part}").first.bounding_box() for part in (".marker", "p"))
    assert marker["x"] > item["x"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_an_adaptive_round_that_closes_itself_says_so_on_every_link(cli, server, start):
    links = open_links(cli, server, zebra_rows(80), "--reviewers", 2, "--adaptive")
    slow, keen = (press_start(start(link)) for link in links)
    while keen.locator("form.pair").count():
        ticket, choice = keen.locator("[name=pair]").input_value(), side_of(keen, "two").lower()
        keen.request.post(links[1], form={"pair": ticket, "choice": choice})
        keen.reload()
    slow.get_by_role("button", name="Choose A").click()
    for page in (keen, slow):
        expect(page.locator("[data-finished]")).to_contain_text("it has stopped early")
    review = review_of(cli)
    assert (review["state"], review["preferred"]) == ("closed", "zebra-new")
    assert review["n_votes"] < 40
