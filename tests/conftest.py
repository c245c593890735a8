# ruff: noqa: E402
import json
import os
import shutil
import signal
from collections import Counter
from contextlib import ExitStack

import pytest
from django.core.cache import cache
from hypothesis import HealthCheck, settings

# Before the helpers are imported, so that their failed assertions show the values too.
pytest.register_assert_rewrite("tests.support")

from evaluations.readers import outputs_from_rows
from evaluations.readers.rows import ReadOptions, VoteRow
from evaluations.studies import ensure_study
from hatch_build import compile_catalogues
from reviews.imported import import_votes
from teams.audit import OPERATOR
from teams.members import ensure_member, ensure_team, first_team
from tests.support.api_client import api_for
from tests.support.databases import POSTGRES_URL, scratch_database
from tests.support.evaluation_runs import PRICES
from tests.support.mail_server import MailServer
from tests.support.mock_provider import MockProvider, default_script
from tests.support.prerequisites import shared_folder, unavailable
from tests.support.processes import PROVIDER_PREFIXES, Cli, Server
from workspace.imports import import_into

SLOW_FIXTURES = {"browser", "webkit", "migrated", "transactional_db"}

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_configure():
    # Django has read no catalogue but the English one yet.
    compile_catalogues()


def pytest_collection_modifyitems(config, items):
    """With DATABASE_URL, run on PostgreSQL each test that uses a database. In a browser, only voting."""

    def belongs(item):
        markers = {marker.name for marker in item.iter_markers()}
        if not POSTGRES_URL:
            return "postgres" not in markers
        uses = {"db", "transactional_db", "migrated", "django_db", "postgres"} & {
            *item.fixturenames,
            *markers,
        }
        is_voting = item.nodeid.startswith("tests/reviews/pages/test_in_a_browser.py")
        return uses and "sqlite" not in markers and (is_voting or "browser" not in item.fixturenames)

    config.hook.pytest_deselected(items=[item for item in items if not belongs(item)])
    items[:] = filter(belongs, items)
    # Files that start processes go first, so that no worker is left alone with one at the end.
    slow = Counter(item.path for item in items if SLOW_FIXTURES.intersection(item.fixturenames))
    items.sort(key=lambda item: -slow[item.path])


@pytest.fixture(scope="session")
def public_data():
    return shared_folder("EVENHAND_PUBLIC_DATA")


@pytest.fixture(scope="session")
def import_samples():
    return shared_folder("EVENHAND_IMPORT_SAMPLES")


@pytest.fixture(autouse=True)
def _no_throttle_carries_over():

    cache.clear()


@pytest.fixture
def team(db):

    return first_team()


@pytest.fixture
def owner(team):

    return ensure_member(team=team, name="Owner", actor=OPERATOR)


@pytest.fixture
def outsider(team):

    return ensure_member(team=ensure_team("Another team"), name="Outsider", actor=OPERATOR)


@pytest.fixture
def signed_in(client, owner):
    client.force_login(owner.person)
    return client


@pytest.fixture
def make_study(team):
    """Import long-format rows into the named study."""

    def make(rows, name="study"):
        study = ensure_study(team=team, name=name)
        import_into(study=study, batch=outputs_from_rows(rows, ReadOptions()), actor=OPERATOR)
        return study

    return make


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    """A data folder and a database to copy, so that each test need not migrate its own."""
    folder = tmp_path_factory.mktemp("migrated")
    with scratch_database() as url:
        template = Cli(folder / "home", folder, url)
        template("key", "list")
        yield template


@pytest.fixture
def cli(migrated, tmp_path):
    with scratch_database(copy_of=migrated.env.get("DATABASE_URL")) as url:
        yield Cli(shutil.copytree(migrated.home, tmp_path / "home"), tmp_path, url)


@pytest.fixture
def server(cli):
    running = Server(cli).start()
    yield running
    running.kill()


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop on this thread, so it lives no longer than a module."""
    from playwright.sync_api import sync_playwright

    # The headless shell is the same engine, at a third of the CPU time.
    found = map(shutil.which, ("chromium-headless-shell", "chromium", "chromium-browser"))
    chromium = next(filter(None, found), None) or unavailable("no chromium on PATH")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        launched = playwright.chromium.launch(executable_path=chromium)
        yield launched
        launched.close()


@pytest.fixture(scope="session")
def axe_violations():
    from axe_playwright_python.base import AXE_SCRIPT

    def violations(page):
        """Sending axe to the page, and its passes back, takes longer than the checks do."""
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE_SCRIPT)
        found = page.evaluate("async () => (await axe.run({resultTypes: ['violations']})).violations")
        return [(one["id"], [node["html"][:200] for node in one["nodes"][:3]]) for one in found]

    return violations


@pytest.fixture
def api(team):
    return api_for(team)


@pytest.fixture
def provider(monkeypatch, tmp_path):
    """Starts a mock, and points this process at it. Its `env` does the same for a command."""
    for name in [name for name in os.environ if name.startswith(PROVIDER_PREFIXES)]:
        monkeypatch.delenv(name)
    (tmp_path / "prices.json").write_text(json.dumps(PRICES))

    def start(script=default_script, **options):
        mock = stack.enter_context(MockProvider(script, **options))
        mock.env["EVENHAND_PRICES"] = str(tmp_path / "prices.json")
        for name, value in mock.env.items():
            monkeypatch.setenv(name, value)
        return mock

    with ExitStack() as stack:
        yield start


@pytest.fixture
def mail_server(monkeypatch):
    """Points this process at it. Its `env` does the same for a command."""
    with MailServer() as running:
        for name, value in running.env.items():
            monkeypatch.setenv(name, value)
        yield running


@pytest.fixture
def voted(team):
    """Import votes, each (a, b, choice[, reviewer[, reason]]) on a case of its own."""

    def make(votes, name="study"):
        study = ensure_study(team=team, name=name)
        rows = [VoteRow(f"c{n}", *vote) for n, vote in enumerate(votes)]
        import_votes(study=study, votes=rows, name="votes.csv", actor=OPERATOR)
        study.refresh_from_db()
        return study

    return make
