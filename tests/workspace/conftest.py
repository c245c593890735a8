import json

import pytest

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
