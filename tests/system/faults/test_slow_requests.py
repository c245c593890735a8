"""Votes go on while other requests stall."""

import asyncio
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest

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
