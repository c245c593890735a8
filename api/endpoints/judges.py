"""A taught judge is a model with guidelines and examples drawn from people's votes, ratings and reasons."""

from datetime import datetime
from typing import Annotated

from pydantic import RootModel

from api.endpoint import Call, FoundBy, delete, get, post
from api.endpoints.rounds import RoundDetail, round_detail
from api.lookups import TeamStudy
from api.paging import Page, Paging, page_of
from core.db import write
from core.schema import Result
from evaluations.models import CallBatch, JudgeVersion, Study, TaughtJudge
from evaluations.runs.batches import cancel_batch, find_batch
from evaluations.runs.estimating import DryRun
from evaluations.runs.states import Progress, progress_of
from evaluations.scoring.results import State
from evaluations.taught_judges import find_version, team_versions
from workspace.teaching import services
from workspace.teaching.running import JOB, Task
from workspace.teaching.services import Edit, Spending, Taught, Teaching

ORDER = 55

TeamJudge = Annotated[
    JudgeVersion, FoundBy(lambda team, id: find_version(team.id, id), "Its name, or `NAME@VERSION`.")
]
WholeJudge = Annotated[TaughtJudge, FoundBy(lambda team, id: services.whole_judge(team.id, id), "Its name.")]
TeamTeaching = Annotated[
    CallBatch, FoundBy(lambda team, id: find_batch(team=team, job=JOB, batch_id=id), "The teaching's id.")
]


class MeasuringRequest(Spending):
    dry_run: bool = False
    """Answer with who would see the experts' words, and the likely cost. Nothing is stored or spent."""


class TeachingRequest(Teaching, MeasuringRequest):
    pass


class TeachingRun(Result):
    id: str
    study_id: str
    state: State
    """`partial` at its cap."""
    message: str | None
    disclosure: str
    """Who sees the experts' words."""
    progress: Progress
    result: Taught | None
    """There once the state is `complete`."""


class TeachingOrDryRun(RootModel[TeachingRun | DryRun]):
    pass


class JudgeVersionSummary(Result):
    name: str
    version: int
    study_id: str
    base: str
    created_at: datetime


class DeletedJudge(Result):
    name: str


@post(
    "studies/{study_id}/teachings",
    status=202,
    repeatable=True,
    example={"name": "house-style", "judge": "demo:judge", "dry_run": True},
)
def teach_judge(call: Call, study: TeamStudy, body: TeachingRequest) -> TeachingOrDryRun:
    """Teach a judge.

    It runs in the background: ask for the teaching until it ends. The judge is then `taught:NAME`. The
    same request carries on a teaching that was capped, failed or was cancelled.
    """
    return _start(call, study, body.task(), body)


@get("teachings/{teaching_id}")
def get_teaching(teaching: TeamTeaching) -> TeachingRun:
    """Get a teaching."""
    return _run(teaching)


@post("teachings/{teaching_id}/cancel", repeatable=True)
def cancel_teaching(teaching: TeamTeaching) -> TeachingRun:
    """Cancel a teaching."""
    cancel_batch(teaching)
    return _run(teaching)


@get("judges")
def list_judges(call: Call, query: Paging) -> Page[JudgeVersionSummary]:
    """List every version of the taught judges."""
    versions = team_versions(call.team.id).defer("lesson", "held_out", "case_ids", "case_keys")
    return page_of(call, query, versions, lambda page: map(_summary, page))


@get("judges/{judge_id}")
def get_judge(judge: TeamJudge) -> Taught:
    """Get what a judge learnt, and how it measured."""
    return services.describe(judge)


@post(
    "judges/{judge_id}/versions", status=201, example={"guidelines": ["A wrong dose outweighs any polish."]}
)
def edit_judge(judge: TeamJudge, body: Edit) -> Taught:
    """Edit a judge.

    This makes a new version, which is not measured until you ask.
    """
    return services.describe(services.edit(version=judge, changes=body))


@post("judges/{judge_id}/measure", status=202, repeatable=True, example={"dry_run": True})
def measure_judge(call: Call, judge: TeamJudge, body: MeasuringRequest) -> TeachingOrDryRun:
    """Measure a judge on the votes that stand now.

    It runs as a teaching does, but teaches nothing.
    """
    return _start(call, judge.judge.study, services.measuring(judge), body)


@post("studies/{study_id}/judges/{judge_id}/rounds", status=201)
def open_check_round(call: Call, study: TeamStudy, judge: TeamJudge) -> RoundDetail:
    """Open a small round to test a judge.

    Its cases are drawn from those that the judge was not taught on. See the report's `taught_judges`.
    """
    return round_detail(call, services.open_check_round(study=study, version=judge, actor=call.actor))


@delete("judges/{judge_id}")
def delete_judge(call: Call, judge: WholeJudge) -> DeletedJudge:
    """Delete a judge.

    All its versions go. Evaluations keep their scores.
    """
    services.delete_judge(judge=judge, actor=call.actor)
    return DeletedJudge(name=judge.name)


def _start(call: Call, study: Study, task: Task, body: MeasuringRequest) -> TeachingOrDryRun:
    estimate = services.estimate(study=study, task=task, spending=body)
    if body.dry_run:
        estimate.notes.insert(0, services.disclosure(task))
        return TeachingOrDryRun(estimate)
    with write():
        started = _run(services.start(study=study, task=task, spending=body, in_server=True))
        call.keep_answer(started)
    return TeachingOrDryRun(started)


def _run(batch: CallBatch) -> TeachingRun:
    version = services.taught_by(batch)
    return TeachingRun(
        **{name: getattr(batch, name) for name in ("id", "study_id", "state", "message")},
        disclosure=services.disclosure(Task.model_validate(batch.request)),
        progress=progress_of(batch),
        result=services.describe(version) if version else None,
    )


def _summary(one: JudgeVersion) -> JudgeVersionSummary:
    return JudgeVersionSummary(
        name=one.judge.name,
        version=one.number,
        study_id=one.judge.study_id,
        base=one.base,
        created_at=one.created_at,
    )
