"""Speech to text, as OpenAI and its compatibles offer it."""

import math
from typing import Any

from core.values import dig
from evaluations.providers.calls import Call, Reply, Tokens, Unfit
from evaluations.providers.protocol import Post, Server, amount_at, bearer, count_at, start_post, text_at

EXTENSIONS = {
    "audio/wav": "wav",
    "audio/x-wav": "wav",
    "audio/mpeg": "mp3",
    "audio/mp4": "m4a",
    "audio/x-m4a": "m4a",
    "audio/ogg": "ogg",
    "audio/flac": "flac",
    "audio/webm": "webm",
}
_PLACES = {"language": "language", "temperature": "temperature"}


def write(server: Server, call: Call) -> Post:
    if len(call.media) != 1 or call.media[0].mime_type not in EXTENSIONS:
        raise Unfit("speech to text takes one WAV, MP3, M4A, Ogg, FLAC or WebM recording per case")
    if call.system or call.messages:
        raise Unfit("a system prompt or conversation would not reach a speech model")
    audio = call.media[0]
    post = start_post(call, _PLACES, set(), path="/audio/transcriptions", headers=bearer(server))
    post.body |= {"model": call.model} | ({"prompt": call.text} if call.text.strip() else {})
    # The server goes by the extension. The real name might give the words away.
    post.file = (f"audio.{EXTENSIONS[audio.mime_type]}", audio.data, audio.mime_type)
    return post


def read(document: Any) -> Reply:
    usage = dig(document, "usage")
    tokens = Tokens(
        input=count_at(usage, "input_tokens"),
        output=count_at(usage, "output_tokens"),
        audio=count_at(usage, "input_token_details", "audio_tokens"),
        seconds=math.ceil(amount_at(usage, "seconds") or 0) or None,
    )
    if (text := text_at(document, "text")) is None:
        return Reply(error="The reply holds no transcript.", cause="no_answer", tokens=tokens)
    return Reply(text=text, tokens=tokens)
