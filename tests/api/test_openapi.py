import json
import re
import subprocess
import sys

import jsonschema
import pytest
import schemathesis

from api.routes import all_endpoints
from evaluations.models import DataChange
from evaluations.runs.running import run_evaluation
from tests.support import ROOT
from tests.support.api_client import EVERY_SCOPE, api_for, png
from tests.support.taught_judges import teaching_ids


@pytest.fixture
def document(client):
    return client.get("/api/v1/openapi.json").json()


def check(value, schema, document):
    jsonschema.validate(
        value, {**schema, "components": document["components"]}, jsonschema.Draft202012Validator
    )


def test_the_document_is_valid_and_needs_no_key(document):
    schemathesis.openapi.from_dict(document).validate()
    described = {(method.upper(), path) for path, methods in document["paths"].items() for method in methods}
    assert described == {(endpoint.method, f"/api/v1/{endpoint.path}") for endpoint in all_endpoints()}


def test_every_example_works_and_every_answer_fits_its_schema(team, ids, document):
    api = api_for(team, scopes=EVERY_SCOPE)
    rows = [{"id": "1", "input": "Capital of Peru?", "small": "a", "large": "b"}]
    api.post(f"studies/{ids['study_id']}/cases", {"rows": rows})
    taught = {}
    for endpoint in sorted(
        all_endpoints(),
        key=lambda one: (
            ["POST", "GET", "DELETE"].index(one.method),
            one.path.endswith(("revoke", "release")) + 2 * one.path.endswith("close"),
        ),
    ):
        operation = document["paths"][f"/api/v1/{endpoint.path}"][endpoint.method.lower()]
        if endpoint.example:
            check(
                endpoint.example, operation["requestBody"]["content"]["application/json"]["schema"], document
            )
        is_about_judges = operation["tags"] in (["Judges"], ["Why"])
        if is_about_judges:
            taught = taught or teaching_ids(api)
            path = endpoint.path.format(**taught)
        else:  # Only the latest change can be undone.
            change = DataChange.objects.exclude(study__name="taught").latest("made_at")
            path = endpoint.path.format(**ids | {"change_id": change.id})
        if path.endswith("cancel") and not is_about_judges:  # Only one that has not ended can be cancelled.
            path = f"evaluations/{api.post('studies/study/evaluations').json()['id']}/cancel"
        if endpoint.function.__name__ == "delete_evaluation":  # The first is a baseline's evidence.
            path = f"evaluations/{run_evaluation(api.post('studies/study/evaluations').json()['id']).id}"
        if path.endswith("media"):
            response = api.upload(path, "dot.png", png())
        else:
            response = api.send(endpoint.method, path, endpoint.example or b"")
        assert response.status_code == endpoint.status, response.content
        schema = operation["responses"][str(endpoint.status)]["content"]["application/json"]["schema"]
        check(json.loads(response.getvalue()), schema, document)
        with pytest.raises(jsonschema.ValidationError):
            check({}, schema, document)


def test_the_docs_page_shows_every_call_and_no_link_on_it_is_dead(client):
    page = client.get("/api/v1/docs").content.decode()
    anchors = re.findall(r' id="([^"]+)"', page)
    assert len(anchors) == len(set(anchors))
    assert {endpoint.function.__name__ for endpoint in all_endpoints()} <= set(anchors)
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(anchors)
    assert not re.search(r"<script|<style| style=", page)


def test_making_a_link_does_not_import_the_api(cli):
    code = (
        "import sys; from evenhand.startup import start; start(); from django.urls import reverse; "
        "reverse('reviews:link', args=['x']); print({'rest_framework', 'api.openapi'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], env=cli.env, text=True).strip() == "set()"


def test_every_call_says_what_it_does(document):
    operations = [operation for methods in document["paths"].values() for operation in methods.values()]
    assert operations
    assert [one["operationId"] for one in operations if not one.get("summary")] == []


def test_every_call_that_the_manual_names_exists():
    """The manual may give only the end of a path, such as `POST rounds`."""

    def shape(path):
        return "/" + re.sub(r"{\w+}|[A-Z_]{2,}", "{}", path)

    manual = "\n".join(page.read_text("utf-8") for page in ROOT.glob("docs/*.md"))
    named = re.findall(r"`(GET|POST|DELETE) (?:/api/v1/)?(\w[^`? ]*)", manual)
    assert named
    assert [
        (method, path)
        for method, path in named
        if not any(one.method == method and shape(one.path).endswith(shape(path)) for one in all_endpoints())
    ] == []
