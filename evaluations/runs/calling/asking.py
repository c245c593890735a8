"""Getting replies: from the journal where it has them, and else from the provider, a window at a time."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, Self, TypeVar

from evaluations.providers.calls import Call, Reply
from evaluations.providers.gateway import Gateway
from evaluations.runs.calling.budget import Budget
from evaluations.runs.calling.call_thread import Caller, interrupts_held
from evaluations.runs.calling.journal import Journal
from evaluations.runs.calling.known_replies import Question

T = TypeVar("T")

STORE_SECONDS = 0.2
# What is spent and not yet stored would be spent again after a crash, so a cap stores more often.
STORE_SECONDS_UNDER_CAP = 0.03
LOOKUP_QUESTIONS = 64
# How long replies that are already paid for are waited for, when a run stops.
GRACE_SECONDS = 30
GRACE_SECONDS_AFTER_CTRL_C = 5


@dataclass
class _Group(Generic[T]):
    subject: T
    n_open: int
    replies: dict[str, Reply] = field(default_factory=dict)


class Asker:
    def __init__(
        self,
        gateway: Gateway,
        journal: Journal,
        *,
        at_once: int,
        ahead: int = 0,
        cap_usd: float | None,
        on_progress: Callable[[], object],
    ) -> None:
        self.capped = False
        self._journal, self._on_progress = journal, on_progress
        self._at_once, self._window = at_once, at_once * (1 + ahead)
        self._budget = None
        if cap_usd is not None:
            spent_usd, unreported_usd = journal.run.spent_usd or 0, journal.run.in_flight_usd
            self._budget = Budget(
                cap_usd,
                gateway.prices,
                slots=gateway.concurrency,
                spent_usd=spent_usd,
                unreported_usd=unreported_usd,
            )
        self._store_seconds = STORE_SECONDS_UNDER_CAP if self._budget else STORE_SECONDS
        self._queued: deque[tuple[Question, _Group[Any]]] = deque()
        self._in_flight: dict[str, tuple[Question, _Group[Any]]] = {}
        # Under a cap, a call waits until what is set aside for it is stored, so that no crash forgets it.
        self._unsent: list[tuple[str, Call]] = []
        self._done: deque[_Group[Any]] = deque()
        self._stored_at = time.monotonic()
        self._caller = Caller(gateway)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        grace_seconds = GRACE_SECONDS_AFTER_CTRL_C if kind is KeyboardInterrupt else GRACE_SECONDS
        deadline = time.monotonic() + grace_seconds
        with closing(self._caller):
            try:
                self._caller.stop("The run was stopped.")
                while self._in_flight and time.monotonic() < deadline:
                    self._receive()
                    self._store()
            finally:
                self._store()

    def answers(self, groups: Iterable[tuple[T, list[Question]]]) -> Iterator[tuple[T, dict[str, Reply]]]:
        """Each subject with its replies, once all are in. A question that the cap held back has none."""
        for some in _by_lookup(groups):
            found = self._journal.known.find([question for _, questions in some for question in questions])
            for subject, questions in some:
                group = _Group(subject, n_open=1)
                for question in questions:
                    if known := found.get(question.key):
                        group.replies[question.key] = known.reply
                        if not known.own:
                            self._journal.add(question, known.reply)
                    else:
                        group.n_open += 1
                        self._queued.append((question, group))
                self._ask_queued()
                self._close_one(group)
                yield from self._take_done()
            self._keep_up(wait=False)
        while self._in_flight or self._queued or self._done:
            self._ask_queued()
            self._keep_up(wait=not self._done)
            yield from self._take_done()
        self._store()

    def _ask_queued(self) -> None:
        while self._queued:
            question, group = self._queued[0]
            if self.capped:
                self._close_one(group)
            elif call := self._admit(question):
                self._in_flight[question.key] = question, group
                self._unsent.append((question.key, call))
                if not self._budget:
                    self._send()
            else:
                self.capped = not self._in_flight
                self._keep_up(wait=not self.capped)
                continue
            self._queued.popleft()

    def _send(self) -> None:
        for key, call in self._unsent:
            self._caller.send(key, call, partial(self._budget.may_pay_again, key) if self._budget else None)
        self._unsent.clear()

    def _admit(self, question: Question) -> Call | None:
        if len(self._in_flight) >= self._window:
            return None
        if not self._budget:
            return question.call
        return self._budget.admit(question.key, question.call, ahead=len(self._in_flight) >= self._at_once)

    def _keep_up(self, *, wait: bool) -> None:
        if self._unsent and len(self._in_flight) - len(self._unsent) <= self._at_once:
            self._store()
        if error := self._receive(wait=wait):
            raise error
        if time.monotonic() - self._stored_at >= self._store_seconds:
            self._store()
            self._journal.ensure_running()

    @interrupts_held()
    def _receive(self, *, wait: bool = True) -> Exception | None:
        """Takes in every reply that has come, and only then gives the first error."""
        errors = []
        for key, outcome in self._caller.receive(self._store_seconds / 2 if wait else 0):
            if isinstance(outcome, Exception):
                errors.append(outcome)
            if key is None:
                self._in_flight.clear()
                continue
            question, group = self._in_flight.pop(key)
            reply = outcome if isinstance(outcome, Reply) else None
            if reply:
                self._journal.pay(reply)
            if self._budget and self._budget.settle(key, reply):
                self._queued.append((question, group))
            elif reply:
                self._journal.add(question, reply)
                group.replies[key] = reply
                self._close_one(group)
        return errors[0] if errors else None

    def _close_one(self, group: _Group[Any]) -> None:
        group.n_open -= 1
        if not group.n_open:
            self._done.append(group)

    def _take_done(self) -> Iterator[tuple[Any, dict[str, Reply]]]:
        while self._done:
            group = self._done.popleft()
            yield group.subject, group.replies

    def _store(self) -> None:
        if self._budget:
            self._journal.run.in_flight_usd = self._budget.unsettled_usd
        self._journal.store()
        self._send()
        self._stored_at = time.monotonic()
        self._on_progress()


def _by_lookup(groups: Iterable[tuple[T, list[Question]]]) -> Iterator[list[tuple[T, list[Question]]]]:
    some, size = [], 0
    for group in groups:
        some.append(group)
        size += len(group[1]) or 1
        if size >= LOOKUP_QUESTIONS:
            yield some
            some, size = [], 0
    yield some
