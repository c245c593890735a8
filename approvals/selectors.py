"""Reading decisions and standards."""

from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from approvals.models import Decision, Revision
from core.errors import NotFound
from evaluations.models import Study
from teams.models import Team


def study_decisions(study: Study) -> QuerySet[Decision]:
    """Newest first: the first one stands, and the rest are superseded."""
    return study.decisions.order_by("-number")


def decisions_with_standing() -> QuerySet[Any]:
    """Each says whether it is `superseded`."""
    later = Decision.objects.filter(study=OuterRef("study"), number__gt=OuterRef("number"))
    return Decision.objects.annotate(superseded=Exists(later))


def current_standards(team: Team) -> QuerySet[Revision]:
    return latest_revisions(team).filter(withdrawn=False)


def latest_revisions(team: Team) -> QuerySet[Revision]:
    later = team.revisions.filter(slot=OuterRef("slot"), number__gt=OuterRef("number"))
    return team.revisions.filter(~Exists(later)).order_by("slot")


def slot_revisions(team: Team, slot: str) -> QuerySet[Revision]:
    """Newest first."""
    return team.revisions.filter(slot=slot.lower()).order_by("-number")


def find_standard(*, team: Team, slot: str) -> Revision:
    current = find_latest_revision(team=team, slot=slot)
    if current.withdrawn:
        raise NotFound(f"The standard for the slot {slot!r} was withdrawn.")
    return current


def find_latest_revision(*, team: Team, slot: str) -> Revision:
    current = None if "\x00" in slot else slot_revisions(team, slot).first()
    if current is None:
        raise NotFound(f"This team has no standard for the slot {slot!r}.")
    return current


def find_revision(*, team: Team, slot: str, number: int) -> Revision:
    found = slot_revisions(team, slot).filter(number=number).first()
    if found is None:
        raise NotFound(f"The slot {slot!r} has no revision {number}.")
    return found
