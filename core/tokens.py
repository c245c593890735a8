"""Tokens for links: an id, and 128 bits of HMAC under the server's secret."""

import base64
import hmac
from functools import lru_cache

from django.conf import settings

_MAC_CHARACTERS = 26
_MAC_BYTES = 17


def keyed_digest(purpose: str, message: str) -> bytes:
    """32 bytes that only this server can work out. One purpose's digests are useless for another."""
    return _digest(settings.SECRET_KEY, purpose, message)


def make_token(purpose: str, id: str) -> str:
    return id + _mac(settings.SECRET_KEY, purpose, id)


def _digest(secret: str, purpose: str, message: str) -> bytes:
    text = f"{purpose}\x00{message}".encode(errors="surrogatepass")
    # `hmac.digest` lets go of the interpreter, and on a busy server it is slow to get it back.
    return hmac.new(secret.encode(), text, "sha256").digest()


@lru_cache(maxsize=1024)  # One vote checks its link four times.
def _mac(secret: str, purpose: str, id: str) -> str:
    # Letters and digits only: mail and chat programs drop a link's final hyphen or underscore.
    return base64.b32encode(_digest(secret, purpose, id)[:_MAC_BYTES]).decode()[:_MAC_CHARACTERS].lower()


def read_token(purpose: str, token: str) -> str | None:
    """The id that `token` was made from, or `None` if this server did not make it."""
    id = token[:-_MAC_CHARACTERS]
    return id if id and token.isascii() and hmac.compare_digest(token, make_token(purpose, id)) else None
