"""Votes go on while other requests stall."""

import asyncio
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urlencode

import httpx
import pytest

from evenhand.server import THREADS
from evenhand.wsgi import TEAM_SEATS
from tests.support.html_parsing import form_of
from tests.support.mock_provider import MockProvider
from tests.support.processes import Server, wait_until


@pytest.fixture
def link(cli):
    (cli.folder / "study.csv").write_text("input,x,y\nq,one,two\n")
    return "/r/" + cli("review", "study.csv", "--reviewers", 1).stdout.split("/r/")[1].split()[0]


def vote_to_the_end(server, link):
    with httpx.Client(base_url=server.url, timeout=30, follow_redirects=True) as reviewer:
        page = reviewer.get(link)
        for filled in ({}, {"choice": "a"}):
            action, fields = form_of(page, **filled)
            page = reviewer.post(action or link, data=fields)
        assert "data-finished" in page.text
        assert reviewer.get("/static/reviews/review.css").status_code == 200


def test_bodies_that_never_arrive_hold_up_nobody(server, link):
    with ExitStack() as stalled:
        for path in (link, "/sign-in", "/api/v1/studies"):
            for length in (100, 10**6, 10**8) * 8:
                sender = stalled.enter_context(socket.create_connection(("127.0.0.1", server.port)))
                head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n"
                sender.sendall(f"{head}Content-Type: application/x-www-form-urlencoded\r\n\r\na=".encode())
        vote_to_the_end(server, link)
        assert httpx.get(f"{server.url}/sign-in", timeout=30).status_code == 200
    assert "Traceback" not in server.log.read_text()


def send(stack, server, request):
    sender = stack.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=60))
    sender.sendall(request.encode())
    return sender


def form_head(path, length, more=""):
    kind = "Content-Type: application/x-www-form-urlencoded"
    return f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n{kind}\r\n{more}\r\n"


def test_a_vote_that_is_cut_off_is_not_stored(site, link):
    server = site.add_server()
    with httpx.Client(base_url=server.url, follow_redirects=True) as reviewer:
        action, fields = form_of(reviewer.get(link))
        action, fields = form_of(reviewer.post(action or link, data=fields), choice="a")
    del fields["choice"]
    form = urlencode(fields | {"choice": "both_bad"})
    sender = send(site, server, form_head(action or link, len(form)) + form[:-7])
    sender.shutdown(socket.SHUT_WR)
    assert sender.recv(12) in (b"", b"HTTP/1.1 400")
    whole = httpx.post(server.url + (action or link), data=fields | {"choice": "tie"})
    assert whole.is_redirect
    assert site.sql("SELECT choice FROM reviews_vote") == [("tie",)]


def test_stalled_senders_are_dropped_and_stalled_uploads_hold_no_seat(site, link):
    server = site.add_server()
    upload = form_head("/api/v1/studies", 10**7, f"Authorization: Bearer {site.key}\r\n")
    for _ in range(TEAM_SEATS):
        send(site, server, upload + "{")
    assert site.call("studies")["count"] == 1
    senders = [send(site, server, form_head(link, 100) + "a=") for _ in range(THREADS)]
    vote_to_the_end(server, link)
    with senders[0].makefile("rb") as answer:
        assert answer.read().startswith(b"HTTP/1.1 408")
    assert not site.log_entries()


@pytest.mark.postgres
def test_downloads_whole_or_abandoned_stay_within_thirty_connections(site, link):
    server = site.add_server()
    site.call("studies", {"name": "s"})
    site.call("studies/s/cases", {"rows": [{"input": f"q{n}", "x": "x" * 50_000} for n in range(12)]})
    head = f"HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {site.key}\r\n\r\n"
    connections = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"

    def download(number):
        path = "studies/s/export" if number % 2 else "studies/s/report"
        if number % 3:
            assert len(site.call(path)["cases"]) == 12
            return 0
        with ExitStack() as abandoned:
            assert send(abandoned, server, f"GET /api/v1/{path} {head}").recv(12) == b"HTTP/1.1 200"
        return site.sql(connections)[0][0]

    with ThreadPoolExecutor(20) as clients:
        counts = clients.map(download, range(200))
        vote_to_the_end(server, link)
        assert max(counts) <= 30
    assert not site.log_entries()


def test_calls_that_wait_for_a_judge_hold_up_no_vote(cli, link):
    may_answer = threading.Event()

    async def slow_judge(request):
        while not may_answer.is_set():
            await asyncio.sleep(0.02)
        return '{"reason": "fine", "score": 5}'

    headers = {"Authorization": f"Bearer {cli('key', 'create').stdout.strip()}"}
    body = {"input": "q", "output": "one", "judges": ["openai:slow"]}
    with MockProvider(slow_judge) as provider, ThreadPoolExecutor(2 * TEAM_SEATS) as clients:
        cli.env |= provider.env
        server = Server(cli).start()
        try:
            with httpx.Client(base_url=server.url, headers=headers, timeout=120) as api:
                calls = [clients.submit(api.post, "/api/v1/grade", json=body) for _ in range(2 * TEAM_SEATS)]
                wait_until(lambda: provider.in_flight == TEAM_SEATS)
                vote_to_the_end(server, link)
                may_answer.set()
                assert {call.result().json()["quality"] for call in calls} == {1}
        finally:
            may_answer.set()
            server.kill()
