"""Estimating, starting and cancelling model calls outside an evaluation, with the same cap and resuming."""

from collections.abc import Sequence

from pydantic import Field

from core import limits
from core.db import write
from core.errors import Conflict, NotFound
from core.locks import free
from core.schema import Options, Result
from core.values import storable
from evaluations.deletion_marks import lock_study
from evaluations.models import CallBatch, Study
from evaluations.providers.calls import DEFAULT_CONCURRENCY
from evaluations.providers.gateway import Gateway
from evaluations.runs.background import run_in_background
from evaluations.runs.batch_running import end_batch
from evaluations.runs.calling.known_replies import KnownReplies, Question
from evaluations.runs.estimating import DryRun, cap_notes
from evaluations.runs.preflight_calls import check_models
from evaluations.runs.states import UNFINISHED, lock_name
from teams.models import Team


class Spending(Options):
    max_spend_usd: float | None = Field(None, ge=0)
    """No call starts that could take the run past this cost."""
    concurrency: int = Field(DEFAULT_CONCURRENCY, ge=1, le=limits.CONCURRENCY)


def estimate_batch(
    study: Study,
    job: str,
    task: Result,
    spending: Spending,
    questions: Sequence[Question],
    *,
    fresh: bool = False,
) -> DryRun:
    """Preflight, then the likely cost. Nothing is stored, and no question is sent."""
    gateway, earlier, cap_usd = Gateway(), _left_over(study, job, task, fresh), spending.max_spend_usd
    samples = {one.call.label: ("judge", one.call) for one in questions}
    notes = check_models(gateway, list(samples.values()), capped=cap_usd is not None)
    known = KnownReplies([earlier.id] if earlier else [], None if fresh else study.team_id).find(questions)
    asked = gateway.prices.estimate(one.call for one in questions if one.key not in known)
    return DryRun(
        calls=asked.calls,
        reused=len(questions) - asked.calls,
        estimated_cost_usd=asked.cost_usd if asked.calls else 0,
        unpriced=asked.unpriced,
        judges=asked,
        notes=notes + cap_notes(cap_usd, earlier, asked.cost_usd or 0),
    )


def start_batch(
    study: Study, job: str, task: Result, spending: Spending, *, in_server: bool, fresh: bool = False
) -> CallBatch:
    """The same task carries on one that did not finish, with its usable replies and its spend.

    It follows `estimate_batch`, which refuses what cannot work. Unless `in_server`, call `run_batch` next.
    """
    with write():
        lock_study(study.id)
        batch = _left_over(study, job, task, fresh)
        if not (batch and is_batch_running(batch)):
            batch = batch or CallBatch(study=study, job=job, request=task.model_dump(), fresh=fresh)
            batch.state, batch.message, batch.finished_at = "queued", None, None
            batch.cap_usd, batch.concurrency = spending.max_spend_usd, spending.concurrency
            batch.in_server = in_server
            batch.save()
    if in_server:
        run_in_background(batch.id)
    return batch


def find_batch(*, team: Team, job: str, batch_id: str) -> CallBatch:
    found = CallBatch.objects.filter(study__team=team, job=job, id=storable(batch_id))
    if batch := found.select_related("study").first():
        return batch
    raise NotFound(f"There is no {job} {batch_id!r}.")


def is_batch_running(batch: CallBatch) -> bool:
    """False for one that a command left unfinished."""
    return batch.state in UNFINISHED and (batch.in_server or not free([lock_name(batch.id)]))


def cancel_batch(batch: CallBatch) -> None:
    end_batch(batch.id, "cancelled", "Cancelled.")
    batch.refresh_from_db()
    if batch.state != "cancelled":
        raise Conflict(f"It has already ended: it is {batch.state}.")


def _left_over(study: Study, job: str, task: Result, fresh: bool) -> CallBatch | None:
    latest_first = study.batches.filter(job=job, fresh=fresh).defer("result").order_by("-created_at")
    alike = next((one for one in latest_first if one.request == task.model_dump()), None)
    return alike if alike and alike.state != "complete" else None
