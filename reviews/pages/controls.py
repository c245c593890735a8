"""The further questions of a pair's page, as HTML."""

import json
import math
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from django.template.loader import render_to_string
from django.utils.translation import get_language

from core import limits
from core.values import Value
from reviews.questions import NOTHING, Control, Entries, controls
from reviews.questions.markable import render_markable
from reviews.questions.marks import read_entry
from reviews.questions.output_text import written_out
from reviews.questions.pairwise import OPTIONS
from reviews.reviewing.blind import BlindPair, Brief

# Each has a field for its note, and a form may have only so many fields. Past this, they are grouped.
MOST_SENTENCES = 60

# A stop ends a sentence unless it numbers a list, follows an initial or is followed by a small letter.
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b[DM]r)(?<!\b[ei]\.[ge])(?<!^\d)(?<!^\d\d)"
    r"[.!?؟।][\"'”’)*_]*+(?: ?\[\d+\])*+(?= +[^a-z ])"
    r"|[。！？][」』”]?|\n",
    re.M,
)


class Passage(NamedTuple):
    place: str
    text: str
    labels: set[int]
    note: str


def render_controls(brief: Brief, pair: BlindPair, entries: Entries) -> str:
    drawn, has_sides = [], bool(brief.question)
    for control in controls(brief.more_questions, pair.sides_to_rate if has_sides else "a", entries):
        if not control.question.needs_text:
            # What a form sent may be of any size, so only empty controls are kept.
            drawn.append(
                _render(control, has_sides, {})
                if control.entered
                else _cached(control, has_sides, get_language())
            )
        elif more := _about_text(control, pair.a if control.side == "a" else pair.b):
            drawn.append(_render(control, has_sides, more))
    return "".join(drawn)


def _render(control: Control, has_sides: bool, more: dict[str, object]) -> str:
    context = {"control": control, "question": control.question, "has_sides": has_sides}
    return render_to_string(control.template, context | {"options": OPTIONS, "nothing": NOTHING} | more)


@lru_cache(maxsize=512)
def _cached(control: Control, has_sides: bool, language: str) -> str:
    return _render(control, has_sides, {})


def _about_text(control: Control, answer: Value) -> dict[str, object]:
    """Nothing, for an answer without words."""
    text = written_out(answer)
    if not text.strip():
        return {}
    if control.question.type == "rewrite":
        start = text if len(text) <= limits.REWRITE_CHARACTERS else ""
        return {"start": start, "limit": str(limits.REWRITE_CHARACTERS)}
    places = sentences(text)
    given = {"sentences": places, "entered": control.entered, "most": limits.MARKS}
    return {
        "passages": _passages(text, places, control),
        "markable": render_markable(answer),
        "given": json.dumps(given),
        "limit": str(limits.NOTE_CHARACTERS),
    }


def _passages(text: str, places: list[tuple[int, int]], control: Control) -> list[Passage]:
    """Each sentence, and any other passage that has been marked."""
    marked = [
        entry for entry in map(read_entry, control.entered) if entry and entry[0] < entry[1] <= len(text)
    ]
    passages = []
    for start, end in sorted({*places, *(entry[:2] for entry in marked)}):
        here = [entry for entry in marked if entry[:2] == (start, end)]
        note = next((entry[3] for entry in here if entry[3]), "")
        passages.append(Passage(f"{start}-{end}", text[start:end], {entry[2] for entry in here}, note))
    return passages


def sentences(text: str) -> list[tuple[int, int]]:
    found = list(_sentences(text))
    size = max(1, math.ceil(len(found) / MOST_SENTENCES))
    return [(found[first][0], found[first : first + size][-1][1]) for first in range(0, len(found), size)]


def _sentences(text: str) -> Iterator[tuple[int, int]]:
    for start, end in pairwise([0, *(stop.end() for stop in _SENTENCE_END.finditer(text)), len(text)]):
        piece = text[start:end]
        if piece.strip("`~|:-*_= \t\r\n").strip():
            yield end - len(piece.lstrip()), start + len(piece.rstrip())
