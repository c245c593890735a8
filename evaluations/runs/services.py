"""What the API, the pages and MCP do with evaluations. None of them can name a host, command or file."""

from contextlib import AbstractContextManager

from core.errors import Conflict
from core.locks import hold
from core.schema import parse
from evaluations.models import Evaluation, Study
from evaluations.providers.calls import DEFAULT_CONCURRENCY
from evaluations.runs.background import run_in_background
from evaluations.runs.estimating import DryRun, estimate
from evaluations.runs.moved_bar import copy_with_figures
from evaluations.runs.preflight import preflight
from evaluations.runs.spec import Spec, overridden
from evaluations.runs.starting import Handed, WhenStored, spec_cases, start_evaluation
from evaluations.runs.states import UNFINISHED, is_interrupted
from evaluations.runs.study_after_import import StudyAfterImport
from evaluations.scoring.evaluation import Figures, with_bar
from evaluations.selectors import evaluation_caveats, evaluation_result


def dry_run(*, study: Study, spec: Spec, retries: Evaluation | None = None) -> DryRun:
    """Preflight, then the calls and their likely cost. Nothing is stored."""
    upcoming = StudyAfterImport(study, spec_cases(spec))
    return estimate(preflight(spec, upcoming, study.team_id), upcoming, retries=retries)


def start_in_background(
    *,
    study: Study,
    spec: Spec,
    retries: Evaluation | None = None,
    when_stored: WhenStored | None = None,
    handed: Handed | None = None,
) -> Evaluation:
    """Preflight talks to providers, so call this outside `write()`."""
    evaluation = start_evaluation(
        study=study, method=spec, in_server=True, retries=retries, when_stored=when_stored, handed=handed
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


def last_carried_on(evaluation: Evaluation) -> Evaluation:
    """The latest of the evaluations that took this one's replies over, one from another. Else itself."""
    line = [evaluation.id]
    later = evaluation.study.evaluations.filter(created_at__gt=evaluation.created_at).order_by("created_at")
    for id, keeps in later.values_list("id", "keeps"):
        if keeps and keeps[0] in line:
            line.append(id)
    return evaluation.study.evaluations.get(id=line[-1]) if line[1:] else evaluation


def retry_spec(evaluation: Evaluation, cap_usd: float | None = None) -> Spec:
    changes = {"retry_failed": True, "fresh": evaluation.fresh}
    return overridden(spec_of(evaluation), changes | {"max_spend_usd": cap_usd})


def retry_evaluation(
    *, evaluation: Evaluation, cap_usd: float | None = None, when_stored: WhenStored | None = None
) -> Evaluation:
    """A new evaluation of the study as it is now, which keeps this one's usable replies.

    If another has carried this one on, that one is retried, or is the answer while it runs or lacks nothing.
    """
    with _one_at_a_time(evaluation):
        last = last_carried_on(evaluation)
        is_running = last.state in UNFINISHED and not is_interrupted(last)
        if last is not evaluation and (is_running or (last.state == "complete" and not last.calls_failed)):
            return last
        if is_running:
            raise Conflict(f"Evaluation {last.id} is {last.state}. Wait for it, or cancel it first.")
        spec = retry_spec(last, cap_usd)
        return start_in_background(study=last.study, spec=spec, retries=last, when_stored=when_stored)


def keep_bar(*, evaluation: Evaluation, bar: float | None) -> Evaluation:
    """The same scores under another bar, as the study's latest evaluation. No provider is asked."""
    with _one_at_a_time(evaluation):
        last = last_carried_on(evaluation)
        if last.dataset_version != last.study.dataset_version:
            raise Conflict("The study has changed since. Start a new evaluation with that bar.")
        figures = at_bar(evaluation=last, bar=bar)
        return last if bar == last.method["quality_bar"] else copy_with_figures(last, figures)


def _one_at_a_time(evaluation: Evaluation) -> AbstractContextManager[object]:
    return hold(f"carrying-on:{evaluation.study_id}")


def at_bar(*, evaluation: Evaluation, bar: float | None) -> Figures:
    """The figures under another quality bar, from the stored scores. The evaluation keeps its own."""
    if evaluation.result is None:
        raise Conflict(f"The evaluation is {evaluation.state}, and has no scores to hold to a bar.")
    result, caveats = with_bar(evaluation_result(evaluation), bar)
    return Figures(
        result, [*caveats, *(one for one in evaluation_caveats(evaluation) if one.code == "spend_cap")]
    )
