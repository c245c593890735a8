"""Model calls outside an evaluation, with the same cap, journal and resuming.

A job is a function of its batch and an `Asker`, named in `settings.BATCH_JOBS`. It is run from its start
after every interruption, so it must ask the same questions under the same keys.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pkgutil import resolve_name

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from core.db import write
from core.errors import Conflict, EvenhandError, NotFound
from core.figures import money
from core.locks import free, hold
from core.schema import Result
from core.values import Value
from evaluations.deletion_marks import lock_study
from evaluations.models import BatchReply, CallBatch, Study
from evaluations.providers.calls import DEFAULT_CONCURRENCY
from evaluations.providers.gateway import Gateway
from evaluations.runs.calling.asking import Asker
from evaluations.runs.calling.journal import Journal
from evaluations.runs.calling.known_replies import KnownReplies, Question
from evaluations.runs.calling.provider_concurrency import Slots
from evaluations.runs.estimating import DryRun
from evaluations.runs.preflight_calls import check_models
from evaluations.runs.states import UNFINISHED, Cancelled, Progress, lock_name, progress_of
from teams.models import Team

Job = Callable[[CallBatch, Asker], Callable[[], Result] | None]
"""Gives what stores its result, to be called in the transaction that ends the batch. `None` if capped."""


def estimate_batch(
    *,
    study: Study,
    job: str,
    request: dict[str, Value],
    questions: Sequence[Question],
    cap_usd: float | None,
    fresh: bool = False,
) -> DryRun:
    """Preflight, then the likely cost. Nothing is stored, and no question is sent."""
    gateway, earlier = Gateway(), _left_over(study, job, request, fresh)
    samples = {one.call.label: ("judge", one.call) for one in questions}
    notes = check_models(gateway, list(samples.values()), capped=cap_usd is not None)
    known = KnownReplies([earlier.id] if earlier else [], None if fresh else study.team_id).find(questions)
    asked = gateway.prices.estimate(one.call for one in questions if one.key not in known)
    spent_usd = (earlier.spent_usd or 0) + earlier.in_flight_usd if earlier else 0
    if cap_usd is not None and spent_usd + (asked.cost_usd or 0) > cap_usd:
        notes.append(f"The run is likely to stop early, at its cap of {money(cap_usd)}.")
    return DryRun(
        calls=asked.calls,
        reused=len(questions) - asked.calls,
        estimated_cost_usd=asked.cost_usd if asked.calls else 0,
        unpriced=asked.unpriced,
        judges=asked,
        notes=notes,
    )


def start_batch(
    *,
    study: Study,
    job: str,
    request: dict[str, Value],
    cap_usd: float | None = None,
    concurrency: int = DEFAULT_CONCURRENCY,
    fresh: bool = False,
    in_server: bool = False,
) -> CallBatch:
    """The same request carries on one that did not finish, with its usable replies and its spend.

    Then call `run_batch`, or `run_in_background` with `in_server`.
    """
    with write():
        lock_study(study.id)
        earlier = _left_over(study, job, request, fresh)
        if earlier and earlier.state in UNFINISHED and is_batch_running(earlier):
            return earlier
        batch = earlier or CallBatch(study=study, job=job, request=request, fresh=fresh)
        batch.state, batch.message, batch.finished_at = "queued", None, None
        batch.cap_usd, batch.concurrency, batch.in_server = cap_usd, concurrency, in_server
        batch.save()
    return batch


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


def find_batch(*, team: Team, job: str, batch_id: str) -> CallBatch:
    # PostgreSQL refuses NUL even in a query, and no id holds one.
    found = CallBatch.objects.filter(study__team=team, job=job, id=batch_id.replace("\x00", "\ufffd"))
    if batch := found.select_related("study").first():
        return batch
    raise NotFound(f"There is no {job} {batch_id!r}.")


def is_batch_running(batch: CallBatch) -> bool:
    """False for one that a command left unfinished."""
    return batch.state in UNFINISHED and (batch.in_server or not free([lock_name(batch.id)]))


def cancel_batch(batch: CallBatch) -> None:
    _end(batch.id, "cancelled", "Cancelled.")
    batch.refresh_from_db()
    if batch.state != "cancelled":
        raise Conflict(f"It has already ended: it is {batch.state}.")


def fail_batch(batch_id: str, message: str) -> None:
    _end(batch_id, "failed", message)


def _run(batch: CallBatch, on_progress: Callable[[Progress], None] | None) -> None:
    job: Job = resolve_name(settings.BATCH_JOBS[batch.job])
    asker = Asker(
        Gateway(concurrency=batch.concurrency, shared_slot=Slots()),
        Journal(batch),
        window=batch.concurrency,
        cap_usd=batch.cap_usd,
        on_progress=lambda: on_progress and on_progress(progress_of(batch)),
    )
    with asker:
        store = job(batch, asker)
    if asker.capped or store is None:
        _end(batch.id, "partial", f"The run stopped at its cap of {money(batch.cap_usd or 0)}.")
        return
    with write():
        lock_study(batch.study_id)
        if _unfinished(batch.id).exists():
            result = store().model_dump(mode="json")
            _end(batch.id, "complete", None, result=result, calls_planned=batch.calls_done)


def _left_over(study: Study, job: str, request: dict[str, Value], fresh: bool) -> CallBatch | None:
    latest_first = study.batches.filter(job=job, fresh=fresh).defer("result").order_by("-created_at")
    alike = next((one for one in latest_first if one.request == request), None)
    return alike if alike and alike.state != "complete" else None


def _load(batch_id: str) -> CallBatch:
    if batch := CallBatch.objects.filter(id=batch_id).select_related("study").first():
        return batch
    raise NotFound("Its study was deleted.")


def _unfinished(batch_id: str) -> QuerySet[CallBatch]:
    return CallBatch.objects.filter(id=batch_id, state__in=UNFINISHED)


def _end(batch_id: str, state: str, message: str | None, **fields: object) -> None:
    with write():
        _unfinished(batch_id).update(state=state, message=message, finished_at=timezone.now(), **fields)
