"""What a round hands to the statistics: its ballots, and all else that is known of it."""

from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from functools import partial
from typing import Annotated, Any, Literal, NamedTuple, Self, cast

from pydantic import Field, PlainSerializer
from typing_extensions import TypedDict

from core.schema import Result
from core.values import Choice
from reviews.stats.rating_results import RatedQuestion, Rating
from reviews.stats.sequential.results import Stop

Ending = Literal["complete", "deadline", "early", "preferred", "equal", "budget"]

DEFAULT_QUESTION = "Which answer is better?"

LEFT_OUT_LISTED = 1_000
# The fields of a review that hold single answers.
EVIDENCE = ("votes", "given_ratings", "more_votes")


class Ballot(NamedTuple):
    """A vote or a skip that stands: superseded ones are left out. From a link, `a` was shown as A."""

    case: str
    a: str
    b: str
    choice: Choice
    reviewer: str | None = None
    """One label per person, so namesakes need different labels. `None` is nobody known."""
    reason: str | None = None
    flag_a: bool = False
    flag_b: bool = False
    seconds: float | None = None
    deal: int | None = None
    """Rises with the order in which the round dealt its pairs. `None` in a file."""
    more_choices: tuple[Choice, ...] = ()
    """The answers to the round's `more_questions`. One that is missing is a skip."""
    length_a: int | None = None
    """In characters. `None` where it is unknown, or the output is not text."""
    length_b: int | None = None
    tags: tuple[str, ...] = ()
    """The case's."""
    same_as: str | None = None
    """An earlier case with the same input and the same two outputs. The two count as one."""


make_ballot = cast("Callable[[tuple[object, ...]], Ballot]", partial(tuple.__new__, Ballot))
"""From every field, in order. It spares each of a million ballots a Python call."""


def _as_objects(rows: Sequence[Ballot | Rating]) -> list[dict[str, Any]]:
    return [row._asdict() for row in rows]


# A million ballots stay cheap tuples in memory, and are objects with named fields in JSON.
_BallotObject = TypedDict("Vote", Ballot.__annotations__)  # type: ignore[misc]
Votes = Annotated[list[Ballot], PlainSerializer(_as_objects, return_type=list[_BallotObject])]
_RatingObject = TypedDict("Rating", Rating.__annotations__)  # type: ignore[misc]
_Ratings = Annotated[list[Rating], PlainSerializer(_as_objects, return_type=list[_RatingObject])]


class LeftOutPair(Result):
    case: str
    a: str
    b: str
    why: Literal["identical", "failed"]
    errored: str | None = None
    """The one that errored, if the other answered."""


class Alike(Result):
    """On how many cases two candidates gave the same output, and on how many they gave different ones."""

    a: str
    b: str
    n_identical: int
    n_differing: int


class LeftOut(Result):
    """The pairs that no reviewer is shown. The counts are whole, though the list may not be."""

    n_identical: int = 0
    n_failed: int = 0
    only_errored: dict[str, dict[str, int]] = Field(default_factory=dict)
    """`[x][y]` counts the cases on which x errored and y answered. Zeros may be absent."""
    alike: list[Alike] = Field(default_factory=list)
    """For each two candidates that have any identical pairs."""
    pairs: list[LeftOutPair] = Field(default_factory=list)
    """The first `LEFT_OUT_LISTED` of them."""


class Deal(Result):
    """A pair that was dealt and has no answer: it is on someone's screen, or was abandoned."""

    deal: int
    case: str
    a: str
    b: str
    tags: tuple[str, ...] | None = None
    """The case's. If they are not known, the deal weighs on every tag."""
    same_as: str | None = None


class Checks(Result):
    """One reviewer's answers to check pairs, whose right answer is known. They are never votes."""

    n_answered: int
    n_passed: int


class Exclusion(Result):
    reviewer: str
    reason: str
    by: str | None = None
    at: datetime | None = None


