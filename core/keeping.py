"""A cache for what is slow to load and large to hold, which grows with the number that are in use."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from time import monotonic
from typing import Generic, ParamSpec, TypeVar

ALWAYS_KEPT = 16
IDLE_SECONDS = 30 * 60
MOST_KEPT = 2_048

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(slots=True)
class _Entry(Generic[T]):
    value: T
    used_at: float


class KeptWhileUsed(Generic[P, T]):
    """A decorator like `lru_cache`, which misses every time once more take turns than it has room for."""

    def __init__(self, load: Callable[P, T]) -> None:
        self._load = load
        self._entries: dict[Hashable, _Entry[T]] = {}

    def __call__(self, *args: P.args, **named: P.kwargs) -> T:
        key = (args, *named.items())
        if (entry := self._entries.get(key)) is None:
            entry = self._entries.setdefault(key, _Entry(self._load(*args, **named), monotonic()))
            self._drop_idle()
        entry.used_at = monotonic()
        return entry.value

    def cache_clear(self) -> None:
        self._entries.clear()

    def _drop_idle(self) -> None:
        latest_first = sorted(self._entries.copy().items(), key=lambda item: -item[1].used_at)
        for place, (key, entry) in enumerate(latest_first[ALWAYS_KEPT:], ALWAYS_KEPT):
            if place >= MOST_KEPT or monotonic() - entry.used_at > IDLE_SECONDS:
                self._entries.pop(key, None)
