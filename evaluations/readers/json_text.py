"""Strict JSON: one value, or a stream of rows that is never in memory whole."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from core import limits
from evaluations.readers.cells import Spelt, too_deep
from evaluations.readers.problems import Fault, OverLimit, Problems, quote

_SPACE = re.compile(r"[ \t\r\n]*")
_STRING = re.compile(r'"(?:[^"\\]++|\\.?)*+"?', re.DOTALL)
_INSIDE_STRING = re.compile(r'(?:[^"\\]++|\\u.{4}|\\[^u])*+', re.DOTALL)
_LONGEST_TOKEN = 16


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise Fault(f"has the key {quote(key)} twice")
    return members


# NaN and Infinity are let through, to be refused where their column is known.
_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_float=Spelt)
_PLAIN_DECODER = json.JSONDecoder()


class JsonStream:
    """A place in a text that arrives in pieces."""

    def __init__(
        self, chunks: Iterator[str], most_characters: int, most_containers: int | None = None
    ) -> None:
        self._chunks = chunks
        self._most_characters = most_characters
        self._most_containers = most_containers or limits.ROW_CONTAINERS
        self._text = ""
        self._at = 0
        self._counted = 0
        self._line = 1

    @property
    def line(self) -> int:
        self._line += self._line_ends(self._counted, self._at)
        self._counted = self._at
        return self._line

    def _line_ends(self, start: int, end: int) -> int:
        count = self._text.count
        returns = count("\r", start, end)
        return count("\n", start, end) + (returns and returns - count("\r\n", start, end + 1))

    def peek(self) -> str:
        """The next character that is not white space, or "" at the end."""
        while True:
            end = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if end < len(self._text):
                self._at = end
                return self._text[end]
            # The last character stays, as it may be the first half of a CRLF.
            self._at = max(end - 1, self._at)
            if not self._extend():
                return ""

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self._at += found
        return found

    def value(self) -> Any:
        value, self._at = self._decode(_DECODER)
        return value

    def value_text(self) -> str:
        """The next value as it is written, for another parser."""
        _, end = self._decode(_PLAIN_DECODER)
        start, self._at = self._at, end
        return self._text[start:end]

    def string_pieces(self) -> Iterator[str]:
        """The rest of an open string. An escaped surrogate pair may come as two pieces."""
        while True:
            end = _INSIDE_STRING.match(self._text, self._at).end()  # type: ignore[union-attr]
            try:
                yield _PLAIN_DECODER.decode(f'"{self._text[self._at : end]}"')
            except json.JSONDecodeError as error:
                raise self.invalid(error.msg.removesuffix(" at")) from None
            self._at = end
            if self._text.startswith('"', end):
                self._at += 1
                return
            if not self._extend():
                raise self.invalid("unterminated string")

    def ahead(self, n_characters: int) -> str:
        """The text from here on, for a caller that reads some of it and then calls `skip`."""
        while len(self._text) - self._at < n_characters and self._extend():
            pass
        return self._text[self._at : self._at + n_characters]

    def skip(self, n_characters: int) -> None:
        self._at += n_characters

    def _decode(self, decoder: json.JSONDecoder) -> tuple[Any, int]:
        """The next value, and where it ends."""
        self.peek()
        while True:
            try:
                value, end = decoder.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                cut_short = error.pos > len(self._text) - _LONGEST_TOKEN or "Unterminated" in error.msg
                line = self.line + self._line_ends(self._at, error.pos)
                if not (cut_short and self._extend()):
                    raise self.invalid(
                        error.msg.removesuffix(" at").removesuffix(" starting"), line
                    ) from None
            except RecursionError:
                raise too_deep() from None
            except ValueError:
                raise Fault("has a number with too many digits") from None
            else:
                # The next piece may hold the rest of a number.
                near_end = end > len(self._text) - _LONGEST_TOKEN
                if not (near_end and isinstance(value, int | float) and self._extend()):
                    return value, end

    def key(self) -> str:
        """Of an object's next member."""
        key = self.value()
        if not (isinstance(key, str) and self.take(":")):
            raise self.invalid("expecting a key in quotes, and ':'")
        return key

    def members(self, closer: str) -> Iterator[int]:
        """Counts the members of an open list or object, for the caller to read one at each step."""
        count = 0
        while not self.take(closer):
            if count and not self.take(","):
                raise self.invalid(f"expecting ',' or '{closer}'")
            count += 1
            yield count

    def invalid(self, why: str, line: int | None = None) -> Fault:
        return Fault(f"is not valid JSON at line {line or self.line}: {why[0].lower()}{why[1:]}")

    def expect_end(self) -> None:
        if self.peek():
            raise self.invalid("more text follows the closing bracket")

    def _extend(self) -> bool:
        """At least double what is left, so that a long value is parsed only a few times."""
        left = self._text[self._at :]
        if len(left) > self._most_characters:
            raise OverLimit(f"is longer than the limit of {self._most_characters:,} characters")
        check_containers(left, self._most_containers)
        pieces, added = [left], 0
        for chunk in self._chunks:
            pieces.append(chunk)
            added += len(chunk)
            if added > len(left):
                break
        if added:
            self._line = self.line
            self._text, self._at, self._counted = "".join(pieces), 0, 0
        return bool(added)


def check_containers(text: str, limit: int) -> None:
    """Before it is parsed, as an empty list takes 25 times the memory of its text."""
    if _openings(text) > limit and _openings(_STRING.sub("", text)) > limit:
        raise OverLimit(f"has more than the limit of {limit:,} lists and objects")


def _openings(text: str) -> int:
    return text.count("[") + text.count("{")


def json_records(chunks: Iterator[str], problems: Problems) -> Iterator[tuple[int, Any]]:
    """A list's items, numbered from 1, or JSON Lines' values, each with the number of its line."""
    stream = JsonStream(chunks, limits.ROW_CHARACTERS)
    number = None
    try:
        if stream.take("["):
            number = 0
            for number in stream.members("]"):
                yield number, stream.value()
            number = None
            stream.expect_end()
        while stream.peek():
            number = stream.line
            yield number, stream.value()
    except Fault as fault:
        raise problems.fatal(number, fault) from None
