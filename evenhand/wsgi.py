"""The WSGI application."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import BytesIO
from typing import IO, Any, cast
from wsgiref.types import StartResponse, WSGIEnvironment

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler, WSGIRequest
from django.http import HttpResponse
from django.utils.http import parse_header_parameters

from core import limits
from evenhand.connection_pools import Lanes
from evenhand.startup import start

_PIECE_BYTES = 64 * 1024


class Request(WSGIRequest):
    def _set_content_type_params(self, meta: dict[str, Any]) -> None:
        """Requests are UTF-8. Django would try any codec that a client names, before any error handler."""
        self.content_type, self.content_params = "", {}
        with suppress(LookupError, ValueError):
            self.content_type, self.content_params = parse_header_parameters(meta.get("CONTENT_TYPE", ""))

    def _get_scheme(self) -> str:
        """With no `X-Forwarded-Proto`, trust the address: a redirect to HTTPS would never end."""
        return "https" if settings.SECURE_SSL_REDIRECT else "http"


class Application(WSGIHandler):
    request_class = Request

    def __init__(self) -> None:
        super().__init__()
        self._lanes = Lanes()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:  # type: ignore[override]
        body, length = environ["wsgi.input"], int(environ.get("CONTENT_LENGTH") or 0)
        is_large = length > limits.FORM_BYTES or "HTTP_TRANSFER_ENCODING" in environ
        if length and not is_large:
            # Wait for it before taking a seat. A large one is read only for a member or a key.
            environ["wsgi.input"] = BytesIO(body.read(length))
        with self._lanes.for_path(environ["PATH_INFO"]).seat():
            response = super().__call__(environ, start_response)
            if not isinstance(response, HttpResponse):
                return cast(Iterable[bytes], response)
            response.close()
        if is_large and response.status_code >= 400:
            return _hear_out(response.content, body)
        # granian sends a list in one step, but goes back and forth between threads for anything else.
        return [response.content]


def _hear_out(refusal: bytes, body: IO[bytes]) -> Iterator[bytes]:
    """Most clients send all before they read anything. If the server hung up, they would never see why."""
    yield refusal
    stop_at = time.monotonic() + limits.HEAR_OUT_SECONDS
    with suppress(OSError):
        while time.monotonic() < stop_at and body.read(_PIECE_BYTES):
            pass


start()
application = Application()
