"""Numbers a round's pairs without listing them.

A case is stored as a pattern with one character for each candidate: absent, failed, or a mark that
candidates with identical outputs share. A matchup is a pair of candidates. Pairs are numbered in sweeps:
each sweep takes one pair from every case that has any left, and neighbouring cases start from different
matchups. So the first pairs cover as many cases and matchups as they can.
"""

import random
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations
from math import comb

from reviews.stats.results import LEFT_OUT_LISTED, LeftOut, LeftOutPair

ABSENT = "-"
FAILED = "!"
_FIRST_MARK = ord("0")

Matchup = tuple[int, int]


def pattern_of(digests: Sequence[str | None]) -> str:
    """A case's pattern, from each candidate's digest: `None` for no output, and empty for an error."""
    marks: dict[str | None, str] = {None: ABSENT, "": FAILED}
    return "".join([marks.setdefault(digest, chr(_FIRST_MARK + len(marks))) for digest in digests])


def _answered(pattern: str) -> str:
    return pattern.replace(ABSENT, "").replace(FAILED, "")


def _count_identical(pattern: str) -> int:
    return sum(comb(size, 2) for size in Counter(_answered(pattern)).values())


def _count_failed(pattern: str) -> int:
    errors = pattern.count(FAILED)
    return comb(errors, 2) + errors * len(_answered(pattern))


def _count_shown(pattern: str) -> int:
    return comb(len(_answered(pattern)), 2) - _count_identical(pattern)


def _is_shown(mark: str, other: str) -> bool:
    return mark != other and mark not in (ABSENT, FAILED) and other not in (ABSENT, FAILED)


class Layout:
    def __init__(
        self, candidates: Sequence[str], cases: Sequence[tuple[str, str]], matchups: Sequence[Matchup]
    ) -> None:
        self.candidates = candidates
        self.cases = cases
        self.matchups = matchups
        self._patterns = Counter(pattern for _, pattern in cases)
        sizes = {pattern: _count_shown(pattern) for pattern in self._patterns}
        self._shown = [(case_id, pattern, sizes[pattern]) for case_id, pattern in cases if sizes[pattern]]
        # A band is a run of sweeps over the same cases: its first pair's number, and its first sweep.
        self._bands: list[tuple[int, int]] = []
        self._band_cases: dict[int, list[int]] = {}
        self._matchup_cases: dict[int, list[tuple[str, str, int]]] = {}
        self.n_pairs, sweep, n_cases = 0, 0, len(self._shown)
        for size, count in sorted(Counter(size for _, _, size in self._shown).items()):
            self._bands.append((self.n_pairs, sweep))
            self.n_pairs += (size - sweep) * n_cases
            sweep, n_cases = size, n_cases - count

    @classmethod
    def shuffled(cls, candidates: Sequence[str], patterns: Mapping[str, str], rng: random.Random) -> "Layout":
        cases = list(patterns.items())
        matchups = list(combinations(range(len(candidates)), 2))
        rng.shuffle(cases)
        rng.shuffle(matchups)
        return cls(candidates, cases, matchups)

    def pair(self, number: int) -> tuple[str, str, str]:
        """The case and the two candidates of a pair."""
        start, first_sweep = self._bands[bisect_right(self._bands, number, key=lambda band: band[0]) - 1]
        if start not in self._band_cases:
            self._band_cases[start] = [i for i, case in enumerate(self._shown) if case[2] > first_sweep]
        sweeps, place = divmod(number - start, len(self._band_cases[start]))
        index = self._band_cases[start][place]
        case_id, pattern, size = self._shown[index]
        matchups = self.matchups if size == len(self.matchups) else self._matchups_of(pattern)
        a, b = matchups[(self._offset(index, size) + first_sweep + sweeps) % size]
        return case_id, self.candidates[a], self.candidates[b]

    def _offset(self, index: int, size: int) -> int:
        """Where a case starts among its matchups. Cases too few for a whole lap are spread over one."""
        rest = len(self._shown) % size
        place = index - (len(self._shown) - rest)
        return index % size if place < 0 else place * size // rest

    def _matchups_of(self, pattern: str) -> list[Matchup]:
        answered = [i for i, mark in enumerate(pattern) if mark not in (ABSENT, FAILED)]
        shown = [(a, b) for a, b in combinations(answered, 2) if pattern[a] != pattern[b]]
        return sorted(shown, key=self._ranks.__getitem__)

    @cached_property
    def _ranks(self) -> dict[Matchup, int]:
        return {matchup: rank for rank, matchup in enumerate(self.matchups)}

    @cached_property
    def matchup_sizes(self) -> list[int]:
        """How many pairs each matchup has."""
        sizes, n_whole = [0] * len(self.matchups), 0
        for pattern, times in self._patterns.items():
            if _count_shown(pattern) == len(self.matchups):
                n_whole += times
                continue
            for matchup in self._matchups_of(pattern):
                sizes[self._ranks[matchup]] += times
        return [size + n_whole for size in sizes]

    def matchup_pair(self, index: int, place: int) -> tuple[str, str, str]:
        """A pair by its place in a matchup. Each matchup starts from a different case."""
        a, b = self.matchups[index]
        cases = self._shown
        if self.matchup_sizes[index] < len(cases):
            if index not in self._matchup_cases:
                self._matchup_cases[index] = [case for case in cases if _is_shown(case[1][a], case[1][b])]
            cases = self._matchup_cases[index]
        start = index * len(cases) // len(self.matchups)
        return cases[(start + place) % len(cases)][0], self.candidates[a], self.candidates[b]

    def holds(self, case_id: str, candidate: str) -> bool:
        """Whether the round was sealed with this output, or this error."""
        pattern = self._pattern_by_case.get(case_id)
        if pattern is None or candidate not in self.candidates:
            return False
        return pattern[self.candidates.index(candidate)] != ABSENT

    @cached_property
    def _pattern_by_case(self) -> dict[str, str]:
        return dict(self.cases)

    def only_errored(self) -> dict[str, dict[str, int]]:
        only_errored: dict[str, Counter[str]] = {}
        for pattern, times in self._patterns.items():
            marks = list(zip(self.candidates, pattern, strict=True)) if FAILED in pattern else []
            rivals = {name: times for name, mark in marks if mark not in (ABSENT, FAILED)}
            for name, mark in marks:
                if mark == FAILED and rivals:
                    only_errored.setdefault(name, Counter()).update(rivals)
        return {name: dict(counts) for name, counts in only_errored.items()}

    def left_out(self) -> LeftOut:
        return LeftOut(
            n_identical=sum(_count_identical(pattern) * times for pattern, times in self._patterns.items()),
            n_failed=sum(_count_failed(pattern) * times for pattern, times in self._patterns.items()),
            only_errored=self.only_errored(),
            pairs=[pair for _, pair in zip(range(LEFT_OUT_LISTED), self._left_out_pairs(), strict=False)],
        )

    def _left_out_pairs(self) -> Iterator[LeftOutPair]:
        some = {pattern for pattern in self._patterns if FAILED in pattern or _count_identical(pattern)}
        for case_id, pattern in sorted(case for case in self.cases if case[1] in some):
            present = sorted(item for item in zip(self.candidates, pattern, strict=True) if item[1] != ABSENT)
            for (a, mark_a), (b, mark_b) in combinations(present, 2):
                if FAILED in (mark_a, mark_b):
                    errored = None if mark_a == mark_b else a if mark_a == FAILED else b
                    yield LeftOutPair(case=case_id, a=a, b=b, why="failed", errored=errored)
                elif mark_a == mark_b:
                    yield LeftOutPair(case=case_id, a=a, b=b, why="identical")
