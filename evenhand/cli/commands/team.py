import click

from evenhand.cli.context import say
from evenhand.cli.local import say_if_loopback
from teams.audit import OPERATOR
from teams.keys import DEFAULT_SCOPES, create_key, revoke_key
from teams.members import ensure_member, ensure_team, first_owner, first_team, rename_team
from teams.models import Team
from teams.sign_in import create_sign_in_link


def login(name: str | None, role: str | None, team: Team) -> None:
    member = ensure_member(team=team, name=name, actor=OPERATOR, role=role) if name else first_owner(team)
    click.echo(create_sign_in_link(member=member, actor=OPERATOR))
    say(f"Signs in {member.name} ({member.role}) once, within a day.")
    say_if_loopback()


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
