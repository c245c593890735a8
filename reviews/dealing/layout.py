"""Numbers a round's pairs without listing them.

A case is stored as a pattern with one character for each candidate: absent, failed, or a mark that
candidates with identical outputs share. A matchup is a pair of candidates. Pairs are numbered in sweeps:
each sweep takes one pair from every case that has any left, and neighbouring cases start from different
matchups. So the first pairs cover as many cases and matchups as they can. A round that stays on its cases
numbers them as `stays.py` says.

A round need not have every matchup, and on any case some may be *settled*: earlier votes answer them.
"""

import random
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, combinations, product
from math import comb
from typing import Any, NamedTuple

from reviews.dealing.stays import Stays
from reviews.stats.facts import LEFT_OUT_LISTED, LeftOut, LeftOutPair

ABSENT = "-"
FAILED = "!"
_FIRST_MARK = ord("0")

Matchup = tuple[int, int]


class _Counts(NamedTuple):
    shown: int
    identical: int
    failed: int


def pattern_of(digests: Sequence[str | None]) -> str:
    """A case's pattern, from each candidate's digest: `None` for no output, and empty for an error."""
    marks: dict[str | None, str] = {None: ABSENT, "": FAILED}
    return "".join([marks.setdefault(digest, chr(_FIRST_MARK + len(marks))) for digest in digests])


def _count_pairs(pattern: str) -> _Counts:
    answered, errors = pattern.replace(ABSENT, "").replace(FAILED, ""), pattern.count(FAILED)
    identical = sum(comb(size, 2) for size in Counter(answered).values())
    return _Counts(comb(len(answered), 2) - identical, identical, comb(errors, 2) + errors * len(answered))


def is_shown(mark: str, other: str) -> bool:
    return mark != other and mark not in (ABSENT, FAILED) and other not in (ABSENT, FAILED)


