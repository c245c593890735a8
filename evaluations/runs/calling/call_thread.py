"""Calls on an event loop of their own, so that the database never makes them wait."""

import asyncio
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue

from evaluations.providers.calls import Call, Reply
from evaluations.providers.gateway import Gateway, MayPayAgain


class Caller:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._loop = asyncio.new_event_loop()
        self._asked: asyncio.Queue[tuple[str, Call, MayPayAgain | None] | None] = asyncio.Queue()
        self._answered: SimpleQueue[tuple[str | None, Reply | Exception]] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def send(self, key: str, call: Call, may_pay_again: MayPayAgain | None) -> None:
        self._loop.call_soon_threadsafe(self._asked.put_nowait, (key, call, may_pay_again))

    def receive(self, timeout_seconds: float) -> list[tuple[str | None, Reply | Exception]]:
        """Waits for one outcome, and gives all that have come. One with no key ends every call."""
        outcomes = []
        with suppress(Empty):
            outcomes.append(self._answered.get(timeout=timeout_seconds))
            while True:
                outcomes.append(self._answered.get_nowait())
        return outcomes

    def stop(self, why: str) -> None:
        """Calls in flight finish, and the rest are not made."""
        self._loop.call_soon_threadsafe(self._gateway.stop, why)

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._asked.put_nowait, None)
        self._thread.join()
        self._loop.close()

    def _run(self) -> None:
        try:
            self._loop.run_until_complete(self._serve())
        except Exception as error:
            self._answered.put((None, error))

    async def _serve(self) -> None:
        calls: set[asyncio.Task[None]] = set()
        async with self._gateway:
            while asked := await self._asked.get():
                calls.add(task := asyncio.create_task(self._call(*asked)))
                task.add_done_callback(calls.discard)
            for task in calls:
                task.cancel()
            await asyncio.gather(*calls, return_exceptions=True)

    async def _call(self, key: str, call: Call, may_pay_again: MayPayAgain | None) -> None:
        try:
            self._answered.put((key, await self._gateway.call(call, may_pay_again)))
        except Exception as error:
            self._answered.put((key, error))


@contextmanager
def interrupts_held() -> Iterator[None]:
    """Ctrl-C and SIGTERM wait for the end, so that no reply is lost between the queue and the journal."""
    caught: list[int] = []
    held = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {one: signal.signal(one, lambda number, _: caught.append(number)) for one in held}
    try:
        yield
    finally:
        for one, handler in before.items():
            signal.signal(one, handler)
        if caught:
            signal.raise_signal(caught[0])
