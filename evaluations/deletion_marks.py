"""Keeping readers and writers clear of what is being deleted.

Rows are only ever added, and each reader pins a version, so only a deletion can spoil a long read. A deletion
marks its subject before it removes any row or file. So a read is whole if, once it is over, there is no mark.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from django.db import DatabaseError

from core.db import batches, lock_row
from core.errors import Conflict
from evaluations.dataset import IDS_PER_QUERY
from evaluations.models import Evaluation, Study

T = TypeVar("T")

BEING_DELETED = "Being deleted"


class Deleted(Conflict):
    """It was there when the work began."""


def name_while_deleted(study_id: str) -> str:
    """This name is a study's mark. An evaluation's is the message `BEING_DELETED`."""
    return f"{BEING_DELETED} ({study_id})"


def require_standing(study_ids: Collection[str], evaluation_ids: Collection[str] = ()) -> None:
    for ids in batches(set(study_ids), IDS_PER_QUERY):
        found = Study.objects.filter(id__in=ids).values_list("id", "name")
        if sum(name != name_while_deleted(id) for id, name in found) < len(ids):
            raise Deleted("The study is being deleted, or has just been, so this could not be finished.")
    for ids in batches(set(evaluation_ids), IDS_PER_QUERY):
        if Evaluation.objects.filter(id__in=ids).exclude(message=BEING_DELETED).count() < len(ids):
            raise Deleted("An evaluation was deleted while it was being read. Try again.")


def lock_study(study_id: str) -> None:
    """Inside `write()`: no deletion of the study has begun, and none can until the transaction ends."""
    lock_row(Study, study_id)
    require_standing([study_id])


@contextmanager
def snapshot(study_ids: Collection[str], evaluation_ids: Collection[str] = ()) -> Iterator[None]:
    """What the block reads of these is whole, or it raises `Deleted`, in place of any fault that followed."""
    try:
        yield
    except DatabaseError:
        raise
    except Exception:
        require_standing(study_ids, evaluation_ids)
        raise
    require_standing(study_ids, evaluation_ids)


def in_snapshot(
    pieces: Iterable[T], study_ids: Collection[str], evaluation_ids: Collection[str] = ()
) -> Iterator[T]:
    """The same for a stream, which breaks off where it would have ended."""
    with snapshot(study_ids, evaluation_ids):
        yield from pieces
