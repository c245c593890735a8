"""Serve pages and API with granian."""

import gc
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.util import Finalize
from typing import Any

from django.conf import settings
from django.db import connections
from django.urls import get_resolver
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from core.address import announce, listening_url
from core.errors import BadInput
from core.limits import MIB
from core.logs import log_everything
from evenhand.cli.asides import say
from evenhand.startup import check_settings, start
from evenhand.wsgi import Application

# Made as they are needed. Most of them wait, for a body or for a seat in `evenhand.wsgi`.
THREADS = 512
# While a thread scores or reports, a vote waits this long for the interpreter after each query. Python's own
# 5 ms would make it ten times slower.
SWITCH_SECONDS = 0.0005
# When the server is stopped, requests get the first of these to end in. Models' replies get longer.
REQUEST_GRACE_SECONDS = 5
KILL_SECONDS = 40
# For glibc, in the worker. Otherwise it keeps the room of a large report's arrays for good, in each thread.
ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": str(4 * MIB), "MALLOC_TRIM_THRESHOLD_": str(8 * MIB)}


@contextmanager
def then_serve(host: str, port: int) -> Iterator[None]:
    """Point links at a free port, run the block, which starts Django, and serve until interrupted."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        # granian shares a port with another server rather than failing, so ask first.
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise BadInput(f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port.") from None
    os.environ["EVENHAND_URL"] = os.environ.get("EVENHAND_URL") or listening_url(host, port)
    yield
    check_settings()
    connections.close_all()
    for name, value in ALLOCATOR.items():
        os.environ.setdefault(name, value)
    server = Granian(
        "evenhand",
        address=socket.getaddrinfo(host, port)[0][4][0],  # type: ignore[arg-type]
        port=port,
        interface=Interfaces.WSGI,
        websockets=False,
        blocking_threads=THREADS,
        backlog=4096,
        backpressure_timeout=10_000,
        respawn_failed_workers=True,
        workers_kill_timeout=KILL_SECONDS,
        log_level=LogLevels.error,
        log_dictconfig={
            "formatters": settings.LOGGING["formatters"],
            "handlers": settings.LOGGING["handlers"],
            "loggers": {"_granian": {"level": "ERROR"}},
        },
    )
    with announce(settings.PUBLIC_URL):
        server.serve(target_loader=_load_worker, wrap_loader=False)


def say_address() -> None:
    say(f"Serving {settings.PUBLIC_URL}. `evenhand login` prints a sign-in link. Ctrl-C stops.")


def _load_worker() -> Callable[..., Any]:
    threading.Thread(target=_die_with_parent, daemon=True).start()
    # This is a new interpreter. By default it would scan a large import's rows again and again for cycles.
    gc.set_threshold(20_000, 20, 100)
    start()
    get_resolver().check()  # Imports every view now, not under the first reviewer.
    from workspace.chores import start_chores

    log_everything()
    application = Application()
    start_chores(is_server=True)
    _store_replies_when_stopped()
    gc.freeze()
    sys.setswitchinterval(SWITCH_SECONDS)
    return application


def _store_replies_when_stopped() -> None:
    """granian keeps the signal handlers to itself, so the signal is heard on a pipe."""
    from evaluations.runs.background import hand_over

    def wait() -> None:
        while os.read(heard, 1)[0] not in (signal.SIGINT, signal.SIGTERM):
            pass
        hand_over()
        time.sleep(REQUEST_GRACE_SECONDS)
        os._exit(0)

    heard, told = os.pipe()
    os.set_blocking(told, False)
    signal.set_wakeup_fd(told)
    threading.Thread(target=wait, daemon=True).start()
    Finalize(None, hand_over, exitpriority=0)


def _die_with_parent() -> None:
    """A worker left behind by `kill -9` would keep the port and its locks."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
