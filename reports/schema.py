"""The report: one typed model, of which every page, file and table is a rendering."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Annotated

from pydantic import Field, GetPydanticSchema, PlainSerializer

from core.caveats import METHODOLOGY_VERSION, Caveat
from core.packed import json_items
from core.schema import Result
from core.streaming import json_with_lists
from evaluations.scoring.results import CaseResult, EvaluationResult
from reports.decisions import Decision
from reviews.stats.facts import Ballot
from reviews.stats.judges.results import JudgeResult, QuestionAgreement, VerdictRanking
from reviews.stats.judges.taught_results import TaughtJudgeResult
from reviews.stats.results import Review, Standings
from reviews.stats.sequential.results import Remaining
from reviews.stats.standing_votes import gather

FORMAT_VERSION = 1

Cases = Annotated[
    Sequence[CaseResult],
    GetPydanticSchema(lambda _, handler: handler(list[CaseResult])),
    PlainSerializer(list, return_type=list[CaseResult]),
]
"""A list in JSON. In memory they may be `Packed`."""


class StudyInfo(Result):
    id: str
    name: str
    dataset_version: int
    n_cases: int
    candidates: list[str]


class Usage(Result):
    """What a candidate's outputs cost and how long they took: those that were scored, if any were."""

    candidate: str
    n_outputs: int
    n_errors: int
    cost_usd: float | None
    """The total over the `n_priced` outputs that have a cost."""
    n_priced: int
    latency_ms: float | None
    """The median of the `n_timed` outputs that have a latency."""
    n_timed: int


class ImportedScore(Result):
    """Another tool's score, over a candidate's current outputs that came with one."""

    candidate: str
    name: str
    mean: float
    n_outputs: int


class Report(Result):
    """The current view of a study. `null` means not measured."""

    format_version: int = FORMAT_VERSION
    methodology_version: str = METHODOLOGY_VERSION
    generated_at: datetime
    headline: str = ""
    study: StudyInfo
    evaluation: EvaluationResult | None
    later_evaluation: str | None = None
    """The id of the study's latest evaluation, when the report was asked for an earlier one."""
    usage: list[Usage] = Field(default_factory=list)
    imported_scores: list[ImportedScore] = Field(default_factory=list)
    imported_verdicts: list[VerdictRanking] = Field(default_factory=list)
    reviews: list[Review]
    """Oldest first."""
    standings: Standings | None = None
    """The closed reviews' votes that still stand, taken together."""
    pooled_ratings: Standings | None = None
    """Without `standings`: the ratings that still stand, of several reviews or after a change."""
    remaining: dict[str, Remaining] = Field(default_factory=dict)
    """An estimate of what each open round has left, by the id of its review."""
    judges: list[JudgeResult] = Field(default_factory=list)
    """Each judge, the panel and each metric against the people of one review, highest kappa first."""
    judges_advice: str | None = None
    """Which of them comes nearest to the people, and whether it is near enough to gate on."""
    taught_judges: list[TaughtJudgeResult] = Field(default_factory=list)
    """Those that the study taught or its evaluation uses. Empty in a record."""
    judges_by_question: list[QuestionAgreement] = Field(default_factory=list)
    """Each of them against the answers to every other question, pairwise or rated, review by review."""
    decision: Decision | None = None
    caveats: list[Caveat]
    cases: Cases = Field(default_factory=list)
    """As they stood at the evaluation's dataset version, so that a score is beside the text it is about."""

    @property
    def cases_version(self) -> int:
        return (self.evaluation or self.study).dataset_version

    @property
    def evaluation_is_stale(self) -> bool:
        return self.cases_version != self.study.dataset_version

    @property
    def lead_review(self) -> Review | None:
        """What speaks for the study: the standings, or their one review if nothing has changed since it.

        Without them, it is the latest review with votes on sampled cases and current outputs.
        """
        if self.standings and self.standings.n_votes:
            first, *rest = self.standing_reviews
            return self.standings if rest or first.stale else first
        fit = (review for review in reversed(self.reviews) if review.sampled and not review.stale)
        return next((review for review in fit if review.n_votes), None)

    @property
    def rated_review(self) -> Review | None:
        """The pooled ratings, where there are any.

        Else the latest with ratings of sampled cases and current outputs, and a closed one if there is any.
        """
        if self.standings and self.standings.n_votes and self.standings.n_ratings:
            return self.standings
        if self.pooled_ratings and self.pooled_ratings.n_ratings:
            return self.pooled_ratings
        fit = [one for one in self.reviews if one.sampled and not one.stale and one.n_ratings]
        return max(reversed(fit), key=lambda one: one.state == "closed", default=None)

    @property
    def standing_reviews(self) -> list[Review]:
        by_id = {one.id: one for one in self.reviews}
        return [by_id[id] for id in self.standings.review_ids] if self.standings else []

    def lead_votes(self) -> list[Ballot]:
        """Of the votes and skips that this report carries, those behind the headline."""
        lead = self.lead_review
        behind = self.standing_reviews if lead is self.standings else [lead] if lead else []
        return gather([(one, one.votes) for one in behind]).ballots

    def title_of(self, review: Review) -> str:
        if review is self.standings:
            return "Standings"
        ids = [one.id for one in self.reviews]
        return f"Human review {ids.index(review.id) + 1}" if len(ids) > 1 else "Human review"

    def shows_text_of(self, review: Review) -> bool:
        """Whether `cases` is sure to hold the outputs that the review's votes are about."""
        behind = self.cases_version - review.dataset_version
        return behind == 0 or (behind > 0 and not review.stale)

    def to_json(self) -> bytes:
        return _json(self)

    def json_pieces(self, cases: Iterable[CaseResult]) -> Iterator[bytes]:
        """The JSON with `cases` in place of its own, so that they need never all be in memory."""
        return json_with_lists(
            _json(self, without={"reviews", "cases"}),
            reviews=map(_review_pieces, self.reviews),
            cases=json_items(cases),
        )


def _json(result: Result, without: set[str] | None = None) -> bytes:
    return result.__pydantic_serializer__.to_json(result, by_alias=True, exclude=without)


def _review_pieces(review: Review) -> Iterator[bytes]:
    head = _json(review, without={"votes", "given_ratings"})
    return json_with_lists(
        head, given_ratings=json_items(review.given_ratings), votes=json_items(review.votes)
    )
