"""Putting a report together. The live report and every record are made here."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Any, NamedTuple, TypeVar, cast

from core.caveats import Caveat, caveat
from evaluations.scoring.results import EvaluationResult
from reports.decisions import Decision, decision_headline
from reports.figures.headline import study_finding
from reports.figures.usage import DatasetFigures
from reports.schema import Report, StudyInfo
from reviews.stats.caveats import ranking_caveats, review_caveats, review_disagrees
from reviews.stats.judges.advice import closing_sentence
from reviews.stats.judges.results import JudgeResult, QuestionAgreement, VerdictRanking
from reviews.stats.results import Review, Standings

R = TypeVar("R", bound=Report)


class Parts(NamedTuple):
    """The figures that take a pass over every vote or output. A live report keeps them between visits."""

    dataset: DatasetFigures
    evaluation: EvaluationResult | None
    evaluation_caveats: list[Caveat]
    reviews: list[Review]
    standings: Standings | None
    verdicts: list[VerdictRanking]
    judges: list[JudgeResult]
    judges_by_question: list[QuestionAgreement]


def assemble(
    kind: type[R],
    study: StudyInfo,
    parts: Parts,
    *,
    at: datetime,
    decision: Callable[[Report], Decision | None],
    **fields: Any,
) -> R:
    """`decision` is given the report with its caveats. `fields` go into the report as they are."""
    rankings: list[Review | VerdictRanking] = [*parts.reviews, *parts.verdicts]
    voted_on = (rank.candidate for one in rankings for rank in one.ranking)
    n_cases = [one.n_cases for one in rankings] + [
        one.n_cases for each in parts.reviews for one in each.ratings
    ]
    size = {
        # A study of imported votes or verdicts has no outputs: its cases are those voted on.
        "n_cases": parts.dataset.n_cases or max(n_cases, default=0),
        "candidates": list(dict.fromkeys([*study.candidates, *voted_on])),
    }
    pooled = parts.standings
    has_votes = pooled and any(one.n_votes and one.id in pooled.review_ids for one in parts.reviews)
    # Each part is valid already, and building the whole schema would slow every command.
    report = kind.model_construct(
        generated_at=at,
        study=study.model_copy(update=size),
        evaluation=parts.evaluation,
        usage=parts.dataset.usage,
        imported_scores=parts.dataset.imported_scores,
        imported_verdicts=parts.verdicts,
        standings=pooled if has_votes else None,
        pooled_ratings=None if has_votes else pooled,
        reviews=parts.reviews,
        judges=parts.judges,
        judges_advice=closing_sentence(parts.judges),
        judges_by_question=parts.judges_by_question,
        caveats=[],
        **fields,
    )
    report.caveats = sorted(_caveats(report, parts.evaluation_caveats), key=lambda one: not one.blocking)
    report.decision = decision(report)
    report.headline = f"{study_finding(report)} {decision_headline(report.decision)}"
    return cast(R, report)


def _caveats(report: Report, evaluation_caveats: Iterable[Caveat]) -> Iterator[Caveat]:
    if report.evaluation_is_stale:
        yield caveat(
            "stale_evaluation",
            f"The scores were computed on dataset version {report.cases_version}, and the study is now at "
            f"version {report.study.dataset_version}. Scores and cases are shown as they were then. "
            "Evaluate again to score what is new.",
        )
    yield from evaluation_caveats
    if report.evaluation and report.lead_review and not report.evaluation_is_stale:
        yield from filter(None, [review_disagrees(report.lead_review, report.evaluation.winner)])
    if report.standings and report.lead_review is report.standings and len(report.standing_reviews) > 1:
        yield from (caveat(one.code, f"Standings: {one.text}") for one in ranking_caveats(report.standings))
    for review in report.reviews:
        where = f"{report.title_of(review)}: " if len(report.reviews) > 1 else ""
        yield from (caveat(one.code, where + one.text) for one in review_caveats(review))
