"""The planner's word on a round that is being written."""

from typing import NamedTuple

from core.figures import time_needed
from evaluations.models import Study
from reviews.planning.estimates import PlanRequest, plan_for_selection
from reviews.planning.pair_selection import select_pairs
from reviews.planning.plan import RoundPlan
from reviews.planning.routing import untaken_note
from reviews.stats.sequential.results import Plan


class Effort(NamedTuple):
    plan: Plan
    time: str
    time_each: str | None
    """`None` with a shared link, as nobody knows how many will come. Otherwise the longest."""
    n_cases: int
    untaken: str | None


def effort_of(study: Study, plan: RoundPlan) -> Effort:
    selection = select_pairs(study=study, plan=plan)
    needs = plan_for_selection(selection, PlanRequest(**dict(plan)))
    each = time_needed(max(selection.quotas) * selection.seconds_per_pair / 60) if selection.quotas else None
    n_cases = len(selection.layout.cases)
    return Effort(needs, time_needed(needs.budget_minutes), each, n_cases, untaken_note(selection.untaken))
