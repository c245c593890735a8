import sys
from pathlib import Path
from shlex import quote

import click

from core.files import whole_file
from core.schema import parse
from evaluations.models import Study
from evaluations.studies import find_study
from evenhand.cli.asides import say
from reports.build import build_figures, chosen_evaluation
from reports.downloads import CSV, HTML, JSON, MARKDOWN, report_file
from reports.records.pushes import standing_report
from reports.rendering.markdown import render_blocks as as_markdown
from reports.rendering.terminal import render_blocks, render_terminal
from teams.models import Team


def report(
    study: str,
    as_json: bool,
    full: bool,
    markdown: bool,
    html: Path | None,
    csv: Path | None,
    evaluation: str | None,
    why: bool,
    team: Team,
    **subject: str | None,
) -> None:
    found = find_study(team=team, name_or_id=study)
    chosen = chosen_evaluation(found, evaluation)
    for path, format in ((html, HTML), (csv, CSV)):
        if path:
            pieces = report_file(found, chosen, format)
            with whole_file(path) as file:
                file.writelines(pieces)
            say(f"Saved {path}")
    if why or any(subject.values()):
        _print_why(found, subject, as_json=as_json, markdown=markdown, full=full)
    elif as_json or markdown:
        sys.stdout.buffer.writelines(report_file(found, chosen, JSON if as_json else MARKDOWN))
        click.echo()
    else:
        report = standing_report(found, evidence=False) or build_figures(found, chosen)
        click.echo(render_terminal(report, full=full))
        if report.reviews:
            unfolds = "" if full else " `--full` unfolds this report."
            say(
                f"`evenhand report {quote(found.name)} --why` says where a candidate loses, and why.{unfolds}"
            )


def _print_why(
    study: Study, subject: dict[str, str | None], *, as_json: bool, markdown: bool, full: bool
) -> None:
    # They bring in the providers, which a plain report should not wait for.
    from reports.sections.why import why_blocks
    from reports.why.loading import Subject
    from reports.why.themes import explain

    found = explain(study, parse(Subject, subject))
    blocks = why_blocks(found, None) if full else why_blocks(found)
    click.echo(found.model_dump_json() if as_json else (as_markdown if markdown else render_blocks)(blocks))
