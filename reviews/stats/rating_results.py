"""People's answers about single outputs, and the figures that come of them."""

from collections.abc import Iterable
from typing import NamedTuple

from pydantic import Field

from core.figures import Interval
from core.schema import Result
from core.values import Value
from reviews.questions import Question
from reviews.questions.kinds import output_kinds


class Rating(NamedTuple):
    """One person's answer about one output."""

    question: str
    case: str
    candidate: str
    value: Value
    reviewer: str | None = None
    same_as: str | None = None
    """An earlier case with the same input and the same output. The two count as one."""


class RatedQuestion(Result):
    """A question about one output, from a round's plan or from a file."""

    question: str
    """Its name."""
    type: str
    text: str | None = None
    scale: tuple[float, float] = (0, 1)
    """What its means lie between."""
    options: list[str] = Field(default_factory=list)

    @property
    def title(self) -> str:
        return self.text or self.question

    @property
    def key(self) -> object:
        """Questions of several reviews are one if they have the same name, kind and scale."""
        return self.question, self.type, self.scale

    @property
    def kind(self) -> "_Kind":
        return output_kinds()[self.type]


_Kind = type[Question]


def as_rated(questions: Iterable[Question]) -> list[RatedQuestion]:
    """Those of a round's that are about one output."""
    return [
        RatedQuestion(question=one.name, type=one.type, text=one.text, **one.bounds())
        for one in questions
        if one.about_output
    ]


class CandidateRating(Result):
    candidate: str
    mean: float | None
    """Over cases, on the question's scale. For labels and marks, the share of outputs that got any."""
    interval: Interval | None
    n_answers: int
    n_cases: int
    n_failed: int = 0
    """Its errors, which nobody could rate."""


class RatingDifference(Result):
    """`a` minus `b`, over the cases on which both were rated. `a` sorts first."""

    a: str
    b: str
    difference: float
    interval: Interval | None
    n_cases: int
    ahead: str | None = None
    """The one with the clearly higher mean. An open fixed round names none."""


class RatingAgreement(Result):
    """Over the outputs that two or more people rated."""

    alpha: float | None = None
    """Krippendorff's, for interval data."""
    raw: float | None = None
    n_items: int = 0


class Means(Result):
    candidates: list[CandidateRating]
    """Those with an answer, by name."""
    differences: list[RatingDifference]
    """Past eight candidates, only those against the one with the highest mean."""
    agreement: RatingAgreement


class LabelShares(Means):
    label: str


class RatingResult(Means, RatedQuestion):
    n_answers: int
    n_cases: int
    n_failed: int = 0
    """Errors in place of outputs, also of a candidate that has nothing else. They are in no figure."""
    labels: list[LabelShares] = Field(default_factory=list)
    """One for each of `options`."""
    with_excluded: list[CandidateRating] | None = None
    """With the excluded reviewers' answers put back. `None` if they gave none."""
