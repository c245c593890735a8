import sys
import time

import click

from core.errors import Conflict
from core.figures import count
from core.mail import LOCAL_LINKS, Mailer
from core.site import links_are_local
from evenhand.cli.asides import say
from reviews.mailing import Kind, MailRequest, check_can_mail, mail_reviewers, set_address
from reviews.rounds import find_round
from teams.audit import OPERATOR
from teams.models import Team


def send(kind: Kind, round_id: str, names: tuple[str, ...], again: bool, yes: bool, team: Team) -> None:
    round, mailer = find_round(team=team, round_id=round_id), Mailer()
    check_can_mail(round)
    if links_are_local():
        say(f"Warning: {LOCAL_LINKS}")
        # A mail server on this machine is how people try mail out.
        if not yes and not (click.confirm("Mail them?", err=True) if sys.stdin.isatty() else mailer.is_local):
            raise Conflict("Nothing was sent. --yes mails them all the same.")
    left, n_sent, n_failed = list(names) or None, 0, 0
    while True:
        request = MailRequest(reviewers=left, again=again, local_links=True)
        mailing = mail_reviewers(round=round, kind=kind, request=request, actor=OPERATOR)
        for one in mailing.reviewers:
            if one.result != "later":
                click.echo("\t".join(filter(None, (one.name, one.result, one.reason))))
        n_sent, n_failed = n_sent + len(mailing.those("sent")), n_failed + len(mailing.those("failed"))
        if mailing.retry_after_seconds is None:
            break
        left = [one.link_id for one in mailing.those("later")]
        say(f"{len(left):,} to go, in {count(mailing.retry_after_seconds, 'second')}.")
        time.sleep(mailing.retry_after_seconds)
    if n_failed:
        raise Conflict(
            f"Sent {count(n_sent, kind)}, and {n_failed:,} failed. A second run repeats none that went."
        )
    say(f"Sent {count(n_sent, kind)}.")


def address(round_id: str, reviewer: str, email: str, team: Team) -> None:
    round = find_round(team=team, round_id=round_id)
    link = set_address(round=round, reviewer=reviewer, email=email, actor=OPERATOR)
    click.echo(f"{link.name}\t{'has the address' if link.email else 'has no address'}")
