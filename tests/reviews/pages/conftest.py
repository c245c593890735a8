from urllib.parse import urlsplit

import pytest
from django.contrib.staticfiles import finders

from reviews.links import round_links


@pytest.fixture
def live_links(live_server, make_round, settings, tmp_path):
    """Opens a round in this process's database, and gives its links on a real server."""
    settings.STATIC_ROOT = tmp_path / "static"
    settings.STATIC_ROOT.mkdir()
    for app in ("core", "reviews"):
        (settings.STATIC_ROOT / app).symlink_to(finders.find(app))
    return lambda rows, **plan: [
        live_server.url + urlsplit(link.url).path for link in round_links(make_round(rows, **plan))
    ]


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
