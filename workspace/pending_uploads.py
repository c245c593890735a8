"""Files that wait to be imported. They are in the file storage, so any server can take the next request."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.utils import timezone

from core import limits
from core.db import write
from core.errors import NotFound, Problem, TooLarge
from evaluations.deletion_marks import lock_study
from evaluations.models import Study
from evaluations.readers.rows import Source
from teams.models import Member
from workspace.models import Upload

FOLDER = "uploads"
_GONE = "This file is no longer waiting: it was imported or discarded, or it waited too long."


def keep_upload(
    *,
    member: Member,
    study: Study | None,
    file: "UploadedFile[bytes]",
    others: Sequence["UploadedFile[bytes]"] = (),
) -> Upload:
    files = [file, *others]
    name, *other_names = (one.name or "file" for one in files)
    if sum(one.size or 0 for one in files) > limits.FILE_BYTES:
        cause = f"is larger than the limit of {limits.FILE_BYTES // limits.MIB:,} MiB"
        raise TooLarge(Problem(cause, "The upload" if others else name))
    # The row comes first, as a sweep takes a file without one for abandoned.
    with write():
        if study:
            lock_study(study.id)
        upload = Upload.objects.create(member=member, study=study, name=name, other_names=other_names)
    for place, one in zip(_places(upload), files, strict=True):
        default_storage.save(place, one)
    return upload


def _places(upload: Upload) -> list[str]:
    first = f"{FOLDER}/{upload.id}"
    return [first, *(f"{first}.{number}" for number in range(1, len(upload.names)))]


def find_upload(*, member: Member, upload_id: str) -> Upload:
    """Only its sender sees a file: it may hold columns that the team is not meant to get."""
    upload = _waiting().select_related("study").filter(member=member, id=upload_id).first()
    if upload is None:
        raise NotFound(_GONE)
    return upload


@contextmanager
def open_upload(upload: Upload) -> Iterator[list[Source]]:
    with ExitStack() as opened:
        try:
            files = [opened.enter_context(default_storage.open(place)) for place in _places(upload)]
        except FileNotFoundError:
            raise NotFound(_GONE) from None
        yield [Source(name, file) for name, file in zip(upload.names, files, strict=True)]


def discard_upload(upload: Upload) -> None:
    with write():
        Upload.objects.filter(id=upload.id).delete()
    for place in _places(upload):
        default_storage.delete(place)


def sweep_uploads() -> None:
    """Remove each file that has waited too long, or whose study or sender has gone."""
    names: list[str] = []
    with suppress(FileNotFoundError):  # Nothing was ever uploaded.
        names = default_storage.listdir(FOLDER)[1]
    with write():
        Upload.objects.exclude(id__in=_waiting().values("id")).delete()
    waiting = set(Upload.objects.values_list("id", flat=True))
    for name in names:
        if name.partition(".")[0] not in waiting:
            default_storage.delete(f"{FOLDER}/{name}")


def _waiting() -> QuerySet[Upload]:
    return Upload.objects.filter(created_at__gt=timezone.now() - timedelta(hours=limits.UPLOAD_HOURS))
