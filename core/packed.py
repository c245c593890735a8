"""A long list of models, kept as compressed JSON, which takes a small part of the memory that they do."""

import sys
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any, TypeVar, cast, overload

from pydantic import BaseModel, TypeAdapter
from pydantic_core import to_json

from core.streaming import BETWEEN_ITEMS, CHUNK_BYTES

T = TypeVar("T")


class Packed(Sequence[T]):
    """It is for reading in order, and each reading makes its items anew, so a change to one is not kept."""

    def __init__(self, kind: type[T], items: Iterable[T] = ()) -> None:
        self._kind, self._length = kind, 0
        self._runs: list[bytes] = []
        self._last = bytearray()
        self._as_we_write = True
        for one in items:
            self.append(one)

    def append(self, item: T) -> None:
        self._add(_json(item), 1)

    def extend_as_written(self, run: bytes, n_items: int) -> None:
        """`run` is the inside of a JSON list whose items are known to be valid."""
        self._as_we_write = False
        self._add(run, n_items)

    def _add(self, run: bytes, n_items: int) -> None:
        if self._last:
            self._last += BETWEEN_ITEMS
        self._last += run
        self._length += n_items
        if len(self._last) >= CHUNK_BYTES:
            # Without the copy, each would keep the room that its text might have needed.
            self._runs.append(bytes(memoryview(_zstd().compress(self._last, level=1))))
            self._last.clear()

    def _texts(self) -> Iterator[bytes]:
        yield from (_zstd().decompress(run) for run in self._runs)
        if self._last:
            yield bytes(self._last)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[T]:
        for run in self._texts():
            yield from parse_run(self._kind, run)

    @overload
    def __getitem__(self, place: int) -> T: ...
    @overload
    def __getitem__(self, place: slice) -> list[T]: ...
    def __getitem__(self, place: int | slice) -> T | list[T]:
        if isinstance(place, slice):
            return list(islice(self, *place.indices(self._length)))
        return next(islice(self, range(self._length)[place], None))

    def __repr__(self) -> str:
        return f"Packed({list(self)})"


def json_items(items: Iterable[Any]) -> Iterator[list[bytes]]:
    """For `json_with_lists`. What is packed already is not written again."""
    texts = items._texts() if isinstance(items, Packed) and items._as_we_write else map(_json, items)
    return ([text] for text in texts)


def parse_run(kind: type[T], run: bytes) -> list[T]:
    return _list_of(cast("Hashable", kind)).validate_json(b"[%b]" % run)


@cache
def _list_of(kind: Any) -> TypeAdapter[list[Any]]:
    return TypeAdapter(list[kind])


def _json(item: Any) -> bytes:
    """A vote or a rating is a tuple in memory, and an object in JSON."""
    if isinstance(item, BaseModel):
        return item.__pydantic_serializer__.to_json(item, by_alias=True)
    return to_json(item._asdict())


@cache
def _zstd() -> Any:
    """A short list never needs it."""
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd
