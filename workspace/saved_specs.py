"""Specs that a study keeps under a name."""

from core.db import write
from core.errors import NotFound
from core.schema import check_name, parse
from evaluations.deletion_marks import lock_study
from evaluations.models import Study
from evaluations.runs.spec import Spec
from workspace.models import SavedSpec


def save_spec(*, study: Study, name: str, spec: Spec) -> SavedSpec:
    """It replaces any of the same name. Cases are the study's, so none are saved."""
    name = check_name(name, field="name")
    stored = spec.model_dump(mode="json", exclude_unset=True, exclude={"name", "cases", "retry_failed"})
    with write():
        lock_study(study.id)
        return SavedSpec.objects.update_or_create(study=study, name=name, defaults={"spec": stored})[0]


def find_saved_spec(*, study: Study, spec_id: str) -> SavedSpec:
    saved = study.saved_specs.filter(id=spec_id).first()
    if saved is None:
        raise NotFound(f"This study has no saved spec {spec_id!r}.")
    return saved


def load_spec(saved: SavedSpec) -> Spec:
    return parse(Spec, saved.spec)


def delete_saved_spec(saved: SavedSpec) -> None:
    with write():
        saved.delete()
