import sys
from pathlib import Path

import click

from core.files import whole_file
from evaluations.studies import find_study
from evenhand.cli.context import say
from reports.build import build_figures, chosen_evaluation
from reports.downloads import CSV, HTML, JSON, MARKDOWN, report_file
from reports.records.pushes import standing_report
from reports.rendering.terminal import render_terminal
from teams.models import Team


def report(
    study: str,
    as_json: bool,
    full: bool,
    markdown: bool,
    html: Path | None,
    csv: Path | None,
    evaluation: str | None,
    team: Team,
) -> None:
    found = find_study(team=team, name_or_id=study)
    chosen = chosen_evaluation(found, evaluation)
    for path, format in ((html, HTML), (csv, CSV)):
        if path:
            pieces = report_file(found, chosen, format)
            with whole_file(path) as file:
                file.writelines(pieces)
            say(f"Saved {path}")
    if as_json or markdown:
        sys.stdout.buffer.writelines(report_file(found, chosen, JSON if as_json else MARKDOWN))
        click.echo()
    else:
        report = standing_report(found, evidence=False) or build_figures(found, chosen)
        click.echo(render_terminal(report, full=full))
