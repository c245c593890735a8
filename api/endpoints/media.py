"""Images and audio belong to one study. Upload one, then put the value that comes back in a row."""

from django.http import HttpResponseBase
from pydantic import Field

from api.endpoint import Call, get, post
from api.lookups import TeamStudy
from api.uploads import File, Upload
from core import limits
from core.media import SUFFIXES
from core.schema import Input, Result
from core.values import Value
from evaluations.media.serving import find_media, media_response
from evaluations.media.store import open_media, store_media
from evaluations.versioning.staging import hold_dataset

ORDER = 25


class MediaFile(Upload):
    file: File = Field(description="A PNG, JPEG, WebP or GIF image, or WAV, MP3, FLAC or Ogg audio.")


class MediaQuery(Input):
    content: bool = False
    """True gives the bytes, as they were handed in."""


class StoredMedia(Result):
    value: dict[str, Value]
    """Use it as an `input`, `reference` or `output` of this study, or anywhere inside one."""
    name: str
    size_bytes: int


@post("studies/{study_id}/media", status=201, repeatable=True)
def upload_media(study: TeamStudy, body: MediaFile) -> StoredMedia:
    """Upload an image or a recording.

    Its type is told from its content, and its file name is not kept. The same bytes again change nothing.
    """
    data = body.file.stream.read(limits.MEDIA_BYTES + 1)
    with hold_dataset(study):
        media = store_media(study_id=study.id, data=data, name=body.file.name)
    return StoredMedia(value=media.value(), name=media.name, size_bytes=len(data))


@get("studies/{study_id}/media/{media_name}", media_types=tuple(SUFFIXES))
def get_media(
    call: Call, study: TeamStudy, media_name: str, query: MediaQuery
) -> StoredMedia | HttpResponseBase:
    """Get an image or a recording.

    `media_name` is a value's `$media` with its type's suffix, such as `.png`.
    """
    media = find_media(media_name)
    if query.content:
        return media_response(call.request, study.id, media)
    file, _ = open_media(study.id, media)
    with file:
        return StoredMedia(value=media.value(), name=media.name, size_bytes=file.size)
