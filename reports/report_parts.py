"""Reading a report's JSON with its long lists apart. Parsed whole, it takes five times its size."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from sys import intern
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails, from_json

from core import limits
from core.packed import Packed, parse_run
from evaluations.readers.json_text import JsonStream
from reviews.stats.facts import Ballot
from reviews.stats.rating_results import Rating

M = TypeVar("M", bound=BaseModel)
Place = tuple[str | int, ...]

_ANSWERS = {"votes": Ballot, "given_ratings": Rating}
_BATCH_CHARACTERS = 256 * 1024


class Misfit(Exception):
    """Valid JSON that is not what was asked for."""

    def __init__(self, faults: list[ErrorDetails]) -> None:
        self.faults = faults


class ReportParts:
    def __init__(
        self, chunks: Iterator[str], case: type[BaseModel], *, answers: bool = True, pack: bool = True
    ) -> None:
        """Without `answers`, single votes and ratings are passed over. Raises `Fault` unless it is JSON."""
        self._stream = JsonStream(chunks, limits.FILE_BYTES, limits.FILE_BYTES)
        self._case, self._answers, self._pack = case, answers, pack
        self._lists: dict[Place, Sequence[Any]] = {}
        self._faults: list[ErrorDetails] = []
        self._n_singly = 0
        """The characters to read an item at a time, before another run is guessed at."""
        self._head = self._object(self._report_member)
        """The JSON with only the first item of each long list."""
        self._stream.expect_end()
        del self._stream  # It holds the source.

    def head(self, model: type[M]) -> M:
        """For a model that needs none of the long lists."""
        try:
            return model.model_validate_json(self._head)
        except ValidationError as error:
            raise Misfit(error.errors(include_url=False)) from None

    def whole(self, model: type[M]) -> M:
        """With `pack`, its cases are `Packed`."""
        found = self.head(model)
        if self._faults:
            raise Misfit(self._faults)
        for (*within, name), items in self._lists.items():
            owner: Any = found
            for step in within:
                owner = owner[step] if isinstance(step, int) else getattr(owner, step)
            if name in type(owner).model_fields:
                setattr(owner, str(name), items)
        return found

    def _object(self, member: Callable[[str], str]) -> str:
        stream = self._stream
        if not stream.take("{"):
            return stream.value_text()
        keys = (stream.key() for _ in stream.members("}"))
        return "{" + ",".join(f"{json.dumps(key)}:{member(key)}" for key in keys) + "}"

    def _report_member(self, key: str) -> str:
        self._forget((key,))
        if key == "cases":
            return self._long_list((key,), self._case)
        if key == "reviews" and self._stream.take("["):
            return f"[{','.join(self._review(number - 1) for number in self._stream.members(']'))}]"
        return self._stream.value_text()

    def _review(self, number: int) -> str:
        def member(key: str) -> str:
            if key not in _ANSWERS:
                return self._stream.value_text()
            self._lists.pop(place := ("reviews", number, key), None)
            return self._long_list(place, _ANSWERS[key] if self._answers else None)

        return self._object(member)

    def _forget(self, start: Place) -> None:
        """Of a key that comes twice, the last counts."""
        self._lists = {place: items for place, items in self._lists.items() if place[: len(start)] != start}

    def _long_list(self, place: Place, kind: type | None) -> str:
        if not self._stream.take("["):
            return self._stream.value_text()
        first, n_items = "", 0
        items = Packed[Any](self._case) if self._pack and kind is self._case else list[Any]()
        for _ in self._stream.members("]"):
            # The first goes alone, to stand in the head. After a fault the rest need only be JSON.
            kind = None if self._faults else kind
            run, found = self._next_run(kind, place, n_items)
            first, n_items = first or run.decode(), n_items + len(found)
            if kind and isinstance(items, Packed):
                items.extend_as_written(run, len(found))
            elif kind and isinstance(items, list):
                items.extend(map(_sharing_its_case, found) if kind is Ballot else found)
        if items:
            self._lists[place] = items
        return f"[{first}]"

    def _next_run(self, kind: type | None, place: Place, n_before: int) -> tuple[bytes, list[Any]]:
        """The text of the next items, and the items."""
        if n_before and self._n_singly <= 0:
            # Text that parses as a list's inside is whole items, however its end was guessed.
            text = self._stream.ahead(_BATCH_CHARACTERS)
            text = text[: text.rfind("},\n{") + 1]
            with suppress(ValueError):
                run = text.encode()
                if found := parse_run(kind, run) if kind else from_json(b"[%b]" % run):
                    self._stream.skip(len(text))
                    return run, found
            self._n_singly = _BATCH_CHARACTERS
        run = self._stream.value_text().encode()
        self._n_singly -= len(run)
        try:
            return run, parse_run(kind, run) if kind else [None]
        except ValidationError as error:
            fault = error.errors(include_url=False)[0]
            fault["loc"] = (*place, n_before, *fault["loc"][1:])
            self._faults.append(fault)
            return run, [None]


def _sharing_its_case(vote: Ballot) -> Ballot:
    """The parser shares only the strings that it met lately, and each vote would have its own."""
    return tuple.__new__(Ballot, (intern(vote.case), *vote[1:]))
