import pytest

from reports.build import build_report
from reports.rendering.html import render_html
from tests.support.reported_studies import review, run, two_candidates

AWKWARD = (
    '<answer>42</answer> <script>document.title="x"</script>\n'
    "From $5 to $10; 2*3*4 ![chart](http://127.0.0.1:9/chart.png)\nمرحبا بكم"
)


@pytest.fixture
def saved(make_study, voted, tmp_path):
    third = [
        {"id": f"c{n}", "input": f"q{n}", "candidate": "<i>" + "long" * 20, "output": AWKWARD}
        for n in range(4)
    ]
    rows = two_candidates(4, cost_usd=0.01, input_tokens=9, output_tokens=9, facts={"retries": 1})
    study = make_study(rows + third)
    run(study, metrics=["exact", "wer"], quality_bar=0.5, volume_per_month=10)
    voted([("old", "new", "tie")])
    review(study, reason=AWKWARD, flag_other=True, picks="wrong", questions=["Better?", "Safer?"])
    path = tmp_path / "report.html"
    path.write_text(render_html(build_report(study)), encoding="utf-8")
    return path.as_uri()


def unfold(page):
    page.evaluate(
        "document.querySelectorAll('.more, .fold, .said, .case:first-child').forEach(one => one.open = true)"
    )


def test_the_saved_file_asks_for_nothing_and_shows_text_as_typed(browser, saved):
    with browser.new_context(bypass_csp=True) as context:
        page, requests = context.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(saved, wait_until="networkidle")
        unfold(page)
        assert requests == [saved]
        assert page.locator("script").count() == 0
        # A case has no text until the browser has laid it out.
        page.wait_for_function("document.querySelector('.outputs').innerText")
        assert '<answer>42</answer> <script>document.title="x"</script>' in page.inner_text(".outputs")
        page.get_by_label("Raw text").first.check()
        assert AWKWARD in page.inner_text(".outputs")
        assert page.locator(".chart svg circle").first.is_visible()


@pytest.mark.parametrize(("theme", "width"), [("light", 320), ("dark", 1280)])
def test_the_report_is_accessible_and_fits_the_screen(browser, axe_violations, saved, theme, width):
    with browser.new_context(color_scheme=theme, viewport={"width": width, "height": 800}) as context:
        page = context.new_page()
        page.goto(saved)
        unfold(page)
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert axe_violations(page) == []


def test_a_panel_and_its_disputes_are_accessible(browser, axe_violations, judged, tmp_path):
    path = tmp_path / "judged.html"
    path.write_text(render_html(judged), encoding="utf-8")
    with browser.new_context(viewport={"width": 320, "height": 800}) as context:
        page = context.new_page()
        page.goto(path.as_uri())
        unfold(page)
        assert page.locator(".dispute").first.is_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        assert axe_violations(page) == []


def test_a_member_signs_in_reads_and_signs_out(browser, axe_violations, cli, server):
    (cli.folder / "notes.csv").write_text("id,input,reference,old,new\n1,q,a,a,b\n")
    cli("eval", "notes.csv")
    cli("report", "notes", "--html", "notes.html", "--csv", "out.csv", "--markdown")
    link = cli("login", env={"EVENHAND_URL": server.url}).stdout.strip()
    with browser.new_context() as context:
        page, complaints = context.new_page(), []
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(link)
        page.locator("main button").click()
        page.get_by_role("link", name="notes").click()
        assert page.inner_text("#headline h2") == "Too few cases to call"
        assert complaints == []
        assert axe_violations(page) == []
        report = page.url
        page.locator(".site-header a").last.click()
        page.get_by_role("button", name="Sign out").click()
        page.goto(report)
        assert page.locator("#headline").count() == 0
    assert "Too few cases to call" in (cli.folder / "notes.html").read_text(encoding="utf-8")
    assert len((cli.folder / "out.csv").read_text(encoding="utf-8").splitlines()) == 3
