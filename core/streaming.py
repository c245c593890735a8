"""Long answers, written a piece at a time so that they are never whole in memory."""

from collections.abc import Iterable, Iterator

from pydantic_core import to_json

CHUNK_BYTES = 256 * 1024
BETWEEN_ITEMS = b",\n"


def gathered(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, in chunks that are worth a write each. Only the last is short."""
    chunk = bytearray()
    for piece in pieces:
        chunk += piece
        if len(chunk) >= CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)


def json_with_lists(head: bytes, **lists: Iterable[Iterable[bytes]]) -> Iterator[bytes]:
    """The JSON object `head` with these lists added. Items come in pieces."""
    yield head.removesuffix(b"}")
    for place, (name, items) in enumerate(lists.items()):
        yield (b"," if place or head != b"{}" else b"") + to_json(name) + b":["
        for number, pieces in enumerate(items):
            yield BETWEEN_ITEMS if number else b"\n"
            yield from pieces
        yield b"]"
    yield b"}"
