"""Running an evaluation or a batch that no terminal watches, so whatever stops it is dealt with here."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress

from django.db import connection

from core.errors import EvenhandError
from core.locks import Busy, hold
from core.outages import DatabaseAway, DiskFull, outage_behind
from evaluations.models import BATCH_PREFIX, Evaluation
from evaluations.runs.running import run_evaluation
from evaluations.runs.states import Progress, fail_evaluation, lock_name

logger = logging.getLogger(__name__)

_FAULT = "A fault stopped the evaluation. The server's log has the cause."
_DISK_FULL = (
    "The disk was full. Once there is room, retry the evaluation: it keeps the replies that were stored."
)
_WAIT_FOR_ROOM_SECONDS = 1


class _HandedOver(Exception):
    """This process is stopping, and leaves the rest to another."""


def makes_calls(evaluation_id: str) -> bool:
    found = Evaluation.objects.filter(id=evaluation_id).values_list("method", "launches")
    return evaluation_id.startswith(BATCH_PREFIX) or any(
        method["judges"] or launches for method, launches in found
    )


def run_unattended(evaluation_id: str, should_hand_over: Callable[[], bool] = lambda: False) -> None:
    """Ends the evaluation, or leaves it unfinished and unlocked, to be taken up again."""
    try:
        with suppress(Busy, _HandedOver), hold(lock_name(evaluation_id), wait=False):
            _run(evaluation_id, should_hand_over)
    except Exception:
        logger.warning("Evaluation %s was interrupted, and is not lost", evaluation_id, exc_info=True)
    finally:
        connection.close()


def _run(evaluation_id: str, should_hand_over: Callable[[], bool]) -> None:
    is_stopping = False

    def check(_: Progress) -> None:
        nonlocal is_stopping
        # Only once: progress goes on while the replies on their way are stored.
        if not is_stopping and (is_stopping := should_hand_over()):
            raise _HandedOver

    try:
        _steps(evaluation_id)[0](evaluation_id, on_progress=check)
    except (EvenhandError, Evaluation.DoesNotExist):
        pass  # It was deleted, or it has failed and holds the cause.
    except Exception as error:
        outage = outage_behind(error)
        if isinstance(error, _HandedOver) or isinstance(outage, DatabaseAway):
            raise
        logger.exception("Evaluation %s failed", evaluation_id)
        _fail(evaluation_id, _DISK_FULL if outage else _FAULT)


def _steps(run_id: str) -> tuple[Callable[..., object], Callable[[str, str], None]]:
    """What runs it, and what ends it as failed."""
    if not run_id.startswith(BATCH_PREFIX):
        return run_evaluation, fail_evaluation
    from evaluations.runs.batch_running import fail_batch, run_batch

    return run_batch, fail_batch


def _fail(evaluation_id: str, message: str) -> None:
    """Waits for room with the lock held. Another runner would only pay for more that it could not store."""
    while True:
        try:
            return _steps(evaluation_id)[1](evaluation_id, message)
        except Exception as error:
            if not isinstance(outage_behind(error), DiskFull):
                raise
        time.sleep(_WAIT_FOR_ROOM_SECONDS)
