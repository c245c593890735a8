"""An evaluation scores a study's outputs as they stood when it started. It never changes once it ends."""

from datetime import datetime
from typing import Any

from pydantic import Field, RootModel

from api.bodies import Rows
from api.endpoint import Call, get, post
from api.lookups import TeamEvaluation, TeamStudy
from api.paging import Page, Paging, page_of
from core import limits
from core.caveats import Caveat
from core.errors import BadInput
from core.schema import Input, Name, Result
from evaluations.models import Evaluation
from evaluations.runs import services, starting, states
from evaluations.runs.estimating import DryRun
from evaluations.runs.given_scores import read_handed
from evaluations.runs.spec import Spec
from evaluations.runs.states import Progress, progress_of
from evaluations.scoring.results import EvaluationResult, State
from evaluations.selectors import team_evaluations

ORDER = 30


class EvaluationRequest(Spec):
    dry_run: bool = False
    """Check everything and answer with the calls and their likely cost. Nothing is stored or spent."""
    scores: Rows = []
    """What your own scorers gave the outputs. Each has `scorer`, `id`, `candidate`, `score` and perhaps
    `pass`. Name each scorer in `metrics`, as `scorer:label=NAME`. The server runs no code of yours."""
    scores_version: int | None = None
    """The dataset version that `scores` are of. If the study has changed since, the answer is a 409."""


class EvaluationSummary(Result):
    id: str
    study_id: str
    state: State
    message: str | None
    """Why it failed, or what is missing."""
    dataset_version: int
    created_at: datetime
    finished_at: datetime | None
    tags: list[str]
    progress: Progress


class EvaluationDetail(EvaluationSummary):
    result: EvaluationResult | None
    """There once the state is `complete` or `partial`."""
    caveats: list[Caveat]


class EvaluationOrDryRun(RootModel[EvaluationSummary | DryRun]):
    pass


class EvaluationQuery(Input):
    bar: float | None = Field(None, ge=0, le=1)
    """Work the winner out for this quality bar, from the stored scores. The evaluation keeps its own."""


class Retry(Input):
    max_spend_usd: float | None = Field(None, ge=0)
    """Another cap, which counts what was spent so far. Without it, the cap stays."""


class Tags(Input):
    tags: list[Name] = Field(max_length=limits.TAGS)


# Preflight talks to providers, which must not happen inside the transaction that keeps votes waiting.
@post(
    "studies/{study_id}/evaluations", status=202, repeatable=True, example={"metrics": ["token_f1", "exact"]}
)
def start_evaluation(call: Call, study: TeamStudy, body: EvaluationRequest) -> EvaluationOrDryRun:
    """Start an evaluation.

    It runs in the background, and carries on after a restart. Ask for it until its state is neither `queued`
    nor `running`. Candidates and judges can use only the providers and apps that the operator has set up.
    """
    if body.dry_run:
        return EvaluationOrDryRun(services.dry_run(study=study, spec=body))
    if body.scores and body.scores_version is None:
        raise BadInput("is needed with scores", field="scores_version")
    version = body.scores_version
    handed = None if version is None else starting.Handed(version, read_handed(body.scores, body))
    started = services.start_in_background(study=study, spec=body, when_stored=_keeping(call), handed=handed)
    return EvaluationOrDryRun(_summary(started))


@get("evaluations/{evaluation_id}")
def get_evaluation(evaluation: TeamEvaluation, query: EvaluationQuery) -> EvaluationDetail:
    """Get an evaluation."""
    result, caveats = evaluation.result, evaluation.caveats
    if query.bar is not None:
        result, caveats = services.at_bar(evaluation=evaluation, bar=query.bar)
    return EvaluationDetail(**dict(_summary(evaluation)), result=result, caveats=caveats)


@post("evaluations/{evaluation_id}/cancel", repeatable=True)
def cancel_evaluation(evaluation: TeamEvaluation) -> EvaluationSummary:
    """Cancel an evaluation.

    Replies that are paid for stay stored, and the next evaluation that makes the same calls uses them.
    """
    return _summary(states.cancel_evaluation(evaluation=evaluation))


@post("evaluations/{evaluation_id}/retry", status=202, repeatable=True)
def retry_evaluation(call: Call, evaluation: TeamEvaluation, body: Retry) -> EvaluationSummary:
    """Retry what failed.

    This starts a new evaluation with the same method and recipes. It keeps the usable replies, and asks
    only for the rest. If another evaluation has carried this one on, that one is retried instead, or is the
    answer while it runs or lacks nothing.
    """
    cap_usd = body.max_spend_usd
    return _summary(
        services.retry_evaluation(evaluation=evaluation, cap_usd=cap_usd, when_stored=_keeping(call))
    )


@post("evaluations/{evaluation_id}/tags", example={"tags": ["nightly"]})
def set_tags(evaluation: TeamEvaluation, body: Tags) -> EvaluationSummary:
    """Replace an evaluation's tags."""
    starting.set_tags(evaluation=evaluation, tags=body.tags)
    return _summary(evaluation)


@get("studies/{study_id}/evaluations")
def list_evaluations(call: Call, study: TeamStudy, query: Paging) -> Page[EvaluationSummary]:
    """List evaluations."""
    return page_of(
        call, query, team_evaluations(call.team).filter(study=study), lambda page: map(_summary, page)
    )


def _keeping(call: Call) -> starting.WhenStored:
    return lambda evaluation: call.keep_answer(_summary(evaluation))


def _summary(evaluation: Evaluation) -> EvaluationSummary:
    made: dict[str, Any] = {
        "tags": [tag.name for tag in evaluation.tags.all()],
        "progress": progress_of(evaluation),
    }
    stored = {name: getattr(evaluation, name) for name in EvaluationSummary.model_fields.keys() - made.keys()}
    return EvaluationSummary(**stored, **made)
