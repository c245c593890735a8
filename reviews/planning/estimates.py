"""What a round is likely to need before it opens."""

from math import ceil
from typing import NamedTuple

from pydantic import Field

from core import limits
from core.figures import count, percent, time_needed
from core.schema import Input
from evaluations.dataset import candidate_names
from evaluations.models import Study
from reviews.models import Round
from reviews.planning.pair_selection import PairSelection, select_pairs, votes_per_pair_of
from reviews.planning.plan import RoundPlan
from reviews.reviewing.round_contents import load_contents
from reviews.stats.sequential import planner
from reviews.stats.sequential.results import Plan

# More than the usual difference needs.
_CASES_TRIED = 500


class PlanRequest(RoundPlan):
    """A round as it would be opened, and the difference that it should be able to show."""

    difference: float = Field(
        default=planner.DEFAULT_DIFFERENCE,
        ge=0.001,
        lt=0.5,
        description="How far the best candidate's win rate is from a half: 0.1 is 60 votes to 40.",
    )
    seconds_per_vote: float | None = Field(
        default=None,
        gt=0,
        le=3600,
        description="Default: from the words on the pages, or 45 without a study.",
    )


class StudySize(Input):
    """A study that does not exist yet."""

    n_candidates: int = Field(default=2, ge=2, le=limits.CANDIDATES)
    n_cases: int = Field(ge=1, le=limits.ROWS)


def plan_for_study(*, study: Study, request: PlanRequest) -> Plan:
    """Opens nothing."""
    return plan_for_selection(select_pairs(study=study, plan=request), request)


def plan_for_selection(selection: PairSelection, request: PlanRequest) -> Plan:
    layout, pace = selection.layout, request.seconds_per_vote or selection.seconds_per_pair
    settled = {
        "budget": selection.budget,
        "votes_per_pair": selection.votes_per_pair,
        "seconds_per_vote": pace,
    }
    request = request.model_copy(update=settled)
    if not request.has_pairs:
        return planner.plan_ratings(
            n_cases=layout.n_cases,
            n_outputs=layout.n_pairs,
            votes_per_pair=votes_per_pair_of(request),
            difference=request.difference,
            seconds_per_vote=request.seconds_per_vote or planner.DEFAULT_SECONDS_PER_VOTE,
        )
    return _plan(request, len(layout.candidates), layout.n_cases, len(layout.matchups), layout.n_pairs)


class Wider(NamedTuple):
    """A round that shows more in the same time for each reviewer, as no pair has a second vote."""

    n_reviewers: int
    adaptive: bool
    sentence: str


def wider_round(study: Study, request: PlanRequest, plan: Plan) -> Wider | None:
    """For a round whose minutes leave it too small. `plan` is that round's."""
    if plan.enough or not request.minutes or any(one.tags for one in request.all_reviewers()):
        return None
    if request.only_new and (request.votes_per_pair or 1) > 1:
        return None  # With one vote on each, it would be about other pairs.
    n_candidates = len(request.candidates or candidate_names(study.id, study.dataset_version))
    ways = [False, True] if request.has_pairs and n_candidates > 2 else [False]
    found = (_wider(study, request, plan, adaptive) for adaptive in ([True] if request.adaptive else ways))
    return min(filter(None, found), default=None)


def _wider(study: Study, request: PlanRequest, plan: Plan, adaptive: bool) -> Wider | None:
    minutes, most = request.minutes or 0, min(request.sample or _CASES_TRIED, _CASES_TRIED)
    changes = {"minutes": None, "sample": most, "votes_per_pair": 1, "adaptive": adaptive}
    whole = plan_for_study(study=study, request=request.model_copy(update=changes))
    if (least := whole.detectable_difference) is None or least >= (plan.detectable_difference or 1):
        return None
    each = max(1, int(60 * minutes / whole.seconds_per_vote))
    n_reviewers, reach = ceil(min(whole.votes_needed, whole.budget) / each), max(least, request.difference)
    who = f"{count(n_reviewers, 'reviewer')} for {time_needed(minutes)} each"
    if request.has_pairs:
        how = "in an adaptive round" if adaptive else "with one vote on each pair"
        gain = f"could show a win rate of {percent(0.5 + reach)} or more"
    else:
        how, gain = "with one on each output", f"would bring that to {round(100 * reach)} points"
    return Wider(n_reviewers, adaptive, f"About {who}, {how}, {gain}.")


def plan_for_size(*, size: StudySize, request: PlanRequest) -> Plan:
    n_cases = min(size.n_cases, request.sample or size.n_cases)
    return _plan(
        request, size.n_candidates, n_cases, size.n_candidates - 1 if request.against else None, None
    )


def plan_of_round(round: Round) -> Plan:
    """What a round of links can show, as it was opened."""
    n_cases = load_contents(round.id).layout.n_cases
    if not round.question:
        return planner.plan_ratings(
            n_cases=n_cases,
            n_outputs=round.n_pairs,
            votes_per_pair=round.votes_per_pair,
            seconds_per_vote=round.seconds_per_pair or planner.DEFAULT_SECONDS_PER_VOTE,
        )
    return planner.plan_round(
        n_candidates=len(round.candidates),
        n_cases=n_cases,
        n_pairs=round.n_pairs,
        n_matchups=len(load_contents(round.id).layout.matchups),
        n_reviewers=round.links.filter(kind="personal").count(),
        votes_per_pair=round.votes_per_pair,
        adaptive=round.adaptive,
        budget=round.budget,
        seconds_per_vote=round.seconds_per_pair or planner.DEFAULT_SECONDS_PER_VOTE,
    )


def _plan(
    request: PlanRequest, n_candidates: int, n_cases: int, n_matchups: int | None, n_pairs: int | None
) -> Plan:
    return planner.plan_round(
        n_candidates=n_candidates,
        n_cases=n_cases,
        n_pairs=n_pairs,
        n_matchups=n_matchups,
        n_reviewers=len(request.reviewer_names()),
        votes_per_pair=votes_per_pair_of(request),
        adaptive=request.adaptive,
        budget=request.budget,
        difference=request.difference,
        seconds_per_vote=request.seconds_per_vote or planner.DEFAULT_SECONDS_PER_VOTE,
    )
