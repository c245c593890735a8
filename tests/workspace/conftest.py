import json

import pytest
from django.test.testcases import LiveServerThread

from tests.support.explored_studies import url


@pytest.fixture
def found(signed_in):
    """The ids of the cases that the explorer shows, once sure that its export has the same."""

    def find(study, **filters):
        page = signed_in.get(url("cases", study.id, **filters))
        assert page.status_code == 200, page.text
        ids = [shown.case.id for shown, _ in page.context["cases"]]
        exported = json.loads(signed_in.get(url("export_cases", study.id, **filters)).getvalue())
        assert [case["id"] for case in exported["cases"]] == ids
        return ids

    return find


@pytest.fixture
def site(settings):
    settings.MEDIA_URL = "/nothing/"  # Or Django's test server gives out stored files in place of pages.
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
