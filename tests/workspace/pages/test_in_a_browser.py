import asyncio
import re
import threading

import pytest
from playwright.sync_api import expect

from tests.support.mock_provider import MockProvider
from tests.support.page_forms import workbook
from tests.support.processes import Server

HEADER = ["Question", "Expected", "Customer", "Current prompt", "New prompt"]
TABLE = [
    HEADER,
    ["Where is my order?", "It ships on Monday", "Customer 1", "It ships soon", "It ships on Monday"],
    ["Can I return this?", "Yes, within 30 days", "Customer 2", "Ask us", "Yes, within a month"],
]


@pytest.fixture
def judge():
    """Answers only once the test has seen the run in progress."""
    may_answer = threading.Event()

    async def script(request):
        while not may_answer.is_set():
            await asyncio.sleep(0.02)
        return {"reason": "A synthetic verdict", "score": 5 if "Monday" in request.text else 3}

    with MockProvider(script) as mock:
        mock.may_answer = may_answer
        yield mock
        may_answer.set()


@pytest.fixture
def site(cli, judge):
    cli.env |= judge.env | {"EVENHAND_JUDGE": "openai:gpt-4o-mini"}
    running = Server(cli).start()
    yield running
    running.kill()


@pytest.fixture
def page(browser, site, cli):
    with browser.new_context() as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
        page.goto(re.search(r"http\S+", cli("login", "Owner").stdout)[0])
        page.get_by_role("button").click()
        yield page
        assert faults == []


@pytest.fixture
def inspect(page, axe_violations):
    def inspect():
        for theme, width in (("dark", 360), ("light", 1280)):
            page.emulate_media(color_scheme=theme)
            page.set_viewport_size({"width": width, "height": 800})
            assert axe_violations(page) == [], page.url
            assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url

    return inspect


def press(page, name):
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).first.click()


def shows(page, text):
    expect(page.get_by_text(text).first).to_be_visible(timeout=60_000)


def import_the_workbook(page, inspect):
    inspect()
    file = {"name": "Support replies.xlsx", "mimeType": "application/zip", "buffer": workbook(Replies=TABLE)}
    page.get_by_label("Drop files here").set_input_files(file)
    shows(page, "only cases would be imported")
    page.get_by_label("Current prompt").select_option("wide")
    page.get_by_label("New prompt").select_option("wide")
    shows(page, "candidates: 'Current prompt', 'New prompt'")
    inspect()
    press(page, "Import")
    shows(page, "Imported 2 new cases, 4 new outputs.")


def evaluate(page, inspect, judge):
    page.get_by_text("Launch a candidate").click()
    inspect()
    page.get_by_label("openai:gpt-4o-mini").check()
    page.get_by_label("Save this spec as").fill("Weekly")
    press(page, "Run the evaluation")
    shows(page, "Before anything is spent")
    inspect()
    press(page, "Make the calls")
    shows(page, "0 of 4 calls")
    inspect()
    judge.may_answer.set()
    shows(page, "Set a bar to find the winner")
    page.get_by_label("Slide the quality bar").fill("1")
    shows(page, "No winner at this bar")
    page.get_by_label("Slide the quality bar").fill("0.6")
    shows(page, "New prompt wins")
    inspect()


def open_a_round(page, inspect):
    page.get_by_label("Votes on each pair").fill("2")
    shows(page, "This round takes 4 votes")
    press(page, "Preview as a reviewer")
    frame = page.frame_locator("iframe")
    frame.get_by_label("Your name").fill("Owner")
    frame.get_by_role("button", name="Start").click()
    expect(frame.locator("[data-side]")).to_have_count(2)
    inspect()
    press(page, "Open this round")
    return page.get_by_label("The shared link").input_value()


