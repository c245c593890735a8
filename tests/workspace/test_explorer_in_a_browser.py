from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connections
from playwright.sync_api import expect

from tests.support.explored_studies import rows, scored, url
from tests.support.reported_studies import review

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.mark.parametrize(("theme", "width"), [("light", 320), ("dark", 1280)])
def test_every_page_is_accessible_and_fits(visit, axe_violations, make_study, theme, width):
    page = visit(color_scheme=theme, viewport={"width": width, "height": 800})

    def check(address):
        assert page.goto(address).ok
        assert page.evaluate("document.documentElement.scrollWidth") == width, address
        assert axe_violations(page) == [], address

    check("/")
    long = "long" * 30
    answers = rows(**{"old": ["wrong", None], "new": ["right", "right"], long: [long * 5, ""]})
    study = make_study([{**row, "tags": f"a,{long}"} for row in answers], long)
    make_study(rows(a=["x"]), "unevaluated")
    # Judging starts an event loop, and Playwright has this thread's.
    with ThreadPoolExecutor(1) as thread:
        for _ in range(2):
            latest = thread.submit(
                scored, study, judges=["demo:one", f"demo:{long}"], rubric="standard", tags=["a", long]
            ).result()
        thread.submit(connections.close_all)
    review(study, reason=long, flag_other=True)
    for address in [
        "/",
        url("studies"),
        url("cases", study.id, only="regressions", against="new"),
        url("cases", study.id),
        url("case", study.id, id="c0"),
        url("history", study.id),
        url("delete_study", study.id),
        url("delete_evaluation", latest.id),
    ]:
        check(address)


def test_the_dashboard_updates_itself_but_never_under_an_edit(visit, make_study):
    scored(make_study(rows(a=["x"]), "first"))
    page = visit()
    page.clock.install()
    page.goto("/")
    page.get_by_text("Add tags").click()
    page.get_by_label("Tags, with commas").fill("nightly")
    scored(make_study(rows(a=["x"]), "second"))
    with page.expect_request_finished():
        page.clock.run_for(4000)
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="nightly").wait_for()
    scored(make_study(rows(a=["x"]), "third"))
    page.clock.run_for(4000)
    page.get_by_role("link", name="third").wait_for()
    assert page.locator(".name").all_inner_texts() == ["third", "second", "first"]


def test_finding_where_a_prompt_got_worse(visit, make_study):
    study = make_study(rows(old=["right"] * 30))
    scored(study)
    make_study(rows(new=["wrong"] * 30, third=["so so"] + ["right"] * 29))
    scored(study), scored(study)
    page = visit()

    def choose(**menus):
        for name, label in menus.items():
            page.locator(f"#{name}").select_option(label=label)
        page.get_by_role("button", name="Filter").click()

    page.goto(url("cases", study.id))
    page.get_by_label("Regressions", exact=True).check()
    choose()
    expect(page.locator("#comparison")).to_have_text("Cases where new or third scores lower than old.")
    expect(page.get_by_text("30 cases")).to_be_visible()
    page.get_by_role("link", name="Next").click()
    page.get_by_role("link", name="Case c24").click()
    expect(page.locator("#diff mark")).to_have_text(["right", "wrong"])
    page.get_by_role("link", name="Back to the cases").click()
    expect(page.get_by_text("Page 2 of 2")).to_be_visible()
    choose(candidate="third", against="old")
    expect(page.locator(".case-card mark")).to_have_text(["right", "so so"])
    choose(candidate="old")
    expect(page.get_by_text("Choose two different candidates")).to_be_visible()

    scored(make_study(rows(third=["so so", "revised"])))
    choose(candidate="third", against="Choose for me")
    expect(page.locator("#comparison")).to_contain_text("third scores lower than it did in the evaluation of")
    page.get_by_role("link", name="Case c1").click()
    expect(page.locator("#diff h3")).to_have_text(["third in version 2", "third"])
    expect(page.locator("#diff mark")).to_have_text(["right", "revised"])


def test_the_dashboard_finds_what_its_rows_show(visit, make_study):
    with ThreadPoolExecutor(1) as thread:
        spec = {"judges": ["demo:strict"], "candidates": [{"name": "a", "strategy": "debate"}]}
        thread.submit(scored, make_study(rows(a=["x"]), "first"), tags=["nightly", "eu"], **spec).result()
        thread.submit(connections.close_all)
    scored(make_study(rows(a=["x"]), "second"), metrics=["exact"], tags=["eu"])
    page = visit()
    for field, text in [("#q", "NIGHT"), ("#q", "debat"), ("#q", "demo:str"), ("#tag", "eu, Nightly")]:
        page.goto("/")
        page.locator(field).fill(text)
        page.keyboard.press("Enter")
        expect(page.locator(".name")).to_have_text(["first"])
    page.get_by_role("link", name="Preference pairs").click()
    expect(page.get_by_text("There are no preference pairs here")).to_be_visible()
