"""DSSE envelopes signed with Ed25519, and public keys as JWKs (RFC 8037)."""

import base64
import hashlib
from collections.abc import Iterable, Iterator

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pydantic import Field
from pydantic_core import to_json

from core.errors import EvenhandError
from core.schema import Result

PAYLOAD_TYPE = "application/vnd.evenhand.record+json"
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


class Envelope(Result):
    payload_type: str = Field(alias="payloadType")
    payload: str
    signatures: list[Signature]


def public_jwk(key: Ed25519PrivateKey) -> Jwk:
    """Its `kid` is its thumbprint, by RFC 7638."""
    members = {"crv": "Ed25519", "kty": "OKP", "x": _base64url(key.public_key().public_bytes_raw())}
    return Jwk(kid=_base64url(hashlib.sha256(to_json(members)).digest()), **members)


def sealed_pieces(payload: Iterable[bytes], key: Ed25519PrivateKey) -> Iterator[bytes]:
    """The envelope. Ed25519 signs only what is in memory whole, so the payload is held once."""
    signed = bytearray()
    for piece in payload:
        signed += piece
    start = _preamble(PAYLOAD_TYPE, len(signed))
    signed[:0] = start
    signatures = [{"keyid": public_jwk(key).kid, "sig": base64.b64encode(key.sign(signed)).decode()}]
    yield b'{"payloadType":%b,"payload":"' % to_json(PAYLOAD_TYPE)
    for at in range(len(start), len(signed), _ENCODED_AT_ONCE):
        yield base64.b64encode(signed[at : at + _ENCODED_AT_ONCE])
    yield b'","signatures":%b}' % to_json(signatures)


def unseal(envelope: Envelope, keys: KeySet) -> tuple[bytes, str]:
    """The payload, and the id of the key that signed it."""
    matches = list(_matches(envelope, keys))
    if not matches:
        named = ", ".join(repr(one.keyid) for one in envelope.signatures)
        raise BadSignature(f"None of these keys is the record's ({named})." if named else "It is not signed.")
    for signature, key in matches:
        try:
            payload = _decode(envelope.payload)
            public = Ed25519PublicKey.from_public_bytes(_decode(key.x or ""))
            public.verify(_decode(signature.sig), _preamble(envelope.payload_type, len(payload)) + payload)
        except (InvalidSignature, ValueError):
            continue
        return payload, key.kid or signature.keyid
    raise BadSignature("The record was changed after it was signed, or another key signed it.")


def _matches(envelope: Envelope, keys: KeySet) -> Iterator[tuple[Signature, Jwk]]:
    for signature in envelope.signatures:
        for key in keys.keys:
            if (key.kty, key.crv) == ("OKP", "Ed25519") and signature.keyid in ("", key.kid):
                yield signature, key


def _preamble(payload_type: str, length: int) -> bytes:
    """What DSSE signs in front of the payload."""
    kind = payload_type.encode()
    return b"DSSEv1 %d %b %d " % (len(kind), kind, length)


def _base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def _decode(text: str) -> bytes:
    """DSSE allows either alphabet. A last character has spare bits, and a change in those is refused too."""
    length, step, parts = len(text.rstrip("=")), _ENCODED_AT_ONCE // 3 * 4, []
    for at in range(0, length, step):  # In pieces, as each step copies its text.
        bare = text[at : min(at + step, length)].replace("-", "+").replace("_", "/")
        padded = bare + "=" * (-len(bare) % 4)
        parts.append(base64.b64decode(padded, validate=True))
        if "=" in bare or base64.b64encode(base64.b64decode(padded[-4:])).decode() != padded[-4:]:
            raise ValueError("not canonical base64")
    return b"".join(parts)
