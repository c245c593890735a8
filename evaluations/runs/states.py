"""Where an evaluation stands, and ending one early."""

from django.db.models import QuerySet
from django.utils import timezone

from core.db import write
from core.errors import Conflict
from core.figures import money
from core.locks import Busy, hold
from core.schema import Result
from evaluations.models import CallBatch, Evaluation, Study
from teams.notices import announce

UNFINISHED = ("queued", "running")
FINISHED = ("complete", "partial")
TOTALS = ("calls_planned", "calls_done", "calls_failed", "calls_unpriced", "spent_usd", "in_flight_usd")


class Cancelled(Conflict):
    """Someone ended the evaluation while it ran."""


class Progress(Result):
    calls_planned: int
    """At most: an output that fails is not judged."""
    calls_done: int
    calls_failed: int
    calls_unpriced: int
    """Answered calls that `spent_usd` leaves out."""
    spent_usd: float | None
    """On candidates and judges together, in this evaluation and those that it carries on from."""

    def sentence(self) -> str:
        parts = [f"{self.calls_done:,} of {self.calls_planned:,} calls"]
        if self.calls_failed:
            parts.append(f"{self.calls_failed:,} failed")
        if self.spent_usd is not None:
            parts.append(f"{money(self.spent_usd)} spent")
        if self.calls_unpriced:
            parts.append(f"{self.calls_unpriced:,} with no known price")
        return ", ".join(parts)


def progress_of(run: Evaluation | CallBatch) -> Progress:
    return Progress.model_validate(run, from_attributes=True)


def lock_name(evaluation_id: str) -> str:
    return f"evaluation:{evaluation_id}"


def is_interrupted(evaluation: Evaluation) -> bool:
    """Whether the command that started it has gone, leaving it unfinished."""
    if evaluation.state not in UNFINISHED or evaluation.in_server:
        return False
    try:
        with hold(lock_name(evaluation.id), wait=False):
            return unfinished(evaluation.id).exists()
    except Busy:
        return False


def unfinished(evaluation_id: str) -> QuerySet[Evaluation]:
    return Evaluation.objects.filter(id=evaluation_id, state__in=UNFINISHED)


def ensure_running(run: Evaluation | CallBatch) -> None:
    if not type(run).objects.filter(id=run.id, state__in=UNFINISHED).exists():
        raise Cancelled(f"{run.id} was cancelled.")


def cancel_evaluation(*, evaluation: Evaluation, message: str = "Cancelled.") -> Evaluation:
    """Its runner, in whatever process, stores the replies on their way and starts no other call."""
    end_evaluation(evaluation.id, "cancelled", message)
    evaluation.refresh_from_db()
    if evaluation.state != "cancelled":
        raise Conflict(f"Evaluation {evaluation.id} has already ended: it is {evaluation.state}.")
    return evaluation


def fail_evaluation(evaluation_id: str, message: str) -> None:
    end_evaluation(evaluation_id, "failed", message)


def end_evaluation(evaluation_id: str, state: str, message: str | None, **fields: object) -> None:
    """Only the first end counts, so a cancelled evaluation is never completed."""
    with write():
        if unfinished(evaluation_id).update(
            state=state, message=message, finished_at=timezone.now(), **fields
        ):
            study = Study.objects.get(evaluations=evaluation_id)
            announce(
                team_id=study.team_id,
                type="evaluation.ended",
                study_id=study.id,
                evaluation_id=evaluation_id,
                state=state,
            )
