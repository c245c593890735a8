"""Every browser on an iPhone is WebKit. Playwright cannot drive Debian's, so this speaks WebDriver."""

import os
import shutil
import signal
import subprocess
from contextlib import ExitStack

import httpx
import pytest

from reviews.loading.evidence import link_answers
from reviews.models import Round
from tests.support.prerequisites import unavailable
from tests.support.processes import free_port, is_listening, wait_until
from tests.support.review_links import EVERY_KIND, zebra_rows

DOWN, RIGHT = "\ue015", "\ue014"


class Session:
    def __init__(self, client):
        self._client = client
        self._id = self._post("/session", capabilities={})["sessionId"]

    def _post(self, path, **body):
        response = self._client.post(path, json=body)
        assert response.is_success, response.text
        return response.json()["value"]

    def __call__(self, command, **body):
        return self._post(f"/session/{self._id}/{command}", **body)

    def run(self, script):
        return self("execute/sync", script=script, args=[])

    def click(self, selector):
        """Once it is there and takes clicks."""
        takes = f"it = document.querySelector('{selector}'); return it && getComputedStyle(it).pointerEvents"
        wait_until(lambda: self.run(takes) == "auto", 20)
        [element] = self("element", using="css selector", value=selector).values()
        self(f"element/{element}/click")

    def press(self, *keys):
        moves = [{"type": move, "value": key} for key in keys for move in ("keyDown", "keyUp")]
        self("actions", actions=[{"type": "key", "id": "keys", "actions": moves}])


@pytest.fixture
def webkit(tmp_path):
    for program in ("WebKitWebDriver", "Xvfb"):
        shutil.which(program) or unavailable(f"no {program} on PATH")
    with ExitStack() as stack:

        def spawn(*command, **options):
            process = subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL, **options)
            stack.enter_context(process)
            stack.callback(os.killpg, process.pid, signal.SIGTERM)
            return process

        display = spawn("Xvfb", "-displayfd", "1", "-nolisten", "tcp", stdout=subprocess.PIPE, text=True)
        env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
        port = free_port()
        spawn(
            "WebKitWebDriver",
            f"--port={port}",
            env=env | {"DISPLAY": f":{display.stdout.readline().strip()}"},
        )
        wait_until(lambda: is_listening(port))
        client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False)
        yield Session(stack.enter_context(client))


@pytest.mark.sqlite
def test_voting_and_marking(live_links, webkit):
    rows = zebra_rows(2, old="😀 Take **5 mg** now. Then rest.", new="😀 Take **9 mg** now. Then rest.")
    [link] = live_links(rows, reviewers=1, questions=["Better?", EVERY_KIND[3]])
    webkit("url", url=link)
    webkit.click(".welcome button")
    webkit.click(".markable strong")
    webkit.click(".now [data-label]")
    webkit.press(DOWN, RIGHT, "2")
    webkit.click("[data-go=on]")
    webkit.run("getSelection().selectAllChildren(document.querySelector('.markable strong'))")
    webkit.click(".now [data-label]:enabled")
    webkit.click("[data-go=on]")
    webkit.click("#choice:not([hidden]) [value=a]")
    wait_until(lambda: webkit.run("return document.title").startswith("Pair 2"))

    ballots, _, _, ratings = link_answers(Round.objects.get())[:4]
    [vote] = ballots
    dose = {"zebra-old": "5 mg", "zebra-new": "9 mg"}
    assert vote.choice == "a"
    assert {one.candidate: [mark["text"] for mark in one.value] for one in ratings} == {
        vote.a: [f"😀 Take **{dose[vote.a]}** now.", "rest."],
        vote.b: [dose[vote.b]],
    }
