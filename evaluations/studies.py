"""Making and finding studies."""

from core.db import write
from core.errors import Conflict, NotFound
from core.schema import check_name
from evaluations.deletion_marks import Deleted, name_while_deleted
from evaluations.models import Study
from teams.models import Team


def create_study(*, team: Team, name: str) -> Study:
    study, created = _get_or_create(team, name)
    if not created:
        raise Conflict(f"This team already has a study named {study.name!r}: {study.id}.")
    return study


def ensure_study(*, team: Team, name: str) -> Study:
    """The study with that id or name, made if there is none."""
    return lookup_study(team=team, name_or_id=name) or _get_or_create(team, name)[0]


def find_study(*, team: Team, name_or_id: str) -> Study:
    study = find_study_to_delete(team=team, name_or_id=name_or_id)
    if study.name == name_while_deleted(study.id):
        raise Deleted("This study is being deleted. If that was interrupted, delete it again to finish.")
    return study


def find_study_to_delete(*, team: Team, name_or_id: str) -> Study:
    study = lookup_study(team=team, name_or_id=name_or_id)
    if study is None:
        raise NotFound(f"This team has no study {name_or_id!r}.")
    return study


def lookup_study(*, team: Team, name_or_id: str) -> Study | None:
    if "\x00" in name_or_id:
        return None
    return team.studies.filter(id=name_or_id).first() or team.studies.filter(name=name_or_id).first()


def _get_or_create(team: Team, name: str) -> tuple[Study, bool]:
    name = check_name(name, field="name")
    with write():
        return Study.objects.get_or_create(team=team, name=name)
