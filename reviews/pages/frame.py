"""The pair page, rendered once for many pairs.

Its template costs more than storing a vote does, and nearly all of it is the same each time. So it is
rendered with a marker in each slot, kept, and filled for each request.
"""

import secrets
from functools import lru_cache
from html import escape
from typing import NamedTuple

from django.template.loader import render_to_string
from django.utils.translation import get_language

from core import limits
from reviews.questions.pairwise import OPTIONS
from reviews.reviewing.blind import Brief

# Random, so that no question or instruction can hold it.
_MARKER = secrets.token_hex(16)


class Frame(NamedTuple):
    """All that the template may branch on. A slot can only be printed."""

    brief: Brief
    view: str
    note: str
    via: str
    returning_reviewer: str
    error: str
    total_is_exact: bool
    can_change: bool
    has_reference: bool
    mask: str
    standing_choice: str
    flags: tuple[bool, bool]
    has_context: bool
    sides_read: str
    has_controls: bool
    has_text: bool


def fill_frame(frame: Frame, *, text: dict[str, object], html: dict[str, str]) -> str:
    slots = {name: escape(str(value)) for name, value in text.items()} | html
    parts = list(_render_frame(frame, tuple(slots), get_language()))
    parts[1::2] = [slots[name] for name in parts[1::2]]
    return "".join(parts)


@lru_cache(maxsize=512)
def _render_frame(frame: Frame, slot_names: tuple[str, ...], language: str) -> tuple[str, ...]:
    """Fixed HTML and the names of slots, by turns."""
    slot = {name: f"{_MARKER}{name}{_MARKER}" for name in slot_names}
    context = frame._asdict() | {
        "slot": slot,
        "sides": [("a", "A", "B", slot["a"], frame.flags[0]), ("b", "B", "A", slot["b"], frame.flags[1])][
            : 2 if frame.brief.question else 1
        ],
        "options": OPTIONS if frame.brief.question else (),
        "reason_limit": str(limits.REASON_CHARACTERS),
    }
    return tuple(render_to_string("reviews/pair.html", context).split(_MARKER))
