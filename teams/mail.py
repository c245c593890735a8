"""Members' invitations and password resets, by mail."""

import logging
import threading

from django.urls import reverse

from core import limits
from core.errors import Throttled
from core.mail import Letter, Mailer, NotSent, write_letter
from teams.audit import SYSTEM
from teams.invitations import invitation_url
from teams.models import Invitation, Member
from teams.sign_in import create_sign_in_link
from teams.throttle import spend

logger = logging.getLogger(__name__)

_HOUR_SECONDS = 3600


def spend_mail(team_id: str) -> None:
    """Count one of a team's mails, to members or to reviewers."""
    spend(f"mail {team_id}", limit=limits.MAILS_PER_MINUTE, across_processes=True)


def mail_invitation(*, invitation: Invitation, email: str) -> None:
    """The address is not kept."""
    spend_mail(invitation.team_id)
    context = {"invitation": invitation, "url": invitation_url(invitation)}
    with Mailer() as mailer:
        mailer.send(write_letter("teams/mail/invitation.txt", context), to=email)


def mail_password_reset(*, email: str, address: str) -> None:
    """Mail a sign-in link, if an account has `email`. The caller learns nothing, and waits for no server."""
    mailer, email = Mailer(), email.lower()
    spend(f"reset from {address}", limit=limits.RESETS_PER_ADDRESS_PER_HOUR, window_seconds=_HOUR_SECONDS)
    try:
        spend(f"reset for {email}", limit=limits.RESETS_PER_HOUR, window_seconds=_HOUR_SECONDS)
    except Throttled:
        return
    if member := Member.objects.filter(person__email=email).order_by("created_at").first():
        url = create_sign_in_link(member=member, actor=SYSTEM, next_path=reverse("teams:account"))
        letter = write_letter("teams/mail/reset.txt", {"member": member, "url": url})
        threading.Thread(target=_send_reset, args=(mailer, letter, email), name="mail", daemon=True).start()


def _send_reset(mailer: Mailer, letter: Letter, email: str) -> None:
    try:
        with mailer:
            mailer.send(letter, to=email)
    except NotSent as error:
        logger.warning("A password reset was not sent. %s", error)
