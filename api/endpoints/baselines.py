"""A baseline is a result that a member accepted, on a page. Later evaluations are checked against it."""

from typing import Annotated

from api.endpoint import Call, FoundBy, get
from api.lookups import TeamEvaluation, TeamStudy
from api.paging import Page, Paging, page_of
from core.schema import Input, Name
from evaluations.models import Evaluation
from evaluations.selectors import find_evaluation
from reports.checks.comparison import Comparison
from workspace.baselines.checking import (
    AcceptedBaseline,
    BaselineCheck,
    check_evaluation,
    compare_evaluations,
    study_baselines,
)
from workspace.baselines.side_by_side import side_of

ORDER = 62

Reference = Annotated[
    Evaluation,
    FoundBy(
        lambda team, id: find_evaluation(team=team, evaluation_id=id),
        "The id of the evaluation to compare with, in any of the team's studies.",
    ),
]


class CheckQuery(Input):
    candidate: Name | None = None
    """Check only this one."""


class ComparisonQuery(Input):
    candidate: Name | None = None
    """By default the evaluation's best."""
    reference_candidate: Name | None = None
    """By default the one of the same name, or else the reference's best."""


@get("studies/{study_id}/baselines")
def list_baselines(call: Call, study: TeamStudy, query: Paging) -> Page[AcceptedBaseline]:
    """List a study's baselines.

    The last one is in force.
    """
    return page_of(
        call,
        query,
        study_baselines(study).reverse(),
        lambda page: (AcceptedBaseline.model_validate(one, from_attributes=True) for one in page),
    )


@get("evaluations/{evaluation_id}/check")
def check_against_baseline(evaluation: TeamEvaluation, query: CheckQuery) -> BaselineCheck:
    """Check an evaluation against its study's baseline.

    A failed check is still a 200: read `result`. With no baseline, or no figures yet, the answer is a 409.
    """
    return check_evaluation(evaluation=evaluation, candidate=query.candidate)


@get("evaluations/{evaluation_id}/compare/{reference_id}")
def compare_two(evaluation: TeamEvaluation, reference: Reference, query: ComparisonQuery) -> Comparison:
    """Compare two evaluations, case by case."""
    candidate = query.candidate or side_of(evaluation).candidate.candidate
    return compare_evaluations(
        evaluation=evaluation,
        candidate=candidate,
        reference=reference,
        reference_candidate=query.reference_candidate or side_of(reference, candidate).candidate.candidate,
    )
