"""Getting replies: from the journal where it has them, and else from the provider, a window at a time."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, Self, TypeVar

from evaluations.providers.calls import Call, Reply
from evaluations.providers.gateway import Gateway
from evaluations.runs.budget import Budget
from evaluations.runs.call_thread import Caller
from evaluations.runs.journal import Journal

T = TypeVar("T")

STORE_SECONDS = 0.2
# What is spent and not yet stored would be spent again after a crash, so a cap stores more often.
STORE_SECONDS_UNDER_CAP = 0.03
LOOKUP_QUESTIONS = 64
# How long replies that are already paid for are waited for, when a run stops.
GRACE_SECONDS = 30
GRACE_SECONDS_AFTER_CTRL_C = 5


class Question(NamedTuple):
    key: str
    """The same in any evaluation that asks this again."""
    call: Call
    is_usable: Callable[[Reply], bool]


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
        window: int,
        cap_usd: float | None,
        on_progress: Callable[[], object],
    ) -> None:
        self.capped = False
        self._journal, self._window, self._on_progress = journal, window, on_progress
        self._budget = None
        if cap_usd is not None:
            self._budget = Budget(cap_usd, gateway.prices, unreported_usd=journal.evaluation.in_flight_usd)
        self._store_seconds = STORE_SECONDS_UNDER_CAP if self._budget else STORE_SECONDS
        self._in_flight: dict[str, _Group[Any]] = {}
        # Under a cap, a call waits until what is set aside for it is stored, so that no crash forgets it.
        self._unsent: list[Question] = []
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
                self._caller.stop("The evaluation was stopped.")
                while self._in_flight and time.monotonic() < deadline:
                    self._receive()
                    self._store()
            finally:
                self._store()

    def answers(self, groups: Iterable[tuple[T, list[Question]]]) -> Iterator[tuple[T, dict[str, Reply]]]:
        """Each subject with its replies, once all are in. A question that the cap held back has none."""
        for some in _by_lookup(groups):
            found = self._journal.find([question.key for _, questions in some for question in questions])
            for subject, questions in some:
                group = _Group(subject, n_open=1)
                for question in questions:
                    reply, own = found.get(question.key, (None, False))
                    if reply is None or not (own or question.is_usable(reply)):
                        self._ask(question, group)
                        continue
                    group.replies[question.key] = reply
                    if not own:
                        self._journal.add(question.key, reply, paid=False)
                self._close_one(group)
                yield from self._take_done()
            self._keep_up(wait=False)
        while self._in_flight or self._done:
            self._keep_up(wait=not self._done)
            yield from self._take_done()
        self._store()

    def _ask(self, question: Question, group: _Group[Any]) -> None:
        while not self.capped and (len(self._in_flight) >= self._window or not self._admit(question)):
            self.capped = not self._in_flight
            self._keep_up(wait=not self.capped)
        if not self.capped:
            group.n_open += 1
            self._in_flight[question.key] = group
            self._unsent.append(question)
            if not self._budget:
                self._send()

    def _send(self) -> None:
        for question in self._unsent:
            self._caller.send(question.key, question.call)
        self._unsent.clear()

    def _admit(self, question: Question) -> bool:
        spent_usd = self._journal.evaluation.spent_usd or 0
        return self._budget is None or self._budget.admit(question.key, question.call, spent_usd)

    def _keep_up(self, *, wait: bool) -> None:
        if self._unsent:
            self._store()
        if error := self._receive(wait=wait):
            raise error
        if time.monotonic() - self._stored_at >= self._store_seconds:
            self._store()
            self._journal.ensure_running()

    def _receive(self, *, wait: bool = True) -> Exception | None:
        """Takes in every reply that has come, and only then gives the first error."""
        errors = []
        for key, outcome in self._caller.receive(self._store_seconds / 2 if wait else 0):
            if isinstance(outcome, Exception):
                errors.append(outcome)
            if key is None:
                self._in_flight.clear()
                continue
            group = self._in_flight.pop(key)
            reply = outcome if isinstance(outcome, Reply) else None
            if self._budget:
                self._budget.settle(key, reply)
            if reply:
                self._journal.add(key, reply, paid=True)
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
            self._journal.evaluation.in_flight_usd = self._budget.unsettled_usd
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
