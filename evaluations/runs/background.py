"""Seeing that an evaluation or a batch gets run: by a worker if one is alive, and else by the server."""

import threading
from weakref import WeakSet

from django.db import transaction

from core.db import on_sqlite
from core.locks import free
from evaluations.models import CallBatch, Evaluation
from evaluations.runs.states import UNFINISHED, lock_name
from evaluations.runs.unattended import makes_calls, run_unattended

# Scoring shares the interpreter with the pages, so more runners would only slow the votes.
_scoring = threading.Semaphore(2)
# These mostly wait for providers, and must not keep a quick evaluation waiting for an hour.
_calling = threading.Semaphore(4)
# The evaluations that a thread of this process is running, or waiting to run.
_threads: dict[str, threading.Thread] = {}
_with_calls: WeakSet[threading.Thread] = WeakSet()
_stopping = threading.Event()


def run_in_background(evaluation_id: str) -> None:
    """Should this fail, the evaluation is stored all the same, and `take_up_unfinished` finds it."""
    transaction.on_commit(lambda: _hand_out([evaluation_id]), robust=True)


def run_in_thread(evaluation_id: str) -> None:
    """In this process, whether or not there are workers."""
    turn = _calling if makes_calls(evaluation_id) else _scoring
    thread = threading.Thread(target=_run, args=[evaluation_id, turn], daemon=True)
    if not _stopping.is_set() and _threads.setdefault(evaluation_id, thread) is thread:
        if turn is _calling:
            _with_calls.add(thread)
        thread.start()


def take_up_unfinished(*, here: bool) -> None:
    """Whatever a server started that no one is running. A command's own runs are left to it.

    `here` says whether this process runs them itself when no worker is alive.
    """
    waiting = [
        id
        for runs in (Evaluation.objects, CallBatch.objects)
        for (id,) in runs.filter(state__in=UNFINISHED, in_server=True)
        .order_by("created_at")
        .values_list("id")
    ]
    by_lock = {lock_name(id): id for id in waiting if id not in _threads}
    if ids := [by_lock[name] for name in free(by_lock)]:
        _hand_out(ids, here=here)


def hand_over() -> None:
    """For a process that is stopping: no call starts, and the replies on their way are stored."""
    _stopping.set()
    for thread in list(_threads.values()):
        if thread in _with_calls and thread.is_alive():
            thread.join()


def _hand_out(evaluation_ids: list[str], *, here: bool = True) -> None:
    if not on_sqlite():
        from evaluations.runs import queue

        if queue.has_workers() or not here:
            queue.enqueue(evaluation_ids)
            return
    for id in evaluation_ids:
        run_in_thread(id)


def _run(evaluation_id: str, turn: threading.Semaphore) -> None:
    try:
        with turn:
            if not _stopping.is_set():
                run_unattended(evaluation_id, should_hand_over=_stopping.is_set)
    finally:
        del _threads[evaluation_id]
