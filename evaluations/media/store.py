"""A study's media in the file storage: each original under its hash, and beside it a blind copy."""

import tempfile
from contextlib import AbstractContextManager, suppress
from typing import IO

from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage

from core.errors import BadInput, NotFound, Problem
from core.locks import hold
from core.media import Media, media_in
from core.values import Value
from evaluations.media.file_types import identify
from evaluations.providers.calls import MediaPart
from evaluations.readers.problems import Problems
from evaluations.readers.rows import Batch

BLIND_TYPES = {"image": "image/webp", "audio": "audio/wav"}


def store_media(*, study_id: str, data: bytes, name: str = "file") -> Media:
    """Check and keep an image or a recording. `name` is for messages only."""
    with Problems(name).at():
        media = identify(data)
    _save(study_id, media, data)
    return media


def store_batch_media(*, study_id: str, batch: Batch) -> None:
    """Keep the media that came with a batch, once sure that the study has all else that its rows name."""
    check_cited_media(study_id=study_id, batch=batch)
    for media, read in batch.media.items():
        _save(study_id, media, read())


def check_cited_media(*, study_id: str, batch: Batch) -> None:
    cause = "names media that this study does not hold. Upload it to this study first"
    if missing := [
        Problem(cause, batch.name, *place)
        for media, place in batch.cited_media.items()
        if media not in batch.media and not default_storage.exists(_path(study_id, media))
    ]:
        raise BadInput(missing)


def open_media(study_id: str, media: Media, *, blind: bool = False) -> tuple["File[bytes]", str]:
    """The file and its type. A blind copy has no metadata, and one container for each kind."""
    path = _path(study_id, media)
    if not default_storage.exists(path):
        raise NotFound("This study holds no such image or recording.")
    if not blind:
        return default_storage.open(path), media.type
    copy = f"{path}.blind"
    if not _is_whole(copy):
        with _writing(study_id, media):
            if not _is_whole(copy):
                _make_blind(path, copy, media.kind)
    return default_storage.open(copy), BLIND_TYPES[media.kind]


def load_media(study_id: str, value: Value, *, blind: bool = False) -> tuple[MediaPart, ...]:
    """Every image and recording in a value, in order, for a call to a model. Judges get them `blind`."""
    parts = []
    for media in media_in(value):
        file, type = open_media(study_id, media, blind=blind)
        with file:
            parts.append(MediaPart(type, file.read()))
    return tuple(parts)


def delete_study_media(*, study_id: str) -> None:
    """Call it after the study's rows are gone, so that no row names a missing file."""
    folder = _folder(study_id)
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(folder)[1]:
            default_storage.delete(f"{folder}/{name}")
        default_storage.delete(folder)


def _folder(study_id: str) -> str:
    return f"studies/{study_id}"


def _path(study_id: str, media: Media) -> str:
    return f"{_folder(study_id)}/{media.name}"


def _writing(study_id: str, media: Media) -> AbstractContextManager[None]:
    # Sixteen locks a study: a lock for each file would leave as many lock files.
    return hold(f"media:{study_id}:{media.digest[0]}")


def _save(study_id: str, media: Media, data: bytes) -> None:
    path = _path(study_id, media)
    with _writing(study_id, media):
        # A crash can leave part of a file under its final name.
        if not default_storage.exists(path) or default_storage.size(path) != len(data):
            _replace(path, ContentFile(data))


def _replace(path: str, content: "File[bytes]") -> None:
    default_storage.delete(path)
    default_storage.save(path, content)


def _is_whole(copy: str) -> bool:
    """WebP and WAV are both RIFF files, which begin by stating their length."""
    try:
        with default_storage.open(copy) as file:
            return bool(int.from_bytes(file.read(8)[4:], "little") + 8 == file.size)
    except FileNotFoundError:
        return False


def _make_blind(path: str, copy: str, kind: str) -> None:
    with default_storage.open(path) as source, tempfile.TemporaryFile() as target:
        _write_blind(kind, source, target)
        target.flush()
        _replace(copy, File(target))


def _write_blind(kind: str, source: IO[bytes], target: IO[bytes]) -> None:
    if kind == "image":
        from evaluations.media.images import write_blind_image

        write_blind_image(source, target)
    else:
        from evaluations.media.sounds import write_blind_sound

        write_blind_sound(source, target)
