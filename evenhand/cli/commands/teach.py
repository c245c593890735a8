from pathlib import Path
from shlex import quote
from typing import Any

import click

from core.errors import Conflict
from core.figures import count, moment, percent
from core.schema import parse
from evaluations.models import JudgeVersion, Study
from evaluations.readers.rows import open_source
from evaluations.selectors import latest_evaluation
from evaluations.studies import find_study
from evaluations.taught_judges import find_version, team_versions
from evenhand.cli.asides import say
from evenhand.cli.commands.review import announce
from evenhand.cli.running import run_batch_in_terminal, show_estimate
from reports.loading.taught import standing_of
from reports.rendering.control_codes import visible
from reports.rendering.terminal import render_blocks
from reports.saved_json import read_text
from reports.sections.blocks import Block, Bullets, Heading
from reports.sections.taught import gain_table
from teams.audit import OPERATOR
from teams.models import Team
from workspace.teaching import services
from workspace.teaching.running import Task


def teach(study_name: str, as_json: bool, dry_run: bool, team: Team, **given: Any) -> None:
    teaching = parse(services.Teaching, given)
    _run(find_study(team=team, name_or_id=study_name), teaching.task(), teaching, as_json, dry_run)


def measure(name: str, as_json: bool, dry_run: bool, team: Team, **given: Any) -> None:
    version = find_version(team.id, name)
    _run(version.judge.study, services.measuring(version), parse(services.Spending, given), as_json, dry_run)


def list_judges(team: Team) -> None:
    for one in (versions := team_versions(team.id).defer("lesson", "held_out", "case_ids", "case_keys")):
        agreement = one.measurement and one.measurement["after"]["agreement"]
        figure = "not measured" if agreement is None else f"{percent(agreement)} agreement"
        name = f"taught:{one.judge.name}@{one.number}"
        click.echo("\t".join([name, one.judge.study.name, one.base, moment(one.created_at), figure]))
    if not versions:
        say("There are no taught judges yet. `evenhand teach` makes one.")


def show(name: str, as_json: bool, team: Team) -> None:
    version = find_version(team.id, name)
    _print(version, as_json)
    for number, one in enumerate([] if as_json else services.describe(version).examples, 1):
        click.echo(f"\nExample {number}, from case {visible(one.case)}")
        for tag, text in one.blocks():
            click.echo(f"  {tag.removeprefix('example_').replace('_', ' ').capitalize()}:")
            click.echo("\n".join(f"    {visible(line)}" for line in text.splitlines()))


def edit(name: str, guidelines: Path | None, drop_examples: tuple[int, ...], team: Team) -> None:
    changes: dict[str, object] = {"drop_examples": drop_examples}
    if guidelines:
        with open_source(guidelines) as source:
            changes["guidelines"] = [line for line in read_text(source).splitlines() if line.strip()]
    edited = services.edit(version=find_version(team.id, name), changes=parse(services.Edit, changes))
    measuring = "" if edited.measured_at else " `evenhand judge measure` says how good it is."
    say(f"taught:{edited.judge.name} is now version {edited.number}.{measuring}")


def open_round(name: str, study_name: str | None, team: Team) -> None:
    version = find_version(team.id, name)
    study = find_study(team=team, name_or_id=study_name) if study_name else version.judge.study
    announce(services.open_check_round(study=study, version=version, actor=OPERATOR))
    say("The link works while `evenhand serve` is running. The report then says whether the judge agrees.")


def delete(name: str, team: Team) -> None:
    judge = services.whole_judge(team.id, name)
    services.delete_judge(judge=judge, actor=OPERATOR)
    say(f"Deleted taught:{judge.name}.")


def _run(study: Study, task: Task, spending: services.Spending, as_json: bool, dry_run: bool) -> None:
    say(services.disclosure(task))
    show_estimate(
        services.estimate(study=study, task=task, spending=spending), dry_run=dry_run, as_json=as_json
    )
    if dry_run:
        return
    batch = services.start(study=study, task=task, spending=spending, in_server=False)
    if not (version := services.taught_by(run_batch_in_terminal(batch))):
        raise Conflict("The judge has just been deleted.")
    _print(version, as_json)
    say(f"Use it with --judge {quote(f'taught:{task.name}')}. `evenhand judge show` prints its examples.")


def _print(version: JudgeVersion, as_json: bool) -> None:
    taught, study = services.describe(version), version.judge.study
    if as_json:
        click.echo(taught.model_dump_json())
        return
    since = standing_of(study, latest_evaluation(study), version).since
    blocks: list[Block | None] = [
        Heading(f"taught:{taught.name}, version {taught.version}, on {taught.base}"),
        taught.summary,
        gain_table(taught),
        since.finding() if since.n_votes else None,
        *taught.notes,
        f"From {count(len(taught.taught_cases), 'case')} it has {count(len(taught.examples), 'example')} "
        f"and {count(len(taught.guidelines), 'guideline')}.",
        Bullets(taught.guidelines) if taught.guidelines else None,
    ]
    click.echo(render_blocks(filter(None, blocks)))
