"""Mailing reviewers their own links, when someone asks.

A mail is noted on its link before it is sent, so neither two presses at once nor a crash can send it twice.
No transaction or lock is held while the mail server is spoken to.
"""

import time
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import Any, Literal

from django.urls import reverse
from django.utils import timezone
from pydantic import Field

from core import limits
from core.db import write
from core.errors import BadInput, Conflict, NotFound, Throttled
from core.mail import LOCAL_LINKS, Letter, Mailer, NotSent, write_letter
from core.schema import Options, Result, Text, parse
from core.site import absolute_url, links_are_local
from core.tokens import make_token
from reviews.languages import language_for, speaking
from reviews.links import link_url
from reviews.models import Link, Round
from reviews.planning.plan import Reviewer
from reviews.planning.wordings import one_line
from reviews.reviewing.access import Access, load_access
from reviews.reviewing.round_state import RoundState, read_state
from reviews.reviewing.voting import link_status
from reviews.reviewing.wording import brief_in
from reviews.rounds import log_round_event
from teams.audit import Actor
from teams.mail import spend_mail
from teams.members import FIRST_TEAM_NAME
from teams.throttle import read_link_token

Kind = Literal["invitation", "reminder"]
Stage = Literal["not started", "started", "waiting", "finished", "revoked"]

_SENT_AT = {"invitation": "invited_at", "reminder": "reminded_at"}
_UNCONFIRMED = "The mail server has not confirmed the last mail, which may or may not have arrived."
_STOP_PURPOSE = "stop reminders"


class MailRequest(Options):
    reviewers: list[Text] | None = Field(
        default=None, min_length=1, description="Only these, by name or link id. Default: all."
    )
    again: bool = Field(default=False, description="Also those who have had this mail already.")
    local_links: bool = Field(default=False, description="Even if the links work on this machine only.")


class Contact(Result):
    """How far one reviewer has got, and what they were mailed. It holds no address."""

    link_id: str
    name: str
    stage: Stage
    has_address: bool
    invited_at: datetime | None
    reminded_at: datetime | None
    failure: str | None
    """Why the last mail failed."""
    stopped: bool
    """They asked for no more mail."""


class Outcome(Result):
    link_id: str
    name: str
    result: Literal["sent", "failed", "skipped", "later"]
    """`later` was not tried, for the rate limit or a slow server. Ask again."""
    reason: str | None = None


class Mailing(Result):
    reviewers: list[Outcome]
    retry_after_seconds: int | None = None
    """When to ask again for those left till `later`."""

    def those(self, result: str) -> list[Outcome]:
        return [one for one in self.reviewers if one.result == result]


def personal_links(round: Round) -> list[Link]:
    return list(round.links.filter(kind="personal").order_by("position"))


def contacts(links: Sequence[Link]) -> list[Contact]:
    return [
        Contact(
            link_id=link.id,
            name=link.name,
            stage=stage,
            has_address=link.email is not None,
            invited_at=link.invited_at,
            reminded_at=link.reminded_at,
            failure=link.mail_failure,
            stopped=link.mail_stopped_at is not None,
        )
        for link, stage in zip(links, _stages(links), strict=True)
    ]


def check_can_mail(round: Round) -> None:
    if round.state != "open":
        raise Conflict("The round is closed, so its links take no votes.")
    if not round.links.exclude(email=None).exists():
        raise Conflict("No reviewer of this round has an address. Only personal links can be given one.")


def mail_reviewers(*, round: Round, kind: Kind, request: MailRequest, actor: Actor) -> Mailing:
    """As many as the rate limit and the time for one request allow."""
    mailing, stop_at = Mailing(reviewers=[]), time.monotonic() + limits.MAIL_SECONDS
    outage: str | None = None
    with Mailer() as mailer:
        check_can_mail(round)
        links = _chosen(round, request.reviewers)
        if links_are_local() and not request.local_links:
            raise Conflict(f"Nothing was sent. {LOCAL_LINKS} `local_links` sends them all the same.")
        for link in links:
            outcome = Outcome(link_id=link.id, name=link.name, result="failed", reason=outage)
            mailing.reviewers.append(outcome)
            if reason := _why_not(link, kind, request.again):
                outcome.result, outcome.reason = "skipped", reason
            elif outage:
                _update(link, mail_failure=outage)
            elif wait := mailing.retry_after_seconds or _wait_seconds(round, stop_at):
                outcome.result, mailing.retry_after_seconds = "later", wait
            else:
                try:
                    is_ours = _send(mailer, round, link, kind)
                    outcome.result, outcome.reason = ("sent", None) if is_ours else ("skipped", "just mailed")
                except NotSent as error:
                    outcome.reason = _failure(error)
                    outage = str(error) if error.stops_all else None
    if sent := [one.link_id for one in mailing.those("sent")]:
        log_round_event(
            round, actor, "link.invited" if kind == "invitation" else "link.reminded", link_ids=sent
        )
    return mailing


