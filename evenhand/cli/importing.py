"""Importing the files that commands are given."""

from dataclasses import replace
from pathlib import Path

from evaluations.models import Study
from evaluations.readers.rows import Batch, ReadOptions
from evaluations.studies import lookup_study
from evenhand.cli.asides import say
from evenhand.cli.reading import default_study_name, read_files
from teams.audit import OPERATOR
from teams.models import Team


def import_file(path: Path, *, team: Team, reading: ReadOptions, study_name: str | None = None) -> Study:
    """Import a file or a folder into the named study, or one named after the file, and say what happened."""
    name = study_name or default_study_name([path])
    return import_batch(read_files([path], recalling(reading, team=team, name=name)), team=team, name=name)


def recalling(reading: ReadOptions, *, team: Team, name: str) -> ReadOptions:
    """With what the named study's earlier files used each header as."""
    from workspace.data_changes import earlier_roles

    return replace(reading, earlier_roles=earlier_roles(lookup_study(team=team, name_or_id=name)))


def import_batch(batch: Batch, *, team: Team, name: str, replacing: bool = False) -> Study:
    from workspace.imports import import_by_name  # `review` and `plan` often have no file.

    summary = import_by_name(team=team, name=name, batch=batch, actor=OPERATOR, replace=replacing)
    study = team.studies.get(id=summary.study_id)
    for note in summary.notes:
        say(note)
    say(f"{study.name}: {summary.sentence()}")
    return study
