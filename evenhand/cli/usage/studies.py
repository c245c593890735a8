"""The commands that evaluate, report and export."""

import os
from pathlib import Path
from typing import Any

import click

from evenhand.cli.usage.options import (
    EXISTING_FILE,
    NEW_FILE,
    address_options,
    read_options,
    team_option,
    together,
)
from evenhand.cli.usage.root import call, evenhand, run

judge_option = click.option(
    "--judge", "judges", metavar="PROVIDER:MODEL", multiple=True, help="A model that scores. Repeatable."
)


calling_options = together(
    click.option("--concurrency", type=int, metavar="N", help="Calls at once. Default: 16."),
    click.option("--max-spend", "max_spend_usd", type=float, metavar="USD", help="Never spend more."),
    click.option("--retry-failed", is_flag=True, default=None, help="Ask again only for what failed."),
    click.option("--dry-run", is_flag=True, help="Print the calls and their likely cost, and stop."),
)


def check_writable(path: Path | None, option: str) -> None:
    """Before any spend, as the same command would afterwards pay again."""
    if path and not os.access(path if path.exists() else path.parent, os.W_OK):
        raise click.BadParameter(f"cannot write to {path}", param_hint=option)


@evenhand.command()
@click.argument("file", type=EXISTING_FILE, required=False)
@address_options
@read_options
@team_option
def demo(host: str, port: int, **given: Any) -> None:
    """Serve synthetic studies, or FILE, with a link to vote and a link to the report."""
    with call("evenhand.server:then_serve", host=host, port=port):
        run("evenhand.cli.commands.demo:demo", **given)


@evenhand.command()
@click.argument("sources", metavar="FILES...", nargs=-1, required=True)
@click.option("--study", "name", metavar="NAME", help="Default: the spec's name, else the file's.")
@click.option("--metric", "metrics", metavar="M", multiple=True, help="Repeatable. The first ranks.")
@judge_option
@click.option("--repeat", "repeat_n", type=int, metavar="N", help="Make every call N times.")
@click.option(
    "--bar", "quality_bar", type=float, metavar="Q", help="The quality that a winner needs, 0 to 1."
)
@click.option("--incumbent", metavar="NAME", help="The candidate in use today.")
@click.option("--tag", "tags", metavar="TEXT", multiple=True, help="Label the evaluation. Repeatable.")
@click.option("--fresh", is_flag=True, default=None, help="Ask the judges again: reuse no verdict.")
@click.option("--report-json", type=NEW_FILE, help="Also save the report.")
@calling_options
@read_options
@team_option
def eval(**given: Any) -> None:
    """Import outputs or run a spec, score, and print the ranking.

    FILES is one spec, or files or folders of outputs, or a study to score again as it last was.
    After an interruption, the same command carries on where it stopped.
    """
    check_writable(given["report_json"], "--report-json")
    run("evenhand.cli.commands.eval:evaluate", **given)


@evenhand.command()
@click.argument("report_path", metavar="REPORT.json", type=EXISTING_FILE)
@judge_option
@click.option("--out", type=NEW_FILE, help="Save the new report.")
@click.option("--keep-existing", is_flag=True, help="Count each old score as one more verdict.")
@calling_options
@team_option
def rejudge(**given: Any) -> None:
    """Put a report's outputs to other judges. No output is made again."""
    check_writable(given["out"], "--out")
    run("evenhand.cli.commands.rejudge:rejudge", **given)


@evenhand.command()
@click.argument("study")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every case and vote.")
@click.option("--full", is_flag=True, help="Print every table, not only the main ones.")
@click.option("--markdown", is_flag=True, help="Print Markdown.")
@click.option("--html", type=NEW_FILE, help="Save one self-contained HTML file.")
@click.option("--csv", type=NEW_FILE, help="Save a row for each output.")
@click.option("--evaluation", metavar="ID", help="Report on this evaluation instead of the latest.")
@click.option("--why", is_flag=True, help="Print only where a candidate loses, and why.")
@click.option("--candidate", metavar="NAME", help="--why for this one. Default: the best but the incumbent.")
@click.option("--against", metavar="NAME", help="--why against this one. Default: all the others.")
@team_option
def report(**given: Any) -> None:
    """Print or save a study's report."""
    if given["as_json"] and given["markdown"]:
        raise click.UsageError("--json and --markdown both print. Choose one.")
    if given["evaluation"] and (given["why"] or given["candidate"] or given["against"]):
        raise click.UsageError("--why is about the study as it is now, so it cannot go with --evaluation.")
    run("evenhand.cli.commands.report:report", **given)


