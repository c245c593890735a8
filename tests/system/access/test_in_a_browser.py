"""Every page, in both themes, on the narrowest phone."""

import pytest
from django.contrib.staticfiles import finders

from tests.support.access_rules import ANYONE, PAGES, SENDER

NOT_PAGES = {
    "healthz",
    "api:index",
    "api:openapi",
    "media:file",
    "reviews:media",
    "reports:download",
    "teams:audit_export",
    "workspace:envelope",
    "workspace:jwks",
    "workspace:export_cases",
    "workspace:export_evaluations",
}
# The API's tests take this long page through axe.
SHOWN = [name for name, (get, _) in PAGES.items() if get and name not in {*NOT_PAGES, "api:docs"}]
# Only colours differ between the themes.
CONTRAST = """async () => {
    const found = await axe.run({runOnly: ["color-contrast", "link-in-text-block"]});
    return found.violations.map(one => [one.id, one.nodes[0].html]);
}"""


@pytest.fixture(scope="module")
def page(browser):
    return browser.new_page(viewport={"width": 320, "height": 700})


@pytest.mark.parametrize("name", SHOWN)
def test_a_page_is_accessible_and_fits_a_phone(furnished, page, axe_violations, name):
    caller = {ANYONE: "outsider", SENDER: "member"}.get(PAGES[name][0], "owner")
    address = furnished.address(name)
    shown = furnished.send(caller, "GET", address)

    def answer(route):
        """The browser's requests never reach a socket. A live page's refreshes are left out."""
        path = route.request.url.removeprefix("http://localhost")
        if route.request.is_navigation_request():
            route.fulfill(status=shown.status_code, headers=dict(shown.headers), body=shown.body)
        elif file := path.startswith("/static/") and finders.find(path.removeprefix("/static/")):
            route.fulfill(path=file)
        else:
            route.abort()

    page.unroute_all(behavior="wait")
    page.route("**/*", answer)
    page.emulate_media(color_scheme="light")
    assert page.goto(f"http://localhost{address}").status == 200
    assert page.evaluate("document.styleSheets[0].cssRules.length") > 0
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert axe_violations(page) == []
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(CONTRAST) == []
