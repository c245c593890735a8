"""Making generated outputs part of the study.

An evaluation always covers exactly one dataset version. Its outputs were made from the version that it
started on, so they go into a new version that is that one plus them. If anything was imported meanwhile,
one more version follows at once, with both.
"""

from collections.abc import Iterable, Sequence

from core.db import insert_rows, write
from evaluations.models import Candidate, Case, Evaluation, Output
from evaluations.readers.rows import OutputRow
from evaluations.runs.spec import CandidateSpec
from evaluations.versioning.comparing import reworded_cases
from evaluations.versioning.staging import (
    STORED_FIELDS,
    Stage,
    Table,
    row_ids,
    staged,
    stored_form,
    unless_cut_off,
)


def store_generated(
    evaluation: Evaluation, launches: Sequence[CandidateSpec], outputs: Iterable[OutputRow]
) -> None:
    study, start = evaluation.study, evaluation.dataset_version
    with staged(study, "recipes") as stage:
        stage.begin()
        now, sealed = study.dataset_version, stage.version
        names = {one.name for one in launches}
        # Outputs handed in meanwhile under one of these names stay the study's.
        taken = {name for name, row in stage.candidates.items() if name in names and row.recipe is None}
        reworded = set(reworded_cases(study.id, start, now).values_list("case_id", flat=True))
        if now > start:
            _set_aside_imports(stage, start, names, taken)
        made_before = Output.objects.at(study.id, now).filter(candidate__in=names - taken)
        stage.retire(Output, row_ids(made_before))
        _add_candidates(stage, launches, taken)
        rows = (
            (
                study.id,
                sealed,
                sealed + 1 if one.candidate in taken or one.case_id in reworded else None,
                *stored_form(unless_cut_off(one)),
            )
            for one in outputs
        )
        insert_rows(Output, ["study", "added_in", "replaced_in", *STORED_FIELDS], rows)
        stage.version += now > start
        evaluation.dataset_version, evaluation.generated = sealed, True
        with write():
            stage.publish()
            evaluation.save(update_fields=["dataset_version", "generated"])


def _add_candidates(stage: Stage, launches: Sequence[CandidateSpec], taken: set[str]) -> None:
    for one in launches:
        old = stage.candidates.get(one.name)
        stage.retire(Candidate, [old.id] if old else [])
        with write():
            stage.candidates[one.name] = Candidate.objects.create(
                study=stage.study,
                added_in=stage.version,
                replaced_in=stage.version + 1 if one.name in taken else None,
                name=one.name,
                position=old.position if old else stage.next_candidate_position(),
                recipe=one.recipe(),
                **one.details(),
            )


def _set_aside_imports(stage: Stage, start: int, names: set[str], taken: set[str]) -> None:
    """Undo, for one version, all that changed since `start`, but for the launched candidates' own rows."""
    study_id, now, sealed = stage.study.id, stage.study.dataset_version, stage.version
    tables: list[tuple[Table, str | None]] = [
        (Case, None),
        (Candidate, "name__in"),
        (Output, "candidate__in"),
    ]
    for table, owner in tables:
        newer = table.objects.at(study_id, now).filter(added_in__gt=start)
        older = table.objects.at(study_id, start).filter(replaced_in__lte=now)
        if owner:
            newer, older = newer.exclude(**{owner: names - taken}), older.exclude(**{owner: names})
        newer_ids = row_ids(newer)
        stage.copy(table, row_ids(older), added_in=sealed, replaced_in=sealed + 1)
        stage.copy(table, newer_ids, added_in=sealed + 1, replaced_in=None)
        stage.retire(table, newer_ids)
