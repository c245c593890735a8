"""Working a whole report out from its givens, with the functions that made the live one."""

from collections.abc import Sequence

from core.caveats import Caveat, caveat
from evaluations.judging import combine
from evaluations.scoring.evaluation import mark_capped, summarise_again
from evaluations.scoring.method import JUDGE, Method, metric_order
from evaluations.scoring.results import CaseResult, EvaluationResult, OutputResult
from reports.figures.conclusions import conclude
from reports.figures.scorers import evaluation_scorers
from reports.figures.totals import imported_means, study_size, usage_totals
from reports.records.evidence import Givens
from reports.records.format import FrozenReport
from reviews.stats.judges.advice import closing_sentence
from reviews.stats.judges.comparison import compare_with_people
from reviews.stats.judges.rankings import rank_verdicts
from reviews.stats.judges.results import JudgeResult, Scorer
from reviews.stats.summary import summarise

PUSHED = caveat(
    "pushed",
    "This report was pushed from another machine. The server worked its figures out from the scores and "
    "votes that were sent, and did not see them being made.",
)


def work_out(givens: Givens) -> FrozenReport:
    cases = _with_consensus(givens.cases, givens.evaluation.method) if givens.evaluation else givens.cases
    evaluation, caveats = _evaluation(givens, cases)
    report = FrozenReport(
        generated_at=givens.generated_at,
        study=givens.study.model_copy(),
        evaluation=evaluation,
        usage=list(givens.usage),
        imported_scores=list(givens.imported_scores),
        imported_verdicts=list(rank_verdicts(givens.imported_judges)),
        reviews=[summarise(facts, ballots) for facts, ballots in givens.rounds],
        decision=givens.decision,
        caveats=[],
        cases=list(cases),
        receipts=givens.receipts,
        pushed=givens.pushed,
        imported_judges=list(givens.imported_judges),
        comparison=givens.comparison,
    )
    if not report.evaluation_is_stale:
        _add_totals(report)
    report.judges = _judges(report)
    report.judges_advice = closing_sentence(report.judges)
    conclude(report, [*([PUSHED] if givens.pushed else []), *caveats])
    return report


def _with_consensus(cases: Sequence[CaseResult], method: Method) -> Sequence[CaseResult]:
    """A panel's score is a figure too: the verdicts are the evidence."""
    if not method.judges:
        return cases
    judges_rank = metric_order(method)[0] == JUDGE

    def judged(output: OutputResult) -> OutputResult:
        consensus = combine(output.verdicts, weighted=method.weighted) if output.verdicts else None
        median = consensus.median if consensus else None
        metrics = (
            {**output.metrics, JUDGE: median} if consensus or JUDGE in output.metrics else output.metrics
        )
        quality = median if judges_rank else output.quality
        return output.model_copy(update={"consensus": consensus, "metrics": metrics, "quality": quality})

    return [case.model_copy(update={"outputs": list(map(judged, case.outputs))}) for case in cases]


def _evaluation(givens: Givens, cases: Sequence[CaseResult]) -> tuple[EvaluationResult | None, list[Caveat]]:
    if givens.evaluation is None:
        return None, []
    result, caveats = summarise_again(givens.evaluation, cases)
    if givens.capped:
        mark_capped(result, caveats)
    return result, caveats


def _add_totals(report: FrozenReport) -> None:
    made = [one for case in report.cases for one in case.outputs if not one.judged_again]
    report.usage = usage_totals(
        (one.candidate, one.error is not None, one.cost_usd, one.latency_ms) for one in made
    )
    report.imported_scores = imported_means((one.candidate, one.imported_scores) for one in made)
    report.study.n_cases = study_size(len(report.cases), [*report.reviews, *report.imported_verdicts])


def _judges(report: FrozenReport) -> list[JudgeResult]:
    given = report.comparison
    review = next((one for one in report.reviews if given and one.id == given.review_id), None)
    if given is None or review is None:
        return []
    voted_on = {ballot.case for ballot in review.votes}
    cases = (case for case in report.cases if case.id in voted_on)
    scorers = evaluation_scorers(report.evaluation, cases, set(given.changed)) if report.evaluation else []
    imported = report.imported_judges if given.imported is None else given.imported
    scorers += [Scorer(one.judge, source="imported", choices=one.verdicts) for one in imported]
    for scorer in scorers:
        scorer.own_lab = frozenset(given.own_labs.get(f"{scorer.source} {scorer.kind} {scorer.name}", ()))
    return compare_with_people(review, review.votes, scorers, evidence=report.receipts)


def own_labs(judges: Sequence[JudgeResult]) -> dict[str, list[str]]:
    """An evaluation's judge, an imported one and a metric may all have one name."""
    return {f"{one.source} {one.kind} {one.judge}": one.own_lab for one in judges if one.own_lab}
