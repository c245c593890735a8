"""Where a candidate loses, and why: by tag, by label, by passage, and in the reviewers' words."""

from pydantic import RootModel

from api.endpoint import Call, get, post
from api.lookups import TeamStudy
from core.db import write
from core.schema import Input, Name, Result
from evaluations.models import CallBatch, Study
from evaluations.runs.estimating import DryRun
from evaluations.runs.states import Progress, progress_of
from evaluations.scoring.results import State
from reports.why import themes
from reports.why.loading import Subject, gather_why
from reports.why.results import Why

ORDER = 61


class SortingRequest(themes.Sorting):
    dry_run: bool = False
    """Answer with who would see the reasons, and the likely cost. Nothing is stored or spent."""


class Whose(Input):
    candidate: Name | None = None


class SortingRun(Result):
    id: str
    candidate: str
    state: State
    """`partial` at its cap."""
    message: str | None
    disclosure: str
    """Who sees the reasons."""
    progress: Progress


class SortingOrDryRun(RootModel[SortingRun | DryRun]):
    pass


class LatestSorting(Result):
    sorting: SortingRun | None


@get("studies/{study_id}/why")
def get_why(study: TeamStudy, query: Subject) -> Why:
    """Get where a candidate loses, and why."""
    return themes.explain(study, query)


@post(
    "studies/{study_id}/themes", status=202, repeatable=True, example={"judge": "demo:judge", "dry_run": True}
)
def sort_reasons(call: Call, study: TeamStudy, body: SortingRequest) -> SortingOrDryRun:
    """Have a model sort the reasons against a candidate into themes.

    It runs in the background, and the themes then come with `why`. The same request carries on a sorting
    that was capped, failed or was cancelled.
    """
    task = themes.task_of(study, body)
    estimate = themes.estimate(study=study, task=task, sorting=body)
    if body.dry_run:
        estimate.notes.insert(0, task.disclosure)
        return SortingOrDryRun(estimate)
    with write():
        started = _run(themes.start(study=study, task=task, sorting=body, in_server=True))
        call.keep_answer(started)
    return SortingOrDryRun(started)


@get("studies/{study_id}/themes")
def get_sorting(study: TeamStudy, query: Whose) -> LatestSorting:
    """Get how far a candidate's latest sorting is."""
    return _latest(study, _candidate(study, query))


@post("studies/{study_id}/themes/cancel", repeatable=True, example={})
def cancel_sorting(study: TeamStudy, body: Whose) -> LatestSorting:
    """Cancel a candidate's sorting, if one is running."""
    candidate = _candidate(study, body)
    themes.cancel(study, candidate)
    return _latest(study, candidate)


def _candidate(study: Study, whose: Whose) -> str:
    return gather_why(study, Subject(candidate=whose.candidate)).candidate


def _latest(study: Study, candidate: str) -> LatestSorting:
    batch = themes.latest_sorting(study, candidate)
    return LatestSorting(sorting=_run(batch) if batch else None)


def _run(batch: CallBatch) -> SortingRun:
    task = themes.Task.model_validate(batch.request)
    return SortingRun(
        **{name: getattr(batch, name) for name in ("id", "state", "message")},
        candidate=task.candidate,
        disclosure=task.disclosure,
        progress=progress_of(batch),
    )
