from typing import Any

import click

from core.schema import parse
from evaluations.studies import find_study
from evenhand.cli.asides import say
from evenhand.cli.running import run_batch_in_terminal, show_estimate
from reports.rendering.terminal import render_blocks
from reports.sections.why import theme_blocks
from reports.why import themes
from reports.why.loading import Subject
from teams.models import Team


def sort(study_name: str, dry_run: bool, team: Team, **given: Any) -> None:
    sorting, study = parse(themes.Sorting, given), find_study(team=team, name_or_id=study_name)
    task = themes.task_of(study, sorting)
    say(task.disclosure)
    show_estimate(themes.estimate(study=study, task=task, sorting=sorting), dry_run=dry_run)
    if dry_run:
        return
    run_batch_in_terminal(themes.start(study=study, task=task, sorting=sorting, in_server=False))
    click.echo(render_blocks(theme_blocks(themes.explain(study, Subject(candidate=task.candidate)))))
