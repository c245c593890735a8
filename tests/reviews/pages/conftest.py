import pytest


@pytest.fixture
def start(browser):
    contexts, faults = [], []

    def start_(link, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.goto(link)
        return page

    yield start_
    for context in contexts:
        context.close()
    assert not faults
