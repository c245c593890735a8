"""Synthetic reviewers who vote at once and, as the page's script does, send a form until it is answered."""

import asyncio
import random
import threading
from collections import Counter
from typing import NamedTuple
from urllib.parse import urlsplit

import aiohttp

from tests.support.html_parsing import form_of, input_of, is_finished, sides_of, text_of
from tests.support.processes import wait_until


class Page(NamedTuple):
    content: bytes


class Crowd:
    """Each request goes to any of `servers`, as it would behind a load balancer."""

    def __init__(self, links, servers, pause_seconds=0):
        self.pause_seconds = pause_seconds
        self.acknowledged = []
        """The reason of each vote that a server confirmed. No two are alike."""
        self.refusals = Counter()
        """The text of each 503. Any other error is a failure."""
        self.n_unanswered = 0
        self._paths, self._urls = [urlsplit(link).path for link in links], [one.url for one in servers]
        self._random, self._fault = random.Random(0), None
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def wait_for_votes(self, n):
        wait_until(lambda: self._fault or len(self.acknowledged) >= n, 180)

    def finish(self):
        self._thread.join(240)
        if self._fault:
            raise self._fault
        assert not self._thread.is_alive(), "the reviewers never finished"

    def _run(self):
        try:
            asyncio.run(self._review_all())
        except Exception as fault:
            self._fault = fault

    async def _review_all(self):
        async with (
            asyncio.timeout(300),
            aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as http,
        ):
            await asyncio.gather(*(self._review(http, n, path) for n, path in enumerate(self._paths)))

    async def _review(self, http, reviewer, path):
        await self._send(http, "POST", path, {})
        n_votes = 0
        while not is_finished(page := await self._send(http, "GET", path)):
            n_votes += 1
            reason = f"{path[-6:]}, vote {n_votes} of reviewer {reviewer}"
            await self._send(http, "POST", path, form_of(page, choice=choice_on(page), reason=reason)[1])
            self.acknowledged.append(reason)
            await asyncio.sleep(self.pause_seconds)

    async def _send(self, http, method, path, form=None):
        while True:
            url = self._random.choice(self._urls) + path
            try:
                async with http.request(method, url, data=form, allow_redirects=False) as response:
                    content = await response.read()
            except aiohttp.ClientError:
                self.n_unanswered += 1
            else:
                if response.status < 400:
                    return Page(content)
                assert response.status == 503, (response.status, text_of(content))
                self.refusals[" ".join(text_of(content).split())] += 1
            await asyncio.sleep(self._random.uniform(0.3, 1))


def choice_on(page):
    """It follows from the case alone, so a round's figures do not depend on who was dealt what."""
    number = int(input_of(page).rpartition("-")[2])
    if number % 5 == 0:
        return "tie"
    [favourite] = [
        n for n, side in enumerate(sides_of(page)) if side.startswith(f"answer-{number % 3 // 2}-")
    ]
    return "ab"[favourite]
