"""Rows inside one JSON object: a list under some key, or a data frame as pandas writes one."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from core import limits
from evaluations.readers.columns import fold
from evaluations.readers.grid import too_many_rows
from evaluations.readers.json_text import JsonStream
from evaluations.readers.problems import Fault, Problems, quote, quote_all
from evaluations.readers.records import Records

_USUAL_KEYS = ("data", "rows", "records", "results", "items", "examples", "outputs", "votes")


class Unwrapped(NamedTuple):
    read: Callable[[], Records]
    notes: list[str]


@dataclass
class _Listed:
    """A list, without the memory that its items would take."""

    first: Any = None
    length: int = 0


class Wrapper:
    def __init__(self, chunks: Callable[[], Iterator[str]], anchors: set[str], problems: Problems) -> None:
        self._chunks, self._anchors, self._problems = chunks, anchors, problems

    def _is_anchor(self, key: str) -> bool:
        return fold(key) in self._anchors

    def unwrapped(self) -> Unwrapped | None:
        """`None` if the file is a list, or objects that are rows themselves."""
        outline = self._outline()
        if not outline:
            return None
        lists = {key: value for key, value in outline.items() if isinstance(value, _Listed)}
        if lists.keys() >= {"columns", "data"} and not isinstance(lists["data"].first, dict):
            return Unwrapped(self._split, [])
        if len(outline) > 1 and all(isinstance(value, dict) for value in outline.values()):
            return self._nested(outline)
        anchors = [key for key in outline if self._is_anchor(key)]
        tables = [key for key, one in lists.items() if isinstance(one.first, dict)]
        if len(lists) == len(outline) and anchors and set(anchors).isdisjoint(tables):
            return Unwrapped(self._column_lists, [])
        # A run may have an id as well as a row may.
        if any(fold(key) != "id" for key in anchors):
            return None
        anchored = [key for key in tables if any(map(self._is_anchor, lists[key].first))]
        usual = [key for key in lists if key in _USUAL_KEYS]
        found = [key for key in anchored if key in usual] or anchored or usual or ([] if anchors else tables)
        if len(found) > 1:
            raise Fault(f"has several lists that could be its rows: {quote_all(found)}. Save one by itself")
        if not found:
            return None
        rest = quote_all(key for key in outline if key != found[0])
        note = f"Read the rows under {quote(found[0])}" + (f", and ignored {rest}." if rest else ".")
        return Unwrapped(lambda: self._items(found[0]), [note])

    def _outline(self) -> dict[str, Any] | None:
        outline: dict[str, Any] = {}
        stream = JsonStream(self._chunks(), limits.ROW_CHARACTERS)
        if stream.peek() != "{":
            return None
        try:
            for key in _keys(stream):
                if key in outline:
                    raise Fault(f"has the key {quote(key)} twice")
                if stream.take("["):
                    listed = outline[key] = _Listed()
                    for listed.length, item in _members(stream):
                        listed.first = item if listed.length == 1 else listed.first
                else:
                    outline[key] = stream.value()
        except Fault:
            # If it could still be a row, the reader of rows meets the fault again, and numbers it.
            if any(isinstance(value, _Listed) and value.length > 1 for value in outline.values()):
                raise
            return None
        return None if stream.peek() else outline

    def _items(self, wanted: str) -> Iterator[tuple[int, Any]]:
        stream = JsonStream(self._chunks(), limits.ROW_CHARACTERS)
        for key in _keys(stream):
            if not stream.take("["):
                stream.value()
            elif key == wanted:
                yield from _members(stream)
                return
            else:
                for _ in _members(stream):
                    pass

    def _split(self) -> Records:
        """pandas' `orient="split"`."""
        names = [str(name) for _, name in islice(self._items("columns"), limits.COLUMNS + 1)]
        if len(set(names)) < len(names):
            raise Fault(f"has the column {quote(max(names, key=names.count))} twice. Rename or remove one")
        labels = [label for _, label in self._items("index")]
        has_ids = self._are_ids(labels, names)
        for number, cells in self._items("data"):
            if not isinstance(cells, list) or len(cells) != len(names):
                raise self._problems.fatal(number, Fault(f"is not a list of {len(names)} cells"))
            label = {"id": labels[number - 1]} if has_ids and number <= len(labels) else {}
            yield number, label | dict(zip(names, cells, strict=True))

    def _nested(self, outline: dict[str, dict[str, Any]]) -> Unwrapped:
        """pandas' default, which has an object for each column, or `orient="index"`, one for each row."""
        first = next(iter(outline.values()))
        rows = outline
        is_by_row = any(map(self._is_anchor, first)) or all(map(str.isdecimal, outline))
        if any(map(self._is_anchor, outline)) or not is_by_row:
            is_numbered = any(column and all(map(str.isdecimal, column)) for column in outline.values())
            if not is_numbered and any(column.keys() != first.keys() for column in outline.values()):
                return Unwrapped(lambda: [(1, outline)], [])
            rows = {}
            for name, column in outline.items():
                for label, cell in column.items():
                    rows.setdefault(label, {})[name] = cell
        if self._are_ids(list(rows), next(iter(rows.values()), ())):
            rows = {label: {"id": label} | row for label, row in rows.items()}
        return Unwrapped(lambda: enumerate(rows.values(), 1), [])

    def _column_lists(self) -> Records:
        stream = JsonStream(self._chunks(), limits.ROW_CHARACTERS)
        columns: Mapping[str, list[Any]] = {key: stream.value() for key in _keys(stream)}
        if len(set(map(len, columns.values()))) > 1:
            raise Fault("has a list for each column, but they are not all of one length")
        for number, cells in enumerate(zip(*columns.values(), strict=True), 1):
            yield number, dict(zip(columns, cells, strict=True))

    @staticmethod
    def _are_ids(labels: Sequence[Any], names: Iterable[str]) -> bool:
        """A frame's index is the rows' places, unless someone set it to names."""
        is_named = any(isinstance(label, str) and not label.isdecimal() for label in labels)
        return is_named and "id" not in map(fold, names)


def _keys(stream: JsonStream) -> Iterator[str]:
    stream.take("{")
    for count in stream.members("}"):
        if count > limits.ROWS:
            raise too_many_rows()
        yield stream.key()


def _members(stream: JsonStream) -> Iterator[tuple[int, Any]]:
    for number in stream.members("]"):
        if number > limits.ROWS:
            raise too_many_rows()
        yield number, stream.value()
