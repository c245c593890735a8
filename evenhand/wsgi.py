"""The WSGI application, which keeps slow requests out of the reviewers' way.

The server has a thread for each request, so that one that waits holds up no other. Only a few of them work
at a time, since each needs a database connection and they all share one interpreter.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from queue import LifoQueue
from typing import IO, cast
from wsgiref.types import StartResponse, WSGIEnvironment

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.http import HttpResponse
from django.utils.http import parse_header_parameters

from core import limits

REVIEWER_SEATS = 4
TEAM_SEATS = 16
_REVIEWER_PATHS = ("/r/", "/static/", "/healthz")

_PIECE_BYTES = 64 * 1024


class Lane:
    """A number of seats, each with its own connection, which opens when the seat is first used."""

    def __init__(self, n_seats: int) -> None:
        self._free: LifoQueue[BaseDatabaseWrapper] = LifoQueue()
        for _ in range(n_seats):
            connection = connections.create_connection(DEFAULT_DB_ALIAS)
            connection.inc_thread_sharing()
            self._free.put(connection)

    @contextmanager
    def seat(self) -> Iterator[None]:
        connections[DEFAULT_DB_ALIAS] = connection = self._free.get()
        try:
            yield
        finally:
            del connections[DEFAULT_DB_ALIAS]
            self._free.put(connection)


class Application(WSGIHandler):
    def __init__(self) -> None:
        super().__init__()
        # Uploads, exports and calls to judges may take minutes, so reviewers have seats of their own.
        self._reviewers, self._team = Lane(REVIEWER_SEATS), Lane(TEAM_SEATS)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:  # type: ignore[override]
        # With no `X-Forwarded-Proto`, trust the address: a redirect to HTTPS would never end.
        environ["wsgi.url_scheme"] = "https" if settings.SECURE_SSL_REDIRECT else "http"
        if "CONTENT_TYPE" in environ:
            environ["CONTENT_TYPE"] = _without_codecs(environ["CONTENT_TYPE"])
        body, length = environ["wsgi.input"], int(environ.get("CONTENT_LENGTH") or 0)
        is_large = length > limits.FORM_BYTES or "HTTP_TRANSFER_ENCODING" in environ
        if length and not is_large:
            # Wait for it before taking a seat. A large one is read only for a member or a key.
            environ["wsgi.input"] = BytesIO(body.read(length))
        lane = self._reviewers if environ["PATH_INFO"].startswith(_REVIEWER_PATHS) else self._team
        with lane.seat():
            response = super().__call__(environ, start_response)
            if not isinstance(response, HttpResponse):
                return cast(Iterable[bytes], response)
            response.close()
        if is_large and response.status_code >= 400:
            return _hear_out(response.content, body)
        # granian sends a list in one step, but goes back and forth between threads for anything else.
        return [response.content]


def _without_codecs(content_type: str) -> str:
    """Requests are UTF-8. Django would try any codec that a client names, before any error handler."""
    with suppress(LookupError, ValueError):
        kind, parameters = parse_header_parameters(content_type)
        boundary = parameters.get("boundary", "")
        return f'{kind}; boundary="{boundary}"' if boundary and not set(boundary) & set('"\\') else kind
    return ""


def _hear_out(refusal: bytes, body: IO[bytes]) -> Iterator[bytes]:
    """Most clients send all before they read anything. If the server hung up, they would never see why."""
    yield refusal
    stop_at = time.monotonic() + limits.HEAR_OUT_SECONDS
    with suppress(OSError):
        while time.monotonic() < stop_at and body.read(_PIECE_BYTES):
            pass
