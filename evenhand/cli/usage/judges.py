"""The commands that teach a judge, and look after it."""

from typing import Any

import click

from evenhand.cli.usage.options import EXISTING_FILE, team_option, together
from evenhand.cli.usage.root import evenhand, run

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
name_argument = click.argument("name", metavar="NAME[@VERSION]")
spending_options = together(
    click.option("--concurrency", type=int, metavar="N", help="Calls at once. Default: 16."),
    click.option("--max-spend", "max_spend_usd", type=float, metavar="USD", help="Never spend more."),
    click.option("--fresh", is_flag=True, help="Reuse no verdict."),
    click.option("--dry-run", is_flag=True, help="Print the calls and their likely cost, and stop."),
)


@evenhand.command()
@click.argument("study_name", metavar="STUDY")
@click.option("--judge", metavar="PROVIDER:MODEL", required=True, help="The model to teach.")
@click.option("--name", metavar="NAME", required=True, help="It is then the judge taught:NAME.")
@click.option(
    "--mode",
    "judge_mode",
    type=click.Choice(["pointwise", "pairwise"]),
    help="How it is measured. Default: pointwise.",
)
@json_option
@spending_options
@team_option
def teach(**given: Any) -> None:
    """Teach a judge from a study's votes, ratings and reasons.

    Half of the cases are held out, to measure it on.
    After an interruption, the same command carries on where it stopped.
    """
    run("evenhand.cli.commands.teach:teach", **given)


@evenhand.group()
def judge() -> None:
    """Read, edit and test taught judges."""


@judge.command("list")
@team_option
def list_judges(**given: Any) -> None:
    """List every version of the team's taught judges."""
    run("evenhand.cli.commands.teach:list_judges", **given)


@judge.command()
@name_argument
@json_option
@team_option
def show(**given: Any) -> None:
    """Print what a judge learnt, and how it measured."""
    run("evenhand.cli.commands.teach:show", **given)


@judge.command()
@name_argument
@click.option("--guidelines", type=EXISTING_FILE, help="New guidelines, one to a line.")
@click.option("--drop-example", "drop_examples", type=int, metavar="N", multiple=True, help="Repeatable.")
@team_option
def edit(**given: Any) -> None:
    """Make a new version, with other guidelines or fewer examples."""
    if not (given["guidelines"] or given["drop_examples"]):
        raise click.UsageError("Give --guidelines or --drop-example.")
    run("evenhand.cli.commands.teach:edit", **given)


@judge.command()
@name_argument
@json_option
@spending_options
@team_option
def measure(**given: Any) -> None:
    """Measure a judge on the votes that stand now."""
    run("evenhand.cli.commands.teach:measure", **given)


@judge.command("round")
@name_argument
@click.option("--study", "study_name", metavar="STUDY", help="Default: the one that taught it.")
@team_option
def open_round(**given: Any) -> None:
    """Open a small round on cases that a judge was not taught on."""
    run("evenhand.cli.commands.teach:open_round", **given)


@judge.command()
@click.argument("name")
@team_option
def delete(**given: Any) -> None:
    """Delete a judge and all its versions. Evaluations keep their scores."""
    run("evenhand.cli.commands.teach:delete", **given)
