"""What the API, the pages and MCP do with evaluations. None of them can name a host, command or file."""

from core.errors import Conflict
from core.schema import parse
from evaluations.models import Evaluation, Study
from evaluations.providers.calls import DEFAULT_CONCURRENCY
from evaluations.runs.background import run_in_background
from evaluations.runs.estimating import DryRun, estimate
from evaluations.runs.preflight import preflight
from evaluations.runs.spec import Spec
from evaluations.runs.starting import WhenStored, spec_cases, start_evaluation
from evaluations.runs.states import UNFINISHED, is_interrupted
from evaluations.runs.study_after_import import StudyAfterImport
from evaluations.scoring.evaluation import Figures, with_bar
from evaluations.selectors import evaluation_caveats, evaluation_result


def dry_run(*, study: Study, spec: Spec) -> DryRun:
    """Preflight, then the calls and their likely cost. Nothing is stored."""
    upcoming = StudyAfterImport(study, spec_cases(spec))
    return estimate(preflight(spec, upcoming), upcoming)


def start_in_background(
    *, study: Study, spec: Spec, retries: Evaluation | None = None, when_stored: WhenStored | None = None
) -> Evaluation:
    """Preflight talks to providers, so call this outside `write()`."""
    evaluation = start_evaluation(
        study=study, method=spec, in_server=True, retries=retries, when_stored=when_stored
    )
    run_in_background(evaluation.id)
    return evaluation


def spec_of(evaluation: Evaluation) -> Spec:
    """A spec that would run the evaluation again."""
    rest = {
        "candidates": evaluation.launches,
        "tags": [tag.name for tag in evaluation.tags.all()],
        "concurrency": evaluation.concurrency or DEFAULT_CONCURRENCY,
    }
    return parse(Spec, evaluation.method | rest)


def retry_evaluation(*, evaluation: Evaluation, when_stored: WhenStored | None = None) -> Evaluation:
    """A new evaluation of the study as it is now, which keeps this one's usable replies."""
    if evaluation.state in UNFINISHED and not is_interrupted(evaluation):
        raise Conflict(f"Evaluation {evaluation.id} is {evaluation.state}. Wait for it, or cancel it first.")
    spec = spec_of(evaluation).model_copy(update={"retry_failed": True})
    return start_in_background(study=evaluation.study, spec=spec, retries=evaluation, when_stored=when_stored)


def at_bar(*, evaluation: Evaluation, bar: float | None) -> Figures:
    """The figures under another quality bar, from the stored scores. The evaluation keeps its own."""
    if evaluation.result is None:
        raise Conflict(f"The evaluation is {evaluation.state}, and has no scores to hold to a bar.")
    result, caveats = with_bar(evaluation_result(evaluation), bar)
    return Figures(
        result, [*caveats, *(one for one in evaluation_caveats(evaluation) if one.code == "spend_cap")]
    )
