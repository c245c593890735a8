"""A record's evidence, and working its whole report out from that alone."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain
from typing import NamedTuple

from core.caveats import Caveat, caveat
from core.packed import Packed
from evaluations.judging import combine
from evaluations.scoring.evaluation import mark_capped, summarise_again
from evaluations.scoring.method import JUDGE, Method, metric_order
from evaluations.scoring.results import CaseResult, EvaluationResult, OutputResult
from reports.decisions import Decision
from reports.figures.assembly import Parts, assemble
from reports.figures.scorers import against_each_question, against_people, evaluation_scorers, outputs_seen
from reports.figures.usage import DatasetFigures, imported_means, usage_totals
from reports.records.format import Comparison, FrozenReport
from reports.schema import ImportedScore, StudyInfo, Usage
from reviews.stats.facts import Ballot, RoundFacts
from reviews.stats.judges.rankings import rank_verdicts
from reviews.stats.judges.results import ImportedJudge, JudgeResult, QuestionAgreement
from reviews.stats.results import Review
from reviews.stats.standings import work_out_standings
from reviews.stats.summary import summarise

PUSHED = caveat(
    "pushed",
    "This report was pushed from another machine. The server worked its figures out from the scores and "
    "votes that were sent, and did not see them being made.",
)


class Votes(NamedTuple):
    facts: RoundFacts
    ballots: Sequence[Ballot]


class Evidence(NamedTuple):
    """What was given, as opposed to worked out."""

    generated_at: datetime
    study: StudyInfo
    evaluation: EvaluationResult | None
    """Read for its method, its candidates' descriptions and their corpus metrics."""
    capped: bool
    """The evaluation stopped at its cap on spending."""
    cases: Iterable[CaseResult]
    """Read once, so they need never all be in memory."""
    rounds: Sequence[Votes]
    imported_judges: Sequence[ImportedJudge]
    comparison: Comparison | None
    question_comparisons: Sequence[Comparison]
    usage: list[Usage]
    """Read only when the study has newer outputs than `cases`, like `imported_scores`."""
    imported_scores: list[ImportedScore]
    decision: Decision | None
    receipts: bool
    pushed: bool


def evidence_of(report: FrozenReport) -> Evidence:
    return Evidence(
        generated_at=report.generated_at,
        study=report.study,
        evaluation=report.evaluation,
        capped=any(one.code == "spend_cap" for one in report.caveats),
        cases=report.cases,
        rounds=[Votes(review, review.votes) for review in report.reviews],
        imported_judges=report.imported_judges,
        comparison=report.comparison,
        question_comparisons=report.question_comparisons,
        usage=report.usage,
        imported_scores=report.imported_scores,
        decision=report.decision,
        receipts=report.receipts,
        pushed=report.pushed,
    )


def work_out(evidence: Evidence) -> FrozenReport:
    """The report's cases are `Packed`."""
    # The votes go first: the room that their arrays leave is of use to the cases, but not the reverse.
    reviews = [summarise(facts, ballots) for facts, ballots in evidence.rounds]
    standings = work_out_standings(reviews)
    cases, dataset, evaluation, caveats = _from_cases(evidence)
    parts = Parts(
        dataset=dataset,
        evaluation=evaluation,
        evaluation_caveats=[*([PUSHED] if evidence.pushed else []), *caveats],
        reviews=reviews,
        standings=standings,
        verdicts=list(rank_verdicts(evidence.imported_judges)),
        judges=_judges(evidence, evaluation, cases, reviews),
        judges_by_question=list(_by_question(evidence, evaluation, cases, reviews)),
    )
    return assemble(
        FrozenReport,
        evidence.study,
        parts,
        at=evidence.generated_at,
        decision=lambda _: evidence.decision,
        cases=cases,
        receipts=evidence.receipts,
        pushed=evidence.pushed,
        imported_judges=list(evidence.imported_judges),
        comparison=evidence.comparison,
        question_comparisons=list(evidence.question_comparisons),
    )


def _from_cases(
    evidence: Evidence,
) -> tuple[Packed[CaseResult], DatasetFigures, EvaluationResult | None, list[Caveat]]:
    """All in one reading of them."""
    cases, evaluation, caveats = Packed(CaseResult), evidence.evaluation, list[Caveat]()
    used, imported = [], []

    def kept(case: CaseResult) -> CaseResult:
        cases.append(case)
        for one in case.outputs:
            if not one.judged_again:
                used.append((one.candidate, one.error is not None, one.cost_usd, one.latency_ms))
                if one.imported_scores:
                    imported.append((one.candidate, one.imported_scores))
        return case

    if evaluation:
        scored = map(kept, _with_consensus(evidence.cases, evaluation.method))
        evaluation, caveats = summarise_again(evaluation, scored)
        if evidence.capped:
            mark_capped(evaluation, caveats)
    else:
        for case in evidence.cases:
            kept(case)
    shown = DatasetFigures(
        n_cases=len(cases), usage=usage_totals(used), imported_scores=imported_means(imported)
    )
    return cases, _dataset(evidence, shown), evaluation, caveats


def _with_consensus(cases: Iterable[CaseResult], method: Method) -> Iterable[CaseResult]:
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

    return (case.model_copy(update={"outputs": list(map(judged, case.outputs))}) for case in cases)


def _dataset(evidence: Evidence, shown: DatasetFigures) -> DatasetFigures:
    study, evaluation = evidence.study, evidence.evaluation
    if not evaluation or evaluation.dataset_version == study.dataset_version:
        return shown
    now = DatasetFigures(
        n_cases=study.n_cases, usage=evidence.usage, imported_scores=evidence.imported_scores
    )
    return shown.with_newcomers(now)


def _judges(
    evidence: Evidence,
    evaluation: EvaluationResult | None,
    cases: Sequence[CaseResult],
    reviews: list[Review],
) -> list[JudgeResult]:
    given = evidence.comparison
    review = next((one for one in reviews if given and one.id == given.review_id), None)
    if given is None or review is None:
        return []
    voted_on = {ballot.case for ballot in review.votes}
    scored = (case for case in cases if case.id in voted_on)
    return against_people(
        review,
        evaluation_scorers(evaluation, scored, set(given.changed)) if evaluation else [],
        evidence.imported_judges if given.imported is None else given.imported,
        lambda one: given.own_labs.get(f"{one.source} {one.kind} {one.name}", ()),
        reasons=evidence.receipts,
    )


def _by_question(
    evidence: Evidence,
    evaluation: EvaluationResult | None,
    cases: Sequence[CaseResult],
    reviews: list[Review],
) -> Iterator[QuestionAgreement]:
    givens = {one.review_id: one for one in evidence.question_comparisons}
    for review in reviews:
        if given := givens.get(review.id):
            seen = outputs_seen(chain(review.votes, *review.more_votes), review.given_ratings)
            scored = (case for case in cases if case.id in seen)
            evaluated = evaluation_scorers(evaluation, scored, set(given.changed)) if evaluation else []
            imported = evidence.imported_judges if given.imported is None else given.imported
            yield from against_each_question(review, evaluated, imported)


def own_labs(judges: Sequence[JudgeResult]) -> dict[str, list[str]]:
    """An evaluation's judge, an imported one and a metric may all have one name."""
    return {f"{one.source} {one.kind} {one.judge}": one.own_lab for one in judges if one.own_lab}
