"""What is known against one candidate."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from core.figures import Interval
from core.schema import Result


class TagResult(Result):
    """One tag by one measure. A gap is the candidate's figure less its rivals', on a scale of −1 to 1."""

    tag: str
    by: Literal["votes", "rating", "score"]
    measure: str
    """The question's name, or the metric's."""
    title: str
    n_cases: int
    own: float
    """Its win rate, or its mean on the scale. Of labels and marks, the share of outputs with any."""
    rivals: float | None
    elsewhere: float | None
    """As `own`, on its cases without the tag."""
    is_share: bool
    gap_interval: Interval | None
    """Widened for the number of comparisons. Below zero is worse. `None` without rivals."""
    behind: bool
    """It does clearly worse here than its rivals."""
    weaker: bool
    """It does clearly worse here than on its other cases."""


class Tags(Result):
    n_tags: int = 0
    """Those with enough cases to be compared."""
    n_comparisons: int = 0
    n_named: int = 0
    """The tags that are `behind` or `weaker` by any measure."""
    results: list[TagResult] = Field(default_factory=list)
    """Those first, and then the lowest of the rest."""


class LabelCount(Result):
    question: str
    title: str
    label: str
    n_cases: int
    """On which anyone gave it this label."""
    n_rated: int
    share: float
    interval: Interval | None
    rivals: float | None


class Passage(Result):
    question: str
    case: str
    text: str
    label: str | None
    notes: list[str]
    n_marks: int


class Reason(Result):
    key: str
    """The same for the same words about the same side."""
    case: str
    reviewer: str | None
    rival: str
    verdict: Literal["lost", "both_bad", "flagged"]
    original: str
    """Word for word."""
    a: str
    """The candidate that was shown as A."""
    b: str
    text: str
    """With the candidates' names where it speaks of a side."""
    pieces: list[tuple[str, str | None]]
    """`original` in parts, each with the candidate that it stands for, if any."""
    theme: str | None = None


class Theme(Result):
    name: str
    n_reasons: int
    n_cases: int


class Themes(Result):
    """A model put each reason under a theme. The counts are Evenhand's."""

    model: str
    named_by_model: bool
    made_at: datetime
    themes: list[Theme]
    n_unsorted: int
    """They fit no theme, got no usable reply, or came later."""


class Why(Result):
    """Where one candidate loses, and why. It rests on what was said of the study's present outputs."""

    candidate: str
    against: str | None
    """`None` is all the others together."""
    candidates: list[str]
    has_cases: bool = True
    """False for votes that came without outputs."""
    question: str | None = None
    n_votes: int = 0
    n_lost: int = 0
    n_cases_lost: int = 0
    """With at least one vote for a rival."""
    n_open_votes: int = 0
    """Of `n_votes`, those in open rounds or on chosen cases, which the tags leave out."""
    evaluation: str | None = None
    scores_are_stale: bool = False
    tags: Tags = Field(default_factory=Tags)
    labels: list[LabelCount] = Field(default_factory=list)
    n_passages: int = 0
    passages: list[Passage] = Field(default_factory=list)
    """The most marked first. A long list is cut, like `reasons`."""
    n_reasons: int = 0
    reasons: list[Reason] = Field(default_factory=list)
    """With a vote for its rival, for both bad, or that flagged it. Those that speak of it come first."""
    themes: Themes | None = None

    @property
    def has_findings(self) -> bool:
        return bool(self.tags.n_named or self.labels or self.passages or self.reasons)
