"""The commands that gather votes."""

from contextlib import nullcontext
from typing import Any

import click

from evenhand.cli.usage.options import (
    EXISTING_FILE,
    FILE_OR_FOLDER,
    NEW_FILE,
    address_options,
    read_options,
    team_option,
    together,
)
from evenhand.cli.usage.root import call, evenhand, run

# These decide how many votes a round asks for.
size_options = together(
    click.option("--reviewer", "names", metavar="NAME", multiple=True, help="Make this person a link."),
    click.option(
        "--reviewers", type=int, metavar="N", help="Make N personal links. Default: one shared link."
    ),
    click.option("--votes-per-pair", type=int, metavar="K", help="Default: up to 3; adaptive, 1."),
    click.option(
        "--adaptive", is_flag=True, help="Ask only what still matters, and close when that is enough."
    ),
    click.option("--margin", type=float, metavar="M", help="Adaptive: win rates within M of 0.5 are equal."),
    click.option(
        "--budget", type=int, metavar="VOTES", help="Adaptive: the most votes. Default: every pair once."
    ),
    click.option("--against", metavar="NAME", help="Ask only about pairs with this candidate."),
    click.option("--only-new", is_flag=True, default=None, help="Leave out what has been answered."),
    click.option("--case", "cases", metavar="ID", multiple=True, help="Review only this case."),
    click.option("--tag", "tags", metavar="TAG", multiple=True, help="Review only cases with this tag."),
    click.option(
        "--review-required", is_flag=True, help="Review only the cases that the judges left in doubt."
    ),
    click.option("--sample", type=int, metavar="N", help="Review N cases drawn at random."),
    click.option("--minutes", type=float, metavar="M", help="As many cases as take each reviewer M minutes."),
    click.option("--seed", type=int, help="The same seed draws the same sample. Default: 0."),
    click.option(
        "--study", "study_name", metavar="NAME", help="The study for a file. Default: the file's stem."
    ),
    read_options,
)


@evenhand.command()
@click.argument("source", metavar="STUDY_OR_FILE")
@size_options
@click.option(
    "--question",
    "questions",
    metavar="TEXT",
    multiple=True,
    help="Ask this of each pair. The first is the main one.",
)
@click.option(
    "--plan", "plan_file", type=EXISTING_FILE, help="The round as JSON or YAML. Options go over it."
)
@click.option(
    "--reviewers-from",
    metavar="FILE_OR_ROUND",
    help="A table of name, email, tags and language, or an earlier round.",
)
@click.option("--instructions", metavar="TEXT", help="What reviewers should know before they start.")
@click.option(
    "--checks", "checks_file", type=EXISTING_FILE, help="Check pairs: a file with input, better and worse."
)
@click.option("--deadline", metavar="WHEN", help="A date, an ISO time or a span such as 3d. Default: 14d.")
@click.option("--mask", metavar="TEXT", multiple=True, help="Hide this too, in every output.")
@click.option("--show-evidence", multiple=True, metavar="NAME", help="Show this evidence. Repeatable.")
@click.option("--show-reference", is_flag=True, help="Show each case's reference to reviewers.")
@click.option("--serve", is_flag=True, help="Go on to serve the links.")
@address_options
@team_option
def review(host: str, port: int, **given: Any) -> None:
    """Open a round of blinded votes, and print its links."""
    with call("evenhand.server:then_serve", host=host, port=port) if given["serve"] else nullcontext():
        run("evenhand.cli.commands.review:review", **given)


@evenhand.command()
@click.argument("source", metavar="[STUDY_OR_FILE]", required=False)
@click.option(
    "--difference", type=float, metavar="D", help="The lead to see: 0.1 is 60% to 40%. Default: 0.15."
)
@click.option("--seconds-per-vote", type=float, metavar="S", help="Default: from the words, else 45.")
@click.option("--n-cases", type=int, metavar="N", help="Plan for N cases, without a study.")
@click.option("--n-candidates", type=int, metavar="N", help="With --n-cases. Default: 2.")
@size_options
@click.option("--json", "as_json", is_flag=True, help="Print every figure, as JSON.")
@team_option
def plan(**given: Any) -> None:
    """Say how many votes and minutes a round needs, without opening it."""
    if (given["source"] is None) == (given["n_cases"] is None) or (
        given["source"] is not None and given["n_candidates"] is not None
    ):
        raise click.UsageError("Give a study or a file, or else --n-cases and --n-candidates.")
    run("evenhand.cli.commands.plan:plan", **given)


