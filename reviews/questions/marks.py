"""Passages of an output. Stored as a list of `Mark`; an empty one says that there was nothing to mark.

A form sends each as `START-END:LABEL:NOTE`: its place in the shown text, its label's place among the
options, and a note if it has one. Without scripts the note is a field of its own, `NAME_a:START-END`.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, ClassVar, cast

from pydantic import Field, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from core import limits
from core.values import Value
from reviews.questions import NOTHING, Entries, Question, typed_text
from reviews.questions.labels import Options
from reviews.questions.output_text import OutputText

_ENTRY = re.compile(r"([0-9]{1,9})-([0-9]{1,9}):([0-9]{1,3})(?::(.*))?", re.S)


class Mark(TypedDict):
    start: int
    end: int
    text: str
    """`own_text(answer)[start:end]`."""
    label: str | None
    """`None` when the question has no options."""
    note: str | None


@cache
def _stored() -> TypeAdapter[list[Mark]]:
    return TypeAdapter(list[Mark])


def read_entry(entry: str) -> tuple[int, int, int, str] | None:
    found = _ENTRY.fullmatch(entry)
    return found and (int(found[1]), int(found[2]), int(found[3]), found[4] or "")


class Marks(Question):
    """Answered with passages, each with one of the options as its label, and a note."""

    needs_text: ClassVar[bool] = True
    type: str = "marks"
    options: Options = Field(default_factory=list)

    def entered(self, name: str, entries: Entries) -> tuple[str, ...]:
        def with_note(entry: str) -> str:
            notes = entries.get(f"{name}:{entry.partition(':')[0]}", ())
            return f"{entry}:{notes[-1]}" if notes and entry.count(":") == 1 else entry

        return tuple(map(with_note, super().entered(name, entries)))

    def check(self, entered: Sequence[str], output: OutputText) -> Value:
        if len(entered) > limits.MARKS:
            raise ValueError(f"can have at most {limits.MARKS} passages")
        marks = [self._mark(entry, output) for entry in dict.fromkeys(entered) if entry != NOTHING]
        return cast(Value, sorted(marks, key=lambda mark: (mark["start"], mark["end"]))) if entered else None

    def _mark(self, entry: str, output: OutputText) -> Mark:
        start, end, number, note = read_entry(entry) or (0, 0, 0, "")
        labels: Sequence[str | None] = self.options or (None,)
        if not start < end <= len(output.shown) or number >= len(labels):
            raise ValueError("is not a passage of this answer with one of the labels")
        start, end = output.to_own(start, end)
        note = typed_text(note, limits.NOTE_CHARACTERS)
        return Mark(start=start, end=end, text=output.own[start:end], label=labels[number], note=note or None)

    def as_entered(self, value: Value, output: OutputText) -> Sequence[str]:
        def entry(mark: Mark) -> str:
            start, end = output.to_shown(mark["start"], mark["end"])
            number = self.options.index(mark["label"]) if mark["label"] else 0
            return f"{start}-{end}:{number}:{mark['note'] or ''}"

        return [entry(mark) for mark in cast("list[Mark]", value)] or [NOTHING]

    def bounds(self) -> dict[str, Any]:
        return {"options": self.options}

    @classmethod
    def is_answer(cls, value: Value) -> bool:
        try:
            _stored().validate_python(value, strict=True)
        except ValidationError:
            return False
        return True

    @classmethod
    def measure(cls, value: Value) -> float:
        return float(bool(value))

    @classmethod
    def labels_in(cls, value: Value) -> Sequence[str]:
        return [one["label"] for one in cast("list[Mark]", value) if one["label"]]

    @classmethod
    def in_words(cls, value: Value) -> str:
        def words(mark: Mark) -> str:
            about = ": ".join(filter(None, [mark["label"], mark["note"]]))
            return f"“{mark['text']}”" + (f" ({about})" if about else "")

        return "; ".join(map(words, cast("list[Mark]", value))) or "nothing marked"

    @classmethod
    def withheld(cls, value: Value, label_as: Callable[[str], str]) -> Value:
        return [
            {"start": 0, "end": 0, "text": "", "label": one["label"] and label_as(one["label"]), "note": None}
            for one in cast("list[Mark]", value)
        ]
