"""Which scores the explorer shows."""

from functools import cached_property

from core.errors import NotFound
from evaluations.dataset import candidate_names
from evaluations.models import Evaluation, Study
from evaluations.runs.states import FINISHED
from evaluations.scoring.method import JUDGE
from evaluations.scoring.results import EvaluationResult
from evaluations.selectors import evaluation_result
from reports.checks.comparison import how_scored
from reports.checks.runs import RunEvaluation

UNSCORED = "none"
RECENT_OFFERED = 20


class Scope:
    """A study as one evaluation saw it or, with none, as it is now."""

    def __init__(self, study: Study, evaluation_id: str = "") -> None:
        self.study = study
        self.finished = study.evaluations.filter(state__in=FINISHED).order_by("-created_at")
        self.evaluation: Evaluation | None = None
        if evaluation_id != UNSCORED:
            chosen = self.finished.filter(id=evaluation_id) if evaluation_id else self.finished
            self.evaluation = self._load(chosen.values_list("id", flat=True).first())
            if evaluation_id and not self.evaluation:
                raise NotFound(f"This study has no evaluation {evaluation_id!r} that has scores.")
        self.version = self.evaluation.dataset_version if self.evaluation else study.dataset_version

    @cached_property
    def result(self) -> EvaluationResult | None:
        return evaluation_result(self.evaluation) if self.evaluation else None

    @cached_property
    def candidates(self) -> list[str]:
        return candidate_names(self.study.id, self.version)

    @cached_property
    def recent(self) -> list[Evaluation]:
        """The latest finished evaluations, newest first."""
        ids = list(self.finished.values_list("id", flat=True)[:RECENT_OFFERED])
        return list(self.finished.filter(id__in=ids).defer("result", "caveats", "launches"))

    def _load(self, evaluation_id: str | None) -> Evaluation | None:
        return self.finished.filter(id=evaluation_id).first() if evaluation_id else None


def scale_of(evaluation: Evaluation) -> str:
    """Equal for evaluations whose qualities can be compared."""
    scored = RunEvaluation.model_validate(evaluation.result)
    judges = evaluation.method["judges"] if scored.quality_metric == JUDGE else []
    return repr([how_scored(scored), sorted((one["provider"], one["model"]) for one in judges)])