@evenhand.command()
@click.argument("study_name", metavar="STUDY")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=FILE_OR_FOLDER)
@click.option("--scale", metavar="LOW-HIGH", help="The range of ratings that are numbers. Default: 1-5.")
@read_options
@team_option
def votes(**given: Any) -> None:
    """Import votes, ratings or verdicts collected elsewhere."""
    run("evenhand.cli.commands.votes:votes", **given)


round_argument = click.argument("round_id", metavar="ROUND")
reviewer_argument = click.argument("reviewer", metavar="REVIEWER")
reason_option = click.option(
    "--reason", required=True, metavar="TEXT", help="Why. It is logged and reported."
)
link_argument = click.argument("who", metavar="LINK")


@evenhand.group()
def round() -> None:
    """List and close rounds, and manage their links and reviewers."""


@round.command("list")
@click.argument("study_name", metavar="STUDY")
@team_option
def list_rounds(**given: Any) -> None:
    """List a study's rounds."""
    run("evenhand.cli.commands.round:list_rounds", **given)


@round.command()
@round_argument
@team_option
def links(**given: Any) -> None:
    """Show a round's links again, and how far each reviewer has got."""
    run("evenhand.cli.commands.round:links", **given)


mail_options = together(
    round_argument,
    click.option("--reviewer", "names", metavar="NAME", multiple=True, help="Mail only this person."),
    click.option("--again", is_flag=True, help="Also mail those who have had it already."),
    click.option("--yes", "-y", is_flag=True, help="Mail even links that work on this machine only."),
    team_option,
)


@round.command()
@mail_options
def invite(**given: Any) -> None:
    """Mail each reviewer their own link, once. Needs EMAIL_URL and EVENHAND_MAIL_FROM."""
    run("evenhand.cli.commands.mail:send", kind="invitation", **given)


@round.command()
@mail_options
def remind(**given: Any) -> None:
    """Mail the reviewers who have not finished, unless they had a reminder lately."""
    run("evenhand.cli.commands.mail:send", kind="reminder", **given)


@round.command()
@round_argument
@reviewer_argument
@click.argument("email", metavar="EMAIL")
@team_option
def address(**given: Any) -> None:
    """Give or correct a reviewer's address. An empty one removes it."""
    run("evenhand.cli.commands.mail:address", **given)


@round.command()
@round_argument
@reviewer_argument
@click.option("--out", required=True, type=NEW_FILE, metavar="FILE.xlsx", help="Where to write it.")
@click.option("--pairs", type=int, metavar="N", help="Deal only N pairs. Default: all that are left.")
@team_option
def sheet(**given: Any) -> None:
    """Write a reviewer's pairs as a workbook, for someone who cannot reach the server."""
    run("evenhand.cli.commands.workbook:sheet", **given)


@round.command()
@round_argument
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=EXISTING_FILE)
@click.option("--overrule", is_flag=True, help="Where a pair already has another answer, take the row's.")
@team_option
def collect(**given: Any) -> None:
    """Take filled workbooks back as votes. A second time changes nothing."""
    run("evenhand.cli.commands.workbook:collect", **given)


@round.command()
@round_argument
@click.option("--yes", "-y", is_flag=True, help="Do not ask before closing a fixed round early.")
@team_option
def close(**given: Any) -> None:
    """Close a round now.

    The report will say so. A fixed round then needs a clearer lead to name a preference.
    """
    run("evenhand.cli.commands.round:close", **given)


@round.command()
@round_argument
@link_argument
@team_option
def revoke(**given: Any) -> None:
    """Stop a link, given by its id, its address or its reviewer's name. Its votes stay."""
    run("evenhand.cli.commands.round:revoke", **given)


@round.command()
@round_argument
@link_argument
@team_option
def release(**given: Any) -> None:
    """Finish a personal link, and let the others take its unused quota."""
    run("evenhand.cli.commands.round:release", **given)


@round.command()
@round_argument
@reviewer_argument
@reason_option
@team_option
def exclude(**given: Any) -> None:
    """Leave a reviewer's votes out of a round or an imported file. The report shows the result both ways."""
    run("evenhand.cli.commands.round:exclude", **given)


@round.command()
@round_argument
@reviewer_argument
@reason_option
@team_option
def reinstate(**given: Any) -> None:
    """Count an excluded reviewer's votes again."""
    run("evenhand.cli.commands.round:reinstate", **given)
