"""The review that the statistics make of a round, and the standings of several."""

from collections.abc import Collection
from typing import Any, Literal

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from core.figures import Interval
from core.schema import Result
from reviews.stats.facts import EVIDENCE, Checks, RoundFacts, Votes
from reviews.stats.rating_results import RatingResult

IntervalKind = Literal["fixed", "anytime"]

TAGS_LISTED = 50
TAG_CANDIDATES = 8


class Favour(Result):
    """How many named reviewers voted on two candidates, and how many of them lean to each."""

    n: int
    for_a: int
    for_b: int


class PairResult(Result):
    """Two candidates, `a` before `b` by code point. `ties` leaves out `both_bad`; the rate is `a`'s."""

    a: str
    b: str
    a_wins: int
    b_wins: int
    ties: int
    both_bad: int
    skipped: int
    n_votes: int
    n_cases: int
    """Copies of a case are one."""
    win_rate: float | None
    """The mean over cases of each case's mean vote."""
    interval: Interval | None
    """For these reviewers, on new cases."""
    interval_any_reviewers: Interval | None = None
    """For other reviewers like them. `None` while a round is open, and with under three named reviewers."""
    reviewers: Favour | None = None
    """Given with that interval."""


class Rank(Result):
    """A Bradley-Terry strength. Strengths of different groups cannot be compared."""

    candidate: str
    strength: float | None
    """`None` for a candidate without votes, which is a group of its own."""
    interval: Interval | None
    group: int
    n_votes: int
    separated: bool = False
    """The group has no finite fit, so one tie was added to each of its compared pairs."""


class Agreement(Result):
    alpha: float | None = None
    raw: float | None = None
    n_items: int = 0


class Lean(Result):
    """How an output fared when it had some trait and the other did not."""

    n_votes: int
    win_rate: float
    adjusted_win_rate: float | None
    """Allowing for which candidates met, so a half is no lean. `None` if one of each pair always had it."""
    clear: bool
    """Too large to be luck, and large enough to matter. It may be for the trait or against it."""


class ReviewerResult(Result):
    reviewer: str
    n_votes: int = 0
    skipped: int = 0
    n_ratings: int = 0
    win_rates: dict[str, float] = Field(default_factory=dict)
    """Each candidate's win rate in this reviewer's votes, against all its rivals together."""
    median_seconds: float | None = None
    side_a_share: float | None = None
    """Of their votes for one output or the other, those for the one shown as A."""
    leans_to: Literal["a", "b"] | None = None
    """The side that they clearly favour, whichever candidate is on it."""
    agreement: float | None = None
    """How often another reviewer, who is not excluded, chose as they did."""
    n_compared: int = 0
    """Their votes on pairs that such a reviewer voted on too."""
    checks: Checks | None = None
    excluded: bool = False


class Outcome(Result):
    """What one set of answers to one question says."""

    n_votes: int
    n_skipped: int
    n_cases: int
    """Cases with at least one vote."""
    preferred: str | None
    leader: str | None
    """The candidate whose win rate is over a half against every other, however unsure that is."""
    held_back_by_errors: bool = False
    """The leader would be preferred, were its errors not counted as lost votes."""
    held_back_by_unanswered: bool = False
    """The lead would be clear, were the pairs that were dealt and have no vote not counted against it."""
    both_bad_share: float | None
    pairs: list[PairResult]
    """Those with a vote or a skip."""
    ranking: list[Rank]
    """By group, then strongest first."""
    agreement: Agreement


class QuestionResult(Outcome):
    question: str


class TagResult(Result):
    """The votes on the cases with one tag. Among many tags some will mislead, so none names a preference."""

    tag: str
    n_votes: int
    n_cases: int
    leader: str | None
    pairs: list[PairResult]
    """Among the review's `TAG_CANDIDATES` strongest candidates."""


