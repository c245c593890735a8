"""The tags on which a candidate does worse. The risk of naming any by luck is shared out among them all."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from statistics import fmean
from typing import Literal, NamedTuple

from core.figures import Interval
from core.intervals import t_quantile
from evaluations.scoring.differences import paired_interval
from reports.why.results import TagResult, Tags
from reviews.stats.sequential.betting import goal, lower_end

RISK = 0.05
LEAST_CASES = 5
NAMED_LISTED = 100
OTHERS_LISTED = 10


class Standing(NamedTuple):
    """On one case, from 0 to 1."""

    own: float
    rivals: float | None
    tags: Collection[str]


class Measure(NamedTuple):
    by: Literal["votes", "rating", "score"]
    name: str
    title: str
    cases: Sequence[Standing]
    scale: Interval | None = None
    """`None` for a share."""
    more_is_worse: bool = False
    watched: bool = False
    """It has grown while people looked, and so needs intervals that allow for that."""


def compare_tags(measures: Sequence[Measure]) -> Tags:
    """By Bonferroni's rule, which holds however tags overlap and measures agree."""
    splits = [_Split(one) for one in measures]
    n_comparisons = sum(split.n_tests(tag) for split in splits for tag in split.by_tag)
    confidence = 1 - RISK / max(1, n_comparisons)
    found = sorted(
        (split.result(tag, confidence) for split in splits for tag in split.by_tag if split.n_tests(tag)),
        key=lambda one: (one[0], one[1].tag),
    )
    named = [one for _, one in found if one.behind or one.weaker]
    others = [one for _, one in found if not (one.behind or one.weaker)]
    return Tags(
        n_tags=len({one.tag for _, one in found}),
        n_comparisons=n_comparisons,
        n_named=len({one.tag for one in named}),
        results=named[:NAMED_LISTED] + others[:OTHERS_LISTED],
    )


class _Split:
    def __init__(self, measure: Measure) -> None:
        self._measure = measure
        paired = [one for one in measure.cases if one.rivals is not None]
        self._is_paired, self._cases = bool(paired), paired or measure.cases
        by_tag: defaultdict[str, list[Standing]] = defaultdict(list)
        for one in self._cases:
            for tag in one.tags:
                by_tag[tag].append(one)
        self.by_tag = {tag: own for tag, own in by_tag.items() if len(own) >= LEAST_CASES}
        self._gaps = Counter(map(self._gap, self._cases))
        self._sums, self._total = _sums(self._gaps), math.fsum(one.own for one in self._cases)

    def n_tests(self, tag: str) -> int:
        return self._is_paired + (len(self._cases) - len(self.by_tag[tag]) >= LEAST_CASES)

    def result(self, tag: str, confidence: float) -> tuple[float, TagResult]:
        """With how far it is ahead there, to sort by."""
        measure, own = self._measure, self.by_tag[tag]
        gaps, n_rest = [self._gap(one) for one in own], len(self._cases) - len(own)
        inside, total = Counter(gaps), math.fsum(one.own for one in own)
        if measure.watched:
            ends: Interval | None = _anytime(inside, confidence)
        else:
            ends = paired_interval(gaps, confidence)
        low, high = measure.scale or (0, 1)
        lead = fmean(gaps) - (0 if self._is_paired else self._sums[1] / self._sums[0])
        return lead, TagResult(
            tag=tag,
            by=measure.by,
            measure=measure.name,
            title=measure.title,
            n_cases=len(own),
            own=low + (high - low) * total / len(own),
            rivals=low + (high - low) * fmean(one.rivals or 0 for one in own) if self._is_paired else None,
            elsewhere=low + (high - low) * max(0, self._total - total) / n_rest if n_rest else None,
            is_share=measure.scale is None,
            gap_interval=ends if self._is_paired else None,
            behind=self._is_paired and ends is not None and ends[1] < 0,
            weaker=n_rest >= LEAST_CASES and self._is_weaker(inside, confidence),
        )

    def _gap(self, one: Standing) -> float:
        return (one.own - (one.rivals or 0)) * (-1 if self._measure.more_is_worse else 1)

    def _is_weaker(self, inside: Counter[float], confidence: float) -> bool:
        """Welch's test, at the smaller group's degrees of freedom."""
        if self._measure.watched:
            return _anytime(inside, confidence)[1] < _anytime(self._gaps - inside, confidence)[0]
        own = _sums(inside)
        rest = [whole - part for whole, part in zip(self._sums, own, strict=True)]
        variance = 0.0
        for n, total, squares in (own, rest):
            # As in a paired interval, a case at each end keeps a uniform group from seeming certain.
            variance += (squares + 2 - total**2 / (n + 2)) / (n + 1) / n
        margin = t_quantile(min(own[0], rest[0]) - 1, confidence) * math.sqrt(variance)
        return own[1] / own[0] + margin < rest[1] / rest[0]


def _sums(gaps: Mapping[float, int]) -> list[float]:
    """The count, the sum and the sum of squares."""
    return [math.fsum(gap**power * n for gap, n in gaps.items()) for power in range(3)]


def _anytime(gaps: Mapping[float, int], confidence: float) -> Interval:
    below, above = (
        lower_end(tuple(sorted(((1 + sign * gap) / 2, n) for gap, n in gaps.items())), goal(confidence))
        for sign in (1, -1)
    )
    return 2 * below - 1, 1 - 2 * above
