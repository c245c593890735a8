"""The planner's word on a round that is being written."""

from typing import NamedTuple

from core.figures import count
from evaluations.models import Study
from reviews.estimates import PlanRequest, plan_for_study
from reviews.round_plan import RoundPlan
from reviews.stats.sequential.results import Plan

_MINUTES_SHOWN = 120


class Effort(NamedTuple):
    plan: Plan
    time: str
    time_each: str | None
    """`None` with a shared link, as nobody knows how many will come."""


def effort_of(study: Study, plan: RoundPlan) -> Effort:
    needs = plan_for_study(study=study, request=PlanRequest(**dict(plan)))
    n_reviewers = len(plan.reviewer_names())
    each = _time(needs.budget_minutes / n_reviewers) if n_reviewers else None
    return Effort(needs, _time(needs.budget_minutes), each)


def _time(minutes: float) -> str:
    return (
        count(max(1, round(minutes)), "minute")
        if minutes < _MINUTES_SHOWN
        else count(round(minutes / 60), "hour")
    )
