"""Inputs, references and outputs are JSON values; this is how they become text."""

import json
import re
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

if TYPE_CHECKING:
    from pydantic import JsonValue

    Value: TypeAlias = JsonValue
else:
    # Values are checked once, when they are read. Validating them again in every model is waste.
    Value = Any

# What a person or a judge can say of two values.
Choice = Literal["a", "b", "tie", "both_bad", "skip"]

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def as_text(value: Value, *, indent: int | None = None) -> str:
    """Text stays as it is; any other value is written as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=indent)


def storable(text: str) -> str:
    """With a replacement mark for each NUL, which PostgreSQL refuses, and each half of a character."""
    return _UNSTORABLE.sub("\ufffd", text)


def split_commas(*lists: str) -> tuple[str, ...]:
    """The items of lists such as `a, b`, less any that are empty."""
    return tuple(item for text in lists for item in map(str.strip, text.split(",")) if item)


def dig(value: Any, *path: str | int) -> Any:
    """What lies at a path of keys and positions, or `None`."""
    for step in path:
        if isinstance(step, int):
            value = value[step] if isinstance(value, list) and step < len(value) else None
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def list_at(value: Any, *path: str | int) -> list[Any]:
    found = dig(value, *path)
    return found if isinstance(found, list) else []
