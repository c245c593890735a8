"""What some bytes are, by their content alone. A name or a declared type counts for nothing."""

import hashlib
import re

from core import limits
from core.media import Media
from evaluations.readers.problems import Fault, OverLimit

_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/webp": rb"RIFF....WEBP",
    "image/gif": rb"GIF8[79]a",
    "audio/wav": rb"RIFF....WAVE",
    "audio/flac": rb"fLaC",
    "audio/ogg": rb"OggS",
    "audio/mpeg": rb"ID3|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]",
}


def identify(data: bytes) -> Media:
    """Raises a `Fault` unless the bytes are a whole image or recording of an allowed type and size."""
    if len(data) > limits.MEDIA_BYTES:
        raise OverLimit(f"is over the limit of {limits.MEDIA_BYTES // limits.MIB} MiB for media")
    type = next((type for type, start in _SIGNATURES.items() if re.match(start, data, re.S)), None)
    if type is None:
        raise Fault(
            "is not a PNG, JPEG, WebP or GIF image, nor WAV, MP3, FLAC or Ogg audio. Convert it to one"
        )
    media = Media(hashlib.sha256(data).hexdigest(), type)
    if media.kind == "image":
        from evaluations.media.images import check_image

        check_image(data)
    else:
        from evaluations.media.sounds import check_sound

        check_sound(data)
    return media