def vote_for_the_new_prompt(browser, link):
    with browser.new_context(java_script_enabled=False) as phone:
        page = phone.new_page()
        page.goto(link)
        page.get_by_label("Your name").fill("Reviewer 1")
        press(page, "Start")
        for number in (1, 2):
            shows(page, f"Pair {number}")
            assert "Customer" not in page.content()
            is_a = re.search("Monday|month", page.inner_text("[data-side=a]"))
            press(page, "Choose A" if is_a else "Choose B")
        page.wait_for_selector("[data-finished]")


def test_a_new_member_goes_from_a_workbook_to_a_report_with_votes(browser, page, site, inspect, judge):
    page.goto(f"{site.url}/studies/new")
    import_the_workbook(page, inspect)
    evaluate(page, inspect, judge)
    press(page, "Ask people to review")
    vote_for_the_new_prompt(browser, open_a_round(page, inspect))
    shows(page, "2 answered")
    page.get_by_text("Manage").click()
    inspect()
    press(page, "Show the code large")
    shows(page, "Scan the code")
    inspect()
    press(page, "Back to the round")
    press(page, "Close the round")
    shows(page, "wider intervals")
    inspect()
    press(page, "Close it now")
    shows(page, "Closed early")
    for tab in ("Data", "Evaluations", "Reviews"):
        page.get_by_label("Study", exact=True).get_by_role("link", name=tab).click()
        expect(page).to_have_title(re.compile(tab))
        inspect()
    press(page, "Report")
    shows(page, "2 votes")
    [pair] = page.request.get(f"{page.url}.json").json()["reviews"][0]["pairs"]
    assert (pair["a"], pair["a_wins"], pair["b_wins"]) == ("Current prompt", 0, 2)


def test_a_file_dropped_on_one_server_is_imported_by_another(page, site, cli):
    page.goto(f"{site.url}/studies/new")
    page.evaluate("""() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["input,old,new\\nq,1,2\\n"], "dropped.csv"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }""")
    shows(page, "Ready to import")
    site.kill()
    other = Server(cli).start()
    try:
        page.goto(page.url.replace(site.url, other.url))
        press(page, "Import")
        shows(page, "Imported 1 new case, 2 new outputs.")
    finally:
        other.kill()


def test_exports_refusals_and_personal_links_are_accessible_too(page, site, inspect):
    page.goto(f"{site.url}/studies/new")
    export = b'[{"instruction": "q", "output": "a", "generator": "g"}]'
    page.get_by_label("Drop files").set_input_files({"name": "a.json", "mimeType": "", "buffer": export})
    shows(page, "Its layout is known")
    inspect()
    press(page, "Discard")
    shows(page, "The file is discarded")
    content = "input,old,new\nCafé?,1,2\n".encode("cp1252")
    page.get_by_label("Drop files").set_input_files({"name": "a.csv", "mimeType": "", "buffer": content})
    shows(page, "Not ready to import")
    inspect()
    page.get_by_label("Encoding").select_option("windows-1252")
    shows(page, "Café?")
    press(page, "Import")
    page.get_by_label("Candidate's name").evaluate("field => field.value = 'third'")
    press(page, "Run the evaluation")
    shows(page, "is not filled in")
    inspect()
    press(page, "Ask people to review")
    page.get_by_label("Reviewers (optional)", exact=True).fill("2")
    press(page, "Open the round")
    shows(page, "Reviewer 2")
    inspect()


def test_several_files_with_nested_answers(page, site, inspect):
    row = b'{"input": "Peru?", "reference": "Lima", "result": {"text": "Lima", "is_correct": true}}'
    page.goto(f"{site.url}/studies/new")
    files = [{"name": f"{name}.jsonl", "mimeType": "", "buffer": row} for name in ("old", "new")]
    page.get_by_label("Drop files").set_input_files(files)
    page.get_by_label("result.text", exact=True).select_option("output")
    shows(page, "2 columns are used as")
    page.get_by_label("result", exact=True).select_option("")
    shows(page, "one candidate, 'new'")
    inspect()
    press(page, "Import")
    shows(page, "2 new outputs")
