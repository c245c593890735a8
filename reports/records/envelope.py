"""DSSE envelopes signed with Ed25519, and public keys as JWKs (RFC 8037)."""

import base64
import hashlib
import io
import json
import mmap
import shutil
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import partial
from tempfile import SpooledTemporaryFile, TemporaryFile
from typing import IO, NamedTuple, TypeVar

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pydantic import Field
from pydantic_core import to_json

from core import limits
from core.errors import EvenhandError
from core.schema import Result
from evaluations.readers.json_text import JsonStream
from evaluations.readers.rows import Source
from reports.saved_json import parse_json, reading

T = TypeVar("T")

PAYLOAD_TYPE = "application/vnd.evenhand.record+json"
_WHAT = "a signed record, as its page offers"
_IN_MEMORY_BYTES = 8 * limits.MIB
_PAGES_KEPT_SECONDS = 0.02
_ENCODED_AT_ONCE = 3 * 64 * 1024  # Base 64 pads all but a multiple of three.


class BadSignature(EvenhandError):
    """No key in the set vouches for the envelope as it is."""


class Jwk(Result):
    """A key set may also hold other kinds of key, which lack some of these fields."""

    kty: str
    crv: str | None = None
    x: str | None = None
    kid: str | None = None
    use: str = "sig"
    alg: str = "EdDSA"


class KeySet(Result):
    keys: list[Jwk]


class Signature(Result):
    keyid: str = ""
    sig: str


class _Envelope(Result):
    payload_type: str = Field(alias="payloadType")
    payload: str
    signatures: list[Signature]


class Unsealed(NamedTuple):
    payload_type: str
    payload: IO[bytes]
    key_id: str
    """Of the key that signed it."""


def public_jwk(key: Ed25519PrivateKey) -> Jwk:
    """Its `kid` is its thumbprint, by RFC 7638."""
    members = {"crv": "Ed25519", "kty": "OKP", "x": _base64url(key.public_key().public_bytes_raw())}
    return Jwk(kid=_base64url(hashlib.sha256(to_json(members)).digest()), **members)


def sealed_pieces(payload: Iterable[bytes], key: Ed25519PrivateKey) -> Iterator[bytes]:
    with SpooledTemporaryFile(_IN_MEMORY_BYTES) as file:
        for piece in payload:
            file.write(piece)
        signature = base64.b64encode(_on_signed(key.sign, PAYLOAD_TYPE, file)).decode()
        yield b'{"payloadType":%b,"payload":"' % to_json(PAYLOAD_TYPE)
        file.seek(0)
        while piece := file.read(_ENCODED_AT_ONCE):
            yield base64.b64encode(piece)
    yield b'","signatures":%b}' % to_json([{"keyid": public_jwk(key).kid, "sig": signature}])


@contextmanager
def unsealed(source: Source, keys: KeySet) -> Iterator[Unsealed]:
    """Raises `BadSignature` unless one of the keys signed the envelope in this file."""
    with SpooledTemporaryFile(_IN_MEMORY_BYTES) as payload:
        envelope, decoded = _read(source, payload)
        matches = list(_matches(envelope, keys))
        if not matches:
            named = ", ".join(repr(one.keyid) for one in envelope.signatures)
            raise BadSignature(
                f"None of these keys is the record's ({named})." if named else "It is not signed."
            )
        key_id = _on_signed(partial(_signer, matches), envelope.payload_type, payload) if decoded else None
        if key_id is None:
            raise BadSignature("The record was changed after it was signed, or another key signed it.")
        yield Unsealed(envelope.payload_type, payload, key_id)


def _read(source: Source, payload: IO[bytes]) -> tuple[_Envelope, bool]:
    """The payload goes to that file in place of the envelope. With it comes whether it was base 64."""
    members, decoded = {}, False
    with reading(source, _WHAT) as chunks:
        stream = JsonStream(chunks, limits.DOCUMENT_BYTES)
        is_object = stream.take("{")
        for _ in stream.members("}") if is_object else ():
            name = stream.key()
            if name == "payload" and stream.take('"'):
                members[name], decoded = '""', _decode_to(payload, stream.string_pieces())
            else:
                members[name] = stream.value_text()
        inside = ",".join(f"{json.dumps(name)}:{text}" for name, text in members.items())
        text = f"{{{inside}}}" if is_object else stream.value_text()
        stream.expect_end()
    return parse_json(_Envelope, text, file=source.name, what=_WHAT), decoded


def _decode_to(file: IO[bytes], pieces: Iterator[str]) -> bool:
    file.seek(0)
    file.truncate()
    rest = ""
    try:
        for piece in pieces:
            rest += piece
            end = max(len(rest) - 8, 0) // 4 * 4  # What may be padding waits.
            if "=" in rest[:end]:
                raise ValueError("padding before the end")
            file.write(_decode(rest[:end]))
            rest = rest[end:]
        file.write(_decode(rest))
    except ValueError:
        for _ in pieces:
            pass
        return False
    return True


def _signer(matches: Iterable[tuple[Signature, Jwk]], signed: memoryview) -> str | None:
    for signature, key in matches:
        with suppress(InvalidSignature, ValueError):
            Ed25519PublicKey.from_public_bytes(_decode(key.x or "")).verify(_decode(signature.sig), signed)
            return key.kid or signature.keyid
    return None


def _matches(envelope: _Envelope, keys: KeySet) -> Iterator[tuple[Signature, Jwk]]:
    for signature in envelope.signatures:
        for key in keys.keys:
            if (key.kty, key.crv) == ("OKP", "Ed25519") and signature.keyid in ("", key.kid):
                yield signature, key


def _on_signed(act: Callable[[memoryview], T], payload_type: str, payload: IO[bytes]) -> T:
    """Call `act` with what DSSE signs. Ed25519 takes it only in one piece, so that piece is a mapped file."""
    kind = payload_type.encode()
    with TemporaryFile() as file:
        file.write(b"DSSEv1 %d %b %d " % (len(kind), kind, payload.seek(0, io.SEEK_END)))
        payload.seek(0)
        shutil.copyfileobj(payload, file)
        file.flush()
        with (
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped,
            memoryview(mapped) as signed,
            ThreadPoolExecutor(1) as pool,
        ):
            acting = pool.submit(act, signed)
            while not wait([acting], _PAGES_KEPT_SECONDS).done:
                mapped.madvise(mmap.MADV_DONTNEED)  # Hands back the pages that it has read so far.
            return acting.result()


def _base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def _decode(text: str) -> bytes:
    """DSSE allows either alphabet. A last character has spare bits, and a change in those is refused too."""
    bare = text.rstrip("=").replace("-", "+").replace("_", "/")
    padded = bare + "=" * (-len(bare) % 4)
    if "=" in bare or base64.b64encode(base64.b64decode(padded[-4:])).decode() != padded[-4:]:
        raise ValueError("not canonical base64")
    return base64.b64decode(padded, validate=True)
