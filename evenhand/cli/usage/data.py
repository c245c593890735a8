"""The commands that correct a study's data."""

from typing import Any

import click

from evenhand.cli.usage.options import FILE_OR_FOLDER, read_options, team_option
from evenhand.cli.usage.root import evenhand, run

study_argument = click.argument("study_name", metavar="STUDY")


@evenhand.group()
def data() -> None:
    """Import, replace and remove a study's data, and undo any of these.

    Each makes a new dataset version. Earlier scores and votes stay with their text.
    """


@data.command("import")
@study_argument
@click.argument("files", nargs=-1, required=True, type=FILE_OR_FOLDER)
@click.option("--replace", is_flag=True, help="Remove the cases and handed-in outputs that FILES lack.")
@click.option("--dry-run", is_flag=True, help="Print what would change, and stop.")
@read_options
@team_option
def import_files(**given: Any) -> None:
    """Import cases and outputs, without scoring them."""
    run("evenhand.cli.commands.data:import_files", **given)


@data.command()
@study_argument
@click.option("--case", "cases", metavar="ID", multiple=True, help="Repeatable.")
@click.option("--candidate", "candidates", metavar="NAME", multiple=True, help="Repeatable.")
@team_option
def remove(**given: Any) -> None:
    """Remove cases and retire candidates, with their outputs."""
    run("evenhand.cli.commands.data:remove", **given)


@data.command("list")
@study_argument
@team_option
def list_changes(**given: Any) -> None:
    """List a study's imports and removals, the oldest first."""
    run("evenhand.cli.commands.data:list_changes", **given)


@data.command()
@study_argument
@team_option
def undo(**given: Any) -> None:
    """Undo the latest import or removal that stands.

    Votes and verdicts that came in that file are deleted.
    """
    run("evenhand.cli.commands.data:undo", **given)