class Review(Outcome, RoundFacts):
    """What a round's votes say. It holds its own facts, so `summarise(review, review.votes)` repeats it.

    Its own figures are for the first question, without any excluded reviewer.
    """

    kind: Literal["review", "standings"] = "review"
    interim: bool
    """Still open, and naming no preference yet."""
    interval_kind: IntervalKind = "fixed"
    """Of the win rates. A `fixed` interval holds at a planned end, and an `anytime` one at every look."""
    confidence: float = 0.95
    """Of the win rates' intervals. The ranking's are always `fixed`, at 95%."""
    interval_note: str = ""
    ranking_note: str | None = None
    """Says so when the ranking's intervals, unlike the win rates', do not allow for watching."""
    ending_note: str = ""
    """Why the round ended, or that it has not."""
    n_reviewers: int
    """Known people with at least one vote that counts."""
    n_copies: int = 0
    """Cases with a vote that are not among `n_cases`, since they are copies of one that is."""
    lead_rests_on: list[str] = Field(default_factory=list)
    """Reviewers without any one of whom the leader would not lead."""
    flags: dict[str, int]
    reviewers: list[ReviewerResult]
    """Excluded ones too."""
    with_excluded: Outcome | None = None
    """With the excluded reviewers' votes put back. `None` if nobody is excluded."""
    more_results: list[QuestionResult] = Field(default_factory=list)
    """One for each of `more_questions`."""
    ratings: list[RatingResult] = Field(default_factory=list)
    """One for each of `rated_questions`."""
    n_raters: int = 0
    """Known people with at least one rating that counts."""
    tags: list[TagResult] = Field(default_factory=list)
    """The `TAGS_LISTED` with most votes."""
    n_tags: int = 0
    side_lean: Lean | None = None
    """Of the output shown as A, or in a file listed as `a`."""
    length_lean: Lean | None = None
    """Of the noticeably longer output."""
    leader_longer_share: float | None = None
    """The share of the leader's votes in which its output was noticeably the longer."""
    votes: Votes = Field(default_factory=list)
    """Every ballot, with its reason and flags. Empty when evidence is not wanted."""

    @property
    def n_ratings(self) -> int:
        return sum(one.n_answers for one in self.ratings)

    def evidence_on(self, case_ids: Collection[str]) -> dict[str, object]:
        """Its `EVIDENCE` on some cases."""
        return {
            "votes": [one for one in self.votes if one.case in case_ids],
            "given_ratings": [one for one in self.given_ratings if one.case in case_ids],
            "more_votes": [[one for one in votes if one.case in case_ids] for votes in self.more_votes],
        }

    def without_evidence(self) -> "Review":
        return self.model_copy(update={name: [] for name in EVIDENCE})


class StandingPair(PairResult):
    n_reviews: int
    """Those that asked about the two candidates' current outputs."""
    interval_kind: IntervalKind
    confidence: float
    n_changed: int = 0
    """Cases whose votes were set aside, and that have no new one."""
    interval_with_losses: Interval | None
    """Each end counts those cases against its side, and also those on which only that side errored."""


class Standings(Review):
    """Every vote that still stands, from the closed reviews that asked one question on sampled cases.

    The votes themselves are in those reviews. Each pair says which kind of interval it has.
    """

    kind: Literal["standings"] = "standings"
    review_ids: list[str]
    n_set_aside: int = 0
    """Votes whose input or either output has since changed."""
    n_superseded: int = 0
    """Votes that their reviewer cast again in a later review."""
    n_shown: dict[str, int] = Field(default_factory=dict)
    """For each candidate, the votes and skips through a link, which are those that could have flagged it."""
    held_back_by_changes: bool = False
    """The leader would be preferred, were the changed cases that have no new vote not counted as lost."""
    pairs: list[StandingPair]  # type: ignore[assignment]
    votes: SkipJsonSchema[list[Any]] = Field(default_factory=list, exclude=True)
    given_ratings: SkipJsonSchema[list[Any]] = Field(default_factory=list, exclude=True)
    more_votes: SkipJsonSchema[list[Any]] = Field(default_factory=list, exclude=True)
