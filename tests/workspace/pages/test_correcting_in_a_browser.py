import re

import pytest
from playwright.sync_api import expect


@pytest.fixture
def page(browser, server, cli):
    with browser.new_context(base_url=server.url, viewport={"width": 320, "height": 800}) as context:
        page = context.new_page()
        page.set_default_timeout(8000)
        page.goto(re.search(r"http\S+", cli("login", "Owner").stdout)[0])
        with page.expect_navigation():
            page.get_by_role("button").click()
        yield page


def test_correcting_an_import(page, axe_violations, cli):
    def send(typo):
        text = f"Ask,old,new\n{typo},Daily,9 to 5\nWhere?,Here,There\n"
        page.locator("#id_file").set_input_files(
            {"name": "a.csv", "mimeType": "text/csv", "buffer": text.encode()}
        )

    def holds(n_cases, n_candidates):
        page.goto("/studies/a/data")
        assert page.locator(".stats dd").all_inner_texts()[:2] == [str(n_cases), str(n_candidates)]

    def press(name):
        with page.expect_navigation():
            page.get_by_role("button", name=name).click()

    page.goto("/studies/new")
    send("Huors?")
    for header, role in (("Ask", "input"), ("old", "wide"), ("new", "wide")):
        with page.expect_request_finished(lambda request: request.resource_type == "fetch"):
            page.get_by_label(header, exact=True).select_option(role)
    press("Import")
    holds(2, 2)
    send("Hours?")
    expect(page.locator(".effect tbody td")).to_have_text(["1", "2", "0", "0", "1", "2", "1", "2"])
    page.get_by_label("Replace the study's data").check()
    expect(page.get_by_text("This will remove 1 case, 2 outputs")).to_be_visible()
    assert axe_violations(page) == []
    press("Import")
    holds(2, 2)
    page.get_by_role("link", name="Retire old").click()
    press("Retire")
    holds(2, 1)
    page.get_by_text("Undo…").click()
    assert (axe_violations(page), page.evaluate("document.documentElement.scrollWidth")) == ([], 320)
    press("Undo this removal")
    page.get_by_role("link", name="See, remove and export").click()
    page.get_by_role("link", name="Case ").last.click()
    expect(page.get_by_text("Hours?")).to_be_visible()
    page.get_by_role("link", name="Remove").click()
    press("Remove")
    holds(1, 2)
    page.goto("/studies")
    expect(page.locator("[data-label='Cases']")).to_contain_text("1")

    (cli.folder / "b.csv").write_text("Ask,old,new\nWhere?,Here,Elsewhere\n")
    assert "Changed: 0 cases, 1 output" in cli("data", "import", "a", "b.csv", "--dry-run").stdout
    assert "1 changed output" in cli("data", "import", "a", "b.csv", "--replace").stderr
    assert "undid b.csv" in cli("data", "undo", "a").stderr
