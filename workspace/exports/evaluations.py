"""The dashboard's evaluations as a file."""

from collections.abc import Iterator, Sequence
from typing import NoReturn

from django.db.models import Exists, OuterRef
from pydantic_core import to_json

from core.caveats import Caveat
from core.db import batches
from core.errors import BadInput, NotFound
from core.schema import Result
from core.streaming import json_with_lists
from core.values import Value
from evaluations.dataset import IDS_PER_QUERY
from evaluations.deletion_marks import BEING_DELETED, name_while_deleted
from evaluations.models import Evaluation, Study
from evaluations.scoring.results import EvaluationResult
from reviews.models import Round
from teams.models import Team
from workspace.dashboard.filters import EvaluationFilters, judge_names, matching_evaluations
from workspace.dashboard.rows import EvaluationRow, evaluation_rows
from workspace.dashboard.studies import studies_beside
from workspace.dashboard.tags import write_tags
from workspace.explorer.cases import shown_cases
from workspace.explorer.filters import CaseFilters, matching_cases
from workspace.explorer.scope import UNSCORED, Scope
from workspace.exports.cases import ExportedCase, case_json
from workspace.exports.pairs import preference_pairs

ROWS_AT_ONCE = 200
COLUMNS = (
    *("id", "created_at", "study", "study_id", "state", "prompt", "tags", "n_cases"),
    *("candidate", "shown_as", "score", "quality_metric", "judge_mode", "weighted", "strategies"),
    *("iterations", "tokens", "cost_usd", "cost_complete", "review"),
    *("decision", "decision_winner", "decision_superseded", "source_url"),
)


class ExportedEvaluation(EvaluationRow):
    result: EvaluationResult | None
    caveats: list[Caveat]
    cases: list[ExportedCase]


class EvaluationsDocument(Result):
    """The shape that `EvaluationsExport.document` writes."""

    evaluations: list[ExportedEvaluation]


class EvaluationsExport:
    title = "Evaluations"
    stem = "evaluations"

    def __init__(self, team: Team, filters: EvaluationFilters) -> None:
        standing = matching_evaluations(team, filters).exclude(message=BEING_DELETED)
        found = list(standing.values_list("id", "study_id"))
        self.evaluation_ids = [id for id, _ in found]
        named = studies_beside(team, filters).values_list("id", "name")
        beside = [id for id, name in named if name != name_while_deleted(id)]
        self.study_ids = list(dict.fromkeys([*(study_id for _, study_id in found), *beside]))

    def table(self) -> Iterator[Sequence[Value]]:
        judges = self._judges()
        yield [*COLUMNS, *(f"{judge} score" for judge in judges)]
        for row in self._rows():
            cells = row.model_dump(mode="json")
            decision = cells["decision"] or {}
            cells.update(
                tags=write_tags(row.tags),
                strategies=write_tags(row.strategies),
                decision=decision.get("outcome"),
                decision_winner=decision.get("winner"),
                decision_superseded=decision.get("superseded"),
            )
            yield [*(cells[name] for name in COLUMNS), *map(row.judge_scores.get, judges)]

    def document(self) -> Iterator[bytes]:
        return json_with_lists(b"{}", evaluations=map(_evaluation_json, self._rows()))

    def answers(self, round_id: str) -> NoReturn:
        raise BadInput("votes, ratings and rewrites are exported from one study", field="format")

    def pairs(self) -> Iterator[dict[str, Value]]:
        """Votes belong to a study, so each comes once however many of its evaluations are listed."""
        voted_on = Study.objects.filter(Exists(Round.objects.filter(study_id=OuterRef("id"))))
        for ids in batches(self.study_ids, IDS_PER_QUERY):
            for study in voted_on.filter(id__in=ids).order_by("created_at"):
                case_ids = list(matching_cases(Scope(study, UNSCORED), CaseFilters()))
                yield from preference_pairs(study, case_ids)

    def _rows(self) -> Iterator[EvaluationRow]:
        for ids in batches(self.evaluation_ids, ROWS_AT_ONCE):
            yield from evaluation_rows(ids)

    def _judges(self) -> list[str]:
        methods = Evaluation.objects.values_list("method", flat=True).distinct()
        used = (
            one for ids in batches(self.evaluation_ids, IDS_PER_QUERY) for one in methods.filter(id__in=ids)
        )
        return sorted({name for method in used for name in judge_names(method)})


def _evaluation_json(row: EvaluationRow) -> Iterator[bytes]:
    try:
        scope = Scope(Study.objects.get(id=row.study_id), row.id)
    except (NotFound, Study.DoesNotExist):  # It has no scores.
        return json_with_lists(to_json({**dict(row), "result": None, "caveats": []}), cases=[])
    assert scope.evaluation is not None
    cases = shown_cases(scope, list(matching_cases(scope, CaseFilters())))
    head = {**dict(row), "result": scope.result, "caveats": scope.evaluation.caveats}
    return json_with_lists(to_json(head), cases=map(case_json, cases))
