"""Reasoning that arrives inside a reply's text, between marks."""

import re
from typing import NamedTuple

# Each opening mark, with the mark that ends it.
_MARKS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "[THINK]": "[/THINK]",
    "<seed:think>": "</seed:think>",
    "◁think▷": "◁/think▷",
    "<|START_THINKING|>": "<|END_THINKING|>",
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis": "<|channel|>final<|message|>",
}
_OPENS = "|".join(map(re.escape, _MARKS))
_CLOSES = "|".join(map(re.escape, _MARKS.values()))

REASONING_TAG = rf"{_OPENS}|<(?:thought|reasoning)>|(?P<closes>{_CLOSES}|</(?:thought|reasoning)>)"
"""For a judge's reply, where only the verdict matters and so two more tags can be taken for thinking."""

_OPENING = re.compile(rf"\s*+(?:<\|start\|>assistant)?({_OPENS})(?:<\|message\|>)?")
# Code is matched so that it is stepped over.
_MARK = re.compile(rf"(?P<opens>{_OPENS})|(?P<closes>{_CLOSES})|```.*?```|~~~.*?~~~|`[^`\n]++`", re.S)
# The tokens that the same chat templates put around a reply.
_FRAME = re.compile(
    r"\A<\|START_(?:RESPONSE|TEXT)\|>|<\|(?:END_RESPONSE|END_TEXT|return|end)\|>(?:<\|start\|>assistant)?\Z"
)
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]{2}")


class Split(NamedTuple):
    answer: str
    reasoning: str = ""
    unfinished: bool = False


def has_marks(text: str) -> bool:
    """False for nearly all text, at the cost of three searches for a literal."""
    return "<" in text or "◁" in text or "THINK]" in text


def split_reasoning(text: str) -> Split:
    """Only reasoning that the text starts with. A mark in code, or in the middle of a sentence, is a word."""
    if not has_marks(text):
        return Split(text)
    thoughts = []
    position = 0
    # Many servers put the opening mark in the prompt, so that only the closing one comes back.
    if not _OPENING.match(text) and (end := _lone_closing(text)):
        thoughts.append(text[: end.start()])
        position = end.end()
    while opening := _OPENING.match(text, position):
        closing = _MARKS[opening[1]]
        stop = _end_of(text, closing, opening.end())
        if stop < 0:
            return Split("", _joined([*thoughts, text[opening.end() :]]), unfinished=True)
        thoughts.append(text[opening.end() : stop])
        position = stop + len(closing)
    return Split(_unframed(text[position:]), _joined(thoughts)) if thoughts else Split(text)


def _end_of(text: str, closing: str, start: int) -> int:
    """Reasoning may quote its own closing mark."""
    found = text.find(closing, start)
    while found > 0 and text[found - 1] in "`'\"" and text.startswith(text[found - 1], found + len(closing)):
        if (later := text.find(closing, found + 1)) < 0:
            break
        found = later
    return found


def _lone_closing(text: str) -> re.Match[str] | None:
    if not any(closing in text for closing in _MARKS.values()):
        return None
    is_open = False
    for mark in _MARK.finditer(text):
        if mark["opens"]:
            is_open = True
        elif mark["closes"]:
            if not is_open and not _is_mentioned(text, *mark.span()):
                return mark
            is_open = False
    return None


def _is_mentioned(text: str, start: int, end: int) -> bool:
    """Whether a sentence runs through the mark."""
    before, after = text[max(start - 40, 0) : start], text[end : end + 40]
    if re.match(r"[.,;:?)\]”’»。，、」]+(?!\d)", after) or _UNSPACED.match(before[-1:] + after[:1]):
        return True
    if before[-1:] in ("'", '"') and after[:1] == before[-1:]:
        return True
    goes_on = not after.strip() or (after[0] == " " and after[1].islower())
    return goes_on and (not before or bool(re.search(r"[\w,:] \Z", before)))


def _unframed(text: str) -> str:
    return _FRAME.sub("", text.strip()).strip()


def _joined(thoughts: list[str]) -> str:
    return "\n\n".join(filter(None, map(_unframed, thoughts)))
