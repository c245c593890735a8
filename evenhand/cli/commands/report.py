import sys
from pathlib import Path

import click

from evenhand.cli.context import open_team, say, team_option
from evenhand.cli.files import NEW_FILE


@click.command()
@click.argument("study")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every case and vote.")
@click.option("--full", is_flag=True, help="Print every table, not only the main ones.")
@click.option("--markdown", is_flag=True, help="Print Markdown.")
@click.option("--html", type=NEW_FILE, help="Save one self-contained HTML file.")
@click.option("--csv", type=NEW_FILE, help="Save a row for each output.")
@click.option("--evaluation", metavar="ID", help="Report on this evaluation instead of the latest.")
@team_option
def command(
    study: str,
    as_json: bool,
    full: bool,
    markdown: bool,
    html: Path | None,
    csv: Path | None,
    evaluation: str | None,
    team: str | None,
) -> None:
    """Print or save a study's report."""
    if as_json and markdown:
        raise click.UsageError("--json and --markdown both print. Choose one.")
    owner = open_team(team)
    from evaluations.studies import find_study
    from reports.build import build_figures, chosen_evaluation
    from reports.records.pushes import standing_report
    from reports.rendering.files import CSV, HTML, JSON, MARKDOWN, report_file
    from reports.rendering.terminal import render_terminal

    found = find_study(team=owner, name_or_id=study)
    chosen = chosen_evaluation(found, evaluation)
    for path, format in ((html, HTML), (csv, CSV)):
        if path:
            pieces = report_file(found, chosen, format)
            with path.open("wb") as file:
                file.writelines(pieces)
            say(f"Saved {path}")
    if as_json or markdown:
        sys.stdout.buffer.writelines(report_file(found, chosen, JSON if as_json else MARKDOWN))
        click.echo()
    else:
        report = standing_report(found, evidence=False) or build_figures(found, chosen)
        click.echo(render_terminal(report, full=full))
