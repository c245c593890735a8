"""A round is one blinded review: experts open a link, with no account, and vote on pairs."""

from datetime import datetime
from typing import Literal

from api.endpoint import Call, get, post
from api.lookups import TeamRound, TeamStudy
from api.paging import Page, Paging, page_of
from core.schema import Result
from reviews import links, rounds
from reviews.links import LinkInfo
from reviews.loading.rounds import study_rounds
from reviews.models import Round
from reviews.planning import estimates
from reviews.planning.estimates import PlanRequest
from reviews.planning.plan import RoundPlan
from reviews.planning.routing import untaken_cases
from reviews.progress import RoundProgress, round_progress
from reviews.stats.facts import Ending
from reviews.stats.sequential.results import Plan, Stop

ORDER = 40

EXAMPLE = {"reviewers": ["Reviewer 1", "Reviewer 2"], "question": "Which reply would you send?"}


class RoundSummary(Result):
    id: str
    study_id: str
    source: Literal["links", "imported"]
    state: Literal["open", "closed"]
    ending: Ending | None
    adaptive: bool
    margin: float | None
    stop: Stop | None
    """Why an adaptive round closed itself."""
    sampled: bool
    """False when its cases were chosen, so that they do not stand for the study."""
    dataset_version: int
    candidates: list[str]
    question: str
    more_questions: list[str]
    opened_at: datetime
    deadline: datetime | None
    ended_at: datetime | None


class RoundDetail(RoundSummary):
    progress: RoundProgress
    plan: Plan | None
    """What the round can show. Null for an import."""
    untaken_cases: list[str]
    """The ids of the cases that were left out because no reviewer has their tags."""
    early_close_warning: str | None
    """What closing the round now would do to its intervals, if anything."""
    links: list[str] | None = None
    """The addresses to send out, less any that were revoked. Null for a key without the scope `write`,
    since whoever holds a link can vote."""
    link_details: list[LinkInfo] | None = None
    """Each link that the round was opened with, and how far its reviewer has got. Null likewise."""


@post("studies/{study_id}/rounds", status=201, example=EXAMPLE)
def open_round(call: Call, study: TeamStudy, body: RoundPlan) -> RoundDetail:
    """Open a round.

    It seals the study's pairs as they are now, and gives the links to send out.
    """
    return round_detail(call, rounds.open_round(study=study, plan=body, actor=call.actor))


@post("studies/{study_id}/plan", repeatable=True, example={"adaptive": True, "difference": 0.2})
def plan_round(study: TeamStudy, body: PlanRequest) -> Plan:
    """Plan a round.

    The votes and minutes needed to see a difference, and what the round's budget can show. It takes the
    fields that open a round, and opens none.
    """
    return estimates.plan_for_study(study=study, request=body)


@get("studies/{study_id}/rounds")
def list_rounds(call: Call, study: TeamStudy, query: Paging) -> Page[RoundSummary]:
    """List rounds.

    Each import of votes is listed too, with the source `imported`.
    """
    return page_of(call, query, study_rounds(study), lambda page: map(_summary, page))


@get("rounds/{round_id}")
def get_round(call: Call, round: TeamRound) -> RoundDetail:
    """Get a round.

    Its progress and links. The results are in the report.
    """
    return round_detail(call, round)


@post("rounds/{round_id}/close", repeatable=True)
def close_round(call: Call, round: TeamRound) -> RoundDetail:
    """Close a round.

    It takes no more votes, and the report says that it ended early. A fixed round then gets wider intervals:
    see its `early_close_warning` first. A closed round stays as it is.
    """
    return round_detail(call, rounds.close_round(round=round, actor=call.actor))


@get("rounds/{round_id}/links", scope="write")
def list_links(call: Call, round: TeamRound, query: Paging) -> Page[LinkInfo]:
    """List links.

    These include the address of each reviewer who joined through a shared link.
    """
    return page_of(call, query, links.round_links(round, joined=True), list)


@post("rounds/{round_id}/links/{link_id}/revoke", repeatable=True)
def revoke_link(call: Call, round: TeamRound, link_id: str) -> LinkInfo:
    """Revoke a link.

    It stops working for good, and its votes stay. Revoking a shared link stops all who joined through it.
    """
    return links.revoke_link(round=round, link_id=link_id, actor=call.actor)


@post("rounds/{round_id}/links/{link_id}/release", repeatable=True)
def release_quota(call: Call, round: TeamRound, link_id: str) -> LinkInfo:
    """Release a link's quota.

    For a reviewer who will not finish: the link ends where it stands, and the others may take its pairs.
    """
    return links.release_quota(round=round, link_id=link_id, actor=call.actor)


def _summary(round: Round) -> RoundSummary:
    return RoundSummary.model_validate(round, from_attributes=True)


def round_detail(call: Call, round: Round) -> RoundDetail:
    detail = RoundDetail(
        **dict(_summary(round)),
        progress=round_progress(round),
        plan=estimates.plan_of_round(round) if round.source == "links" else None,
        untaken_cases=untaken_cases(round),
        early_close_warning=rounds.early_close_warning(round),
    )
    if "write" in call.scopes:
        detail.link_details = links.round_links(round)
        detail.links = [link.url for link in detail.link_details if not link.revoked]
    return detail
