"""The API as clients meet it: a real server, on loopback."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.support import ROOT
from tests.support.api_client import ROWS
from tests.support.databases import scratch_database
from tests.support.mock_provider import MockProvider
from tests.support.prerequisites import unavailable
from tests.support.processes import Cli, Server, wait_until

DOCS = (ROOT / "docs" / "api.md").read_text("utf-8")


@pytest.fixture(scope="module")
def provider():
    with MockProvider(delay=0.05) as mock:
        yield mock


@pytest.fixture(scope="module")
def server(migrated, provider, tmp_path_factory):
    folder = tmp_path_factory.mktemp("api")
    with scratch_database(copy_of=migrated.env.get("DATABASE_URL")) as url:
        running = Server(Cli(shutil.copytree(migrated.home, folder / "home"), folder, url))
        running.cli.env |= provider.env
        running.start()
        running.key = running.cli("key", "create").stdout.strip()
        yield running
        running.kill()


@pytest.fixture
def http(server):
    headers = {"Authorization": f"Bearer {server.key}"}
    with httpx.Client(base_url=f"{server.url}/api/v1/", headers=headers, timeout=60) as client:
        yield client


@pytest.fixture
def study(http, request):
    path = f"studies/{http.post('studies', json={'name': request.node.name}).json()['id']}"
    http.post(f"{path}/cases", json={"rows": ROWS}).raise_for_status()
    return path


def vote_for(word, link):
    """Go through a link's forms as a browser without JavaScript would."""
    page = httpx.get(link, follow_redirects=True)
    while "data-finished" not in page.text:
        form = dict(re.findall(r'<input type="hidden" name="([^"]+)" value="([^"]*)"', page.text))
        if 'data-side="a"' in page.text:
            side_a = page.text.split('data-side="a"')[1].split('data-side="b"')[0]
            form["choice"] = "a" if re.search(rf"{word} \d", side_a) else "b"
        page = httpx.post(page.url, data=form, follow_redirects=True).raise_for_status()


def test_the_main_job(http, study):
    evaluation = http.post(f"{study}/evaluations", json={"metrics": ["exact"]}).json()
    wait_until(lambda: http.get(f"evaluations/{evaluation['id']}").json()["state"] == "complete")
    opened = http.post(f"{study}/rounds", json={"reviewers": ["Reviewer 1", "Reviewer 2"]}).json()
    vote_for("wrong", opened["links"][0])
    assert http.get(f"rounds/{opened['id']}").json()["progress"]["n_votes"] == 4
    http.post(f"rounds/{opened['id']}/close").raise_for_status()

    report = http.get(f"{study}/report").json()
    assert report["evaluation"]["candidates"][0]["candidate"] == "alpha"
    [pair] = report["reviews"][0]["pairs"]
    assert (pair["a"], pair["a_wins"], pair["b_wins"], report["decision"]) == ("alpha", 0, 4, None)


def test_one_key_sent_many_times_at_once_and_after_a_crash_opens_one_round(server, http, study):
    def send(_=None):
        return http.post(f"{study}/rounds", json={"reviewers": 3}, headers={"Idempotency-Key": "at-once"})

    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(send, range(6)))
    server.kill()
    server.start()
    answers.append(send())
    assert {(answer.status_code, answer.content) for answer in answers} == {(201, answers[0].content)}
    assert sum("Idempotent-Replayed" not in answer.headers for answer in answers) == 1
    assert http.get(f"{study}/rounds").json()["count"] == 1


@pytest.mark.sqlite
def test_an_answer_kept_for_replay_puts_no_link_in_the_database(server, http, study):
    answer = http.post(f"{study}/rounds", json={"reviewers": 3}, headers={"Idempotency-Key": "kept"})
    stored = b"".join(file.read_bytes() for file in server.cli.home.glob("*.sqlite3*"))
    assert study.removeprefix("studies/").encode() in stored
    for secret in (server.key, *(link.rpartition("/")[2] for link in answer.json()["links"])):
        assert secret.encode() not in stored


