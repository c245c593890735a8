"""The evidence that a decision cites, taken from the report's figures."""

from reports.decisions import CitedReview, DecisionEvidence, ShownCandidate, digest_of
from reports.figures.headline import study_finding
from reports.figures.matchups import groups, matchups
from reports.schema import Report
from reviews.stats.results import Review


def ranked_candidates(report: Report) -> list[str]:
    """By the votes where there are any, then by quality."""
    review, evaluation = report.lead_review, report.evaluation
    voted = [rank.candidate for group in groups(review) for rank in group] if review else []
    # Strengths weigh every vote, so much-voted cases can put another above the one that beats every rival.
    voted.sort(key=lambda name: review is not None and name != review.leader)
    scored = [result.candidate for result in evaluation.candidates] if evaluation else []
    unranked = [rank.candidate for rank in review.ranking] if review else []
    return list(dict.fromkeys([*voted, *scored, *report.study.candidates, *unranked]))


def cited_evidence(report: Report, n_imported_verdicts: int) -> DecisionEvidence:
    """The facts against which a decision is weighed. Its candidates have no figures in words."""
    evaluation, review = report.evaluation, report.lead_review
    return DecisionEvidence(
        dataset_version=report.study.dataset_version,
        evaluation_id=evaluation.id if evaluation else None,
        reviews=[_cite(one) for one in report.reviews if one.n_votes or one.n_ratings],
        n_imported_verdicts=n_imported_verdicts,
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
    rated = [
        (one.question, [(own.candidate, own.n_answers, round(own.mean or 0, 9)) for own in one.candidates])
        for one in review.ratings
        if one.n_answers
    ]
    return CitedReview(
        id=review.id, state=review.state, n_votes=review.n_votes, digest=digest_of(tallies, flags, *rated)
    )


def _candidates(report: Report) -> list[ShownCandidate]:
    review = report.lead_review
    against = matchups(review) if review and not review.interim else {}
    shown = []
    for name in ranked_candidates(report):
        met = [one for one in against.get(name, {}).values() if one.pair.n_votes]
        lost_to = next((one.rival for one in met if one.interval and one.interval[1] < 0.5), None)
        shown.append(ShownCandidate(candidate=name, figures=[], reviewed=bool(met), lost_to=lost_to))
    return shown
