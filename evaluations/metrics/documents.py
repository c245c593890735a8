"""Outputs and references as JSON documents."""

import re
from collections.abc import Hashable

from pydantic_core import from_json

from core.values import Value
from evaluations.metrics.text import comparable

FENCE = re.compile(r"(`{3,20}|~{3,20})[ \t]*(?:json[c5]?(?!\w))?", re.IGNORECASE)


def document(value: Value, *, fenced: bool = False) -> Value:
    """Text is parsed, and any other value is a document already. Raises ValueError for what is not JSON."""
    if not isinstance(value, str):
        return value
    try:
        parsed: Value = from_json(value.encode(), allow_inf_nan=False)
    except ValueError:
        if fenced and (block := _first_block(value)):
            return document(block)
        raise
    return parsed


def fields_of(value: Value) -> dict[str, Value]:
    return {comparable(key): field for key, field in value.items()} if isinstance(value, dict) else {}


def same(left: Value, right: Value) -> bool:
    return canonical(left) == canonical(right)


def canonical(value: Value) -> Hashable:
    """Equal as JSON has it: 1 is 1.0, true is not 1, and the order of keys does not count."""
    if isinstance(value, dict):
        return frozenset((key, canonical(field)) for key, field in fields_of(value).items())
    if isinstance(value, list):
        return ("list", *map(canonical, value))
    return comparable(value) if isinstance(value, str) else (isinstance(value, bool), value)


def _first_block(text: str) -> str | None:
    """A fence ends at a line's end, so one inside a string does not close it. A code span ends anywhere."""
    if not (opening := FENCE.search(text)):
        return None
    fence, rest = opening[1], text[opening.end() :]
    closing = re.search(rf"(?m)(?<!{fence[0]}){fence}{fence[0]}*+[ \t\r]*+$", rest)
    if closing or fence in rest:
        return rest[: closing.start() if closing else rest.index(fence)]
    return rest
