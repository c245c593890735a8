from typing import Any

import click

from core.errors import Conflict
from core.schema import parse
from evaluations.studies import find_study
from evenhand.cli.asides import say
from evenhand.cli.running import run_batch_in_terminal
from reports.rendering.terminal import render_blocks
from reports.sections.why import theme_blocks
from reports.why import themes
from reports.why.loading import Subject
from teams.models import Team


def sort(study_name: str, dry_run: bool, team: Team, **given: Any) -> None:
    sorting, study = parse(themes.Sorting, given), find_study(team=team, name_or_id=study_name)
    task = themes.task_of(study, sorting)
    say(task.disclosure)
    estimate = themes.estimate(study=study, task=task, sorting=sorting)
    (click.echo if dry_run else say)(estimate.sentence())
    for note in estimate.notes:
        say(note)
    if dry_run:
        say("This was a dry run: nothing was stored or spent.")
        return
    batch = run_batch_in_terminal(themes.start(study=study, task=task, sorting=sorting, in_server=False))
    if batch.state != "complete":
        advice = "with a higher --max-spend " if batch.state == "partial" else ""
        raise Conflict(f"{batch.message} Run it again {advice}to carry on: what was paid for is kept.")
    click.echo(render_blocks(theme_blocks(themes.explain(study, Subject(candidate=task.candidate)))))
