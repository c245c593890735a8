"""What people said, as a check reads it: the standings and the closed reviews' ratings."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from math import fsum
from statistics import fmean
from typing import NamedTuple

from pydantic import ConfigDict, Field, PrivateAttr

from core.figures import Interval
from core.schema import Result
from reviews.stats.current_ratings import can_pool, latest_pools
from reviews.stats.results import Review


class _Part(Result):
    model_config = ConfigDict(allow_inf_nan=False, from_attributes=True)


class _Pair(_Part):
    a: str
    b: str
    interval: Interval | None = None
    interval_with_losses: Interval | None = None


class _Standings(_Part):
    pairs: list[_Pair] = Field(default_factory=list)
    flags: dict[str, int] = Field(default_factory=dict)
    n_shown: dict[str, int] = Field(default_factory=dict)


class _Mean(_Part):
    candidate: str
    mean: float | None = None
    n_cases: int = 1


class _Rated(_Part):
    question: str
    candidates: list[_Mean]


class _Review(_Part):
    state: str = "closed"
    sampled: bool = True
    stale: bool = False
    ratings: list[_Rated] = Field(default_factory=list)


class MeanRating(NamedTuple):
    low: float
    high: float
    n_cases: int
    n_changed: int = 0


class LowerEnds(NamedTuple):
    stated: float
    with_losses: float


class People(_Part):
    standings: _Standings | None = None
    reviews: list[_Review] = Field(default_factory=list)
    _whole: Sequence[Review] | None = PrivateAttr(None)

    def lower_ends(self, candidate: str, rival: str) -> LowerEnds | None:
        """Of the candidate's win rate."""
        for one in self.standings.pairs if self.standings else ():
            if {one.a, one.b} == {candidate, rival} and one.interval:
                both = one.interval, one.interval_with_losses or one.interval
                return LowerEnds(*(ends[0] if one.a == candidate else 1 - ends[1] for ends in both))
        return None

    def flags(self, candidate: str) -> tuple[int, int]:
        """How often it was flagged, and how often it was shown to someone who could have."""
        standings = self.standings or _Standings()
        return standings.flags.get(candidate, 0), standings.n_shown.get(candidate, 0)

    def needs_single_ratings(self) -> bool:
        """Whether the reviews' own means will not do, as there are several or an output has changed."""
        rated = [one for one in self.reviews if one.ratings and one.state == "closed" and one.sampled]
        return len(rated) > 1 or any(one.stale for one in rated)

    def rating(self, candidate: str, question: str) -> MeanRating | None:
        if self._whole is not None:
            return _pooled_rating(self._whole, candidate, question)
        found = (
            MeanRating(one.mean, one.mean, one.n_cases)
            for review in self.reviews
            if review.state == "closed" and review.sampled
            for rated in review.ratings
            for one in rated.candidates
            if (rated.question, one.candidate) == (question, candidate) and one.mean is not None
        )
        return next(found, None)


def _pooled_rating(reviews: Sequence[Review], candidate: str, question: str) -> MeanRating | None:
    """On the latest scale. An output that has changed since it was rated might have any rating."""
    fit = list(filter(can_pool, reviews))
    if (pool := latest_pools(fit).get(question)) is None:
        return None
    by_case, own = defaultdict(list), [one for one in pool.ratings if one.candidate == candidate]
    for one in own:
        if (value := pool.asked.kind.measure(one.value)) is not None:
            by_case[one.same_as or one.case].append(value)
    if not by_case:
        return None
    given = (one for review in fit for one in review.counted_ratings())
    ever = {one.case for one in given if (one.question, one.candidate) == (question, candidate)}
    changed = {case for review in fit for case, name in review.replaced or () if name == candidate}
    n_changed = len((ever & changed) - {one.case for one in own})
    total, n_cases = fsum(map(fmean, by_case.values())), len(by_case) + n_changed
    low, high = ((total + n_changed * end) / n_cases for end in pool.asked.scale)
    return MeanRating(low, high, n_cases, n_changed)


def people_on(reviews: Sequence[Review], case_ids: Collection[str]) -> People:
    """Worked out again from the single votes and ratings on some of the cases."""
    # The statistics need numpy, which most checks should not wait for.
    from reviews.stats.standings import work_out_standings
    from reviews.stats.summary import summarise

    narrowed = [
        summarise(one.on_cases(case_ids), [vote for vote in one.votes if vote.case in case_ids])
        for one in reviews
    ]
    people = People.model_validate({"standings": work_out_standings(narrowed), "reviews": narrowed})
    people._whole = narrowed
    return people
