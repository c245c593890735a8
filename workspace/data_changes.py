"""A study's imports and removals: listing them, removing data, and undoing the latest."""

from collections.abc import Collection
from datetime import datetime

from django.db.models import QuerySet

from core.errors import Conflict, Forbidden, NotFound
from evaluations.models import DataChange, Study
from evaluations.versioning.changes import Changes
from evaluations.versioning.removing import remove_rows, take_back
from evaluations.versioning.staging import hold_dataset
from teams.audit import Actor, log_event


class ChangeSummary(Changes):
    id: str
    file: str | None
    """None for a removal."""
    dataset_version: int
    """The study's, once it was made."""
    made_at: datetime
    undone_at: datetime | None

    @classmethod
    def of(cls, change: DataChange) -> "ChangeSummary":
        own = cls.model_fields.keys() - Changes.model_fields.keys()
        return cls(**change.counts, **{name: getattr(change, name) for name in own})


def study_changes(study: Study) -> QuerySet[DataChange]:
    """Oldest first."""
    return study.changes.order_by("dataset_version", "made_at")


def latest_change(study: Study) -> DataChange | None:
    """The one that can be undone."""
    return study_changes(study).filter(undone_at=None).last()


def earlier_roles(study: Study | None) -> dict[str, str]:
    """What each header of the study's files was last used as."""
    if study is None:
        return {}
    used = study_changes(study).filter(undone_at=None).values_list("roles", flat=True)
    return {header: role for roles in used for header, role in roles.items()}


def remove_data(
    *, study: Study, cases: Collection[str] = (), candidates: Collection[str] = (), actor: Actor
) -> ChangeSummary:
    with hold_dataset(study):
        remove_rows(study=study, cases=cases, candidates=candidates)
        log_change(study, actor, "data.removed")
        return ChangeSummary.of(study.changes.get(dataset_version=study.dataset_version))


def undo_change(*, study: Study, change_id: str, actor: Actor, may_delete: bool = True) -> ChangeSummary:
    """Votes that came with it are deleted. Undoing the same change again does nothing."""
    with hold_dataset(study):
        change = study.changes.filter(id=change_id).first()
        if change is None:
            raise NotFound(f"This study has no change {change_id!r}.")
        if change.undone_at is None:
            if change != latest_change(study):
                raise Conflict("The study's data has changed since. Undo the later changes first.")
            if change.round_id:
                _withdraw_votes(change, actor, may_delete)
            take_back(change)
            log_change(study, actor, "data.undone")
    return ChangeSummary.of(change)


def check_unchanged(study: Study, seen_version: int | None) -> None:
    if seen_version not in (None, study.dataset_version):
        raise Conflict("The study's data has changed, and nothing was imported. Check the new counts.")


def log_change(study: Study, actor: Actor, action: str) -> None:
    about = {"study_id": study.id, "dataset_version": study.dataset_version}
    log_event(team_id=study.team_id, actor=actor, action=action, **about)  # type: ignore[arg-type]


def _withdraw_votes(change: DataChange, actor: Actor, may_delete: bool) -> None:
    from reviews.imported import withdraw_votes

    if not may_delete:
        raise Forbidden("Undoing this import deletes its votes, which needs a key that may delete.")
    if change.study.decisions.filter(at__gt=change.made_at).exists():
        raise Conflict("A decision rests on this file's votes, so they can go only with the study.")
    for round in change.study.rounds.filter(id=str(change.round_id)):
        withdraw_votes(round, actor)
