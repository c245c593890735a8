"""The salted hashes that stand in for what a record withholds."""

import hmac
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, TypeVar

from pydantic import BaseModel
from pydantic_core import to_json

from core.values import Value

M = TypeVar("M", bound=BaseModel)

WITHHELD = "withheld-"


class Hashes:
    """Without the salt, nobody can test a guess at a short text such as a name or a yes."""

    def __init__(self, salt: bytes, spelt: Mapping[str, str] | None = None) -> None:
        """`spelt` has the `spellings` of reviewers' names, so that one person gets one hash."""
        self._salt, self._spelt = salt, spelt or {}
        # A million votes name few cases and fewer people.
        self.label = lru_cache(maxsize=None)(self._label)

    def text(self, value: Value) -> str | None:
        return None if value is None else WITHHELD + self._digest("text", value)[:32]

    def case(self, case_id: str) -> str:
        return self.label("case", case_id, 20)

    def reviewer(self, name: str) -> str:
        return self.label("reviewer", self._spelt.get(name, name), 12)

    def tags(self, tags: tuple[str, ...] | list[str]) -> tuple[str, ...]:
        return tuple([self.label("tag", tag, 12) for tag in tags])

    def name(self, name: str) -> str:
        return self.label("name", name, 12)

    def settings(self, settings: Mapping[str, Value]) -> dict[str, Value]:
        """Numbers and switches stay. A text or a structure may be a pattern, a schema or a prompt."""
        return {
            name: self.text(value) if isinstance(value, str | list | dict) else value
            for name, value in settings.items()
        }

    def _label(self, kind: str, name: str, length: int) -> str:
        return f"{kind}-{self._digest(kind, name)[:length]}"

    def _digest(self, kind: str, value: Value) -> str:
        return hmac.digest(self._salt, kind.encode() + b":" + to_json(value), "sha256").hex()


def only(model: type[M], source: object, names: str, /, **replaced: Any) -> M:
    """A new `model` with the named fields of `source`. Any other is left behind, however new."""
    return model(**{name: getattr(source, name) for name in names.split()}, **replaced)
