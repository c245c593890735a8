"""One-time sign-in links."""

import secrets
from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from core.db import write
from core.site import absolute_url
from core.tokens import make_token, read_token
from teams.audit import Actor, log_event
from teams.models import Member, Person, SignInLink

LIFETIME = timedelta(days=1)
_PURPOSE = "sign-in"


def create_sign_in_link(*, member: Member, actor: Actor, next_path: str = "/") -> str:
    with write():
        link = SignInLink.objects.create(
            id=secrets.token_hex(8), member=member, next_path=next_path, expires_at=timezone.now() + LIFETIME
        )
        log_event(
            team_id=member.team_id,
            actor=actor,
            action="sign_in_link.created",
            member_id=member.id,
            name=member.name,
        )
    return absolute_url(reverse("teams:sign_in_link", args=[make_token(_PURPOSE, link.id)]))


def find_sign_in_link(token: str) -> SignInLink | None:
    """The link, if it is ours, unused and in date."""
    links = SignInLink.objects.select_related("member__person", "member__team")
    return links.filter(
        id=read_token(_PURPOSE, token) or "", used_at=None, expires_at__gt=timezone.now()
    ).first()


def spent_by(person: Person, token: str) -> SignInLink | None:
    """The link, if it is `person`'s own and has been used."""
    own = SignInLink.objects.filter(member__person=person, used_at__isnull=False)
    return own.filter(id=read_token(_PURPOSE, token) or "").first()


def use_sign_in_link(link: SignInLink) -> bool:
    """Spend the link. Of two requests at once, only one gets `True`."""
    with write():
        used = bool(SignInLink.objects.filter(id=link.id, used_at=None).update(used_at=timezone.now()))
        if used:
            log_event(
                team_id=link.member.team_id, actor=Actor.of_member(link.member), action="member.signed_in"
            )
    return used