class Layout:
    stays = False
    """Whether a reviewer stays on a case. It changes the numbers, so it is set before any is used."""

    def __init__(
        self,
        candidates: Sequence[str],
        cases: Sequence[tuple[str, str]],
        matchups: Sequence[Matchup],
        settled: Mapping[str, Collection[Matchup]] | None = None,
    ) -> None:
        """`settled` is by case, and holds only matchups that would otherwise be shown."""
        self.candidates = candidates
        self.cases = cases
        self.matchups = matchups
        self._patterns = Counter(pattern for _, pattern in cases)
        self._settled = settled or {}
        self._counts = {pattern: self._count(pattern) for pattern in self._patterns}
        self._shown = [
            (case_id, pattern, size)
            for case_id, pattern in cases
            if (size := self._counts[pattern].shown - len(self._settled.get(case_id, ())))
        ]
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
    def shuffled(
        cls,
        candidates: Sequence[str],
        patterns: Mapping[str, str],
        rng: random.Random,
        only: Sequence[Matchup] | None = None,
        settled: Mapping[str, Collection[Matchup]] | None = None,
    ) -> "Layout":
        cases = list(patterns.items())
        matchups = list(combinations(range(len(candidates)), 2) if only is None else only)
        rng.shuffle(cases)
        rng.shuffle(matchups)
        return cls(candidates, cases, matchups, settled)

    @classmethod
    def from_seal(cls, candidates: Sequence[str], cases: list[list[Any]], matchups: list[Any]) -> "Layout":
        settled = {case[0]: set(map(tuple, case[2:])) for case in cases if case[2:]}
        return cls(candidates, [(case[0], case[1]) for case in cases], list(map(tuple, matchups)), settled)

    @property
    def n_cases(self) -> int:
        return len(self.cases)

    def sealed_cases(self) -> list[list[Any]]:
        """Each case's id, its pattern, and then any settled matchups."""
        return [[id, pattern, *sorted(self._settled.get(id, ()))] for id, pattern in self.cases]

    def twins(self, case_id: str, candidate: str) -> list[str]:
        """The other candidates whose output on the case is the same as this one's."""
        if (pattern := self._with_twins.get(case_id)) is None or candidate not in self.candidates:
            return []
        own = pattern[self.candidates.index(candidate)]
        marks = zip(self.candidates, pattern, strict=True)
        return [name for name, mark in marks if mark == own and name != candidate]

    @cached_property
    def _with_twins(self) -> dict[str, str]:
        alike = {pattern for pattern in self._patterns if _count_pairs(pattern).identical}
        return {case_id: pattern for case_id, pattern in self.cases if pattern in alike}

    def _count(self, pattern: str) -> _Counts:
        if len(self.matchups) == comb(len(self.candidates), 2):
            return _count_pairs(pattern)
        each = Counter(pattern[a] + pattern[b] for a, b in self.matchups)
        counts = [[n * times for n in _count_pairs(marks)] for marks, times in each.items()]
        return _Counts(*map(sum, zip((0, 0, 0), *counts, strict=True)))

    def pair(self, number: int) -> tuple[str, str, str]:
        """The case and the two candidates of a pair."""
        index, nth = self._stays.find(number)[:2] if self.stays else self._in_sweeps(number)
        case_id, pattern, size = self._shown[index]
        matchups = (
            self.matchups
            if size == len(self.matchups)
            else self._matchups_of(pattern, self._settled.get(case_id, ()))
        )
        a, b = matchups[(self._offset(index, size) + nth) % size]
        return case_id, self.candidates[a], self.candidates[b]

    def stay_of(self, number: int) -> range:
        """The numbers of the pairs that are best read along with this one."""
        return self._stays.find(number)[2]

    @cached_property
    def _stays(self) -> Stays:
        return Stays([size for _, _, size in self._shown])

    def _in_sweeps(self, number: int) -> tuple[int, int]:
        """Which case a pair is on, and which of that case's pairs it is."""
        start, first_sweep = self._bands[bisect_right(self._bands, number, key=lambda band: band[0]) - 1]
        if start not in self._band_cases:
            self._band_cases[start] = [i for i, case in enumerate(self._shown) if case[2] > first_sweep]
        sweeps, place = divmod(number - start, len(self._band_cases[start]))
        return self._band_cases[start][place], first_sweep + sweeps

    def _offset(self, index: int, size: int) -> int:
        """Where a case starts among its matchups. Cases too few for a whole lap are spread over one."""
        rest = len(self._shown) % size
        place = index - (len(self._shown) - rest)
        return index % size if place < 0 else place * size // rest

    def _matchups_of(self, pattern: str, settled: Collection[Matchup] = ()) -> list[Matchup]:
        answered = [i for i, mark in enumerate(pattern) if mark not in (ABSENT, FAILED)]
        shown = [(a, b) for a, b in combinations(answered, 2) if pattern[a] != pattern[b]]
        asked = (self._ranks.keys() & shown).difference(settled)
        return sorted(asked, key=self._ranks.__getitem__)

    @cached_property
    def _ranks(self) -> dict[Matchup, int]:
        return {matchup: rank for rank, matchup in enumerate(self.matchups)}

    @cached_property
    def matchup_sizes(self) -> list[int]:
        """How many pairs each matchup has."""
        sizes, n_whole = [0] * len(self.matchups), 0
        for pattern, times in self._patterns.items():
            if self._counts[pattern].shown == len(self.matchups):
                n_whole += times
                continue
            for matchup in self._matchups_of(pattern):
                sizes[self._ranks[matchup]] += times
        for matchup in chain.from_iterable(self._settled.values()):
            sizes[self._ranks[matchup]] -= 1
        return [size + n_whole for size in sizes]

    def matchup_pair(self, index: int, place: int) -> tuple[str, str, str]:
        """A pair by its place in a matchup. Each matchup starts from a different case."""
        a, b = self.matchups[index]
        cases = self._shown
        if self.matchup_sizes[index] < len(cases):
            if index not in self._matchup_cases:
                self._matchup_cases[index] = [
                    case
                    for case in cases
                    if is_shown(case[1][a], case[1][b]) and (a, b) not in self._settled.get(case[0], ())
                ]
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

    def _has(self, one: int, other: int) -> bool:
        return (min(one, other), max(one, other)) in self._ranks

    def failed_outputs(self) -> list[tuple[str, str]]:
        failing = (case for case in self.cases if FAILED in case[1])
        marks = ((id, *one) for id, own in failing for one in zip(self.candidates, own, strict=True))
        return sorted((case_id, name) for case_id, name, mark in marks if mark == FAILED)

    def only_errored(self) -> dict[str, dict[str, int]]:
        only_errored: dict[str, Counter[str]] = {}
        for pattern, times in self._patterns.items():
            failed = [i for i, mark in enumerate(pattern) if mark == FAILED]
            answered = [i for i, mark in enumerate(pattern) if mark not in (ABSENT, FAILED)] if failed else []
            for one, rival in product(failed, answered):
                if self._has(one, rival):
                    only_errored.setdefault(self.candidates[one], Counter())[self.candidates[rival]] += times
        return {name: dict(counts) for name, counts in only_errored.items()}

    def left_out(self) -> LeftOut:
        return LeftOut(
            n_identical=sum(
                self._counts[pattern].identical * times for pattern, times in self._patterns.items()
            ),
            n_failed=sum(self._counts[pattern].failed * times for pattern, times in self._patterns.items()),
            only_errored=self.only_errored(),
            pairs=[pair for _, pair in zip(range(LEFT_OUT_LISTED), self._left_out_pairs(), strict=False)],
        )

    def _left_out_pairs(self) -> Iterator[LeftOutPair]:
        some = {pattern for pattern, counts in self._counts.items() if counts.failed or counts.identical}
        places = {name: place for place, name in enumerate(self.candidates)}
        for case_id, pattern in sorted(case for case in self.cases if case[1] in some):
            present = sorted(item for item in zip(self.candidates, pattern, strict=True) if item[1] != ABSENT)
            for (a, mark_a), (b, mark_b) in combinations(present, 2):
                if not self._has(places[a], places[b]):
                    continue
                if FAILED in (mark_a, mark_b):
                    errored = None if mark_a == mark_b else a if mark_a == FAILED else b
                    yield LeftOutPair(case=case_id, a=a, b=b, why="failed", errored=errored)
                elif mark_a == mark_b:
                    yield LeftOutPair(case=case_id, a=a, b=b, why="identical")
