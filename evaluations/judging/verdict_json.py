"""Finds the judge's own JSON in a reply that may also hold prose, drafts and quotations.

Failed parses and searches of the data are limited in number, so the time taken is linear in the text.
"""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import Any

from core import limits
from core.answers import REASONING_TAG
from evaluations.judging.rubrics import key_of
from evaluations.judging.verdicts import Cause

_MARK = re.compile(r'\{(?=\s*+")|' + REASONING_TAG, re.I)
_STRAY_SCORE = re.compile(r'"(?:score|winner)"\s*+:\s*+"?[\w.]++"?(?=\s*+[,}])', re.I)
# What changes, beside white space, when JSON is quoted, escaped or laid out again.
_BACKSLASHES, _PUNCTUATION = re.compile(r"\\\\*+[nrt]?"), "\"'_-"
# LaTeX's backslashes, which models forget to double. JSON's own escapes are matched to be stepped over.
_ESCAPE = re.compile(r'\\([\\"/n]|u[0-9a-fA-F]{4}|[bfrt](?![a-z]))?')
_KEY = re.compile(r"""(?<!\w)(\w{1,40}+)["']?\s{0,9}:""")
_MEMBERS_COMPARED = 50
# Each level of a broken, nested object is tried in turn.
_MOST_REREADINGS = 10

REPEATED = object()
"""Stands for the value of a key that an object gives twice, with different values."""


class Dropped(Exception):
    def __init__(self, cause: Cause, words: str) -> None:
        self.cause: Cause = cause
        super().__init__(words)


def find_verdicts(text: str, keys: Collection[str], data: Sequence[str]) -> list[dict[str, Any]]:
    """The objects with any of `keys` that the judge wrote itself. Their keys have been through `key_of`."""
    if not text.strip():
        raise Dropped("empty", "The reply was empty.")
    objects, prose = _scan(text)
    if "\\" in prose and _MARK.search(prose):
        objects, prose = _scan(_ESCAPE.sub(lambda one: one[0] if one[1] else "\\\\", text))
    if not objects:
        objects, prose = _mended(prose, keys) or (objects, prose)
    verdicts = [(written, verdict) for written, value in objects if (verdict := _unwrap(value, keys))]
    if not verdicts:
        raise Dropped("unparseable", "The reply held no verdict in the form that was asked for.")
    if len(verdicts) > limits.VERDICTS_IN_REPLY:
        raise Dropped("conflicting", f"The reply held more than {limits.VERDICTS_IN_REPLY} verdicts.")
    material = _plain("\0".join(data))
    own = [verdict for written, verdict in verdicts if not _is_quoted(written, verdict, material)]
    if not own:
        raise Dropped("quoted", "The reply only repeated a verdict from the text being judged.")
    # A verdict broken by an unescaped quotation leaves the quotation as the only valid JSON.
    strays = {_plain(stray) for stray in _STRAY_SCORE.findall(prose)} - set(_members(own[-1]))
    if len(strays) > limits.VERDICTS_IN_REPLY or any(f"{stray}," not in material for stray in strays):
        raise Dropped("conflicting", "The reply held a second verdict, which was not valid JSON.")
    return own


def _scan(text: str) -> tuple[list[tuple[str, dict[str, Any]]], str]:
    """The outermost objects, as written and as parsed, and the text between. Thinking is left out."""
    objects: list[tuple[str, dict[str, Any]]] = []
    prose: list[str] = []
    thinking: tuple[int, int] | None = None
    starts_thinking = False
    position = n_broken = n_wasted = 0
    while mark := _MARK.search(text, position):
        prose.append(text[position : mark.start()])
        if mark["closes"]:
            # Some servers put the opening tag in the prompt, so that only the closing one comes back.
            n_objects, n_prose = thinking or (0, 0)
            del objects[n_objects:], prose[n_prose:]
            thinking, starts_thinking = None, False
        elif mark[0] != "{":
            thinking = thinking or (len(objects), len(prose))
            starts_thinking = starts_thinking or (position == 0 and not prose[0].strip())
        else:
            try:
                value, position = _DECODER.raw_decode(text, mark.start())
            except (ValueError, RecursionError) as error:
                n_broken += 1
                prose.append(mark[0])
                n_wasted += getattr(error, "pos", len(text)) - mark.start()
                if n_broken > limits.BROKEN_OBJECTS_IN_REPLY or n_wasted > _MOST_REREADINGS * len(text):
                    raise Dropped("unparseable", "The reply was mostly broken JSON.") from None
            else:
                objects.append((text[mark.start() : position], value))
                continue
        position = mark.end()
    if starts_thinking:
        raise Dropped("unparseable", "The reply ended before its thinking did.")
    return objects, " ".join([*prose, text[position:]])


def _mended(prose: str, keys: Collection[str]) -> tuple[list[tuple[str, dict[str, Any]]], str] | None:
    """A lone object that is nearly JSON. json-repair would also finish a cut one, or pick one of two."""
    start, end = prose.find("{"), prose.rfind("}") + 1
    written = prose[start:end] if 0 <= start < end <= start + limits.MENDED_CHARACTERS else ""
    named = [key_of(name) for name in _KEY.findall(prose)]
    if not written or written.count("{") != written.count("}") or sum(map(named.count, keys)) != 1:
        return None
    from json_repair import repair_json

    try:
        value = _DECODER.decode(repair_json(written, skip_json_loads=True))
    except (ValueError, RecursionError):
        return None
    return ([(written, value)], prose[:start] + prose[end:]) if isinstance(value, dict) else None


def _fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        key = key_of(name)
        fields[key] = value if fields.get(key, value) is value or fields[key] == value else REPEATED
    return fields


# Not strict, as models put real line breaks in their reasons.
_DECODER = json.JSONDecoder(object_pairs_hook=_fields, strict=False)


def _unwrap(value: Any, keys: Collection[str]) -> dict[str, Any] | None:
    """Looks inside wrappers such as `{"verdict": {...}}`."""
    while isinstance(value, dict):
        if any(key in value for key in keys):
            return value
        value = next(iter(value.values())) if len(value) == 1 else None
    return None


def _is_quoted(written: str, verdict: dict[str, Any], material: str) -> bool:
    """Whether the data has it as written, or has every one of its members, in any order."""
    if _plain(written) in material:
        return True
    members = list(islice(_members(verdict), _MEMBERS_COMPARED))
    return bool(members) and all(f"{member}," in material for member in members)


def _members(verdict: dict[str, Any]) -> Iterator[str]:
    pending = [verdict]
    while pending:
        for key, value in pending.pop().items():
            if isinstance(value, dict):
                pending.append(value)
            elif isinstance(value, str | int | float):
                yield _plain(f"{key}:{value}")


def _plain(text: str) -> str:
    """Text as it is compared. A member then ends in a comma, even the last of its object."""
    # The whole case comes through here, and one pattern for all of this takes several times as long.
    text = "".join(_BACKSLASHES.sub("", text).split())
    for mark in _PUNCTUATION:
        text = text.replace(mark, "")
    return text.lower().replace("}", ",")
