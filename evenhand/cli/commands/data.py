from pathlib import Path

import click

from core.errors import Conflict
from core.figures import count, moment
from evaluations.readers.rows import ReadOptions
from evaluations.studies import find_study, lookup_study
from evenhand.cli.asides import say
from evenhand.cli.importing import import_batch, recalling
from evenhand.cli.reading import read_files
from teams.audit import OPERATOR
from teams.models import Team
from workspace.data_changes import ChangeSummary, latest_change, remove_data, study_changes, undo_change
from workspace.imports import preview_import


def import_files(
    study_name: str, files: tuple[Path, ...], replace: bool, dry_run: bool, reading: ReadOptions, team: Team
) -> None:
    batch = read_files(files, recalling(reading, team=team, name=study_name))
    if not dry_run:
        import_batch(batch, team=team, name=study_name, replacing=replace)
        return
    found = preview_import(study=lookup_study(team=team, name_or_id=study_name), batch=batch, replace=replace)
    for label, cases, outputs in found.table():
        click.echo(f"{label}: {count(cases, 'case')}, {count(outputs, 'output')}")
    if found.removals():
        click.echo(f"This would remove {found.removals()}.")
    for note in [*found.notes, "This was a dry run: nothing was stored."]:
        say(note)


def remove(study_name: str, cases: tuple[str, ...], candidates: tuple[str, ...], team: Team) -> None:
    study = find_study(team=team, name_or_id=study_name)
    change = remove_data(study=study, cases=cases, candidates=candidates, actor=OPERATOR)
    say(f"{study.name}: {change.sentence()}")


def list_changes(study_name: str, team: Team) -> None:
    for one in map(ChangeSummary.of, study_changes(find_study(team=team, name_or_id=study_name))):
        said = one.sentence() + " Undone." * (one.undone_at is not None)
        click.echo("\t".join([f"version {one.dataset_version}", moment(one.made_at), one.file or "", said]))


def undo(study_name: str, team: Team) -> None:
    study = find_study(team=team, name_or_id=study_name)
    latest = latest_change(study)
    if latest is None:
        raise Conflict("This study has no import or removal to undo.")
    change = undo_change(study=study, change_id=latest.id, actor=OPERATOR)
    say(f"{study.name}: undid {change.file or 'a removal'} ({change.sentence()})")
