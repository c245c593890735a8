"""An export's objects, one at a time, whether it is JSON, JSON Lines, YAML or a ZIP."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Protocol

from core import limits
from core.values import list_at
from evaluations.readers.decoding import check_size, text_chunks
from evaluations.readers.grid import too_many_columns, too_many_rows
from evaluations.readers.json_text import JsonStream, json_records
from evaluations.readers.problems import Fault, Problems
from evaluations.readers.records import Records
from evaluations.readers.rows import Source

Path = tuple[str, ...]

# The lists that grow with a run. They are read an item at a time, so that a large export fits in memory.
_LONG_LISTS: set[Path] = {
    ("results",),
    ("table", "body"),
    ("results", "results"),
    ("results", "table", "body"),
    ("config", "tests"),
    ("samples",),
    ("reductions",),
    ("cases",),
    ("failures",),
}
_AROUND_LONG_LISTS = {path[:length] for path in _LONG_LISTS for length in range(len(path))}
_YAML_START = re.compile(r"(?:\s|#[^\r\n]*+|---)*+[\w$]+:\s")
_JSON_START = re.compile(r"\s*[\[{]")


class ExportFile(Protocol):
    first: dict[str, Any]
    """The file's first object. Its long lists may be cut to their first items."""

    def records(self, *path: str) -> Records:
        """The items of the list at `path` in the first object; with no path, the file's own objects."""


def open_export(source: Source, encoding: str | None) -> ExportFile | None:
    """`None` for a file that no tool could have written."""
    check_size(source, limits.FILE_BYTES)
    source.stream.seek(0)
    if source.stream.read(2) == b"PK":
        from evaluations.readers.tools.inspect_archive import open_log

        return open_log(source)
    try:
        start = next(text_chunks(source, encoding), "")
    except Fault:
        return None
    if _JSON_START.match(start):
        return _Json(source, encoding)
    is_dataset = _YAML_START.match(start) and "cases:" in start and "inputs:" in start
    return _Yaml(source, encoding) if is_dataset else None


class _Yaml:
    def __init__(self, source: Source, encoding: str | None) -> None:
        from evaluations.readers.yaml_text import parse_yaml

        check_size(source, limits.DOCUMENT_BYTES)
        document = parse_yaml("".join(text_chunks(source, encoding)), text_keys=frozenset())
        self.first = document if isinstance(document, dict) else {}

    def records(self, *path: str) -> Records:
        return enumerate(list_at(self.first, *path) if path else [self.first], 1)


class _Json:
    def __init__(self, source: Source, encoding: str | None) -> None:
        self._source, self._encoding = source, encoding
        self.first: dict[str, Any] = {}
        # Whichever reader takes a damaged file meets the damage again, and says where it is.
        with suppress(Fault):
            stream = self._stream()
            stream.take("[")
            for _ in _walk(stream, (), self.first):
                pass

    def records(self, *path: str) -> Records:
        if not path:
            yield from json_records(text_chunks(self._source, self._encoding), Problems(self._source.name))
            return
        stream = self._stream()
        yield from ((number, item) for at, number, item in _walk(stream, (), {}) if at == path)
        stream.expect_end()

    def _stream(self) -> JsonStream:
        return JsonStream(text_chunks(self._source, self._encoding), limits.ROW_CHARACTERS)


def _walk(stream: JsonStream, path: Path, outline: dict[str, Any]) -> Iterator[tuple[Path, int, Any]]:
    """Yields the items of an object's long lists, and fills `outline` with all else."""
    if not stream.take("{"):
        raise stream.invalid("expecting one object")
    for count in stream.members("}"):
        if count > limits.COLUMNS:
            raise too_many_columns()
        key = stream.key()
        inner = (*path, key)
        if inner in _LONG_LISTS and stream.take("["):
            outline[key] = []
            for number in stream.members("]"):
                if number > limits.ROWS:
                    raise too_many_rows()
                item = stream.value()
                outline[key] = outline[key] or [item]
                yield inner, number, item
        elif inner in _AROUND_LONG_LISTS and stream.peek() == "{":
            outline[key] = {}
            yield from _walk(stream, inner, outline[key])
        else:
            outline[key] = stream.value()
