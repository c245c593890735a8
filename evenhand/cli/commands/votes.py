from pathlib import Path

import click

from evaluations.readers.rows import ReadOptions
from evenhand.cli.importing import import_batch
from evenhand.cli.reading import read_files
from reports.build import build_report
from reports.rendering.terminal import render_terminal
from teams.models import Team


def votes(study_name: str, files: tuple[Path, ...], reading: ReadOptions, team: Team) -> None:
    study = import_batch(read_files(files, reading, votes=True), team=team, name=study_name)
    click.echo(render_terminal(build_report(study, evidence=False)))
