"""Carrying a batch to its end.

A job is a function of its batch and an `Asker`, named in `settings.BATCH_JOBS`. It is run from its start
after every interruption, so it must ask the same questions under the same keys.
"""

from collections.abc import Callable
from contextlib import suppress
from pkgutil import resolve_name

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from core.db import write
from core.errors import EvenhandError, NotFound
from core.figures import money
from core.locks import hold
from core.schema import Result
from evaluations.deletion_marks import lock_study
from evaluations.models import BatchReply, CallBatch
from evaluations.providers.gateway import Gateway
from evaluations.runs.calling.asking import Asker
from evaluations.runs.calling.journal import Journal
from evaluations.runs.calling.provider_concurrency import Slots
from evaluations.runs.states import UNFINISHED, Cancelled, Progress, lock_name, progress_of

Job = Callable[[CallBatch, Asker], Callable[[], Result] | None]
"""Gives what stores its result, to be called in the transaction that ends the batch. `None` if capped."""


def run_batch(
    batch_id: str, *, wait: bool = True, on_progress: Callable[[Progress], None] | None = None
) -> CallBatch:
    """It ends `complete`, `partial` at its cap, `failed` or `cancelled`."""
    with hold(lock_name(batch_id), wait=wait):
        batch = _load(batch_id)
        if batch.state not in UNFINISHED:
            return batch
        with write():
            replies = BatchReply.objects.filter(batch=batch)
            if batch.state == "queued":
                replies.exclude(failure=None).delete()
                batch.calls_done, batch.calls_failed = replies.count(), 0
            _unfinished(batch_id).update(state="running")
        try:
            with suppress(Cancelled):
                _run(batch, on_progress)
        except EvenhandError as error:
            fail_batch(batch_id, str(error))
            raise
        return _load(batch_id)


def fail_batch(batch_id: str, message: str) -> None:
    end_batch(batch_id, "failed", message)


def _run(batch: CallBatch, on_progress: Callable[[Progress], None] | None) -> None:
    job: Job = resolve_name(settings.BATCH_JOBS[batch.job])
    asker = Asker(
        Gateway(concurrency=batch.concurrency, shared_slot=Slots()),
        Journal(batch),
        at_once=batch.concurrency,
        cap_usd=batch.cap_usd,
        on_progress=lambda: on_progress and on_progress(progress_of(batch)),
    )
    with asker:
        store = job(batch, asker)
    if asker.capped or store is None:
        end_batch(batch.id, "partial", f"The run stopped at its cap of {money(batch.cap_usd or 0)}.")
        return
    with write():
        lock_study(batch.study_id)
        if _unfinished(batch.id).exists():
            result = store().model_dump(mode="json")
            end_batch(batch.id, "complete", None, result=result, calls_planned=batch.calls_done)


def _load(batch_id: str) -> CallBatch:
    if batch := CallBatch.objects.filter(id=batch_id).select_related("study").first():
        return batch
    raise NotFound("Its study was deleted.")


def _unfinished(batch_id: str) -> QuerySet[CallBatch]:
    return CallBatch.objects.filter(id=batch_id, state__in=UNFINISHED)


def end_batch(batch_id: str, state: str, message: str | None, **fields: object) -> None:
    with write():
        _unfinished(batch_id).update(state=state, message=message, finished_at=timezone.now(), **fields)
