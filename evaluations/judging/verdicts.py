"""What a judge said of an output, as the report carries it."""

import operator
from typing import Literal

from pydantic import Field

from core.schema import Result
from core.values import Value
from evaluations.providers.calls import Cause as CallCause
from evaluations.providers.calls import Tokens

Cause = Literal[
    CallCause,
    "error",
    "empty",
    "unparseable",
    "not_a_number",
    "out_of_range",
    "conflicting",
    "quoted",
    "no_opponent",
]


class CriterionScore(Result):
    name: str
    score: float
    """From 0 to 1."""
    reason: str | None = None


class Comparison(Result):
    """A pairwise judge on this output against another. 1 is a win, 0.5 a tie and 0 a loss."""

    opponent: str
    score: float | None
    """Both orders together. `None` unless both are usable."""
    shown_first: float | None
    shown_second: float | None
    order_flip: bool = False
    reason: str | None = None
    """From the call that showed this output first, as A."""
    cause: Cause | None = None
    error: str | None = None


class CallRecord(Result):
    """A call behind a verdict. It stands under each of the `n_outputs` that it was about."""

    n_outputs: int
    settings: dict[str, Value]
    tokens: Tokens
    latency_ms: float
    retries: int


class Verdict(Result):
    judge: str
    score: float | None
    """From 0 to 1. `None` when the verdict was dropped."""
    reason: str | None = None
    cause: Cause | None = None
    """Why it was dropped."""
    error: str | None = None
    """The cause in plain words."""
    rubric: str | None = None
    criteria: list[CriterionScore] = Field(default_factory=list)
    comparisons: list[Comparison] = Field(default_factory=list)
    served_model: str | None = None
    cost_usd: float | None = None
    """A call about several outputs is shared equally among them, so verdicts add up to the spend."""
    placeholder: bool = False
    reused: bool = False
    """An earlier evaluation paid for it, so its cost here is 0."""
    taught_on: bool = Field(False, exclude_if=operator.not_)
    """Its judge was taught on this case, so it is left out of that judge's agreement with people."""
    calls: list[CallRecord] = Field(default_factory=list)


class EvidenceNote(Result):
    """Evidence that the panel names, and that judges did not see whole."""

    name: str
    problem: Literal["missing", "other_revision", "cut"]
    text: str
