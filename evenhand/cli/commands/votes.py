from pathlib import Path
from typing import TYPE_CHECKING

import click

from evenhand.cli.context import open_team, team_option
from evenhand.cli.files import FILE_OR_FOLDER, import_batch, read_files, read_options

if TYPE_CHECKING:
    from evaluations.readers.rows import ReadOptions


@click.command()
@click.argument("study_name", metavar="STUDY")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=FILE_OR_FOLDER)
@read_options
@team_option
def command(study_name: str, files: tuple[Path, ...], reading: "ReadOptions", team: str | None) -> None:
    """Import votes or verdicts collected elsewhere."""
    owner = open_team(team)
    from reports.build import build_report
    from reports.rendering.terminal import render_terminal

    study = import_batch(read_files(files, reading, votes=True), team=owner, name=study_name)
    click.echo(render_terminal(build_report(study, evidence=False)))
