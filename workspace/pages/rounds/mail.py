"""Invitations and reminders on a round's page."""

from collections import Counter
from typing import NamedTuple

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from core.errors import Conflict
from core.figures import count
from core.mail import LOCAL_LINKS, Letter, mail_is_set_up
from core.schema import parse
from core.site import links_are_local
from reviews import mailing
from reviews.mailing import Contact, Kind, Mailing, MailRequest
from reviews.models import Round
from reviews.rounds import find_round
from teams.access import member_view
from teams.audit import Actor
from teams.models import Member


class Row(NamedTuple):
    contact: Contact
    address: str = ""
    letter: Letter | None = None


class RoundMail:
    """What the page says of mail. Only someone who may see links gets addresses and messages."""

    def __init__(self, round: Round, *, shows_links: bool) -> None:
        self._round, self._shows_links = round, shows_links
        links = mailing.personal_links(round)
        contacts = mailing.contacts(links)
        self._by_id = {link.id: (link, contact) for link, contact in zip(links, contacts, strict=True)}
        stages = Counter(one.stage for one in contacts)
        self.is_set_up = mail_is_set_up()
        self.n_addresses = sum(one.has_address for one in contacts)
        self.n_without = len(links) - self.n_addresses
        self.n_invited = sum(one.invited_at is not None for one in contacts)
        self.n_started, self.n_finished = stages["started"] + stages["waiting"], stages["finished"]
        self.n_failed = sum(one.failure is not None for one in contacts)

    def row(self, link_id: str) -> Row | None:
        if link_id not in self._by_id:
            return None
        link, contact = self._by_id[link_id]
        if not self._shows_links:
            return Row(contact)
        return Row(contact, link.email or "", mailing.letter_for(self._round, link, "invitation"))

    def shared_letter(self) -> Letter:
        return mailing.letter_for(self._round, self._round.links.get(kind="shared"), "invitation")


@require_POST
@member_view("member")
def send(request: HttpRequest, member: Member, round_id: str) -> HttpResponse:
    round = find_round(team=member.team, round_id=round_id)
    _mail(request, member, round, "reminder" if "remind" in request.POST else "invitation")
    return redirect("workspace:round", round.id)


@require_POST
@member_view("member")
def address(request: HttpRequest, member: Member, round_id: str, link_id: str) -> HttpResponse:
    round, email = find_round(team=member.team, round_id=round_id), request.POST.get("email", "")
    link = mailing.set_address(round=round, reviewer=link_id, email=email, actor=Actor.of_member(member))
    if "send" in request.POST:
        _mail(request, member, round, "invitation", reviewers=[link.id], again=True)
    else:
        messages.success(request, f"{link.name}’s address is {'saved' if link.email else 'removed'}.")
    return redirect("workspace:round", round.id)


def _mail(request: HttpRequest, member: Member, round: Round, kind: Kind, **asked: object) -> None:
    if links_are_local() and "local_links" not in request.POST:
        raise Conflict(f"Nothing was sent. {LOCAL_LINKS}")
    wanted = parse(MailRequest, {**asked, "local_links": True})
    done = mailing.mail_reviewers(round=round, kind=kind, request=wanted, actor=Actor.of_member(member))
    _tell(request, done, kind)


def _tell(request: HttpRequest, done: Mailing, kind: Kind) -> None:
    if sent := done.those("sent"):
        messages.success(request, f"Sent {count(len(sent), kind)}.")
    for reason, n in Counter(one.reason for one in done.those("failed")).items():
        messages.error(request, f"{count(n, kind)} failed. {reason}")
    if done.retry_after_seconds:
        left, wait = len(done.those("later")), count(done.retry_after_seconds, "second")
        messages.warning(request, f"{left:,} still to send. Press the button again in {wait}.")
    if skipped := Counter(one.reason for one in done.those("skipped")):
        messages.info(request, f"Not mailed: {', '.join(f'{why} ({n:,})' for why, n in skipped.items())}.")
