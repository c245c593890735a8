"""One-time links that bring a person into a team."""

import secrets
from datetime import timedelta

from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from core.db import lock_row, write
from core.errors import Conflict, NotFound
from core.schema import check_name
from core.site import absolute_url
from core.tokens import make_token, read_token
from teams.audit import Actor, log_event
from teams.members import add_member, invitations_for
from teams.models import Invitation, Member, Person, Team

LIFETIME = timedelta(days=7)
_PURPOSE = "invitation"
_GONE = "This invitation has been used, was withdrawn or is more than a week old. Ask for a new one."


def invite(*, by: Member, name: str, role: str) -> Invitation:
    """A name has one invitation at a time: a spare one would let a removed person back in."""
    name = check_name(name, field="name")
    with write():
        lock_row(Team, by.team_id)
        for waiting in open_invitations().filter(id__in=invitations_for(by.team, name)):
            if waiting.role != role:
                raise Conflict(f"{waiting.name} is already invited as {waiting.role}. Withdraw that first.")
            return waiting
        invitation = Invitation.objects.create(
            id=secrets.token_hex(8),
            team=by.team,
            invited_by=by,
            name=name,
            role=role,
            expires_at=timezone.now() + LIFETIME,
        )
        log_event(
            team_id=by.team_id, actor=Actor.of_member(by), action="invitation.created", name=name, role=role
        )
    return invitation


def invitation_url(invitation: Invitation) -> str:
    return absolute_url(reverse("teams:invitation", args=[make_token(_PURPOSE, invitation.id)]))


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now()).order_by("-expires_at")


def find_invitation(token: str) -> Invitation:
    invitation = open_invitations().filter(id=read_token(_PURPOSE, token) or "").first()
    if invitation is None:
        raise NotFound(_GONE)
    return invitation


def withdraw_invitation(*, by: Member, invitation_id: str) -> None:
    with write():
        invitation = by.team.invitations.filter(id=invitation_id).first()
        if invitation is None:
            raise NotFound(_GONE)
        log_event(
            team_id=by.team_id, actor=Actor.of_member(by), action="invitation.withdrawn", name=invitation.name
        )
        invitation.delete()


def accept_invitation(*, invitation: Invitation, person: Person) -> Member:
    """Call it in the transaction that makes `person`, if they are new."""
    with write():
        if not Invitation.objects.filter(id=invitation.id).delete()[0]:
            raise NotFound(_GONE)
        if invitation.team.members.filter(person=person).exists():
            raise Conflict("You are in this team already. Send the link to the person that it is meant for.")
        Invitation.objects.filter(id__in=invitations_for(invitation.team, invitation.name)).delete()
        actor = Actor.of_member(invitation.invited_by)
        return add_member(team=invitation.team, person=person, role=invitation.role, actor=actor)
