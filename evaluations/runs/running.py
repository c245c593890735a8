"""Carrying an evaluation to its end."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from core.db import BATCH_ROWS, batches, write
from core.errors import EvenhandError, NotFound
from core.locks import hold
from evaluations.copies import load_originals
from evaluations.dataset import has_references, load_candidates, walk_answers
from evaluations.models import Case, Evaluation, Output, Score
from evaluations.providers.operator import Operator
from evaluations.runs.given_scores import GivenScores, RunScorer, scorers_scores
from evaluations.runs.scores import Entry, Existing, Scoresheet
from evaluations.runs.states import (
    UNFINISHED,
    Cancelled,
    Progress,
    end_evaluation,
    ensure_running,
    fail_evaluation,
    lock_name,
    unfinished,
)
from evaluations.scoring.caveats import failed_verdicts
from evaluations.scoring.evaluation import mark_capped, summarise_evaluation
from evaluations.scoring.evidence import Evidence
from evaluations.scoring.gpu_prices import read_gpu_prices
from evaluations.scoring.method import Method
from evaluations.scoring.sameness import incumbent_references, measures_sameness

# Few, because replies wait to be stored while a batch is scored.
JUDGED_AT_ONCE = 100


def run_evaluation(
    evaluation_id: str,
    *,
    wait: bool = True,
    operator: Operator | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    existing: Existing | None = None,
    run_scorer: RunScorer | None = None,
) -> Evaluation:
    """Do whatever of the evaluation is not stored yet. One runner at a time holds it.

    `existing` has scores to count as one more verdict, by case, candidate and pass.
    """
    with hold(lock_name(evaluation_id), wait=wait):
        evaluation = _load(evaluation_id)
        if evaluation.state not in UNFINISHED:
            return evaluation
        if evaluation.state == "queued" and evaluation.keeps:
            _take_over(evaluation)
        with write():
            # Scores cost nothing to work out again: all that was paid for is in the journal.
            Score.objects.filter(evaluation=evaluation).delete()
            unfinished(evaluation_id).update(state="running")
        try:
            with suppress(Cancelled):
                _run(evaluation, operator, on_progress, existing or {}, run_scorer)
        except EvenhandError as error:
            fail_evaluation(evaluation_id, str(error))
            raise
        return _load(evaluation_id)


def _load(evaluation_id: str) -> Evaluation:
    if evaluation := Evaluation.objects.filter(id=evaluation_id).first():
        return evaluation
    raise NotFound(f"Evaluation {evaluation_id} was deleted.")


def _take_over(evaluation: Evaluation) -> None:
    """The earlier run may still be storing its last replies, which must not be paid for again."""
    earlier_id = evaluation.keeps[0]
    with hold(lock_name(earlier_id)), write():
        if totals := Evaluation.objects.filter(id=earlier_id).values("spent_usd", "in_flight_usd").first():
            unfinished(evaluation.id).update(**totals)
            evaluation.spent_usd, evaluation.in_flight_usd = totals["spent_usd"], totals["in_flight_usd"]


def _run(
    evaluation: Evaluation,
    operator: Operator | None,
    on_progress: Callable[[Progress], None] | None,
    existing: Existing,
    run_scorer: RunScorer | None,
) -> None:
    method = Method.model_validate(evaluation.method)
    if not (method.judges or evaluation.launches):
        _finish(
            evaluation, method, _score(evaluation, method, scorers_scores(evaluation, method, run_scorer))
        )
        return
    from evaluations.runs.generate_and_judge import generate, judge, open_asker

    with open_asker(evaluation, method, operator, on_progress) as asker:
        if evaluation.launches and not evaluation.generated:
            generate(evaluation, method, asker)
        given = scorers_scores(evaluation, method, run_scorer)  # First, as they may be refused.
        judged = judge(evaluation, method, asker, existing) if method.judges else None
        evidence = _score(evaluation, method, given, judged)
    _finish(evaluation, method, evidence, capped=asker.capped)


def _score(
    evaluation: Evaluation, method: Method, given: GivenScores, judged: Iterable[Entry] | None = None
) -> Evidence:
    at = evaluation.study_id, evaluation.dataset_version
    sameness = measures_sameness(method, has_references=has_references(*at))
    incumbent = Output.objects.at(*at).filter(candidate=method.incumbent)
    answers = incumbent.values_list("case_id", "pass_number", "value")
    sheet = Scoresheet(evaluation, method, incumbent_references(answers) if sameness else None, given)
    entries = judged or (
        Entry(id, output, output.pass_number, reference) for id, output, reference in walk_answers(*at)
    )
    for some in batches(entries, JUDGED_AT_ONCE if judged else BATCH_ROWS):
        ensure_running(evaluation)
        sheet.add(some)
    return Evidence(
        id=evaluation.id,
        created_at=evaluation.created_at,
        dataset_version=evaluation.dataset_version,
        case_ids=list(Case.objects.at(*at).order_by("position").values_list("case_id", flat=True)),
        candidates=map(sheet.evidence, load_candidates(*at).values()),
        metrics=[metric.describe() for metric in sheet.metrics],
        sameness=sameness,
        originals=load_originals(*at),
        gpu_prices=None if method.volume_per_month is None else read_gpu_prices(),
    )


def _finish(evaluation: Evaluation, method: Method, evidence: Evidence, *, capped: bool = False) -> None:
    result, caveats = summarise_evaluation(method, evidence)
    if capped:
        mark_capped(result, caveats)
    end_evaluation(
        evaluation.id,
        result.state,
        result.message or failed_verdicts(result),
        calls_planned=evaluation.calls_planned if capped else evaluation.calls_done,
        result=result.model_dump(mode="json"),
        caveats=[one.model_dump() for one in caveats],
    )
