"""From ratings to means, paired differences and agreement. Each case counts once."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import combinations
from operator import attrgetter

import numpy as np

from core.figures import Interval
from evaluations.scoring.differences import ALL_PAIRS_UP_TO, paired_interval
from reviews.stats.columns import numbered, numbering
from reviews.stats.current_ratings import latest_pools, still_failed
from reviews.stats.facts import RoundFacts
from reviews.stats.rating_results import (
    CandidateRating,
    LabelShares,
    Means,
    RatedQuestion,
    Rating,
    RatingAgreement,
    RatingDifference,
    RatingResult,
)
from reviews.stats.sequential.betting import goal, lower_end
from reviews.stats.table import DUST, Floats, Ints, distinct, totals
from reviews.stats.watching import ADAPTIVE, Rule, rule_for
from reviews.stats.win_rates import win_rates


def rating_results(facts: RoundFacts) -> list[RatingResult]:
    by_question = defaultdict(list)
    for one in facts.given_ratings:
        by_question[one.question].append(one)
    excluded, rule = facts.excluded_reviewers(), rule_for(facts)
    results = []
    for asked in facts.rated_questions:
        given = by_question[asked.question]
        counted = [one for one in given if one.reviewer not in excluded]
        result = _result(asked, counted, rule, facts.failed_outputs)
        if len(counted) < len(given):
            result.with_excluded = _result(asked, given, rule, facts.failed_outputs).candidates
        results.append(result)
    return results


def pooled_results(reviews: Sequence[RoundFacts], *, anytime: bool) -> list[RatingResult]:
    """Of the ratings that still stand. Adding reviews is looking early, as it is for votes."""
    return [
        _result(
            asked,
            ratings,
            ADAPTIVE if anytime or more else rule_for(first),
            still_failed(reviews, asked),
            pooled=bool(more),
        )
        for asked, ratings, (first, *more) in latest_pools(reviews).values()
    ]


def _result(
    asked: RatedQuestion,
    ratings: Sequence[Rating],
    rule: Rule,
    failed: Collection[tuple[str, str]],
    *,
    pooled: bool = False,
) -> RatingResult:
    rated = RatedOutputs(ratings, rule, pooled=pooled)
    # A file may rate an error.
    unrated = failed and set(failed).difference(map(attrgetter("case", "candidate"), ratings))
    n_failed = Counter(candidate for _, candidate in unrated)
    result = RatingResult(
        **dict(asked),
        **dict(rated.means(points_of(asked, ratings), asked.scale)),
        n_answers=len(ratings),
        n_cases=len(distinct(rated.case)[0]),
        n_failed=len(unrated),
        labels=[LabelShares(label=label, **dict(rated.means(has))) for label, has in _ticks(asked, ratings)],
    )
    for part in (result, *result.labels):
        for one in part.candidates:
            one.n_failed = n_failed[one.candidate]
    return result


def points_of(asked: RatedQuestion, ratings: Sequence[Rating]) -> Floats:
    """From 0 to 1, or NaN throughout for a kind of question that has no mean."""
    measure, (low, high) = asked.kind.measure, asked.scale
    points = np.fromiter(map(measure, map(attrgetter("value"), ratings)), np.float64, len(ratings))
    return (points - low) / (high - low)


def _ticks(asked: RatedQuestion, ratings: Sequence[Rating]) -> Iterator[tuple[str, Floats]]:
    rows, labels_in = defaultdict(list), asked.kind.labels_in
    for row, one in enumerate(ratings if asked.options else ()):
        for label in labels_in(one.value):
            rows[label].append(row)
    for label in asked.options:
        has = np.zeros(len(ratings))
        has[rows[label]] = 1
        yield label, has


class RatedOutputs:
    """One question's ratings, grouped by the output that they are about. Copies of an output are one."""

    def __init__(self, ratings: Sequence[Rating], rule: Rule, *, pooled: bool = False) -> None:
        """`pooled` ratings are of several closed reviews."""
        self._ratings, self._rule, self._pooled = ratings, rule, pooled
        self.names = sorted(set(map(attrgetter("candidate"), ratings)))
        cases = numbering()
        candidate = numbered(map(attrgetter("candidate"), ratings), numbering(self.names))
        case = counted = numbered(map(attrgetter("case"), ratings), cases)
        if any(map(attrgetter("same_as"), ratings)):
            counted = numbered((one.same_as or one.case for one in ratings), cases)
        _, self.first, self._output, self._n = np.unique(
            candidate * len(cases) + counted, return_index=True, return_inverse=True, return_counts=True
        )
        self.candidate, self.case = candidate[self.first], counted[self.first]
        self._has_copies = bool((case != counted).any())
        self._output_at = np.full((len(self.names), len(cases)), -1, np.int32)
        self._output_at[candidate, case] = self._output

    def by_output(self, points: Floats) -> Floats:
        return totals(self._output, points) / self._n

    def means(self, points: Floats, scale: Interval = (0, 1)) -> Means:
        low, width = scale[0], scale[1] - scale[0]
        n_answers, n_cases = totals(self.candidate, self._n).tolist(), np.bincount(self.candidate).tolist()
        candidates = [
            CandidateRating(candidate=name, mean=None, interval=None, n_answers=int(n), n_cases=cases)
            for name, n, cases in zip(self.names, n_answers, n_cases, strict=True)
        ]
        if not len(points) or np.isnan(points).any():
            return Means(candidates=candidates, differences=[], agreement=RatingAgreement())
        rates = win_rates(self.candidate, self._n.astype(np.float64), totals(self._output, points))
        by_output = self.by_output(points)
        for place, one in enumerate(candidates):
            rate, ends = rates[place].rate or 0.0, rates[place].interval
            if ends and self._rule.kind == "anytime":
                own = self.candidate == place
                ends = self._anytime(points[self.first[own]], by_output[own])
            one.mean = low + width * rate
            one.interval = ends and (low + width * ends[0], low + width * ends[1])
        best = max(rates, key=lambda place: round(rates[place].rate or 0, 9))
        differences = [
            difference
            for pair in combinations(range(len(self.names)), 2)
            if len(self.names) <= ALL_PAIRS_UP_TO or best in pair
            if (difference := self._difference(pair, points, by_output, width))
        ]
        return Means(candidates=candidates, differences=differences, agreement=self._agreement(points))

    def shared(self, a: int, b: int) -> Ints:
        """Two rows: the outputs of two candidates, on each case where both were rated."""
        both = self._output_at[[a, b]].astype(np.int64)
        both = both[:, (both >= 0).all(axis=0)]
        return np.unique(both, axis=1) if self._has_copies else both

    def _difference(
        self, pair: tuple[int, int], points: Floats, by_output: Floats, width: float
    ) -> RatingDifference | None:
        of_a, of_b = self.shared(*pair)
        if not len(of_a):
            return None
        gaps = by_output[of_a] - by_output[of_b]
        mean, ends = float(gaps.mean()), paired_interval(gaps.tolist())
        if ends and self._rule.kind == "anytime":
            firsts = points[self.first[of_a]] - points[self.first[of_b]]
            halved = self._anytime((firsts + 1) / 2, (gaps + 1) / 2)
            ends = 2 * halved[0] - 1, 2 * halved[1] - 1
        a, b = (self.names[place] for place in pair)
        clear = ends and self._rule.may_prefer and (ends[0] > 0 or ends[1] < 0)
        return RatingDifference(
            a=a,
            b=b,
            difference=width * mean,
            interval=ends and (width * ends[0], width * ends[1]),
            n_cases=len(gaps),
            ahead=(a if mean > 0 else b) if clear else None,
        )

    def _anytime(self, firsts: Floats, means: Floats) -> Interval:
        """As for a win rate: each case's mean must rule a figure out, and within one round so must each
        case's first rating, which later ones cannot change.
        """
        needed, ends = goal(self._rule.confidence), [float(means.mean())]
        for values in [means] if self._pooled else [means, firsts]:
            levels, counts = np.unique(values.round(9), return_counts=True)
            scores = tuple(zip(levels.tolist(), counts.tolist(), strict=True))
            ends += lower_end(scores, needed), 1 - lower_end(tuple((1 - x, n) for x, n in scores), needed)
        return min(ends), max(ends)

    @cached_property
    def _voices(self) -> Ints:
        """The rows that are compared: on outputs that several people rated, and each person's last."""
        people = numbering([None, ""])
        person = numbered(map(attrgetter("reviewer"), self._ratings), people)
        rows = np.arange(len(person))
        # Each rating by nobody known is a voice of its own.
        keys = np.where(person < 2, -1 - rows, self._output * len(people) + person)
        _, first, voice = np.unique(keys, return_index=True, return_inverse=True)
        last = first.copy()
        np.maximum.at(last, voice, rows)
        rows = last[np.argsort(first)]
        heard = self._output[rows]
        return rows[np.bincount(heard)[heard] >= 2]

    def _agreement(self, points: Floats) -> RatingAgreement:
        if not len(self._voices):
            return RatingAgreement()
        given, (_, item) = points[self._voices], distinct(self._output[self._voices])
        levels, level = np.unique(given, return_inverse=True)
        n, alike = np.bincount(item), np.bincount(distinct(item * len(levels) + level)[1])
        within = totals(item, (given - (totals(item, given) / n)[item]) ** 2)
        observed, by_chance = float((within * n / (n - 1)).sum()), len(given) * float(given.var(ddof=1))
        return RatingAgreement(
            alpha=1 - observed / by_chance if by_chance > DUST**2 else None,
            raw=float((alike * (alike - 1)).sum() / (n * (n - 1)).sum()),
            n_items=len(n),
        )
