"""Calling the user's functions side by side, plain or async, each within a time limit.

Plain functions get threads. Async ones share one event loop on a thread of its own, so it does not matter
whether the caller has a loop running, and a client that was made in one evaluation still works in the next.
"""

import asyncio
import contextvars
import inspect
import os
import threading
import time
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from functools import cache
from typing import Any, NamedTuple

from evenhand.library.errors import describe
from evenhand.library.progress import Progress

WATCH_SECONDS = 0.05

_starting = threading.Lock()


class Limits(NamedTuple):
    concurrency: int
    timeout_seconds: float | None


class Outcome(NamedTuple):
    value: Any
    error: str | None
    seconds: float


class Calls:
    """After `run`, `outcomes` has one for each job. After Ctrl-C, it has those that were done."""

    def __init__(self, jobs: Sequence[Callable[[], Any]], limits: Limits) -> None:
        self.outcomes: dict[int, Outcome] = {}
        self._jobs, self._limits = jobs, limits
        self._all_async = all(map(inspect.iscoroutinefunction, jobs))
        self._lock, self._done = threading.Lock(), threading.Event()
        self._waiting = iter(range(len(jobs)))
        self._started: dict[int, float] = {}
        self._cancel: dict[int, Callable[[], object]] = {}

    def run(self, noun: str) -> None:
        progress, total = Progress(), len(self._jobs)

        def show() -> None:
            progress.show(len(self.outcomes), total, f"{len(self.outcomes):,} of {total:,} {noun}")

        try:
            if self._limits == (1, None):  # For code that is tied to its thread, and for debuggers.
                self._work(show)
                return
            for _ in range(min(self._limits.concurrency, total)):
                self._add_worker()
            while total and not self._done.wait(WATCH_SECONDS):
                self._give_up_on_late_calls()
                show()
        finally:
            with self._lock:
                self._waiting = iter(())
                self._started.clear()
                for cancel in self._cancel.values():
                    cancel()
            progress.clear()

    def _add_worker(self) -> None:
        if self._all_async:
            asyncio.run_coroutine_threadsafe(self._work_async(), _loop())
        else:
            # A daemon, since a call that never returns must not keep the program from ending.
            threading.Thread(target=contextvars.copy_context().run, args=[self._work], daemon=True).start()

    def _work(self, on_callers_thread: Callable[[], None] | None = None) -> None:
        while (index := self._take()) is not None:
            try:
                value, error = self._jobs[index](), None
                if inspect.isawaitable(value):
                    future: Future[Any] = asyncio.run_coroutine_threadsafe(_caught(value), _loop())
                    self._cancel_with(index, future.cancel)
                    value, error = future.result()
            except BaseException as raised:
                if on_callers_thread and isinstance(raised, KeyboardInterrupt):
                    raise
                value, error = None, describe(raised)
            if not self._finish(index, value, error):
                return
            if on_callers_thread:
                on_callers_thread()

    async def _work_async(self) -> None:
        task, loop = asyncio.current_task(), asyncio.get_running_loop()
        assert task
        while (index := self._take()) is not None:
            self._cancel_with(index, lambda: loop.call_soon_threadsafe(task.cancel))
            try:
                value, error = await self._jobs[index](), None
            except BaseException as raised:
                value, error = None, describe(raised)
            if not self._finish(index, value, error):
                return

    def _take(self) -> int | None:
        with self._lock:
            if (index := next(self._waiting, None)) is not None:
                self._started[index] = time.perf_counter()
            return index

    def _cancel_with(self, index: int, cancel: Callable[[], object]) -> None:
        with self._lock:
            self._cancel[index] = cancel

    def _finish(self, index: int, value: Any, error: str | None) -> bool:
        """False if the call was given up on. Another worker then has this one's place."""
        now = time.perf_counter()
        with self._lock:
            self._cancel.pop(index, None)
            if (started := self._started.pop(index, None)) is None:
                return False
            self._keep(index, Outcome(value, error, now - started))
            return True

    def _keep(self, index: int, outcome: Outcome) -> None:
        self.outcomes[index] = outcome
        if len(self.outcomes) == len(self._jobs):
            self._done.set()

    def _give_up_on_late_calls(self) -> None:
        if (limit := self._limits.timeout_seconds) is None:
            return
        with self._lock:
            now = time.perf_counter()
            for index in [index for index, started in self._started.items() if now - started > limit]:
                seconds = now - self._started.pop(index)
                self._keep(index, Outcome(None, f"Timed out after {limit:g} seconds.", seconds))
                self._cancel.pop(index, lambda: None)()
                self._add_worker()


async def _caught(awaitable: Awaitable[Any]) -> tuple[Any, str | None]:
    """A `SystemExit` that left its task would stop the loop."""
    try:
        return await awaitable, None
    except BaseException as raised:
        return None, describe(raised)


def _loop() -> asyncio.AbstractEventLoop:
    with _starting:
        return _loop_of(os.getpid())


@cache
def _loop_of(process: int) -> asyncio.AbstractEventLoop:
    """One to a process, since a fork has no threads."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop
