"""Reading evaluations and their evidence."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from django.db.models import QuerySet

from core.answers import reasoning_of
from core.caveats import Caveat
from core.db import batches, load_json
from core.errors import NotFound
from evaluations.dataset import IDS_PER_QUERY, candidate_names, walk_outputs
from evaluations.judging import combine_scores
from evaluations.models import Evaluation, Study
from evaluations.readers.rows import OutputRow
from evaluations.scoring.results import CaseResult, EvaluationResult
from evaluations.stored_scores import scores_of_outputs
from teams.models import Team

_CASES_PER_QUERY = 100


def find_evaluation(*, team: Team, evaluation_id: str) -> Evaluation:
    evaluation = Evaluation.objects.select_related("study").filter(study__team=team, id=evaluation_id).first()
    if evaluation is None:
        raise NotFound(f"This team has no evaluation {evaluation_id!r}.")
    return evaluation


def team_evaluations(team: Team) -> QuerySet[Evaluation]:
    """Oldest first, with their studies and tags but without their figures."""
    evaluations = Evaluation.objects.filter(study__team=team).defer("launches", "method", "result", "caveats")
    return evaluations.select_related("study").prefetch_related("tags").order_by("created_at", "id")


def latest_evaluation(study: Study) -> Evaluation | None:
    """The latest that has figures: one that is still running, or failed, hides nothing."""
    return study.evaluations.filter(result__isnull=False).order_by("-created_at").first()


def evaluation_result(evaluation: Evaluation) -> EvaluationResult:
    """The figures of an evaluation that has ended `complete` or `partial`."""
    return EvaluationResult.model_validate(evaluation.result)


def evaluation_caveats(evaluation: Evaluation) -> list[Caveat]:
    return [Caveat.model_validate(stored) for stored in evaluation.caveats]


def case_results(
    study: Study, evaluation: Evaluation | None, case_ids: Collection[str] | None = None
) -> Iterator[CaseResult]:
    """Cases with their outputs and scores, as the evaluation saw them; with none, as they are now."""
    version = evaluation.dataset_version if evaluation else study.dataset_version
    weighted = bool(evaluation and evaluation.method["weighted"])
    order = {name: index for index, name in enumerate(candidate_names(study.id, version))}
    for cases in batches(walk_outputs(study.id, version, case_ids), _CASES_PER_QUERY):
        scores = _scores(evaluation, [id for _, outputs in cases for id, _ in outputs]) if evaluation else {}
        for case, outputs in cases:
            outputs.sort(key=lambda found: (order[found[1].candidate], found[1].pass_number))
            results = [
                _output_result(output, score, weighted)
                for id, output in outputs
                for score in scores.get(id) or [(output.pass_number, None, {}, None)]
            ]
            yield CaseResult.model_validate({**case._asdict(), "outputs": results})


def _output_result(output: OutputRow, score: tuple[Any, ...], weighted: bool) -> dict[str, Any]:
    pass_number, quality, metrics, judged = score
    if pass_number == output.pass_number:
        result = {**output._asdict(), **(output.details or {})}
        result["reasoning"] = reasoning_of(output.value, output.details)
    else:
        # It was made, and paid for, once.
        result = {"candidate": output.candidate, "error": output.error, "judged_again": True}
    result.update(output=output.value, pass_number=pass_number, quality=quality, metrics=metrics)
    if judged:
        scores = [verdict["score"] for verdict in judged["verdicts"]]
        result.update(judged, consensus=combine_scores(scores, weighted=weighted))
    return result


def _scores(evaluation: Evaluation, output_ids: list[int]) -> dict[int, list[tuple[Any, ...]]]:
    found = defaultdict(list)
    for ids in batches(output_ids, IDS_PER_QUERY):
        for id, pass_number, quality, metrics, judged in scores_of_outputs(evaluation, ids):
            found[id].append((pass_number, quality, load_json(metrics), load_json(judged)))
    return found
