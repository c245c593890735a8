"""A request's body, which arrives whole or raises."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from queue import Empty, SimpleQueue
from typing import Any

from django.core.exceptions import BadRequest

from core import limits
from core.errors import EvenhandError

PIECE_BYTES = 16 * 1024
# Each sender has one of the server's threads. When this many are waited for, a second's silence is a stall.
CROWD = 128

_awaited: set["Body"] = set()


class Incomplete(EvenhandError, BadRequest):
    """As a `BadRequest`, it passes through Django's parsers and middleware without a logged fault."""


class CutShort(Incomplete):
    status = 400


class Stalled(Incomplete):
    status = 408


class Body:
    """`length` is 0 for a chunked body. Waiting for the sender is done inside `aside()`."""

    def __init__(self, source: Any, length: int, aside: Callable[[], AbstractContextManager[None]]) -> None:
        self._source, self._length, self._received = source, length, 0
        self.aside = aside
        self.failure: Incomplete | None = None

    def read(self, size: int) -> bytes:
        if self._length:
            size = min(size, self._length - self._received)
        pieces = []
        while size > 0 and not self.failure and (piece := self._piece(min(size, PIECE_BYTES))):
            pieces.append(piece)
            size -= len(piece)
            self._received += len(piece)
        if size > 0 and self._length and not self.failure:
            self.failure = CutShort("The body was cut short.")
        if self.failure:
            raise self.failure
        return b"".join(pieces)

    def readline(self, size: int) -> bytes:
        raise NotImplementedError("Django asks for this method, but reads no form by lines.")

    def _piece(self, size: int) -> bytes:
        # granian's `read` cannot be given up. This is the one that its gevent adapter uses.
        arrived: SimpleQueue[bytes] = SimpleQueue()
        cancel = self._source._read_cb(size, arrived.put)
        if cancel is None:
            return arrived.get()
        with self.aside():
            _awaited.add(self)
            try:
                for _ in range(limits.STALL_SECONDS):
                    with suppress(Empty):
                        return arrived.get(timeout=1)
                    if len(_awaited) > CROWD:
                        break
            finally:
                _awaited.discard(self)
        cancel()
        self.failure = Stalled("The body stopped arriving.")
        return b""
