"""Working a whole report out from its givens, with the functions that made the live one."""

from collections.abc import Sequence

from core.caveats import Caveat, caveat
from evaluations.judging import combine
from evaluations.scoring.evaluation import mark_capped, summarise_again
from evaluations.scoring.method import JUDGE, Method, metric_order
from evaluations.scoring.results import CaseResult, EvaluationResult, OutputResult
from reports.figures.assembly import Parts, assemble
from reports.figures.scorers import against_people, evaluation_scorers
from reports.figures.usage import DatasetFigures, imported_means, usage_totals
from reports.records.evidence import Givens
from reports.records.format import FrozenReport
from reviews.stats.judges.rankings import rank_verdicts
from reviews.stats.judges.results import JudgeResult
from reviews.stats.results import Review
from reviews.stats.summary import summarise

PUSHED = caveat(
    "pushed",
    "This report was pushed from another machine. The server worked its figures out from the scores and "
    "votes that were sent, and did not see them being made.",
)


def work_out(givens: Givens) -> FrozenReport:
    cases, evaluation, caveats = givens.cases, givens.evaluation, list[Caveat]()
    if evaluation:
        cases = _with_consensus(cases, evaluation.method)
        evaluation, caveats = summarise_again(evaluation, cases)
        if givens.capped:
            mark_capped(evaluation, caveats)
    reviews = [summarise(facts, ballots) for facts, ballots in givens.rounds]
    parts = Parts(
        dataset=_dataset(givens),
        evaluation=evaluation,
        evaluation_caveats=[*([PUSHED] if givens.pushed else []), *caveats],
        reviews=reviews,
        verdicts=list(rank_verdicts(givens.imported_judges)),
        judges=_judges(givens, evaluation, cases, reviews),
    )
    return assemble(
        FrozenReport,
        givens.study,
        parts,
        at=givens.generated_at,
        decision=lambda _: givens.decision,
        cases=list(cases),
        receipts=givens.receipts,
        pushed=givens.pushed,
        imported_judges=list(givens.imported_judges),
        comparison=givens.comparison,
    )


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


def _dataset(givens: Givens) -> DatasetFigures:
    if givens.evaluation and givens.evaluation.dataset_version != givens.study.dataset_version:
        return DatasetFigures(
            n_cases=givens.study.n_cases, usage=givens.usage, imported_scores=givens.imported_scores
        )
    made = [one for case in givens.cases for one in case.outputs if not one.judged_again]
    used = ((one.candidate, one.error is not None, one.cost_usd, one.latency_ms) for one in made)
    imported = imported_means((one.candidate, one.imported_scores) for one in made)
    return DatasetFigures(n_cases=len(givens.cases), usage=usage_totals(used), imported_scores=imported)


def _judges(
    givens: Givens, evaluation: EvaluationResult | None, cases: Sequence[CaseResult], reviews: list[Review]
) -> list[JudgeResult]:
    given = givens.comparison
    review = next((one for one in reviews if given and one.id == given.review_id), None)
    if given is None or review is None:
        return []
    voted_on = {ballot.case for ballot in review.votes}
    scored = (case for case in cases if case.id in voted_on)
    return against_people(
        review,
        evaluation_scorers(evaluation, scored, set(given.changed)) if evaluation else [],
        givens.imported_judges if given.imported is None else given.imported,
        lambda one: given.own_labs.get(f"{one.source} {one.kind} {one.name}", ()),
        reasons=givens.receipts,
    )


def own_labs(judges: Sequence[JudgeResult]) -> dict[str, list[str]]:
    """An evaluation's judge, an imported one and a metric may all have one name."""
    return {f"{one.source} {one.kind} {one.judge}": one.own_lab for one in judges if one.own_lab}
