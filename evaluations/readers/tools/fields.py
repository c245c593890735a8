"""Taking fields from objects whose shape differs between a tool's versions."""

from collections.abc import Iterable
from typing import Any

from core.answers import plain_turns, turns_of
from core.values import dig
from evaluations.readers.cells import checked_value, name
from evaluations.readers.numbers import Numbers
from evaluations.readers.problems import Fault

TRUNCATED = "The reply was truncated at the token limit"

_CALL_KEYS = ("tool_calls", "function_call", "tool_call_id")
_NUMBERS = Numbers((), None)
_CUT_OFF = ("length", "max_tokens", "max_output_tokens", "model_length")


def object_at(value: Any, *path: str | int) -> dict[str, Any]:
    found = dig(value, *path)
    return found if isinstance(found, dict) else {}


def required(record: dict[str, Any], key: str) -> Any:
    if record.get(key) is None:
        raise Fault("is missing", key)
    return record[key]


def required_name(record: dict[str, Any], key: str) -> str:
    if found := name(record.get(key), key):
        return found
    raise Fault("is empty", key)


def first_key(record: dict[str, Any], keys: Iterable[str]) -> str | None:
    return next((key for key in keys if key in record), None)


def amount(record: Any, key: str) -> float | None:
    """A number that is not negative, even if a tool on the way has made it text."""
    return _NUMBERS.amount(dig(record, key), key)


def whole(record: Any, key: str) -> int | None:
    return _NUMBERS.count(dig(record, key), key)


def milliseconds(record: Any, key: str) -> float | None:
    seconds = amount(record, key)
    return None if seconds is None else seconds * 1000


def ending(reason: object) -> str | None:
    """The error of a reply that did not end by itself. It is never graded, as a launched one would not be."""
    if str(reason).lower() in _CUT_OFF:
        return f"{TRUNCATED} (finish reason: {reason})."
    if reason == "content_filter":
        return f"The model refused, or its reply was filtered (finish reason: {reason})."
    return None


def reply_of(said: Any) -> Any:
    """A reply's words or, if it has calls or reasoning too, its messages as they came."""
    turns = turns_of(checked_value(said, "output"))
    if len(turns) > 1 or any(turn.calls or turn.reasoning for turn in turns):
        return said
    return turns[0].content if turns else said or None


def messages(turns: Any, column: str) -> list[dict[str, Any]]:
    """A chat's roles, words and calls, without reasoning or the ids that differ from run to run."""
    if not (isinstance(turns, list) and all(isinstance(dig(one, "role"), str) for one in turns)):
        raise Fault("must be a list of messages, each with a 'role'", column)
    checked_value(turns, column)
    if all(isinstance(one.get("content"), str) and not any(map(one.get, _CALL_KEYS)) for one in turns):
        return [
            {"role": one["role"].strip().lower(), "content": one["content"]}
            | ({"name": one["name"]} if one.get("name") else {})
            for one in turns
        ]
    return plain_turns(turns_of([one if "parts" in one else {"content": None} | one for one in turns]))
