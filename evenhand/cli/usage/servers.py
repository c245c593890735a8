"""The commands that run an installation."""

from pathlib import Path
from typing import Any

import click

from core.errors import BadInput
from evenhand.cli.usage.options import (
    EXISTING_FILE,
    address_options,
    team_option,
)
from evenhand.cli.usage.root import call, evenhand, run


@evenhand.command()
@address_options
def serve(**given: Any) -> None:
    """Serve the pages and the API."""
    with call("evenhand.server:then_serve", **given):
        run("evenhand.server:say_address")


@evenhand.command()
@click.option(
    "--evaluations", default=8, show_default=True, type=click.IntRange(1, 64), help="How many to run at once."
)
def worker(**given: Any) -> None:
    """Run the evaluations that pages and API start, on PostgreSQL."""
    if not call("core.home:database_url"):
        raise BadInput(
            "A worker needs PostgreSQL: set DATABASE_URL. On SQLite, the server runs evaluations itself."
        )
    run("evenhand.worker:work", **given)


@evenhand.command()
@team_option
def mcp(**given: Any) -> None:
    """Serve tools to a coding agent, by MCP on standard input and output."""
    run("evenhand.mcp.server:serve", **given)


@evenhand.command()
@click.argument("name", required=False)
@click.option("--role", type=click.Choice(["owner", "member", "viewer"]), help="For a new member.")
@click.option("--team", "team_name", metavar="NAME", help="Default: the team that NAME is in, or the first.")
def login(**given: Any) -> None:
    """Print a member's one-time sign-in link.

    A NAME that no team has joins one: the first as its owner, others as members.
    With no NAME, the link is the first owner's, who gives a name on first signing something.
    """
    run("evenhand.cli.commands.team:login", **given)


@evenhand.group()
def team() -> None:
    """List and rename teams."""


@team.command("list")
def list_teams() -> None:
    """List the teams, the default one first."""
    run("evenhand.cli.commands.team:list_teams")


@team.command()
@click.argument("name")
@team_option
def rename(**given: Any) -> None:
    """Set the name that reviewers see as who is asking."""
    run("evenhand.cli.commands.team:rename", **given)


@evenhand.group()
def key() -> None:
    """Create, list and revoke API keys."""


@key.command()
@click.option("--name", default="", help="What the key is for.")
@click.option("--read-only", is_flag=True, help="It can change nothing.")
@click.option("--allow-delete", is_flag=True, help="It can also delete studies and evaluations.")
@click.option("--team", "team_name", metavar="NAME", help="The team to work in. Default: the first.")
def create(**given: Any) -> None:
    """Print a new key. It is not shown again. A new --team is made."""
    if given["read_only"] and given["allow_delete"]:
        raise click.UsageError("A --read-only key cannot delete. Choose one.")
    run("evenhand.cli.commands.team:create", **given)


@key.command("list")
@team_option
def list_keys(**given: Any) -> None:
    """List the keys in use."""
    run("evenhand.cli.commands.team:list_keys", **given)


@key.command()
@click.argument("key_id")
@team_option
def revoke(**given: Any) -> None:
    """Stop a key from working."""
    run("evenhand.cli.commands.team:revoke", **given)


@evenhand.command()
@click.argument("path", type=click.Path(path_type=Path), default=".")
def backup(**given: Any) -> None:
    """Save a consistent copy of everything, even while the server runs.

    PATH is a new file, or a folder to put one in.
    """
    call("evenhand.startup:start")
    call("evenhand.cli.commands.backup:backup", **given)


@evenhand.command()
@click.argument("path", type=EXISTING_FILE)
def restore(**given: Any) -> None:
    """Restore a backup into a new data folder or database."""
    call("evenhand.startup:start_unchecked")
    call("evenhand.cli.commands.backup:restore", **given)


@evenhand.command()
def move() -> None:
    """Copy this data folder's SQLite database into the PostgreSQL at DATABASE_URL.

    Stop the server first. The SQLite file is left as it is.
    """
    call("evenhand.startup:start_unchecked")
    call("evenhand.cli.commands.backup:move")


@evenhand.command()
@click.option("--yes", is_flag=True, help="Accept that links made under another secret stop working.")
def adopt(yes: bool) -> None:
    """Make this machine's secret and media storage the database's, after the old ones were lost or leaked."""
    if not yes:
        raise click.UsageError(
            "Under a new secret, every link and sign-in made so far stops working. Add --yes to go on."
        )
    call("evenhand.startup:start_unchecked")
    call("evenhand.cli.commands.backup:adopt")
