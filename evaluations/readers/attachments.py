"""Turning the cells that hold or name an image or a recording into media values."""

import base64
import hashlib
import re
import tempfile
import weakref
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from pydantic_core import from_json

from core import limits
from core.media import Media, as_media, media_in
from evaluations.readers.cells import is_blank
from evaluations.readers.columns import Layout, fold
from evaluations.readers.named_files import Folder, Packed
from evaluations.readers.problems import Fault, quote
from evaluations.readers.rows import ReadOptions
from evaluations.readers.table import Table

# An SVG is code, and stays the text that it is.
_DATA_URI = re.compile(r"data:(?:image/(?!svg)|audio/)[^,]{1,200};base64,", re.I)
_PART_TYPES = ("image_url", "input_image", "image", "audio_url", "input_audio", "audio")
# Wider than what is allowed, so that a photo.heic is refused by name and not shown as text.
_FILE_NAME = re.compile(
    r"[^\n]{1,1000}\.(?:png|jpe?g|jfif|webp|gif|bmp|tiff?|heic|avif|svg"
    r"|wav|mp3|flac|og[ga]|opus|m4a|aac|webm|mp4)",
    re.I,
)
_MAY_HOLD_MEDIA = ("data:", "[", "{")
_SIGN_OF_MEDIA = re.compile(r'base64|"input_audio"|"inline_?[dD]ata"|"\$media"')
_ROWS_LOOKED_AT = 20


class _Spool:
    """Keeps the bytes on disk until they are stored. The file goes with the last reader of it."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def keep(self, data: bytes) -> Callable[[], bytes]:
        start = self._file.seek(0, 2)
        self._file.write(data)
        return partial(self._read, start, len(data))

    def _read(self, start: int, size: int) -> bytes:
        self._file.seek(start)
        return self._file.read(size)


class Attachments:
    """Text is taken for a file's name only where the user said so: with `media`, or by packing a ZIP."""

    def __init__(
        self,
        table: Table,
        layout: Layout,
        options: ReadOptions,
        files: Folder | Packed | None,
        *,
        is_long: bool,
    ) -> None:
        if options.media and files is None:
            raise Fault("cannot name files, as none came with it. Send a ZIP of the table and its media")
        self.found: dict[Media, Callable[[], bytes]] = {}
        self.cited: dict[Media, tuple[int, str]] = {}
        self._table, self._files = table, files
        self._is_packed = isinstance(files, Packed) and not options.media
        self._named, self._joined = _media_columns(
            layout, options, is_long=is_long or "candidate" in layout.known
        )
        self._input_at = layout.position("input")
        headers = ["" if at in self._joined else header for at, header in enumerate(layout.headers)]
        self.layout = Layout(headers, layout.known)
        """Without the columns that join the input."""
        self._spool: _Spool | None = None
        self._by_name: dict[str, Media] = {}
        self._by_content: dict[bytes, Media] = {}
        self._files_taken: Counter[int] = Counter()
        self._not_packed: list[tuple[int, int, str]] = []
        self._left_as_text: dict[int, str] = {}
        self._rows_to_look_at = _ROWS_LOOKED_AT if files and not self._is_packed else 0
        self._reads_all = bool(self._named or self._is_packed)

    def take(self, number: int, row: list[Any], positions: Sequence[int]) -> None:
        """Put media values in the row's cells at `positions`."""
        if self._rows_to_look_at:
            self._look_for_names(row, positions)
        for at in positions:
            cell = row[at]
            if self._reads_all or type(cell) is not str or cell.startswith(_MAY_HOLD_MEDIA):
                row[at] = self._cell(cell, number, at)
        if self._joined:
            parts = [row[self._input_at], *(self._cell(row[at], number, at) for at in self._joined)]
            parts = [part for part in parts if not is_blank(part)]
            row[self._input_at] = parts if len(parts) > 1 else next(iter(parts), None)

    def finish(self) -> list[str]:
        """Notes for the user. Adds a problem for each name that a ZIP lacks in a column of its files."""
        headers = self._table.headers
        for number, at, name in self._not_packed:
            if self._files_taken[at]:
                self._table.problems.add(number, Fault(f"{quote(name)} is not in the ZIP", headers[at]))
        if self._named and not (self.found or self.cited or self._table.problems.found):
            cause = (
                "names no image or recording. A cell holds a file's name with its suffix, such as scan.png"
            )
            self._table.problems.add(None, Fault(cause, headers[min(self._named)]))
        return [
            *(f"Read the column {quote(headers[at])} as images or audio." for at in self._files_taken),
            *(f"Added the column {quote(headers[at])} to each case's input." for at in self._joined),
            *(
                f"Kept {quote(name)} as text, though there is a file of that name. To import the files "
                f"that its column names, add --media {quote(headers[at])}."
                for at, name in self._left_as_text.items()
            ),
        ]

    def _look_for_names(self, row: list[Any], positions: Sequence[int]) -> None:
        self._rows_to_look_at -= 1
        for at in set(positions) - self._named:
            if (name := _file_name(row[at])) and self._files and self._files.has(name):
                self._left_as_text.setdefault(at, name)

    def _cell(self, cell: Any, number: int, at: int) -> Any:
        try:
            if self._table.is_grid and isinstance(cell, str) and (parsed := _json_with_media(cell)):
                value = self._value(parsed, number, at, 0)
                return value if media_in(value) else cell
            return self._value(cell, number, at, 0)
        except Fault as fault:
            fault.column = self._table.headers[at]
            raise

    def _value(self, value: Any, number: int, at: int, depth: int) -> Any:
        if depth >= limits.NESTING or not isinstance(value, str | list | dict):
            return value
        if isinstance(value, list):
            return [self._value(item, number, at, depth + 1) for item in value]
        if media := as_media(value):
            self.cited.setdefault(media, (number, self._table.headers[at]))
        elif (data := _embedded_bytes(value)) is not None:
            return self._keep(data).value()
        elif isinstance(value, dict):
            return {key: self._value(item, number, at, depth + 1) for key, item in value.items()}
        elif self._files and (at in self._named or self._is_packed) and (name := _file_name(value)):
            if at in self._named or self._files.has(name):
                self._files_taken[at] += 1
                return self._file(name, self._files).value()
            self._not_packed.append((number, at, name))
        return value

    def _file(self, name: str, files: Folder | Packed) -> Media:
        if name not in self._by_name:
            try:
                if "://" in name:
                    raise Fault("is an address, and none is ever fetched. Save the file beside the table")
                self._by_name[name] = self._keep(files.read(name))
            except Fault as fault:
                fault.cause = f"{quote(name)} {fault.cause}"
                raise
        return self._by_name[name]

    def _keep(self, data: bytes) -> Media:
        from evaluations.media.file_types import identify

        # A long table repeats an input on each candidate's row, and decoding it is the slow part.
        digest = hashlib.sha256(data).digest()
        if digest not in self._by_content:
            media = self._by_content[digest] = identify(data)
            self._spool = self._spool or _Spool()
            self.found[media] = self._spool.keep(data)
        return self._by_content[digest]


