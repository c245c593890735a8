"""The WSGI application, which keeps slow requests out of the reviewers' way.

The server has a thread for each request, so that one that waits holds up no other. Only a few of them work
at a time, since each needs a database connection and they all share one interpreter.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from io import BytesIO
from queue import LifoQueue
from typing import Self
from wsgiref.types import StartResponse, WSGIEnvironment

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.http import HttpResponse, StreamingHttpResponse
from django.utils.http import parse_header_parameters

from api.problems import problem_response
from core import limits
from core.middleware import not_stored
from evenhand.request_body import PIECE_BYTES, Body, Incomplete

REVIEWER_SEATS = 4
TEAM_SEATS = 16
_REVIEWER_PATHS = ("/r/", "/static/", "/healthz")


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
        connections[DEFAULT_DB_ALIAS] = self._free.get()
        try:
            yield
        finally:
            self._leave()

    @contextmanager
    def away(self) -> Iterator[None]:
        """Give up this thread's seat for a while. It may come back to another."""
        self._leave()
        try:
            yield
        finally:
            connections[DEFAULT_DB_ALIAS] = self._free.get()

    def _leave(self) -> None:
        connection = connections[DEFAULT_DB_ALIAS]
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
        lane = self._reviewers if environ["PATH_INFO"].startswith(_REVIEWER_PATHS) else self._team
        length = int(environ.get("CONTENT_LENGTH") or 0)
        body = Body(environ["wsgi.input"], length, nullcontext)
        is_large = length > limits.FORM_BYTES or "HTTP_TRANSFER_ENCODING" in environ
        if is_large:
            # It is read only for a member or a key, and before any lock or transaction.
            environ["wsgi.input"], body.aside = body, lane.away
        elif length:
            try:
                environ["wsgi.input"] = BytesIO(body.read(length))
            except Incomplete as failure:
                return _refuse(failure, environ, start_response)
        with lane.seat():
            response = super().__call__(environ, start_response)
            if isinstance(response, StreamingHttpResponse):
                return _Stream(response, lane)
            assert isinstance(response, HttpResponse)
            response.close()
        if body.failure:
            return _refuse(body.failure, environ, start_response)
        if is_large and response.status_code >= 400:
            body.aside = nullcontext
            return _hear_out(response.content, body)
        # granian sends a list in one step, but goes back and forth between threads for anything else.
        return [response.content]


class _Stream:
    """A long answer, which has a seat only while its next part is made: a slow or absent reader has none."""

    def __init__(self, response: StreamingHttpResponse, lane: Lane) -> None:
        self._response, self._parts, self._lane = response, iter(response), lane

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> bytes:
        with self._lane.seat():
            return next(self._parts)

    def close(self) -> None:
        with self._lane.seat():
            self._response.close()


def _refuse(failure: Incomplete, environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
    if environ["PATH_INFO"].startswith("/api/"):
        response = problem_response(failure)
    else:
        response = not_stored(failure.status, "The form did not arrive whole. Go back and send it again.")
    start_response(f"{failure.status} {response.reason_phrase}", [*response.items(), ("Connection", "close")])
    return [response.content]


def _without_codecs(content_type: str) -> str:
    """Requests are UTF-8. Django would try any codec that a client names, before any error handler."""
    with suppress(LookupError, ValueError):
        kind, parameters = parse_header_parameters(content_type)
        boundary = parameters.get("boundary", "")
        return f'{kind}; boundary="{boundary}"' if boundary and not set(boundary) & set('"\\') else kind
    return ""


def _hear_out(refusal: bytes, body: Body) -> Iterator[bytes]:
    """Most clients send all before they read anything. If the server hung up, they would never see why."""
    yield refusal
    stop_at = time.monotonic() + limits.HEAR_OUT_SECONDS
    with suppress(Incomplete):
        while time.monotonic() < stop_at and body.read(PIECE_BYTES):
            pass