@evenhand.command()
@click.argument("study_name", metavar="STUDY")
@click.option("--judge", metavar="PROVIDER:MODEL", required=True, help="The model that sorts.")
@click.option("--candidate", metavar="NAME", help="Default: the best but the incumbent.")
@click.option("--theme", "themes", metavar="TEXT", multiple=True, help="Repeatable. Default: the model's.")
@click.option("--concurrency", type=int, metavar="N", help="Calls at once. Default: 16.")
@click.option("--max-spend", "max_spend_usd", type=float, metavar="USD", help="Never spend more.")
@click.option("--dry-run", is_flag=True, help="Print the calls and their likely cost, and stop.")
@team_option
def themes(**given: Any) -> None:
    """Have a model sort the reasons against a candidate into themes.

    After an interruption, the same command carries on where it stopped.
    """
    run("evenhand.cli.commands.themes:sort", **given)


@evenhand.group()
def evaluation() -> None:
    """List and cancel evaluations."""


@evaluation.command("list")
@click.argument("study_name", metavar="[STUDY]", required=False)
@team_option
def list_evaluations(**given: Any) -> None:
    """List evaluations, the oldest first."""
    run("evenhand.cli.commands.evaluation:list_evaluations", **given)


@evaluation.command()
@click.argument("evaluation_id", metavar="EVALUATION")
@team_option
def cancel(**given: Any) -> None:
    """Stop an evaluation, wherever it runs.

    Replies that are paid for stay stored, and the next run of the same evaluation uses them.
    """
    run("evenhand.cli.commands.evaluation:cancel", **given)


FORMATS = {".csv": "csv", ".xlsx": "xlsx", ".json": "json", ".jsonl": "pairs"}
KINDS = click.Choice(["errors", "regressions", "disagreement", "flags"])


@evenhand.command()
@click.argument("study", required=False)
@click.option("--out", type=NEW_FILE, help="Default: standard output.")
@click.option(
    "--format",
    type=click.Choice([*FORMATS.values(), "votes", "ratings", "rewrites"]),
    help="Default: by --out's suffix, else csv.",
)
@click.option("--round", metavar="ID", help="Only this round's votes, ratings or rewrites.")
@click.option("--search", "q", metavar="TEXT", help="Only those with this text or id.")
@click.option("--tag", metavar="TAG", multiple=True, help="Only those with this tag. Repeatable.")
@click.option("--strategy", metavar="NAME", help="Without STUDY: only evaluations with this strategy.")
@click.option("--only", type=KINDS, multiple=True, help="With STUDY: only cases with these. Repeatable.")
@click.option("--evaluation", metavar="ID", help="With STUDY: whose scores, or 'none'. Default: the latest.")
@click.option("--candidate", metavar="NAME", help="Only this candidate's regressions.")
@click.option(
    "--against", metavar="NAME_OR_ID", help="The candidate or evaluation that regressions are from."
)
@click.option("--lost", metavar="NAME", help="Only cases with a vote against this candidate.")
@click.option("--lost-to", metavar="NAME", help="Only cases with a vote for this candidate.")
@click.option("--reason", metavar="TEXT", help="Only cases with this text in such a vote's reason.")
@click.option("--rating", metavar="safe=no", help="Only cases that someone rated so.")
@click.option("--theme", metavar="TEXT", help="Only cases with a reason under this theme.")
@click.option("--about", metavar="NAME", help="Whose output --rating and --theme are about.")
@team_option
def export(study: str | None, out: Path | None, format: str | None, team: str | None, **options: Any) -> None:
    """Export a study's cases or, without STUDY, the team's evaluations.

    The format `pairs` is people's votes as JSON Lines of prompt, chosen and rejected, and `rewrites`
    is their corrections in that form. `votes` and `ratings` are CSV that `evenhand votes` reads.
    """
    given = {name: value for name, value in options.items() if value}
    if misplaced := given.keys() & {"strategy"} if study else given.keys() - {"q", "tag", "strategy"}:
        option = min(misplaced).replace("_", "-")
        raise click.UsageError(f"--{option} {'cannot go with' if study else 'needs'} a STUDY.")
    format = format or FORMATS.get(out.suffix.lower() if out else ".csv")
    if format is None:
        raise click.UsageError(f"Give --format, or end --out in one of {', '.join(FORMATS)}.")
    if format == "xlsx" and not out:
        raise click.UsageError("XLSX is not text. Name a file with --out.")
    run("evenhand.cli.commands.export:export", study=study, out=out, format=format, team=team, **given)
