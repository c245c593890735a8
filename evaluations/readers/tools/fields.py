"""Taking fields from objects whose shape differs between a tool's versions."""

from collections.abc import Iterable
from typing import Any

from core.answers import is_chat, plain_chat
from core.values import dig
from evaluations.readers.cells import checked_value, name
from evaluations.readers.numbers import Numbers
from evaluations.readers.problems import Fault

_NUMBERS = Numbers((), None)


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


def messages(turns: Any, column: str) -> list[dict[str, Any]]:
    if not is_chat(turns):
        raise Fault("must be a list of messages, each with a 'role'", column)
    checked_value(turns, column)
    return plain_chat(turns)
