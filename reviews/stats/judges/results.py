"""What a judge or a metric hands in to be compared with the people, and what comes back."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field, PlainSerializer

from core.figures import Interval
from core.schema import Result
from reviews.stats.facts import Ballot
from reviews.stats.results import PairResult, Rank

Kind = Literal["judge", "panel", "metric"]
Source = Literal["evaluation", "imported"]
Label = Literal["a", "b", "tie"]
NearEnough = Literal["yes", "no", "unsure"]

DISPUTES_LISTED = 20


@dataclass
class Scorer:
    """A judge, the panel or a metric. It has either `scores` or `choices`."""

    name: str
    kind: Kind = "judge"
    source: Source = "evaluation"
    scores: dict[tuple[str, str], float] = field(default_factory=dict)
    """By case and candidate. Higher is better."""
    reasons: dict[tuple[str, str], str] = field(default_factory=dict)
    choices: list[Ballot] = field(default_factory=list)
    """`a` was shown first."""
    own_lab: frozenset[str] = frozenset()
    """The candidates that its own lab made."""


class ImportedJudge(Result):
    judge: str
    verdicts: list[Annotated[Ballot, PlainSerializer(Ballot._asdict)]]
    """In the form of votes. `a` was shown first."""


class VerdictRanking(Result):
    """One judge's imported verdicts, with both orders of a pair as one comparison. It is no review."""

    judge: str
    n_verdicts: int
    n_cases: int
    pairs: list[PairResult]
    ranking: list[Rank]


class OneToOne(Result):
    """Both sides against a single person's vote, on the items with two or more votes.

    A majority is steadier than one vote, so `agreement` would flatter a judge beside the people.
    """

    n_items: int
    judge: float
    """How often the judge matches one person."""
    people: float
    """How often one person matches another."""
    judge_kappa: float | None
    people_kappa: float | None
    difference_interval: Interval | None
    """Of `judge` minus `people`."""


class JudgeLean(Result):
    """How often one kind of output won, ties as half, by the judge and by the people on the same items."""

    n_items: int
    judge: float
    people: float
    difference_interval: Interval | None
    """Of `judge` minus `people`, at 99%, as a report holds many of these."""
    beyond_people: bool
    """The judge clearly favours that kind more than the people do."""


class Reason(Result):
    reviewer: str | None = None
    about: str | None = None
    """The candidate that was scored, or chosen. `None` for a tie."""
    shown_first: str | None = None
    """Where two were compared: the candidate that the reason would call A."""
    text: str


class Dispute(Result):
    """An item on which the judge and the people part."""

    case: str
    a: str
    b: str
    people: Label
    judge: Label
    a_wins: int
    b_wins: int
    ties: int
    people_reasons: list[Reason]
    judge_reasons: list[Reason]


class JudgeResult(Result):
    """One judge, the panel or one metric against the people of one review, on the items that both saw."""

    judge: str
    kind: Kind
    source: Source
    review_id: str
    n_items: int
    n_cases: int
    order_flips: int | None
    """Items whose verdict changed with the order. `None` unless some were judged in both orders."""
    n_both_orders: int
    agreement: float
    agreement_interval: Interval | None
    kappa: float | None
    kappa_interval: Interval | None
    one_to_one: OneToOne | None
    length_lean: JudgeLean | None
    """Towards the longer output."""
    own_lab_lean: JudgeLean | None
    own_lab: list[str]
    n_opposite: int
    """Items on which it chose one output and the people the other. In the other disputes, one side tied."""
    n_disputes: int
    disputes: list[Dispute] = Field(default_factory=list)
    """The sharpest `DISPUTES_LISTED`. Empty when evidence is not wanted."""
    near_enough: NearEnough = "unsure"
    """Whether it is near enough to the people to gate on."""
    why: str = ""
    """A clause that gives the grounds for `near_enough`."""


class QuestionAgreement(Result):
    """One judge, the panel or one metric against the people's answers to one further question."""

    review_id: str
    question: str
    judge: str
    kind: Kind
    source: Source
    n_items: int = 0
    """Pairs. Of ratings, the people's choice is the output with the higher mean."""
    agreement: float | None = None
    agreement_interval: Interval | None = None
    kappa: float | None = None
    kappa_interval: Interval | None = None
    n_outputs: int = 0
    """Those with both a score and a rating."""
    correlation: float | None = None
    """Spearman's, between an output's score and its mean rating."""
    correlation_interval: Interval | None = None
