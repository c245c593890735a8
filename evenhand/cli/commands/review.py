from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from core.errors import NotFound
from evenhand.cli.context import address_options, open_team, say, say_if_loopback, team_option
from evenhand.cli.files import EXISTING_FILE, import_file, open_source, read_options

if TYPE_CHECKING:
    from evaluations.models import Study
    from evaluations.readers.rows import ReadOptions
    from reviews.models import Round
    from reviews.round_plan import CheckPair
    from teams.models import Team


def size_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """The options that decide how many votes a round asks for, which `evenhand plan` takes too."""
    option = click.option
    options = [
        option("--reviewer", "names", metavar="NAME", multiple=True, help="Make this person a link."),
        option("--reviewers", type=int, metavar="N", help="Make N personal links. Default: one shared link."),
        option("--votes-per-pair", type=int, metavar="K", help="Default: up to 3; adaptive, 1."),
        option(
            "--adaptive", is_flag=True, help="Ask only what still matters, and close when that is enough."
        ),
        option("--margin", type=float, metavar="M", help="Adaptive: win rates within M of 0.5 are equal."),
        option(
            "--budget", type=int, metavar="VOTES", help="Adaptive: the most votes. Default: every pair once."
        ),
        option("--case", "cases", metavar="ID", multiple=True, help="Review only this case."),
        option("--tag", "tags", metavar="TAG", multiple=True, help="Review only cases with this tag."),
        option(
            "--review-required", is_flag=True, help="Review only the cases that the judges left in doubt."
        ),
        option("--sample", type=int, metavar="N", help="Review N cases drawn at random."),
        option("--seed", type=int, help="The same seed draws the same sample. Default: 0."),
        option(
            "--study", "study_name", metavar="NAME", help="The study for a file. Default: the file's stem."
        ),
        read_options,
    ]
    for add in reversed(options):
        command = add(command)  # type: ignore[operator]
    return command


def plan_fields(options: dict[str, Any], reading: "ReadOptions") -> dict[str, Any]:
    """The options that were given, under the names of a plan's fields."""
    fields = {**options, "candidates": reading.candidates}
    if names := fields.pop("names"):
        if fields["reviewers"] is not None:
            raise click.UsageError(
                "Give --reviewer for each name, or --reviewers for a number, but not both."
            )
        fields["reviewers"] = names
    return {field: value for field, value in fields.items() if value not in (None, ())}


@click.command()
@click.argument("source", metavar="STUDY_OR_FILE")
@size_options
@click.option(
    "--question",
    "questions",
    metavar="TEXT",
    multiple=True,
    help="Ask this of each pair. The first is the main one.",
)
@click.option("--instructions", metavar="TEXT", help="What reviewers should know before they start.")
@click.option(
    "--checks", "checks_file", type=EXISTING_FILE, help="Check pairs: a file with input, better and worse."
)
@click.option("--deadline", metavar="WHEN", help="A date, an ISO time or a span such as 3d. Default: 14d.")
@click.option("--mask", metavar="TEXT", multiple=True, help="Hide this too, in every output.")
@click.option("--show-reference", is_flag=True, help="Show each case's reference to reviewers.")
@click.option("--serve", is_flag=True, help="Go on to serve the links.")
@address_options
@team_option
def command(
    source: str,
    checks_file: Path | None,
    study_name: str | None,
    reading: "ReadOptions",
    serve: bool,
    host: str,
    port: int,
    team: str | None,
    **options: Any,
) -> None:
    """Open a round of blinded votes, and print its links."""
    from core.schema import parse
    from evenhand import server
    from reviews.round_plan import RoundPlan

    fields = plan_fields(options, reading)
    plan = parse(RoundPlan, fields)
    if serve:
        server.claim_address(host, port)
    study = find_or_import(source, open_team(team), reading, study_name)
    if checks_file:
        plan = parse(RoundPlan, fields | {"checks": _read_checks(checks_file, study, reading)})

    from reviews.rounds import open_round
    from teams.audit import OPERATOR

    _announce(open_round(study=study, plan=plan, actor=OPERATOR))
    if serve:
        server.serve(host, port)
    else:
        say("The links work while `evenhand serve` is running.")


def find_or_import(source: str, team: "Team", reading: "ReadOptions", study_name: str | None) -> "Study":
    from evaluations.studies import find_study

    if Path(source).is_file():
        return import_file(Path(source), team=team, reading=reading, study_name=study_name)
    try:
        study = find_study(team=team, name_or_id=source)
    except NotFound:
        raise NotFound(f"There is no file and no study called {source!r}.") from None
    if study_name is not None:
        raise click.UsageError(f"--study goes with a file, and {source!r} is a study.")
    return study


def _read_checks(path: Path, study: "Study", reading: "ReadOptions") -> list["CheckPair"]:
    from reviews.check_files import read_checks

    with open_source(path) as source:
        return read_checks(study=study, source=source, encoding=reading.encoding)


def _announce(round: "Round") -> None:
    from core.figures import count, moment
    from reviews.estimates import plan_of_round
    from reviews.links import round_links
    from reviews.round_contents import load_sealed

    votes = (
        f"adaptive, with up to {count(round.budget, 'vote')}"
        if round.adaptive
        else f"with {count(round.votes_per_pair, 'vote')} each"
    )
    say(f"Opened round {round.id}: {count(round.n_pairs, 'pair')}, {votes}.")
    if round.deadline:
        say(f"It is open until {moment(round.deadline)}.")
    say(plan_of_round(round).sentence)
    if not round.sampled:
        say(f"Its cases were chosen because {round.chosen_because}, so its result is not the study's.")
    left_out = load_sealed(round.id).layout.left_out()
    if left_out.n_identical or left_out.n_failed:
        say(f"Pairs left out: {left_out.n_identical:,} identical, {left_out.n_failed:,} with an error.")
    say()
    for link in round_links(round):
        click.echo(f"{link.name}\t{link.url}" if link.name else link.url)
    say()
    say_if_loopback()
