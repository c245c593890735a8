"""What servers and workers do by the clock. Each chore is safe to run in any number of processes at once."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial

from django.db import connection, connections

from core.db import on_sqlite
from evaluations.runs.background import take_up_unfinished
from reviews.rounds import close_overdue_rounds
from workspace.deletion.reserve import keep_reserve
from workspace.deletion.scrubbing import scrub_if_due
from workspace.pending_uploads import sweep_uploads
from workspace.webhooks.delivery import address_notices, send_due
from workspace.webhooks.endpoints import read_webhooks

logger = logging.getLogger(__name__)

PAUSE_SECONDS = 1.0
TIDYING_PAUSE_SECONDS = 300.0
SCRUBBING_PAUSE_SECONDS = 15.0
PAUSE_AFTER_FAULT_SECONDS = 3.0


def start_chores(*, is_server: bool) -> None:
    webhooks = read_webhooks()
    _start(PAUSE_SECONDS, partial(take_up_unfinished, here=is_server), close_overdue_rounds)
    # Apart, so that a slow webhook keeps no evaluation waiting.
    _start(PAUSE_SECONDS, partial(address_notices, webhooks), partial(send_due, webhooks))
    if is_server:
        _start(TIDYING_PAUSE_SECONDS, sweep_uploads, connections.close_all)
        if on_sqlite():
            _start(SCRUBBING_PAUSE_SECONDS, scrub_if_due, keep_reserve)


def _start(pause_seconds: float, *chores: Callable[[], object]) -> None:
    threading.Thread(target=_repeat, args=(pause_seconds, *chores), name="chores", daemon=True).start()


def _repeat(pause_seconds: float, *chores: Callable[[], object]) -> None:
    while True:
        for chore in chores:
            try:
                chore()
            except Exception:
                logger.exception("A chore failed, and will be tried again")
                connection.close()  # The database may have restarted.
                time.sleep(PAUSE_AFTER_FAULT_SECONDS)
        time.sleep(pause_seconds)
