"""Numbers the outputs of a round that asks nothing about pairs. Each is dealt as a pair with no B."""

import random
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate

from reviews.dealing.layout import ABSENT, FAILED, Layout
from reviews.stats.facts import LeftOut

NOBODY = ""


def distinct_places(pattern: str) -> list[int]:
    """Of the candidates that answered, the first with each output. One rating serves its twins too."""
    return [pattern.index(mark) for mark in dict.fromkeys(pattern) if mark not in (ABSENT, FAILED)]


class Singles(Layout):
    """A case's outputs come one after another, so that its input is read once."""

    def __init__(self, candidates: Sequence[str], cases: Sequence[tuple[str, str]], *_: object) -> None:
        super().__init__(candidates, cases, [])
        sizes = (len(distinct_places(pattern)) for _, pattern in cases)
        self._firsts = list(accumulate(sizes, initial=0))
        self.n_pairs = self._firsts[-1]

    @classmethod
    def drawn(cls, candidates: Sequence[str], patterns: Mapping[str, str], rng: random.Random) -> "Singles":
        return cls(candidates, rng.sample(list(patterns.items()), len(patterns)))

    @property
    def n_cases(self) -> int:
        """Those with anything to rate."""
        return len(set(self._firsts)) - 1

    def pair(self, number: int) -> tuple[str, str, str]:
        index = bisect_right(self._firsts, number) - 1
        case_id, pattern = self.cases[index]
        answered = distinct_places(pattern)
        # The order differs from case to case, or it would tell a reviewer whose each answer is.
        random.Random(f"{index} {case_id} {self.cases[index - 1][0]}").shuffle(answered)
        return case_id, self.candidates[answered[number - self._firsts[index]]], NOBODY

    def stay_of(self, number: int) -> range:
        index = bisect_right(self._firsts, number) - 1
        return range(self._firsts[index], self._firsts[index + 1])

    def left_out(self) -> LeftOut:
        return LeftOut(n_failed=sum(pattern.count(FAILED) for _, pattern in self.cases))
