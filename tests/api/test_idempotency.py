from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from api import idempotency
from api.endpoints.records import EXAMPLE as REPORT
from api.models import StoredAnswer
from api.routes import all_endpoints
from evaluations.models import Evaluation, Study
from reports.models import Push, Record
from reviews.models import Round
from tests.support.api_client import ROWS, api_for, png, problem
from tests.support.taught_judges import teaching_ids

CSV = b"id,input,alpha,beta\nc9,Hello?,one,two\n"


@pytest.mark.parametrize(
    ("path", "body", "model"),
    [("rounds", {"reviewers": 2}, Round), ("evaluations", {"metrics": ["exact"]}, Evaluation)],
)
def test_a_repeat_gets_the_first_answer_and_does_nothing(api, study, path, body, model):
    first, second = (api.post(f"{study}/{path}", body, once="k") for _ in range(2))
    assert (second.status_code, second.content) == (first.status_code, first.content)
    assert [r.headers.get("Idempotent-Replayed") for r in (first, second)] == [None, "true"]
    assert model.objects.count() == 1


def test_a_replayed_upload_does_not_undo_a_later_import(api, study):
    first = api.upload(f"{study}/cases", "a.csv", CSV, once="k")
    api.upload(f"{study}/cases", "a.csv", CSV.replace(b"one", b"new"))
    assert api.upload(f"{study}/cases", "a.csv", CSV, once="k").content == first.content
    assert api.get(study).json()["dataset_version"] == 3
    problem(api.upload(f"{study}/cases", "a.csv", CSV.replace(b"one", b"uno"), once="k"), 422)


def test_spacing_and_the_order_of_keys_do_not_make_another_request(api, study):
    first = api.post(f"{study}/rounds", b'{"reviewers":2,"seed":1}', once="k")
    assert api.post(f"{study}/rounds", b'{ "seed": 1, "reviewers": 2 }', once="k").content == first.content


def test_another_body_or_path_under_a_used_key_is_refused(api, study):
    api.post("studies", {"name": "other"})
    api.post(f"{study}/rounds", {"reviewers": 2}, once="k")
    problem(api.post(f"{study}/rounds", {"reviewers": 3}, once="k"), 422)
    problem(api.post("studies/other/rounds", {"reviewers": 2}, once="k"), 422)
    assert Round.objects.count() == 1


def test_a_key_belongs_to_its_team(api, team, outsider):
    mine, colleagues, theirs = (
        caller.post("studies", {"name": "x"}, once="k").json()["id"]
        for caller in (api, api_for(team), api_for(outsider.team))
    )
    assert mine == colleagues != theirs


def test_a_refused_request_leaves_its_key_unused(api):
    problem(api.post("studies", {"name": ""}, once="k"), 400)
    assert api.post("studies", {"name": "x"}, once="k").status_code == 201


@pytest.mark.parametrize(
    ("path", "body", "model"),
    [
        ("studies/study/rounds", {}, Round),
        ("studies/study/evaluations", {}, Evaluation),
        ("evaluations/{evaluation_id}/retry", {}, Evaluation),
        ("studies/study/records", {}, Record),
        ("pushes", {"report": REPORT}, Push),
    ],
)
def test_work_is_undone_when_its_answer_cannot_be_stored(api, ids, monkeypatch, path, body, model):
    def crash(*_):
        raise OSError

    path, before = path.format(**ids), model.objects.count()
    with monkeypatch.context() as patch:
        patch.setattr(idempotency, "_store", crash)
        problem(api.post(path, body, once="k"), 500)
    assert model.objects.count() == before
    assert api.post(path, body, once="k").status_code in (201, 202)
    assert model.objects.count() == before + 1


@pytest.mark.parametrize(
    "endpoint", [one for one in all_endpoints() if one.method == "POST"], ids=lambda one: one.path
)
def test_every_post_is_replayed_without_a_write(api, ids, endpoint):
    is_about_judges = endpoint.function.__module__.endswith((".judges", ".why"))
    path = endpoint.path.format(**teaching_ids(api) if is_about_judges else ids)
    if path.endswith("cancel") and not is_about_judges:
        path = f"evaluations/{api.post('studies/study/evaluations').json()['id']}/cancel"
    if path.endswith(("votes", "removals")):
        api.post("studies/study/cases", {"rows": [{"id": "1", "input": "q", "small": "a", "large": "b"}]})

    def send():
        if path.endswith("media"):
            return api.upload(path, "dot.png", png(), once="k")
        return api.post(path, endpoint.example or b"", once="k")

    first = send()
    with CaptureQueriesContext(connection) as queries:
        second = send()
    assert (first.status_code, second.status_code) == (endpoint.status, endpoint.status)
    assert (second.content, second.headers["Idempotent-Replayed"]) == (first.content, "true")
    statements = [query["sql"] for query in queries if "teams_ratewindow" not in query["sql"]]
    assert [sql for sql in statements if sql.startswith(("INSERT", "UPDATE", "DELETE"))] == []


def test_an_expired_key_is_free_and_its_answer_is_deleted(api):
    api.post("studies", {"name": "a"}, once="k")
    api.post("studies", {"name": "b"}, once="other")
    StoredAnswer.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert api.post("studies", {"name": "c"}, once="k").status_code == 201
    assert (Study.objects.count(), StoredAnswer.objects.count()) == (3, 1)


def test_a_stored_answer_shows_no_link_text_or_key(api, study):
    [link] = api.post(f"{study}/rounds", {"question": ROWS[0]["input"]}, once="my-own-key").json()["links"]
    stored = StoredAnswer.objects.get()
    row = stored.id.encode() + bytes(stored.sealed)
    for secret in (link.rpartition("/")[2], ROWS[0]["input"], "my-own-key"):
        assert secret.encode() not in row


@pytest.mark.parametrize("key", ["", "k" * 256])
def test_an_unusable_key_is_named(api, key):
    assert (
        problem(api.post("studies", {"name": "x"}, once=key), 400)["errors"][0]["field"] == "Idempotency-Key"
    )
