"""The operator's limit on the calls in flight to a provider, from all processes together.

Each slot is a lock, so a process that dies gives its slots back.
"""

import asyncio
import os
import re
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager, suppress

from django.db import Error, connection

from core.errors import BadInput
from core.locks import Busy, free, hold
from core.values import split_commas
from evaluations.providers.operator import read_operator
from evaluations.providers.servers import PROVIDERS, provider_name

VARIABLE = "EVENHAND_PROVIDER_CONCURRENCY"
_POLL_SECONDS = 0.02

# A lock belongs to a thread and its connection, and an event loop may use no database. So one thread
# takes and returns all of this process's slots, and only that thread touches `_taken` and `_returned_at`.
_keeper = ThreadPoolExecutor(1, "slots")
_taken: dict[object, tuple[str, ExitStack]] = {}
_returned_at: dict[str, float] = {}


def read_limits() -> dict[str, int]:
    limits = {}
    for entry in split_commas(os.environ.get(VARIABLE, "")):
        if not (match := re.fullmatch(r"([^=]+)=\s*([1-9][0-9]{0,3})\s*", entry)):
            raise BadInput("must look like openai=32,ollama=2, with limits from 1 to 9999", field=VARIABLE)
        if (name := provider_name(match[1])) not in {*PROVIDERS, "app", *read_operator().hosts}:
            raise BadInput(f"names {name!r}, which is not a provider", field=VARIABLE)
        limits[name] = int(match[2])
    return limits


class Slots:
    """A gateway's `shared_slot`."""

    def __init__(self) -> None:
        self._limits = read_limits()
        self._first_in_line: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    @asynccontextmanager
    async def __call__(self, provider: str) -> AsyncIterator[None]:
        if provider not in self._limits:
            yield
            return
        ticket, names = object(), [f"slot:{provider}:{n}" for n in range(self._limits[provider])]
        try:
            async with self._first_in_line[provider]:
                while not await asyncio.wrap_future(_keeper.submit(_take, ticket, names)):
                    await asyncio.sleep(_POLL_SECONDS)
            yield
        finally:
            _keeper.submit(_give_back, ticket)


def _take(ticket: object, names: list[str]) -> bool:
    ours = {name for name, _ in _taken.values()}
    # A slot just given back is left for one poll, or this process would keep it from those that wait.
    rested = time.monotonic() - _POLL_SECONDS
    wanted = [name for name in names if name not in ours and _returned_at.get(name, rested) <= rested]
    try:
        for name in free(wanted):
            with suppress(Busy), ExitStack() as stack:
                stack.enter_context(hold(name, wait=False))
                _taken[ticket] = name, stack.pop_all()
                return True
    except Error:
        connection.close()  # The database may have restarted.
        raise
    return False


def _give_back(ticket: object) -> None:
    if ticket in _taken:
        name, stack = _taken.pop(ticket)
        stack.close()
        _returned_at[name] = time.monotonic()
