import click

from core.errors import BadInput
from evenhand.cli.asides import say
from evenhand.cli.local import open_team, say_if_loopback
from teams.audit import OPERATOR
from teams.keys import DEFAULT_SCOPES, create_key, revoke_key
from teams.members import ensure_member, ensure_team, first_owner, first_team, members_named, rename_team
from teams.models import Member, Team
from teams.sign_in import create_sign_in_link


def login(name: str | None, role: str | None, team_name: str | None) -> None:
    team = open_team(team_name)
    member = _known(name, team if team_name else None) if name else first_owner(team)
    if member is None:
        member = ensure_member(team=team, name=name or "", actor=OPERATOR, role=role)
        say(f"Nobody there had that name, so {member.name} is now a new {member.role} of {team.name}.")
    click.echo(create_sign_in_link(member=member, actor=OPERATOR))
    say(f"Signs in {member.name} ({member.role}) to {member.team.name} once, within a day.")
    say_if_loopback()


def _known(name: str, team: Team | None) -> Member | None:
    named = members_named((team.members if team else Member.objects).all(), name)
    if len({member.person_id for member in named}) > 1:
        teams = ", ".join(repr(member.team.name) for member in named)
        raise BadInput(f"Different people are named {name!r}, in the teams {teams}. Choose with --team.")
    return next(iter(named), None)


def list_teams() -> None:
    for team in Team.objects.order_by("created_at"):
        click.echo(f"{team.id}  {team.name}")


def rename(name: str, team: Team) -> None:
    rename_team(team=team, name=name, actor=OPERATOR)


def create(name: str, read_only: bool, allow_delete: bool, team_name: str | None) -> None:
    team = ensure_team(team_name) if team_name else first_team()
    scopes = ["read"] if read_only else list(DEFAULT_SCOPES)
    if allow_delete:
        scopes.append("delete")
    click.echo(create_key(team=team, actor=OPERATOR, name=name, scopes=scopes))


def list_keys(team: Team) -> None:
    for key in team.keys.filter(revoked_at=None).order_by("created_at"):
        click.echo(f"{key.id}  …{key.hint}  {key.created_at:%Y-%m-%d}  {','.join(key.scopes)}  {key.name}")


def revoke(key_id: str, team: Team) -> None:
    revoke_key(team=team, key_id=key_id, actor=OPERATOR)