def set_address(*, round: Round, reviewer: str, email: str | None, actor: Actor) -> Link:
    """Give, correct or remove an address. Whoever is at a new one has had no mail."""
    [link] = _chosen(round, [reviewer])
    email = parse(Reviewer, {"name": link.name, "email": email}).email
    if (email or "").casefold() != (link.email or "").casefold():
        mailed = dict.fromkeys((*_SENT_AT.values(), "invited_locally", "mail_failure", "mail_stopped_at"))
        with write():
            _update(link, email=email, **mailed)
            log_round_event(round, actor, "link.address_changed", link_id=link.id)
        link.refresh_from_db()
    return link


def letter_for(round: Round, link: Link, kind: Kind, *, is_mailed: bool = False) -> Letter:
    """In the reviewer's language. Like their page, it names no study and no candidate."""
    team, language = round.study.team.name, language_for(link.language)
    brief = brief_in(round.id, language)
    with speaking(language):
        context = {
            "is_reminder": kind == "reminder",
            "name": link.name,
            "team": "" if team == FIRST_TEAM_NAME else team,
            "question": one_line(brief.question or brief.more_questions[0].text),
            "has_pairs": bool(brief.question),
            "deadline": round.deadline,
            "url": link_url(link.id),
            "is_shared": link.kind == "shared",
            "stop_url": is_mailed and stop_url(link.id),
        }
        return write_letter("reviews/mail/link.txt", context)


def stop_url(link_id: str) -> str:
    """It has a token of its own, since mail providers call it: it opens no pair."""
    token = make_token(_STOP_PURPOSE, link_id.removeprefix("ln_"))
    return absolute_url(reverse("reminders", "reviews.urls", args=[token]))


def link_to_stop(*, token: str, address: str) -> Link:
    link = Link.objects.filter(id=f"ln_{read_link_token(_STOP_PURPOSE, token, address)}").first()
    if link is None:
        raise NotFound("This link is not valid.")
    return link


def set_stopped(link: Link, *, stopped: bool) -> None:
    link.mail_stopped_at = (link.mail_stopped_at or timezone.now()) if stopped else None
    _update(link, mail_stopped_at=link.mail_stopped_at)


def _chosen(round: Round, wanted: Collection[str] | None) -> list[Link]:
    links = personal_links(round)
    if wanted is None:
        return links
    if unknown := set(wanted).difference(*((link.id, link.name) for link in links)):
        raise BadInput(f"the round has no personal link for {min(unknown)!r}", field="reviewers")
    asked = set(wanted)
    return [link for link in links if link.id in asked or link.name in asked]


def _stages(links: Sequence[Link]) -> list[Stage]:
    """Of links of one round."""
    if not links:
        return []
    first = load_access(links[0].id)
    with read_state(first.round_id, first.quota_version) as state:
        return [
            _stage(first._replace(link_id=link.id, released=link.released, revoked_at=link.revoked_at), state)
            for link in links
        ]


def _stage(access: Access, state: RoundState) -> Stage:
    status = link_status(access, state)
    if status == "finished" or status == "waiting" or status == "revoked":
        return status
    if not state.turns[access.link_id]:
        return "not started"
    has_ended = status in ("closed", "expired")
    is_done = has_ended and not state.open_turn(access.link_id) and not state.n_left(access.link_id)
    return "finished" if is_done else "started"


def _why_not(link: Link, kind: Kind, again: bool) -> str | None:
    if link.email is None:
        return "no address"
    if link.mail_stopped_at:
        return "asked for no more mail"
    if (stage := _stages([link])[0]) not in ("not started", "started"):
        return "nothing to review for now" if stage == "waiting" else stage
    if again:
        return None
    if kind == "reminder":
        since = timezone.now() - timedelta(hours=limits.REMINDER_HOURS)
        is_recent = link.reminded_at and link.reminded_at > since
        return f"reminded in the last {limits.REMINDER_HOURS} hours" if is_recent else None
    has_better_link = link.invited_locally and not links_are_local()
    return "already invited" if link.invited_at and not has_better_link else None


def _wait_seconds(round: Round, stop_at: float) -> int | None:
    if time.monotonic() > stop_at:
        return 1
    try:
        spend_mail(round.study.team_id)
    except Throttled as error:
        return error.retry_after_seconds
    return None


def _send(mailer: Mailer, round: Round, link: Link, kind: Kind) -> bool:
    """`False` if the link has changed since it was read: someone else has mailed it, or nobody may."""
    assert link.email
    letter = letter_for(round, link, kind, is_mailed=True)
    headers = {
        "List-Unsubscribe": f"<{stop_url(link.id)}>",
        "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
    }
    noted: dict[str, Any] = {_SENT_AT[kind]: timezone.now()}
    if kind == "invitation":
        noted["invited_locally"] = links_are_local()
    before = {field: getattr(link, field) for field in noted}
    unchanged = Link.objects.filter(id=link.id, email=link.email, mail_stopped_at=None, **before)
    with write():
        if not unchanged.update(mail_failure=_UNCONFIRMED, **noted):
            return False
    try:
        mailer.send(letter, to=link.email, headers=headers)
    except NotSent as error:
        _update(link, mail_failure=_failure(error), **({} if error.may_have_gone else before))
        raise
    _update(link, mail_failure=None)
    return True


def _failure(error: NotSent) -> str:
    return _UNCONFIRMED if error.may_have_gone else str(error)


def _update(link: Link, **fields: Any) -> None:
    with write():
        Link.objects.filter(id=link.id).update(**fields)
