"""The planner's word on a round that is being written."""

from typing import NamedTuple

from core.figures import time_needed
from evaluations.models import Study
from reviews.planning.check_files import standing_out
from reviews.planning.estimates import PlanRequest, Wider, plan_for_selection, wider_round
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
    warnings: list[str]
    wider: Wider | None


def effort_of(study: Study, plan: RoundPlan) -> Effort:
    selection = select_pairs(study=study, plan=plan)
    request = PlanRequest(**dict(plan))
    needs = plan_for_selection(selection, request)
    each = time_needed(max(selection.quotas) * selection.seconds_per_pair / 60) if selection.quotas else None
    layout = selection.layout
    warnings = (
        untaken_note(selection.untaken),
        standing_out(study, layout, [dict(one) for one in plan.checks]),
    )
    time, wider = time_needed(needs.budget_minutes), wider_round(study, request, needs)
    return Effort(needs, time, each, layout.n_cases, [*filter(None, warnings)], wider)
