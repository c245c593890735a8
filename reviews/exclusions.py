"""Leaving a reviewer's votes out of a review, and putting them back. No vote is touched."""

from pydantic import Field

from core import limits
from core.db import write
from core.errors import Forbidden, NotFound
from core.schema import Input, Text, parse
from reviews.links import note_link_change
from reviews.loading.counting import (
    imported_answer_counts,
    reviewer_labels,
    reviewer_tallies,
    standing_exclusions,
)
from reviews.models import ExclusionChange, Round
from reviews.rounds import lock_round, log_round_event
from teams.audit import Actor
from teams.models import Member


class _Grounds(Input):
    reason: Text = Field(min_length=1, max_length=limits.REASON_CHARACTERS)


def exclude_reviewer(*, round: Round, reviewer: str, reason: str, actor: Actor) -> bool:
    """`reviewer` is a name as the report gives it, or a link's id. False if they were excluded already."""
    return _change(round, reviewer, reason, actor, excluded=True)


def reinstate_reviewer(*, round: Round, reviewer: str, reason: str, actor: Actor) -> bool:
    """False if they were not excluded."""
    return _change(round, reviewer, reason, actor, excluded=False)


def _change(round: Round, reviewer: str, reason: str, actor: Actor, *, excluded: bool) -> bool:
    _require_owner(round, actor)
    reason = parse(_Grounds, {"reason": reason.strip()}).reason
    with write():
        lock_round(round)
        standing = standing_exclusions(round.id)
        changing = [who for who in _find_reviewer(round, reviewer) if (who in standing) != excluded]
        if not changing:
            return False
        for who in changing:
            change = ExclusionChange.objects.create(
                round=round, reviewer=who, excluded=excluded, reason=reason, by=actor.name
            )
        action = "reviewer.excluded" if excluded else "reviewer.reinstated"
        # The log outlives a deleted study, so the name and the reason stay with the round.
        log_round_event(
            round, actor, action, change_id=change.pk, link_id=who if round.source == "links" else None
        )
        if round.state == "open":
            note_link_change(round, actor)
    round.refresh_from_db()
    return True


def _require_owner(round: Round, actor: Actor) -> None:
    """Whoever can drop votes can change a result, so it takes a person who answers for the team."""
    members = Member.objects.filter(team_id=round.study.team_id, id=actor.id)
    member = members.first() if actor.kind == "member" else None
    if actor.kind != "operator" and not (member and member.has_role("owner")):
        raise Forbidden("Only an owner of the team can exclude or reinstate a reviewer.")


def _find_reviewer(round: Round, reviewer: str) -> list[str]:
    """Each of their links, or their name in a file."""
    if round.source == "links":
        labels = reviewer_labels(round)
        if found := [link for link, label in labels.items() if label == labels.get(reviewer, reviewer)]:
            return found
    elif reviewer in reviewer_tallies(round) or reviewer in imported_answer_counts(round):
        return [reviewer]
    raise NotFound(f"The round has no reviewer {reviewer!r}. The report lists them.")
