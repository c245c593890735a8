"""What commands on this machine's data share, once Django has started."""

from core.site import links_are_local
from evenhand.cli.asides import say
from teams.members import find_team, first_team
from teams.models import Team


def open_team(name: str | None) -> Team:
    """The first team is made on first use."""
    team = first_team()
    return find_team(name) if name else team


def say_if_loopback() -> None:
    if links_are_local():
        say(
            "These links work on this machine only. To reach your network, serve with --host 0.0.0.0. "
            "To reach further, put a TLS proxy in front and set EVENHAND_URL (docs/serving.md)."
        )
