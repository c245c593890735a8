"""Reading a report's JSON with its long lists apart. Parsed whole, it takes five times its size."""

import json
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from core import limits
from core.schema import share_field_names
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
    def __init__(self, chunks: Iterator[str], case: type[BaseModel], *, answers: bool = True) -> None:
        """Without `answers`, single votes and ratings are passed over. Raises `Fault` unless it is JSON."""
        self._stream = JsonStream(chunks, limits.FILE_BYTES, limits.FILE_BYTES)
        self._case, self._answers = case, answers
        self._lists: dict[Place, list[Any]] = {}
        self._faults: list[ErrorDetails] = []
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
        first, items = "", list[Any]()
        for batch in self._batches():
            first = first or batch[0]
            if kind and not self._faults:
                items += self._validated(batch, kind, place, len(items))
        if items:
            self._lists[place] = items
        return f"[{first}]"

    def _batches(self) -> Iterator[list[str]]:
        batch, length = list[str](), 0
        for _ in self._stream.members("]"):
            batch.append(self._stream.value_text())
            length += len(batch[-1])
            if length > _BATCH_CHARACTERS:
                yield batch
                batch, length = [], 0
        if batch:
            yield batch

    def _validated(self, batch: list[str], kind: type, place: Place, n_before: int) -> list[Any]:
        try:
            items = _list_of(kind).validate_json(f"[{','.join(batch)}]")
        except ValidationError as error:
            fault = error.errors(include_url=False)[0]
            number, *inside = fault["loc"] or (0,)
            fault["loc"] = (*place, n_before + int(number), *inside)
            self._faults.append(fault)
            return []
        if kind is self._case:
            for case in items:
                share_field_names(case.outputs)
        return items


@cache
def _list_of(kind: Any) -> TypeAdapter[list[Any]]:
    return TypeAdapter(list[kind])