def _file_name(value: object) -> str | None:
    return value.strip() if isinstance(value, str) and _FILE_NAME.fullmatch(value.strip()) else None


def _json_with_media(text: str) -> Any:
    """A spreadsheet holds a chat's messages as JSON text."""
    if text.startswith(("[", "{")) and _SIGN_OF_MEDIA.search(text):
        try:
            return from_json(text)
        except ValueError:
            pass
    return None


def _media_columns(layout: Layout, options: ReadOptions, *, is_long: bool) -> tuple[set[int], list[int]]:
    """The positions that `options.media` names, and those of them that join the input."""
    values: dict[str, int] = {
        name: layout.known[name] for name in ("input", "reference", "output") if name in layout.known
    }
    others = [at for at, _ in layout.others()]
    candidates = [] if is_long else [at for at in others if _is_wanted(layout.headers[at], options)]
    named: set[int] = set()
    for name in options.media:
        found = [at for at in (*values.values(), *others) if fold(layout.headers[at]) == fold(name)]
        if not found and fold(name) in values:
            found = [values[fold(name)]]
        if not found and fold(name) == "output":
            found = candidates
        if not found:
            raise Fault(
                f"has no column {quote(name)} that could hold media. Name the input, reference or output"
            )
        named.update(found)
    joined = [at for at in others if at in named and at not in candidates]
    if joined and "input" not in values:
        raise layout.missing("'input'", "input")
    return named, joined


def _is_wanted(header: str, options: ReadOptions) -> bool:
    return not options.candidates or header in options.candidates


def _embedded_bytes(value: Any) -> bytes | None:
    """The bytes, if `value` is media and nothing else. An address is never fetched, and stays text."""
    encoded = _in_uri(value) if isinstance(value, str) else _in_part(value)
    if not isinstance(encoded, str):
        return None
    encoded = "".join((_in_uri(encoded) or encoded).split())
    try:
        return base64.b64decode(encoded + "=" * (-len(encoded) % 4), altchars="-_", validate=True)
    except ValueError:
        raise Fault("has an image or a recording whose base64 is damaged") from None


def _in_uri(text: object) -> str | None:
    start = _DATA_URI.match(text) if isinstance(text, str) else None
    return start.string[start.end() :] if start else None


def _in_part(part: dict[str, Any]) -> object:
    """OpenAI's, Anthropic's and Gemini's parts."""
    match part:
        case {"type": "input_audio", "input_audio": {"data": data}}:
            return data
        case {"type": "image", "source": {"type": "base64", "data": data}}:
            return data
        case {"inlineData": dict(inline)} | {"inline_data": dict(inline)}:
            type = str(inline.get("mimeType") or inline.get("mime_type"))
            return inline.get("data") if _DATA_URI.match(f"data:{type};base64,") else None
        case {"type": str(type)} if type in _PART_TYPES:
            address = part.get(type) or part.get("image_url")
            return _in_uri(address.get("url") if isinstance(address, dict) else address)
    return None
