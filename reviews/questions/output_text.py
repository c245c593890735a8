"""An output as one text, in which a passage has a place, and the way between it and what a reviewer sees.

A place counts Unicode code points in `own_text`. Reviewers' forms count in the masked text instead, as the
length of a hidden name would give it away.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from core.media import as_media, without_media
from core.text.values import conversation_in
from core.values import Value, as_text
from evaluations.names.masking import BRACKETS, MASK, Masked

BETWEEN_PARTS = "\n\n"

# Code whose first line is indented like the next would be broken by trimming it.
_INDENTED_BLOCK = re.compile(r"[\r\n]*+( {4,}+|\t++)\S.*+[\r\n]++\1")
_BRACKET = re.compile("|".join(BRACKETS))


class Part(NamedTuple):
    kind: Literal["speaker", "prose", "code"]
    text: str


def trimmed(answer: Value) -> Value:
    """Some models start or end every reply with white space, which would tell a reviewer whose it is."""
    if isinstance(answer, str):
        block = _INDENTED_BLOCK.match(answer.rstrip())
        return answer[block.start(1) :].rstrip() if block else answer.strip()
    if isinstance(answer, list):
        return [trimmed(one) for one in answer]
    if isinstance(answer, dict):
        return {key: trimmed(one) for key, one in answer.items()}
    return answer


def own_text(answer: Value) -> str:
    """Of what `answer_of` gives. A text is itself, a run is its steps, and any other value is its JSON."""
    return answer if isinstance(answer, str) else written_out(trimmed(answer))


def written_out(answer: Value) -> str:
    return BETWEEN_PARTS.join(part.text for part in parts_of(answer))


def parts_of(answer: Value) -> list[Part]:
    return [part for part in _parts(answer) if part.text]


def _parts(answer: Value) -> Iterator[Part]:
    if isinstance(answer, str):
        yield Part("prose", answer)
    elif steps := conversation_in(answer):
        for step in steps:
            body, extra = step.texts
            if step.kind == "call":
                yield Part("code", step.label + body)
            else:
                yield from (Part("speaker", step.label), Part("prose", "" if step.body is None else body))
            yield Part("code", extra)
    elif answer is not None and not as_media(answer):
        yield Part("code", as_text(without_media(answer), indent=2))


class OutputText:
    """What a question's kind is given to check an answer. It knows the hidden names, so no page gets it."""

    def __init__(self, answer: Value, masked: Masked) -> None:
        # Most answers need none of the text, and writing out a long run is slow.
        self._answer, self._masked = answer, masked

    @cached_property
    def own(self) -> str:
        return own_text(self._answer)

    @cached_property
    def shown(self) -> str:
        return written_out(self._masked.value)

    @cached_property
    def _pieces(self) -> list[str]:
        """The text between the masks, and the names under them, in turn."""
        return _BRACKET.split(written_out(self._masked.bracketed)) if self._masked.n_masks else [self.shown]

    @property
    def names(self) -> list[str]:
        return self._pieces[1::2]

    @cached_property
    def _lead(self) -> int:
        return max(self.own.find("".join(self._pieces)), 0)

    @cached_property
    def _masks(self) -> list[tuple[int, int, int, int]]:
        """For each mask, where it starts and ends in the shown text, and then in the output's own."""
        masks = []
        shown, own = 0, self._lead
        for before, name in zip(self._pieces[::2], self.names, strict=False):
            shown, own = shown + len(before) + len(MASK), own + len(before) + len(name)
            masks.append((shown - len(MASK), shown, own - len(name), own))
        return masks

    def to_own(self, start: int, end: int) -> tuple[int, int]:
        """A passage that takes in part of a mask takes in the whole name."""
        return _across(start, end, self._masks, self._lead)

    def to_shown(self, start: int, end: int) -> tuple[int, int]:
        return _across(start, end, [(*mask[2:], *mask[:2]) for mask in self._masks], -self._lead)

    def name_at(self) -> dict[int, str]:
        """The name under each mask, by where the mask starts."""
        return {mask[0]: name for mask, name in zip(self._masks, self.names, strict=True)}


def _across(start: int, end: int, masks: list[tuple[int, int, int, int]], shift: int) -> tuple[int, int]:
    new_start, new_end = start + shift, end + shift
    for first, last, new_first, new_last in masks:
        if start >= first:
            new_start = new_first if start < last else start - last + new_last
        if end > first:
            new_end = max(end - last, 0) + new_last
    return new_start, new_end
