"""Freezing a report's evidence for a decision, and reading decisions back beside it."""

from django.db.models import Sum

from approvals.selectors import study_decisions
from evaluations.models import Study
from reports.decisions import (
    CitedReview,
    Decision,
    DecisionEvidence,
    RecordedDecision,
    ShownCandidate,
    ShownFigure,
    digest_of,
    standing_decision,
)
from reports.figures.matchups import matchups
from reports.schema import Report
from reports.sections.headline import study_finding
from reports.sections.summary import summary_table
from reviews.stats.results import Review


def load_decision(study: Study, report: Report) -> Decision | None:
    recorded = [RecordedDecision.model_validate(one, from_attributes=True) for one in study_decisions(study)]
    return standing_decision(recorded, freeze_evidence(study, report)) if recorded else None


def freeze_evidence(study: Study, report: Report) -> DecisionEvidence:
    evaluation, review = report.evaluation, report.lead_review
    verdicts = study.rounds.filter(staging=False).aggregate(n=Sum("n_imported_verdicts", default=0))
    return DecisionEvidence(
        dataset_version=report.study.dataset_version,
        evaluation_id=evaluation.id if evaluation else None,
        reviews=[_cite(one) for one in report.reviews if one.n_votes],
        n_imported_verdicts=verdicts["n"],
        finding=str(study_finding(report)),
        preferred=review.preferred if review else None,
        computed_winner=evaluation.winner if evaluation else None,
        candidates=_candidates(report),
        caveats=report.caveats,
    )


def _cite(review: Review) -> CitedReview:
    tallies = [
        [
            (one.a, one.b, one.a_wins, one.b_wins, one.ties, one.both_bad)
            for one in answers.pairs
            if one.n_votes
        ]
        for answers in (review, *review.more_results)
    ]
    flags = sorted(item for item in review.flags.items() if item[1])
    return CitedReview(
        id=review.id, state=review.state, n_votes=review.n_votes, digest=digest_of(tallies, flags)
    )


def _candidates(report: Report) -> list[ShownCandidate]:
    review = report.lead_review
    against = matchups(review) if review and not review.interim else {}
    shown = []
    for (_, name), *cells in summary_table(report).compact().rows:
        met = [one for one in against.get(name.text, {}).values() if one.pair.n_votes]
        figures = [
            ShownFigure(
                label=", ".join(filter(None, [column.title, column.note])),
                text=cell.text,
                note="; ".join(cell.notes),
            )
            for column, cell in cells
        ]
        lost_to = next((one.rival for one in met if one.interval and one.interval[1] < 0.5), None)
        shown.append(
            ShownCandidate(candidate=name.text, figures=figures, reviewed=bool(met), lost_to=lost_to)
        )
    return shown
