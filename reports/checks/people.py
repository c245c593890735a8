"""What people said, as a check reads it: the standings and the closed reviews' ratings."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from pydantic import ConfigDict, Field

from core.figures import Interval
from core.schema import Result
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
    scale: tuple[float, float] | None = None
    candidates: list[_Mean]


class _Review(_Part):
    state: str = "closed"
    sampled: bool = True
    stale: bool = False
    replaced: list[tuple[str, str]] | None = None
    ratings: list[_Rated] = Field(default_factory=list)

    def speaks_for(self, candidate: str) -> bool:
        """Whether it is closed, on sampled cases, and about the candidate's current outputs."""
        changed = self.stale if self.replaced is None else any(one[1] == candidate for one in self.replaced)
        return self.state == "closed" and self.sampled and not changed


class LowerEnds(NamedTuple):
    stated: float
    with_losses: float


class People(_Part):
    standings: _Standings | None = None
    reviews: list[_Review] = Field(default_factory=list)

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

    def rating(self, candidate: str, question: str) -> tuple[float, int] | None:
        """The mean over the reviews that used the latest one's scale, and their number of cases."""
        found = [
            (rated.scale, one.mean, one.n_cases)
            for review in self.reviews
            if review.speaks_for(candidate)
            for rated in review.ratings
            for one in rated.candidates
            if (rated.question, one.candidate) == (question, candidate) and one.mean is not None
        ]
        alike = [(mean, n) for scale, mean, n in found if scale == found[-1][0]]
        n_cases = sum(n for _, n in alike)
        return (sum(mean * n for mean, n in alike) / n_cases, n_cases) if n_cases else None


def people_on(reviews: Sequence[Review], case_ids: Collection[str]) -> People:
    """Worked out again from the single votes and ratings on some of the cases."""
    # The statistics need numpy, which most checks should not wait for.
    from reviews.stats.standings import work_out_standings
    from reviews.stats.summary import summarise

    narrowed = [
        summarise(one.on_cases(case_ids), [vote for vote in one.votes if vote.case in case_ids])
        for one in reviews
    ]
    return People.model_validate({"standings": work_out_standings(narrowed), "reviews": narrowed})
