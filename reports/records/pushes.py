"""Storing reports that were made elsewhere, and reading them back."""

from collections.abc import Callable

from django.db.models import QuerySet
from django.urls import reverse

from core.db import write
from core.errors import NotFound
from core.site import absolute_url
from evaluations.deletion_marks import lock_study
from evaluations.models import Study
from evaluations.studies import ensure_study
from reports.models import Push
from reports.records.excerpts import excerpt_of, pack, unpack, unpack_whole
from reports.records.format import FrozenReport
from teams.audit import Actor, log_event
from teams.models import Team


def store_push(
    *,
    team: Team,
    report: FrozenReport,
    actor: Actor,
    study_name: str | None = None,
    when_stored: Callable[[Push], None] | None = None,
) -> Push:
    """`report` must come from `recomputing.recompute`. The study's own cases and votes are not touched.

    `when_stored` is called in the transaction that stores the push.
    """
    study = ensure_study(team=team, name=study_name or report.study.name)
    report.study.id, report.study.name = study.id, study.name
    push = Push(
        study=study,
        by=actor.name,
        receipts=report.receipts,
        headline=report.headline.replace("\x00", "\ufffd"),
        excerpt=pack([excerpt_of(report).to_json()]),
        report=pack(report.json_pieces(report.cases)),
    )
    with write():
        lock_study(study.id)
        push.save()
        log_event(
            team_id=team.id,
            actor=actor,
            action="report.pushed",
            study_id=study.id,
            push_id=push.id,
            receipts=push.receipts,
        )
        if when_stored:
            when_stored(push)
    return push


def study_pushes(study: Study) -> QuerySet[Push]:
    """Newest first, without their contents."""
    return study.pushes.defer("excerpt", "report").order_by("-created_at", "id")


def find_push(study: Study, push_id: str) -> Push:
    push = study_pushes(study).filter(id=push_id).first()
    if push is None:
        raise NotFound(f"This study has no pushed report {push_id!r}.")
    return push


def push_url(push: Push) -> str:
    return absolute_url(reverse("workspace:push", args=[push.study_id, push.id]))


def standing_push(study: Study) -> Push | None:
    """The push that stands for the study: its latest, so long as it has no data of its own."""
    if study.dataset_version or study.rounds.filter(staging=False).exists():
        return None
    return study_pushes(study).first()


def pushed_report(push: Push, *, whole: bool) -> FrozenReport:
    return unpack_whole(push.report) if whole else unpack(FrozenReport, push.excerpt)


def standing_report(study: Study, *, evidence: bool) -> FrozenReport | None:
    """The report of a study that has only pushes. Without `evidence` it has no cases and no single votes."""
    push = standing_push(study)
    if push is None:
        return None
    report = pushed_report(push, whole=evidence)
    if not evidence:
        report.cases = []
        report.reviews = [review.without_evidence() for review in report.reviews]
        report.judges = [judge.model_copy(update={"disputes": []}) for judge in report.judges]
    return report
