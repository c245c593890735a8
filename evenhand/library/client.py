"""The one client of Evenhand's API, behind `connect` and `evenhand push`."""

import random
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

import httpx

from evenhand.library.errors import Error

TIMEOUT = httpx.Timeout(600, connect=10)
ATTEMPTS = 6
FIRST_PAUSE_SECONDS = 0.2
LONGEST_WAIT_SECONDS = 300
PAGE_ITEMS = 1_000
_PASSING = (408, 429, 502, 503, 504)


class Client:
    def __init__(self, url: str, key: str) -> None:
        parts = urlsplit(url)
        if parts.scheme not in {"http", "https"} or not parts.hostname:
            raise Error("The server must be an address such as https://evenhand.example.org", 400)
        key = key.strip()
        if not (key and key.isascii() and key.isprintable()):
            raise Error("The key is not an API key. `evenhand key create` makes one.", 400)
        self.url = url.rstrip("/").removesuffix("/api/v1")
        self._headers = {"Authorization": f"Bearer {key}"}
        self._tls = httpx.create_ssl_context()  # Slow to make, so every request shares it.

    def get(self, path: str, **query: Any) -> Any:
        return self.send("GET", path, params=query).json()

    def post(self, path: str, **body: Any) -> Any:
        """Every attempt has the same idempotency key, so the server acts once."""
        return self.send("POST", path, {"Idempotency-Key": str(uuid.uuid4())}, **body).json()

    def pages(self, path: str, **query: Any) -> Iterator[list[Any]]:
        """By offset, since a page's `next` may name another host, which must not get the key."""
        offset = 0
        while True:
            page = self.get(path, **query, limit=PAGE_ITEMS, offset=offset)
            yield page["results"]
            offset += PAGE_ITEMS
            if not page["next"]:
                return

    def send(
        self, method: str, path: str, headers: dict[str, str] | None = None, **request: Any
    ) -> httpx.Response:
        url, headers, attempt = f"{self.url}/api/v1/{path}", self._headers | (headers or {}), 0
        while True:
            attempt += 1
            pause = FIRST_PAUSE_SECONDS * 2 ** (attempt - 1) * random.uniform(0.75, 1.25)
            try:
                response = httpx.request(
                    method, url, headers=headers, timeout=TIMEOUT, verify=self._tls, **request
                )
            except httpx.RequestError as error:
                if attempt == ATTEMPTS:
                    raise Error(f"{self.url} did not answer: {error}") from None
            else:
                pause = max(pause, _retry_after(response))
                if (
                    response.status_code not in _PASSING
                    or attempt == ATTEMPTS
                    or pause > LONGEST_WAIT_SECONDS
                ):
                    return self._checked(response)
            time.sleep(pause)

    def _checked(self, response: httpx.Response) -> httpx.Response:
        kind, status = response.headers.get("Content-Type", ""), response.status_code
        if response.is_success and kind.startswith("application/json"):
            return response
        if not kind.startswith("application/problem+json"):
            raise Error(f"{self.url} answered {status}, and not as Evenhand does.", status)
        problem = response.json()
        raise Error(f"{self.url} refused ({status}): {problem.get('detail')}", status, problem)


def _retry_after(response: httpx.Response) -> float:
    """Seconds, or from a proxy perhaps a date."""
    said = response.headers.get("Retry-After", "0")
    with suppress(ValueError):
        return float(said)
    with suppress(ValueError, TypeError):
        return (parsedate_to_datetime(said) - datetime.now(UTC)).total_seconds()
    return 0
