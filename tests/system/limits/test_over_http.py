import socket
from urllib.parse import urlsplit

import httpx
import pytest

from core import limits
from tests.support.api_client import ROWS, problem
from tests.support.html_parsing import form_of, text_of
from tests.support.input_files import CROWD

JSON = {"Content-Type": "application/json"}
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
MULTIPART = "multipart/form-data; boundary=x"


@pytest.fixture(scope="module")
def study(http):
    http.post("studies", json={"name": "limits"})
    http.post("studies/limits/cases", json={"rows": ROWS}).raise_for_status()
    return "studies/limits"


@pytest.fixture
def link(http, study):
    return http.post(f"{study}/rounds", json={"reviewers": 1}).json()["links"][0]


@pytest.fixture
def visitor():
    with httpx.Client(timeout=120, follow_redirects=True) as client:
        yield client


def status_before_the_body(server, path, headers):
    """Send only a request's head. An answer shows that the server did not wait for the rest."""
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.sendall(f"POST {path} HTTP/1.1\r\nHost: localhost\r\n{head}\r\n".encode())
        return int(connection.recv(100).split()[1])


def test_a_stated_size_is_refused_before_the_body_is_sent(cli, server, http, study, link, visitor):
    [sign_in] = [word for word in cli("login", "Owner").stdout.split() if "/sign-in/" in word]
    visitor.post(sign_in, data=form_of(visitor.get(sign_in))[1])
    member = {"Cookie": "; ".join(f"{name}={value}" for name, value in visitor.cookies.items())}
    assert "sessionid" in member["Cookie"]
    key = {"Authorization": http.headers["Authorization"]}
    for path, who, kind, limit in [
        (f"/api/v1/{study}/cases", key, "application/json", limits.JSON_REQUEST_BYTES),
        (f"/api/v1/{study}/cases", key, MULTIPART, limits.FILE_BYTES),
        ("/studies/new", member, MULTIPART, limits.FILE_BYTES + limits.FORM_BYTES),
        ("/studies/new", {"Cookie": f"csrftoken={'a' * 32}"}, MULTIPART, limits.FORM_BYTES),
        ("/team/name", member, FORM["Content-Type"], limits.FORM_BYTES),
        (urlsplit(link).path, {}, MULTIPART, limits.FORM_BYTES),
    ]:
        headers = {**who, "Content-Type": kind, "Content-Length": limit + 1}
        assert status_before_the_body(server, path, headers) == 413, (path, kind)


def test_a_client_that_sends_too_much_still_gets_to_read_why(http, study, link, visitor):
    megabytes = [b" " * limits.MIB] * (limits.JSON_REQUEST_BYTES // limits.MIB + 8)
    for framing in ({}, {"Content-Length": str(len(megabytes) * limits.MIB)}):
        answer = http.post(f"{study}/cases", content=iter(megabytes), headers=JSON | framing)
        assert "128 MiB" in problem(answer, 413)["detail"]
    page = visitor.post(link, data={"reason": "x" * 4 * limits.MIB})
    assert (page.status_code, "1 MiB" in page.text) == (413, True)


def test_a_vote_in_chunks_is_refused_rather_than_lost(link, visitor):
    assert visitor.post(link, content=iter([b"choice=a"]), headers=FORM).status_code == 411


def test_what_is_past_a_limit_is_refused_by_name_and_stores_nothing(http, study):
    vote = {"case": "c1", "a": "alpha", "b": "beta", "choice": "a", "reason": "r" * 5001}
    for path, request, said in [
        ("cases", {"content": b'{"rows":' + b"[" * 1_000_000, "headers": JSON}, "64"),
        ("evaluations", {"content": b'{"metrics":' + b"[" * 100 + b"]" * 100 + b"}", "headers": JSON}, "64"),
        ("cases", {"json": {"rows": CROWD}}, "200 candidates"),
        ("votes", {"json": {"votes": [vote]}}, "5,000"),
        ("rounds", {"json": {"reviewers": 10**9}}, "2,000"),
    ]:
        answer = http.post(f"{study}/{path}", **request)
        assert answer.status_code in (400, 413), answer.text
        assert said in answer.json()["detail"]
    assert http.get(study).json()["dataset_version"] == 1


def test_a_long_reason_goes_back_to_its_writer(link, visitor):
    reason = "r" * limits.REASON_CHARACTERS
    _, form = form_of(visitor.post(link), choice="a", reason=reason + "r")
    page = visitor.post(link, data=form)
    assert (page.status_code, reason in page.text) == (400, True)
    assert "up to 5000 characters" in text_of(page.text)
    assert visitor.post(link, data=form | {"reason": reason}).status_code == 200


def test_an_office_joins_and_votes_from_one_address_while_someone_there_guesses(http, study, visitor):
    opened = http.post(f"{study}/rounds", json={"votes_per_pair": 100}).json()
    [shared] = opened["links"]
    guesses = [visitor.get(f"{shared[:-4]}{n:04}") for n in range(2 * limits.BAD_TOKENS_PER_MINUTE + 1)]
    assert guesses[0].status_code == 404
    assert 1 <= int(next(one for one in guesses if one.status_code == 429).headers["Retry-After"]) <= 60
    for number in range(200):
        page = visitor.post(shared, data={"name": f"Reviewer {number}"})
        assert visitor.post(page.url, data=form_of(page, choice="a")[1], follow_redirects=False).is_redirect
    assert http.get(f"rounds/{opened['id']}").json()["progress"]["n_votes"] == 200


@pytest.mark.parametrize("path", ["/api", "/api/", "/api/v1", "/api/v1/"])
def test_the_bare_address_leads_to_the_reference(server, visitor, path):
    assert "paths" in visitor.get(visitor.get(server.url + path).json()["openapi"]).json()
    assert visitor.get(server.url + path, headers={"Accept": "text/html"}).url.path == "/api/v1/docs"
