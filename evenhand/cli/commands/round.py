import sys

import click

from core.errors import BadInput, NotFound
from evaluations.studies import find_study
from evenhand.cli.asides import say
from evenhand.cli.local import say_if_loopback
from reviews.exclusions import exclude_reviewer, reinstate_reviewer
from reviews.links import LinkInfo, release_quota, revoke_link, round_links
from reviews.loading.rounds import study_rounds
from reviews.models import Round
from reviews.progress import round_progress
from reviews.rounds import close_round, early_close_warning, find_round
from teams.audit import OPERATOR
from teams.models import Team


def list_rounds(study_name: str, team: Team) -> None:
    rounds = study_rounds(find_study(team=team, name_or_id=study_name))
    for round in rounds:
        progress = round_progress(round)
        planned = f" of {progress.n_planned_votes:,}" if progress.n_planned_votes else ""
        click.echo(f"{round.id}\t{_state(round)}\t{progress.n_votes:,}{planned} votes")
        if progress.remaining:
            say(f"  Left: {progress.remaining.sentence}")
        elif round.stop:
            say(f"  {round.stop['sentence']}")
    if not rounds:
        say("The study has no rounds yet. `evenhand review` opens one.")


def links(round_id: str, team: Team) -> None:
    round = find_round(team=team, round_id=round_id)
    if round.source != "links":
        raise BadInput("This round was imported from a file, so it has no links.")
    for link in round_links(round, joined=True):
        click.echo(f"{link.id}\t{link.name or 'Shared link'}\t{_standing(link)}\t{link.url}")
    say_if_loopback()


def close(round_id: str, yes: bool, team: Team) -> None:
    round = find_round(team=team, round_id=round_id)
    if warning := early_close_warning(round):
        say(warning)
        if not yes and sys.stdin.isatty() and not click.confirm("Close it now?", err=True):
            say("The round stays open.")
            return
    click.echo(f"{round.id}\t{_state(close_round(round=round, actor=OPERATOR))}")


def revoke(round_id: str, who: str, team: Team) -> None:
    round = find_round(team=team, round_id=round_id)
    link = revoke_link(round=round, link_id=_find_link(round, who), actor=OPERATOR)
    click.echo(f"{link.id}\t{_standing(link)}")
    if round.state == "open" and link.has_quota_to_release:
        say(f"To let the others take its unused quota: evenhand round release {round.id} {link.id}")


def release(round_id: str, who: str, team: Team) -> None:
    round = find_round(team=team, round_id=round_id)
    link = release_quota(round=round, link_id=_find_link(round, who), actor=OPERATOR)
    click.echo(f"{link.id}\t{_standing(link)}")
    if round.state == "open":
        say("Reviewers who have finished will find any extra pairs when they open their links again.")
    else:
        say("No other reviewer can take more pairs, so the round has closed early.")


def exclude(round_id: str, reviewer: str, reason: str, team: Team) -> None:
    round = find_round(team=team, round_id=round_id)
    changed = exclude_reviewer(round=round, reviewer=reviewer, reason=reason, actor=OPERATOR)
    click.echo(f"{reviewer}\t{'excluded' if changed else 'already excluded'}")
    if round.state == "open":
        say(f"Their link still works. `evenhand round revoke {round.id} LINK` stops it.")


def reinstate(round_id: str, reviewer: str, reason: str, team: Team) -> None:
    round = find_round(team=team, round_id=round_id)
    changed = reinstate_reviewer(round=round, reviewer=reviewer, reason=reason, actor=OPERATOR)
    click.echo(f"{reviewer}\t{'reinstated' if changed else 'was not excluded'}")


def _find_link(round: Round, who: str) -> str:
    ids = [
        link.id for link in round_links(round, joined=True) if who in (link.id, link.url, link.name or None)
    ]
    if not ids:
        raise NotFound(f"The round has no such link. `evenhand round links {round.id}` lists them.")
    if len(ids) > 1:
        raise BadInput(f"Several reviewers are called {who!r}. Give one of their ids: {', '.join(ids)}.")
    return ids[0]


def _state(round: Round) -> str:
    if round.source == "imported":
        return f"imported from {round.name}"
    return {
        None: f"open until {round.deadline:%Y-%m-%d %H:%M} UTC",
        "complete": "closed, complete",
        "deadline": "closed at its deadline",
        "early": "closed early",
        "preferred": "closed, with a preference",
        "equal": "closed, the leaders equal within the margin",
        "budget": "closed, inconclusive with its budget spent",
    }[round.ending]


def _standing(link: LinkInfo) -> str:
    quota = "" if link.out_of is None else f" of {link.out_of:,}"
    parts = [
        link.kind != "shared" and f"{link.n_votes + link.n_skipped:,}{quota} answered",
        link.revoked and "revoked",
        link.released is not None and f"{link.released:,} released",
    ]
    return ", ".join(part for part in parts if part) or "for anyone"
