import pytest
from django.template.loader import render_to_string

from tests.support.html_parsing import parse


@pytest.mark.parametrize("name", ["400", "403", "403_csrf", "404", "500"])
def test_an_error_page_needs_no_request_and_no_database(name):
    page = parse(render_to_string(f"{name}.html"))
    heading = page.findtext(".//h1")
    assert heading
    assert page.findtext(".//title") == f"{heading} · Evenhand"
