"""Deleting an evaluation or a study.

One transaction empties it for every reader and logs the event. Its rows then go in short transactions, so
that votes elsewhere get their turn. After a crash it is still listed, empty, and deleting it again finishes.
"""

from collections.abc import Iterable
from typing import Any

from django.db import OperationalError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from core.db import execute, lock_row, on_sqlite, write
from core.errors import Conflict
from core.locks import hold
from core.outages import DiskFull, outage_behind
from evaluations.dataset import IDS_PER_QUERY
from evaluations.deletion_marks import BEING_DELETED, name_while_deleted
from evaluations.media.store import delete_study_media
from evaluations.models import Evaluation, Study
from evaluations.runs.states import UNFINISHED, lock_name
from evaluations.versioning.staging import hold_dataset
from reviews.models import Link
from teams.audit import Actor, log_event
from workspace.deletion.graph import belongings, rows_of
from workspace.deletion.losses import Losses, losses_of, refusal_of
from workspace.deletion.reserve import spend_reserve_if_full
from workspace.deletion.scrubbing import scrub
from workspace.pending_uploads import sweep_uploads

# Whatever these apps hold can be read without its evaluation's figures or its study's dataset.
_APPS_EMPTIED_FIRST = ("reports", "approvals")


def delete_evaluation(*, evaluation: Evaluation, actor: Actor) -> Losses:
    """Its study keeps every case and output, those that this evaluation made too."""
    spend_reserve_if_full()
    losses, study = losses_of(evaluation), evaluation.study
    with write():
        lock_row(Study, study.id)
        if refusal := refusal_of(evaluation):
            raise Conflict(refusal)
        _withdraw(evaluation, Evaluation.objects.filter(id=evaluation.id))
        ids = {"study_id": study.id, "evaluation_id": evaluation.id}
        log_event(team_id=study.team_id, actor=actor, action="evaluation.deleted", **ids)
    # A runner stores the replies that are on their way before it lets go.
    with hold(lock_name(evaluation.id)):
        _remove(evaluation)
    transaction.on_commit(lambda: scrub(even_if_large=False))
    return losses


def delete_study(*, study: Study, actor: Actor) -> Losses:
    spend_reserve_if_full()
    losses = losses_of(study)
    _stop_runners(study)
    with hold_dataset(study, to_delete=True):
        with write():
            lock_row(Study, study.id)
            _withdraw(study, study.evaluations.all())
            study.rounds.update(staging=True, closed_at=timezone.now(), closed_as="early")
            study.taught_judges.all().delete()
            name = name_while_deleted(study.id)
            Study.objects.filter(id=study.id).update(name=name, dataset_version=0, staging=True)
            log_event(team_id=study.team_id, actor=actor, action="study.deleted", study_id=study.id)
        # Links go before the rest, so that a reviewer never opens a round that is half gone.
        of_links = {Link, *belongings(Link)}
        _delete(rows for model, rows in rows_of(study).items() if model in of_links)
        delete_study_media(study_id=study.id)
        _remove(study)
    sweep_uploads()
    transaction.on_commit(lambda: scrub(even_if_large=True))
    return losses


def _stop_runners(study: Study) -> None:
    """Before the dataset's lock is taken, which a runner needs in order to end."""
    ids: list[str] = []
    with write():
        for runs in (study.evaluations, study.batches):
            running = runs.filter(state__in=UNFINISHED)
            ids += running.values_list("id", flat=True)
            running.update(state="cancelled", message=BEING_DELETED, finished_at=timezone.now())
    for run_id in ids:
        with hold(lock_name(run_id)):
            pass


def _withdraw(subject: Study | Evaluation, evaluations: QuerySet[Evaluation]) -> None:
    evaluations.update(state="cancelled", message=BEING_DELETED, result=None, caveats=[])
    _delete(rows for model, rows in rows_of(subject).items() if model._meta.app_label in _APPS_EMPTIED_FIRST)


def _remove(subject: Study | Evaluation) -> None:
    _delete(rows_of(subject).values())
    with write():
        # Django's own cascade takes whatever was added meanwhile.
        type(subject).objects.filter(id=subject.id).delete()


def _delete(tables: Iterable[QuerySet[Any]]) -> None:
    for rows in tables:
        meta, size = rows.model._meta, IDS_PER_QUERY
        while keys := list(rows.order_by().values_list("pk", flat=True)[:size]):
            marks = ", ".join(["%s"] * len(keys))
            try:
                with write():
                    execute(f'DELETE FROM {meta.db_table} WHERE "{meta.pk.column}" IN ({marks})', keys)
            except OperationalError as error:
                if not (on_sqlite() and size > 1 and isinstance(outage_behind(error), DiskFull)):
                    raise
                # The log has to hold every page that a step clears.
                execute("PRAGMA wal_checkpoint(RESTART)")
                size //= 2
