"""One import, whatever it holds: cases, outputs, votes or all three."""

from contextlib import nullcontext

from core.db import write
from core.errors import BadInput
from core.figures import count
from core.locks import hold
from core.schema import check_name
from evaluations.dataset import candidate_names, count_cases
from evaluations.importing import Changes, hold_dataset, import_outputs
from evaluations.media.store import delete_study_media
from evaluations.models import Study
from evaluations.openai_batch_candidates import claim_outputs
from evaluations.readers.rows import Batch
from evaluations.studies import create_study, lookup_study
from teams.audit import Actor
from teams.models import Team


class ImportSummary(Changes):
    study_id: str
    dataset_version: int
    n_cases: int
    """In the study, now."""
    candidates: list[str]
    votes_added: int
    verdicts_added: int
    notes: list[str]

    def sentence(self) -> str:
        counts = [
            (self.cases_added, "new case"),
            (self.cases_changed, "changed case"),
            (self.outputs_added, "new output"),
            (self.outputs_changed, "changed output"),
            (self.votes_added, "vote"),
            (self.verdicts_added, "judge verdict"),
        ]
        parts = [count(number, noun) for number, noun in counts if number]
        return (
            f"Imported {', '.join(parts)}." if parts else "Nothing new: the study already holds all of this."
        )


def import_into(*, study: Study, batch: Batch, actor: Actor) -> ImportSummary:
    """All or nothing. Handing in the same thing again changes nothing."""
    # Outputs and votes each become visible in one step; together they need one transaction.
    with hold_dataset(study), write() if batch.cases and batch.votes else nullcontext():
        batch = claim_outputs(study, batch)
        changes = import_outputs(study=study, batch=batch)
        stored = bool(batch.votes) and _import_votes(study, batch, actor)
    n_verdicts = sum(vote.judge is not None for vote in batch.votes)
    return ImportSummary(
        **changes.model_dump(),
        study_id=study.id,
        dataset_version=study.dataset_version,
        n_cases=count_cases(study.id, study.dataset_version),
        candidates=candidate_names(study.id, study.dataset_version),
        votes_added=len(batch.votes) - n_verdicts if stored else 0,
        verdicts_added=n_verdicts if stored else 0,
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


def import_by_name(*, team: Team, name: str, batch: Batch, actor: Actor) -> ImportSummary:
    """Into the study with that id or name, or a new one."""
    name = check_name(name, field="name")
    # Two jobs that start together make one study, and neither finds one that is about to be taken back.
    with hold(f"study-name:{team.id}:{name}"):
        if study := lookup_study(team=team, name_or_id=name):
            return import_into(study=study, batch=batch, actor=actor)
        return import_into_new(team=team, name=name, batch=batch, actor=actor)


def _import_votes(study: Study, batch: Batch, actor: Actor) -> bool:
    from reviews.imported import import_votes

    return import_votes(study=study, votes=batch.votes, name=batch.name, actor=actor) is not None