class RoundFacts(Result):
    """All that is known of a round, or an imported file, apart from its votes."""

    id: str
    source: Literal["links", "imported"]
    state: Literal["open", "closed"]
    ending: Ending | None = None
    """`complete` (all votes in) and `deadline` are planned ends, and `early` is by hand. An adaptive round
    closes itself as `preferred`, `equal` or `budget`. `None` while open, and for a file."""
    stop: Stop | None = None
    """What an adaptive round found when it closed itself."""
    adaptive: bool = False
    margin: float | None = None
    """Leaders whose win rate is within this of a half count as equal."""
    name: str | None = None
    """An imported file's name."""
    question: str | None = None
    more_questions: list[str] = Field(default_factory=list)
    dataset_version: int
    candidates: list[str] = Field(default_factory=list)
    """Those in the round. The review adds any others that the votes name."""
    opened_at: datetime | None = None
    closed_at: datetime | None = None
    deadline: datetime | None = None
    votes_per_pair: int | None = None
    n_planned_votes: int | None = None
    sampled: bool = True
    """False when the cases were picked for a reason, so that they do not stand for the study."""
    chosen_because: str | None = None
    """Completes "The cases were chosen because ...", such as "the judges disagreed on them"."""
    shared_link: bool = False
    """Reviewers typed their own names, which nobody verified."""
    numbered_reviewers: bool = False
    """The team gave a number of links and no names, so "Reviewer 1" may be someone else in another review."""
    stale: bool = False
    """An output under review has since been replaced."""
    replaced: list[tuple[str, str]] | None = None
    """Each (case, candidate) that was dealt, voted on or is among `failed_outputs`, and whose output or
    input has since changed. If a stale review does not say, all are taken to have."""
    removed: list[str] = Field(default_factory=list)
    """Its candidates that have since left the study."""
    n_masks: int = 0
    """How many times a name was masked."""
    n_masked_outputs: int = 0
    names_left: list[str] = Field(default_factory=list)
    """Names of candidates, models and labs that reviewers saw, as a case's subject or in an everyday use."""
    left_out: LeftOut = Field(default_factory=LeftOut)
    pending: list[Deal] = Field(default_factory=list)
    checks: dict[str, Checks] = Field(default_factory=dict)
    """By reviewer."""
    excluded: list[Exclusion] = Field(default_factory=list)
    """Their ballots are still handed in, so that the result can be shown both ways."""
    rated_questions: list[RatedQuestion] = Field(default_factory=list)
    failed_outputs: list[tuple[str, str]] = Field(default_factory=list)
    """In a review with `rated_questions`: each (case, candidate) with an error in place of an output."""
    given_ratings: _Ratings = Field(default_factory=list)
    """Every rating that stands, oldest first. Empty when evidence is not wanted, like `more_votes`."""
    more_votes: list[Votes] = Field(default_factory=list)
    """A file's votes on each of `more_questions`. From a link, they are a ballot's `more_choices`."""

    def on_cases(self, case_ids: Collection[str]) -> Self:
        """Errors beyond the list of left-out pairs cannot be placed, so they all stay."""
        errors = {name: dict(rivals) for name, rivals in self.left_out.only_errored.items()}
        for one in self.left_out.pairs:
            if one.errored and one.case not in case_ids:
                errors[one.errored][one.b if one.errored == one.a else one.a] -= 1
        listed = [one for one in self.left_out.pairs if one.case in case_ids]
        kept = {
            "left_out": LeftOut(only_errored=errors, pairs=listed),
            "replaced": self.replaced and [one for one in self.replaced if one[0] in case_ids],
            "failed_outputs": [one for one in self.failed_outputs if one[0] in case_ids],
            "pending": [one for one in self.pending if one.case in case_ids],
            "given_ratings": [one for one in self.given_ratings if one.case in case_ids],
            "more_votes": [[one for one in votes if one.case in case_ids] for votes in self.more_votes],
        }
        return self.model_copy(update=kept)

    def votes_on(self, place: int, ballots: Sequence[Ballot]) -> list[Ballot]:
        """The answers to one of `more_questions`, as ballots. `ballots` are those on the main one."""
        if place < len(self.more_votes):
            return self.more_votes[place]
        choices = (one.more_choices[place] if place < len(one.more_choices) else "skip" for one in ballots)
        # Without the reason, which was given for the main question. `_replace` takes three times as long.
        return [
            make_ballot((one.case, one.a, one.b, choice, one.reviewer, None, *one[6:]))
            for one, choice in zip(ballots, choices, strict=True)
        ]

    def excluded_reviewers(self) -> set[str]:
        return {one.reviewer for one in self.excluded}

    def counted_ratings(self) -> list[Rating]:
        excluded = self.excluded_reviewers()
        return [one for one in self.given_ratings if one.reviewer not in excluded]

    def counted(self, ballots: Sequence[Ballot]) -> list[Ballot]:
        """The votes that count: no skips, and none by an excluded reviewer."""
        excluded = self.excluded_reviewers()
        return [one for one in ballots if one.choice != "skip" and one.reviewer not in excluded]
