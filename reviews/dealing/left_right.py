"""Which candidate is shown as A."""

import secrets
from collections import Counter

MAX_LEAD = 2


class Sides:
    """A coin toss, unless that would put one candidate on the left three times more than its rival."""

    def __init__(self) -> None:
        self._shown: Counter[tuple[str, str]] = Counter()

    def note(self, a: str, b: str) -> None:
        self._shown[a, b] += 1

    def draw(self, one: str, other: str) -> tuple[str, str]:
        lead = self._shown[one, other] - self._shown[other, one]
        one_first = secrets.randbits(1) if abs(lead) < MAX_LEAD else lead < 0
        return (one, other) if one_first else (other, one)
