"""An answer's HTML, in which every word says where it is in the text that a reviewer's form counts in.

Formatting drops its own markers and nothing else, so the words of the HTML are found in the text in order.
Each run of them becomes a `<span data-at>`. A formula is marked whole, and has a `data-end` too.
"""

import re
from collections.abc import Iterator
from html import escape, unescape

from core.text import render_value
from core.text.code import code_block
from core.text.inline import plain_paragraph
from core.text.maths import literal_spans
from core.values import Value
from reviews.questions.output_text import BETWEEN_PARTS, Part, parts_of

_PIECE = re.compile(r'(?P<formula><span class="formula.*?</math></span>)|(?P<tag><[^>]*>)|[^<]+', re.S)
# In a table, a bar loses the backslash that stood before it.
_WORD = re.compile(r"[^\s|]+|\|")
_ALL_WORDS = re.compile(r"\S(?:.*\S)?", re.S)
_BREAK = re.compile(r"<br ?/?>", re.I)
_OPENS_FORMULA = re.compile(r"[$\\]")
_NO_MARKER = re.compile(r"[^\s*_~`#>|:\\+\[\]-]")


class _Lost(Exception):
    """The HTML has words that the text has not, as when JSON is drawn as a conversation."""


def render_markable(answer: Value) -> str:
    drawn, start = [], 0
    for part in parts_of(answer):
        try:
            drawn.append(_Places(part.text, start).put_in(_html(part)))
        except _Lost:
            drawn.append(_Places(part.text, start).put_in(plain_paragraph(part.text)))
        start += len(part.text) + len(BETWEEN_PARTS)
    return f'<div class="rich">{"".join(drawn)}</div>'


def _html(part: Part) -> str:
    if part.kind == "speaker":
        return f'<p class="speaker">{escape(part.text)}</p>'
    return code_block(part.text, "") if part.kind == "code" else render_value(part.text)


class _Places:
    def __init__(self, text: str, start: int) -> None:
        self._text, self._start, self._reached = text, start, 0

    def put_in(self, html: str) -> str:
        return _PIECE.sub(self._piece, html)

    def _piece(self, piece: re.Match[str]) -> str:
        if piece["formula"]:
            return self._formula(piece[0])
        if piece[0] == "<br>" and (found := _BREAK.search(self._text, self._reached)):
            self._pass(*found.span())
        return piece[0] if piece["tag"] else "".join(self._runs(unescape(piece[0])))

    def _pass(self, start: int, end: int) -> None:
        if start < 0 or _NO_MARKER.search(self._text, self._reached, start):
            raise _Lost
        self._reached = end

    def _formula(self, html: str) -> str:
        opening = _OPENS_FORMULA.search(self._text, self._reached)
        before = opening.start() if opening else len(self._text)
        span = next(literal_spans(self._text[before:]), None)
        if span is None:
            raise _Lost
        self._pass(before + span.start, before + span.end)
        places = f'data-at="{self._start + before + span.start}" data-end="{self._start + self._reached}"'
        return f"<span {places}>{html}</span>"

    def _runs(self, words: str) -> Iterator[str]:
        # Where each run starts and ends in `words`, and how much further on it is in the text.
        runs: list[tuple[int, int, int]] = []
        for word in self._pieces_of(words):
            at = self._text.find(word[0], self._reached)
            self._pass(at, at + len(word[0]))
            shift = at - word.start()
            # A browser reads a carriage return and a line feed as one character.
            joins = runs and runs[-1][2] == shift and "\r" not in words[runs[-1][1] : word.start()]
            runs.append((runs.pop()[0] if joins else word.start(), word.end(), shift))
        done = 0
        for start, end, shift in runs:
            place = self._start + start + shift
            yield f'{words[done:start]}<span data-at="{place}">{escape(words[start:end])}</span>'
            done = end
        yield words[done:]

    def _pieces_of(self, words: str) -> Iterator[re.Match[str]]:
        """Each word, or all at once if the text has them just so, as it nearly always does."""
        if (first := _WORD.search(words)) and "\r" not in words:
            at = self._text.find(first[0], self._reached)
            if self._text.startswith(words.strip(), at):
                return _ALL_WORDS.finditer(words)
        return _WORD.finditer(words)
