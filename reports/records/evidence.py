"""What was given, as opposed to worked out. Every figure of a report follows from it."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from evaluations.scoring.results import CaseResult, EvaluationResult
from reports.decisions import Decision
from reports.records.format import Comparison, FrozenReport
from reports.schema import ImportedScore, StudyInfo, Usage
from reviews.stats.judges.results import ImportedJudge
from reviews.stats.results import Ballot, RoundFacts


class Votes(NamedTuple):
    facts: RoundFacts
    ballots: Sequence[Ballot]


class Givens(NamedTuple):
    generated_at: datetime
    study: StudyInfo
    evaluation: EvaluationResult | None
    """Read for its method, its candidates' descriptions and their corpus metrics."""
    capped: bool
    """The evaluation stopped at its cap on spending."""
    cases: Sequence[CaseResult]
    rounds: Sequence[Votes]
    imported_judges: Sequence[ImportedJudge]
    comparison: Comparison | None
    usage: list[Usage]
    """Read only when the study has newer outputs than `cases`, like `imported_scores`."""
    imported_scores: list[ImportedScore]
    decision: Decision | None
    receipts: bool
    pushed: bool


def givens_of(report: FrozenReport) -> Givens:
    return Givens(
        generated_at=report.generated_at,
        study=report.study,
        evaluation=report.evaluation,
        capped=any(one.code == "spend_cap" for one in report.caveats),
        cases=report.cases,
        rounds=[Votes(review, review.votes) for review in report.reviews],
        imported_judges=report.imported_judges,
        comparison=report.comparison,
        usage=report.usage,
        imported_scores=report.imported_scores,
        decision=report.decision,
        receipts=report.receipts,
        pushed=report.pushed,
    )