def test_one_key_sent_many_times_at_once_pays_the_judges_once(provider, http, study):
    def calls_for(path, body):
        def send(_):
            return http.post(path, json=body, headers={"Idempotency-Key": path})

        before = len(provider.requests)
        with ThreadPoolExecutor(6) as pool:
            [answer] = {one.raise_for_status().content for one in pool.map(send, range(6))}
        if id := json.loads(answer).get("id"):
            wait_until(lambda: http.get(f"evaluations/{id}").json()["state"] == "complete")
        return sum('"score"' in request.text for request in provider.requests[before:])

    judges = [{"provider": "openai", "model": "judge"}]
    assert calls_for("grade", {"input": "q", "output": "x", "judges": judges}) == 1
    assert calls_for(f"{study}/evaluations", {"judges": judges}) == len(ROWS)
    assert http.get(f"{study}/evaluations").json()["count"] == 1


def test_a_chunked_body_is_read(http, study):
    body = json.dumps({"reviewers": 2}).encode()
    answer = http.post(
        f"{study}/rounds", content=iter([body[:5], body[5:]]), headers={"Content-Type": "application/json"}
    )
    assert answer.request.headers["Transfer-Encoding"] == "chunked"
    assert len(answer.json()["links"]) == 2


@pytest.mark.parametrize("framing", ["Content-Length: 16", "Transfer-Encoding: chunked"])
def test_a_body_that_never_arrives_is_not_taken_for_an_empty_one(server, http, study, framing):
    head = f"POST /api/v1/{study}/rounds HTTP/1.1\r\nHost: localhost\r\n{framing}\r\n"
    head += f"Authorization: Bearer {server.key}\r\nContent-Type: application/json\r\n\r\n"
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(head.encode())
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(100).startswith(b"HTTP/1.1 400")
    assert http.get(f"{study}/rounds").json()["count"] == 0


def test_a_large_upload_is_replayed_whatever_its_boundary(http, study):
    content = "id,input,alpha,beta\n" + "".join(f"big{n},q{n},{'x' * 30_000},y\n" for n in range(100))
    first, second = (
        http.post(f"{study}/cases", files={"file": ("big.csv", content)}, headers={"Idempotency-Key": "big"})
        for _ in range(2)
    )
    assert first.request.headers["Content-Type"] != second.request.headers["Content-Type"]
    assert [answer.json()["cases_added"] for answer in (first, second)] == [100, 100]


@pytest.mark.parametrize(
    ("language", "command", "printed"),
    [("sh", ["bash", "-ec"], '"links":["http'), ("python", [sys.executable, "-c"], "large 1.0\nsmall 0.0")],
)
def test_the_examples_in_the_docs_run(server, tmp_path, language, command, printed):
    if language == "sh" and not shutil.which("curl"):
        unavailable("no curl on PATH")
    script = "\n".join(re.findall(rf"```{language}\n(.*?)```", DOCS, re.S))
    env = {**os.environ, "URL": server.url, "KEY": server.key}
    assert printed in subprocess.check_output([*command, script], env=env, cwd=tmp_path, text=True)


def test_generated_requests_never_break_the_server_or_its_schema(server, http, study, tmp_path):
    opened = http.post(f"{study}/rounds", json={"reviewers": 2}).json()
    known = {
        "study_id": opened["study_id"],
        "round_id": opened["id"],
        "link_id": opened["link_details"][0]["id"],
        "evaluation_id": http.post(f"{study}/evaluations").json()["id"],
        "reference_id": http.post(f"{study}/evaluations").json()["id"],
    }
    settings = "[parameters]\n" + "".join(f'"path.{name}" = "{id}"\n' for name, id in known.items())
    (tmp_path / "schemathesis.toml").write_text(settings)
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/api/v1/openapi.json"]
    command += ["--header", f"Authorization: Bearer {server.key}", "--checks", checks, "--mode", "all"]
    command += ["--phases", "examples,fuzzing", "--max-examples", "10", "--seed", "1"]
    command += ["--exclude-method", "DELETE"]  # The other calls need the study.
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr


def test_the_docs_page_is_accessible_and_fits_a_phone(server, browser, axe_violations):
    page = browser.new_page(viewport={"width": 320, "height": 700})
    page.goto(f"{server.url}/api/v1/docs")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert axe_violations(page) == []
