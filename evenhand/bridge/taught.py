"""Copies of the data folder's taught judges, for an evaluation of which nothing is kept."""

from typing import Any

from core.db import write
from evaluations.judging.panel import Panel
from evaluations.models import JudgeVersion, Study, TaughtJudge
from evaluations.taught_judges import find_version, sealed
from evenhand.cli.local import open_team
from teams.models import Team

_FIELDS = "number", "base", "digest", "edited", "judge_mode", "case_ids", "case_keys", "lesson"

Copy = tuple[str, str, dict[str, Any]]
"""The id of the study that taught a judge, its name, and one version's fields."""


def copy_judges(judges: list[dict[str, Any]]) -> list[Copy]:
    team = open_team(None)
    panel = sealed(Panel.model_validate({"judges": judges}), team.id)
    versions = (find_version(team.id, one.model, one.version) for one in panel.judges)
    return [
        (one.judge.study_id, one.judge.name, {name: getattr(one, name) for name in _FIELDS})
        for one in versions
    ]


def add_judges(team: Team, copies: list[Copy]) -> None:
    """In the scratch folder, where a judge's study is empty."""
    with write():
        for study_id, name, fields in copies:
            study, _ = Study.objects.get_or_create(id=study_id, team=team, name=study_id)
            judge, _ = TaughtJudge.objects.get_or_create(team=team, study=study, name=name)
            JudgeVersion.objects.create(judge=judge, **fields)
