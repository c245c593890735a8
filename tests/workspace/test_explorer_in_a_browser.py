from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connections
from django.test.testcases import LiveServerThread

from tests.support.explored_studies import rows, scored, url
from tests.support.reported_studies import review

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def site():
    # The product serves its own static files.
    thread = LiveServerThread("127.0.0.1", static_handler=lambda application: application)
    thread.start()
    thread.is_ready.wait()
    yield f"http://127.0.0.1:{thread.port}"
    thread.terminate()


@pytest.fixture
def visit(browser, site, signed_in):
    def open_page(**options):
        contexts.append(browser.new_context(base_url=site, **options))
        session = signed_in.cookies["sessionid"].value
        contexts[-1].add_cookies([{"name": "sessionid", "value": session, "url": site}])
        return contexts[-1].new_page()

    contexts = []
    yield open_page
    for context in contexts:
        context.close()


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
