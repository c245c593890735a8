import pytest

from core import limits
from evaluations import studies
from evaluations.models import Study
from tests.support.api_client import ROWS, problem


@pytest.mark.parametrize("path", ["/api/v2/studies", "/api/v1/nothing", "/api/v1/rounds/a%00"])
@pytest.mark.parametrize("method", ["GET", "POST"])
def test_an_unknown_path_is_a_problem(api, method, path):
    problem(api.client.generic(method, path), 404)


def test_a_trailing_slash_is_named_as_the_cause(api):
    assert "slash" in problem(api.post("studies/"), 404)["detail"]


@pytest.mark.parametrize(
    ("method", "path", "allowed"),
    [
        ("DELETE", "studies", "POST"),
        ("GET", "grade", "POST"),
        ("OPTIONS", "metrics", "GET"),
        ("POST", "docs", "GET"),
    ],
)
def test_a_wrong_method_lists_the_right_ones(api, method, path, allowed):
    response = api.send(method, path)
    problem(response, 405)
    assert allowed in response.headers["Allow"]


@pytest.mark.parametrize(
    "media_type", ["text/plain", "application/x-www-form-urlencoded", "multipart/form-data", ""]
)
def test_another_media_type_is_refused(api, media_type):
    assert (
        "application/json"
        in problem(api.post("studies", {"name": "x"}, content_type=media_type), 415)["detail"]
    )


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'{"input": "x",\n"output" 1}', "line 2"),
        (b"[]", "JSON object"),
        (b"null", "JSON object"),
        (b'{"output": NaN}', "NaN"),
        (b'{"output": -Infinity}', "infinite"),
        (b'{"output": "\\ud800"}', "surrogate"),
        (b'{"\\ud800": 1}', "surrogate"),
        (b'{"output": 1, "output": 2}', "twice"),
        (b'{"output": "caf\xe9"}', "UTF-8"),
        (b'{"output": ' + b"[" * 100_000, "64"),
        (b'{"metrics": ["json_valid"], "output": ' + b"[" * 100 + b"]" * 100 + b"}", "64"),
        (b'{"metrics": ["json_valid"], "output": [1e999]}', "output"),
    ],
    ids=range(12),
)
def test_json_that_cannot_be_kept_is_refused(api, body, cause):
    response = api.post("grade", body)
    assert response.status_code in (400, 413)
    assert cause in problem(response, response.status_code)["detail"]


def test_json_as_windows_tools_send_it_is_read(api):
    body = '\ufeff{"name": "café"}'.encode()
    assert api.post("studies", body, content_type="Application/JSON; charset=utf-8").json()["name"] == "café"


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "name"),
        ({"name": "a\x00"}, "name"),
        ({"name": 7}, "name"),
        ({"name": "x", "colour": 1}, "colour"),
    ],
)
def test_a_bad_field_is_named(api, body, field):
    assert [fault["field"] for fault in problem(api.post("studies", body), 400)["errors"]] == [field]
    assert not Study.objects.exists()


@pytest.mark.parametrize(
    "query", ["limit=0", "limit=1001", "limit=x", "limit=1&limit=2", "name=a%00", "page=2"]
)
def test_a_bad_query_parameter_is_named(api, query):
    assert problem(api.get(f"studies?{query}"), 400)["errors"][0]["field"] == query.partition("=")[0]


def test_a_flood_of_parameters_is_bad_input(api):
    problem(api.get("studies?" + "a=1&" * 2000), 400)


def test_a_bad_row_is_named_and_no_row_is_stored(api, study):
    rows = [{**ROWS[0], "id": "new"}, {**ROWS[1], "id": "new", "cost_usd": "dear"}]
    [fault] = problem(api.post(f"{study}/cases", {"rows": rows}), 400)["errors"]
    assert (fault["row"], fault["field"]) == (2, "cost_usd")
    assert api.get(study).json()["n_cases"] == 4


@pytest.mark.parametrize("media_type", ["multipart/form-data", "multipart/form-data; boundary=x"])
def test_a_broken_form_is_bad_input(api, study, media_type):
    problem(api.post(f"{study}/cases", b"--x\r\nnonsense", content_type=media_type), 400)


def test_a_form_that_broke_off_after_its_file_imports_nothing(api, study):
    part = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'
    part += b"input,a,b\nq,1,2\r\n--x"
    form = {"content_type": "multipart/form-data; boundary=x"}
    assert "cut short" in problem(api.post(f"{study}/cases", part + b"\r\nCont", **form), 400)["detail"]
    assert api.post(f"{study}/cases", part + b"--\r\n", **form).json()["cases_added"] == 1


def test_a_file_sent_as_a_plain_field_is_explained(api, study):
    response = api.client.post(f"/api/v1/{study}/cases", {"file": "outputs.csv"})
    assert "file=@" in problem(response, 400)["detail"]


def test_too_large_a_body_is_refused(api, study, monkeypatch):
    problem(api.upload(f"{study}/cases", "a.csv", b"x", sheet="x" * 2 * limits.FORM_BYTES), 413)
    monkeypatch.setattr(limits, "JSON_REQUEST_BYTES", 100)
    monkeypatch.setattr(limits, "FILE_BYTES", 100)
    problem(api.post(f"{study}/cases", {"rows": ROWS}), 413)
    problem(api.upload(f"{study}/cases", "a.csv", b"x" * 200), 413)


def test_a_fault_is_logged_and_not_shown(api, monkeypatch, caplog):
    def fail(**_):
        raise RuntimeError("private words")

    monkeypatch.setattr(studies, "create_study", fail)
    assert "private" not in str(problem(api.post("studies", {"name": "x"}), 500))
    assert "private words" in caplog.text


def test_a_wrong_host_header_is_a_problem_too(api):
    response = api.client.get("/api/v1/studies", headers={"Host": "elsewhere.test"})
    assert "EVENHAND_URL" in problem(response, 400)["detail"]


def test_the_accept_header_changes_nothing(api):
    assert api.client.get("/api/v1/studies", headers={"Accept": "text/html"}).json()["count"] == 0


def test_a_body_of_millions_of_empty_lists_is_refused_before_it_is_parsed(api, study):
    body = b'{"rows": [' + b"[]," * 6_000_000 + b"[]]}"
    assert "6,000,000 lists and objects" in problem(api.post(f"{study}/cases", body), 413)["detail"]
