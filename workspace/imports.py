"""One import, whatever it holds: cases, outputs, votes or ratings."""

from contextlib import nullcontext

from core.db import write
from core.errors import BadInput
from core.locks import hold
from core.schema import check_name
from evaluations.dataset import candidate_names, count_cases
from evaluations.media.store import delete_study_media
from evaluations.models import DataChange, Study
from evaluations.readers.rows import Batch
from evaluations.studies import create_study, lookup_study
from evaluations.versioning.changes import Changes
from evaluations.versioning.importing import import_outputs, try_outputs
from evaluations.versioning.openai_batch_candidates import claim_outputs
from evaluations.versioning.staging import hold_dataset
from teams.audit import Actor
from teams.models import Team
from workspace.data_changes import check_unchanged, log_change

NOTHING_NEW = "Nothing new: the study already holds all of this."


class ImportSummary(Changes):
    study_id: str
    dataset_version: int
    n_cases: int
    """In the study, now."""
    candidates: list[str]
    notes: list[str]

    def sentence(self) -> str:
        return super().sentence() or NOTHING_NEW


class ImportPreview(Changes):
    """What an import would do."""

    dataset_version: int
    """The one that the file was held against."""
    cases_left_out: int
    """The study's cases that the file does not have. They stay unless it replaces the data."""
    outputs_left_out: int
    notes: list[str]

    def table(self) -> list[tuple[str, int, int]]:
        """Each row has a count of cases, then one of outputs."""
        return [
            ("New", self.cases_added, self.outputs_added),
            ("Changed", self.cases_changed, self.outputs_changed),
            ("Unchanged", self.cases_unchanged, self.outputs_unchanged),
            ("Not in this file", self.cases_left_out, self.outputs_left_out),
        ]


def preview_import(*, study: Study | None, batch: Batch, replace: bool = False) -> ImportPreview:
    """Refuses whatever the import would, and stores nothing. `None` is a new study."""
    study = study or Study()
    batch = claim_outputs(study, batch)
    stage = try_outputs(study=study, batch=batch, replace=replace)
    changes = stage.changes
    if batch.votes or batch.ratings:
        from reviews.imported import check_votes, holds_votes, refuse_own_export

        refuse_own_export(study, batch)
        if not holds_votes(study, batch):
            staying = () if replace else stage.cases.values_list("case_id", flat=True)
            case_ids = {*staying, *(case.id for case in batch.cases)}
            check_votes(batch, case_ids, set(stage.candidates))
            _count_votes(changes, batch)
    return ImportPreview(
        **changes.model_dump(),
        dataset_version=study.dataset_version,
        cases_left_out=stage.cases.count() - changes.cases_changed - changes.cases_unchanged,
        outputs_left_out=stage.outputs.count() - changes.outputs_changed - changes.outputs_unchanged,
        notes=batch.notes,
    )


def import_into(
    *, study: Study, batch: Batch, actor: Actor, replace: bool = False, seen_version: int | None = None
) -> ImportSummary:
    """All or nothing. Handing in the same thing again changes nothing.

    `seen_version` is the dataset version that a person was shown the effect on.
    """
    # Outputs and votes each become visible in one step; together they need one transaction.
    with hold_dataset(study), write() if batch.cases and (batch.votes or batch.ratings) else nullcontext():
        study.refresh_from_db(fields=["dataset_version"])
        before = study.dataset_version
        check_unchanged(study, seen_version)
        batch = claim_outputs(study, batch)
        changes = import_outputs(study=study, batch=batch, replace=replace)
        if batch.votes or batch.ratings:
            _import_votes(study, batch, actor, changes, before)
        if replace and study.dataset_version > before:
            log_change(study, actor, "data.replaced")
    return ImportSummary(
        **changes.model_dump(),
        study_id=study.id,
        dataset_version=study.dataset_version,
        n_cases=count_cases(study.id, study.dataset_version),
        candidates=candidate_names(study.id, study.dataset_version),
        notes=batch.notes,
    )


def import_into_new(*, team: Team, name: str, batch: Batch, actor: Actor) -> ImportSummary:
    """A refused import leaves no empty study behind."""
    study = create_study(team=team, name=name)
    try:
        return import_into(study=study, batch=batch, actor=actor)
    except BadInput:
        with write():
            Study.objects.filter(id=study.id).delete()
        delete_study_media(study_id=study.id)
        raise


def import_by_name(
    *, team: Team, name: str, batch: Batch, actor: Actor, replace: bool = False
) -> ImportSummary:
    """Into the study with that id or name, or a new one."""
    name = check_name(name, field="name")
    # Two jobs that start together make one study, and neither finds one that is about to be taken back.
    with hold(f"study-name:{team.id}:{name}"):
        if study := lookup_study(team=team, name_or_id=name):
            return import_into(study=study, batch=batch, actor=actor, replace=replace)
        return import_into_new(team=team, name=name, batch=batch, actor=actor)


def _import_votes(study: Study, batch: Batch, actor: Actor, changes: Changes, version_before: int) -> None:
    from reviews.imported import import_votes, refuse_own_export

    refuse_own_export(study, batch)
    round = import_votes(
        study=study,
        votes=batch.votes,
        ratings=batch.ratings,
        questions=batch.questions,
        name=batch.name,
        actor=actor,
    )
    if round is None:
        return
    _count_votes(changes, batch)
    # Outputs that came in the same file are undone with the votes.
    change = study.changes.filter(dataset_version__gt=version_before).first() or DataChange(
        study=study,
        file=batch.name,
        version_before=version_before,
        dataset_version=version_before,
        roles=batch.roles,
    )
    change.round_id, change.counts = round.id, changes.model_dump()
    with write():
        change.save()


def _count_votes(changes: Changes, batch: Batch) -> None:
    changes.verdicts_added = sum(vote.judge is not None for vote in batch.votes)
    changes.ratings_added = len(batch.ratings)
    changes.votes_added = len(batch.votes) - changes.verdicts_added
