"""The study's finding, in words that stay true whatever has or has not been measured."""

import math
from collections.abc import Iterator

from core.figures import count, listed, score
from evaluations.scoring.method import JUDGE
from evaluations.scoring.results import CandidateResult, EvaluationResult
from reports.figures.main_reason import main_reason
from reports.figures.ratings_finding import answered, failed_note, means_note, ratings_finding
from reports.figures.votes_finding import Finding, named, votes_finding
from reports.schema import Report
from reviews.stats.results import Review, Standings


def study_finding(report: Report) -> Finding:
    """People's votes lead where there are any, then their ratings; failing those, the quality metric does."""
    if review := report.lead_review:
        finding = votes_finding(review)
        reason = main_reason(report) or ""
        rated = [answered(one)[0] for one in [report.rated_review] if one and not one.interim]
        means = (means_note(one) for one in rated if f"“{one.title}”" not in reason)
        failed = (note for one in rated for note in failed_note(one))
        notes = (*filter(None, [reason]), *finding.notes, *means, *failed, *_context(report, review))
        return finding._replace(notes=notes)
    if review := report.rated_review:
        finding = ratings_finding(review)
        return finding._replace(notes=(*finding.notes, *_context(report, review)))
    votes = _why_no_votes(report)
    if report.evaluation and _highest(report.evaluation):
        title, clause = _by_metric(report, report.evaluation)
        return _with_winner(report, report.evaluation, Finding(title, f"{clause}; {votes}."))
    size = f"{count(len(report.study.candidates), 'candidate')} and {count(report.study.n_cases, 'case')}"
    if judges := listed([one.judge for one in report.imported_verdicts]):
        return Finding("Only models' verdicts", f"This study has {size}, ranked by {judges} alone; {votes}.")
    return Finding("No result yet", f"This study has {size}, but no output has a score and {votes}.")


def _with_winner(report: Report, evaluation: EvaluationResult, scores: Finding) -> Finding:
    """A team that set a bar asked which candidate clears it, so that answer goes first."""
    if evaluation.bar is None:
        return scores
    title = f"{evaluation.winner} is the computed winner" if evaluation.winner else "No winner"
    title += ", on older data" if report.evaluation_is_stale else ""
    return Finding(title, f"{evaluation.winner_reason} {scores.marked_sentence}")


def _context(report: Report, review: Review) -> Iterator[str]:
    if report.evaluation and report.evaluation.bar is not None and not report.evaluation_is_stale:
        winner = report.evaluation.winner
        reason = report.evaluation.winner_reason
        yield f"The computed winner is {winner}, by scores and cost alone: {reason}" if winner else reason
    if report.evaluation and review.preferred and not report.evaluation_is_stale:
        best = [result.candidate for result in _highest(report.evaluation)]
        if best and review.preferred not in best and report.evaluation.winner not in best:
            yield f"The highest score by {_scorer(report.evaluation)} went to {listed(best)}."
    reviewed = {rank.candidate for rank in review.ranking}
    if absent := [name for name in report.study.candidates if name not in reviewed]:
        yield f"The review did not include {listed(absent)}."
    n_behind = len(review.review_ids) if isinstance(review, Standings) else 1
    if n_behind > 1:
        yield f"The {'votes' if review.n_votes else 'ratings'} are those of {n_behind:,} reviews together."
    if others := len(report.reviews) - n_behind:
        yield f"The {count(others, 'other review')} {'is' if others == 1 else 'are'} reported separately."


def _why_no_votes(report: Report) -> str:
    voted = [review for review in report.reviews if review.n_votes or review.n_ratings]
    if not voted:
        return "nobody has voted yet"
    reasons = {"outputs since replaced" if review.stale else "specially chosen cases" for review in voted}
    given = "votes" if any(review.n_votes for review in voted) else "ratings"
    return f"the only {given}, in {count(len(voted), 'review')}, are about {' or '.join(sorted(reasons))}"


def _scorer(evaluation: EvaluationResult) -> str:
    metric = evaluation.quality_metric
    if metric == JUDGE:
        return "the judge" if len(evaluation.method.judges) == 1 else "the judges"
    return f"likeness to {evaluation.incumbent} ({metric})" if evaluation.sameness else metric


def _scored(evaluation: EvaluationResult) -> list[CandidateResult]:
    return [result for result in evaluation.candidates if result.quality is not None]


def _highest(evaluation: EvaluationResult) -> list[CandidateResult]:
    scored = _scored(evaluation)
    return [result for result in scored if math.isclose(result.quality or 0, scored[0].quality or 0)]


def _by_metric(report: Report, evaluation: EvaluationResult) -> tuple[str, str]:
    def figure(result: CandidateResult) -> str:
        return f"{score(result.quality or 0)} on {result.n_scored:,} of {count(evaluation.n_cases, 'case')}"

    (best, *rest), level = _scored(evaluation), _highest(evaluation)
    older = " on an older version of the dataset" if report.evaluation_is_stale else ""
    by = f"Scored by {_scorer(evaluation)}{older}"
    if not rest:
        title = f"{best.candidate} scored {score(best.quality or 0)}"
        return title, f"{by}, {named(best.candidate)} has a quality of {figure(best)}"
    if len(level) > 1:
        tied = listed([named(result.candidate) for result in level])
        title, clause = "Level scores", f"{tied} share the highest quality, {score(best.quality or 0)}"
    else:
        title = f"{best.candidate} scored highest"
        clause = f"{named(best.candidate)} has the highest quality, {figure(best)}, "
        clause += f"and {named(rest[0].candidate)} is next with {figure(rest[0])}"
    if any(caveat.code == "different_subsets" for caveat in report.caveats):
        return "Scores cover different cases", f"{by}, {clause}, though not all were scored on the same cases"
    if len(level) == 1 and best.n_scored == 1:
        title, clause = "Too few cases to call", f"{clause}, but one case is too few to call it"
    elif len(level) == 1 and not _clearly_ahead(evaluation, best, rest[0]):
        title = "Too close to call"
        clause += ", a difference that is too close to call"
    return title, f"{by}, {clause}"


def _clearly_ahead(evaluation: EvaluationResult, best: CandidateResult, second: CandidateResult) -> bool:
    pair = {best.candidate, second.candidate}
    return any({one.a, one.b} == pair and one.ahead == best.candidate for one in evaluation.differences)
