"""Taking data out of a study. Each way makes a new dataset version, and earlier ones stay whole."""

from collections.abc import Collection

from django.db.models import QuerySet
from django.utils import timezone

from core.db import batches, write
from core.errors import BadInput, Problem
from core.passages import plain_passages
from evaluations.dataset import IDS_PER_QUERY, load_candidates
from evaluations.models import Candidate, Case, DataChange, Output, Study
from evaluations.versioning.changes import Changes
from evaluations.versioning.staging import Stage, gets_context, row_ids, staged


def remove_rows(*, study: Study, cases: Collection[str], candidates: Collection[str]) -> Changes:
    """Remove cases and retire candidates, each with its outputs."""
    if not cases and not candidates:
        raise BadInput("Name a case to remove, or a candidate to retire.")
    with staged(study, None) as stage:
        gone, retired = set(cases), set(candidates)
        held = set(stage.cases.values_list("case_id", flat=True))
        lacking = [("case", gone - held), ("candidate", retired - stage.candidates.keys())]
        if problems := [
            Problem(f"the study has no {noun} {name!r}", column=f"{noun}s")
            for noun, names in lacking
            for name in sorted(names)
        ]:
            raise BadInput(problems)
        stage.remove_cases(gone)
        stage.remove_candidates(retired)
        theirs = stage.outputs.filter(candidate__in=retired).values_list("id", "case_id")
        stage.remove_outputs([id for id, case_id in theirs if case_id not in gone])
    return stage.changes


def take_back(change: DataChange) -> None:
    """Put the data back as it was before `change`, which is the latest that stands."""
    with staged(change.study, None) as stage:
        if change.version_before < change.dataset_version:
            _restore(stage, change.version_before)
        with write():
            stage.publish()
            change.undone_at = timezone.now()
            change.save(update_fields=["undone_at"])


def _restore(stage: Stage, version: int) -> None:
    """Launched candidates stay, with each paid-for output whose question does."""
    study_id, now = stage.study.id, stage.study.dataset_version
    newer_cases = stage.cases.filter(added_in__gt=version)
    older_cases = Case.objects.at(study_id, version).filter(replaced_in__lte=now)
    newer = stage.outputs.filter(added_in__gt=version)
    older = Output.objects.at(study_id, version).filter(replaced_in__lte=now)
    then, launched = load_candidates(study_id, version), stage.launched

    to_retire = row_ids(newer.exclude(candidate__in=launched))
    to_copy = row_ids(older.exclude(candidate__in=launched))
    for name in launched:
        recipe = stage.candidates[name].recipe
        asked, asked_then = (_questions(rows, gets_context(recipe)) for rows in (newer_cases, older_cases))
        changed = [id for id in asked.keys() | asked_then.keys() if asked.get(id) != asked_then.get(id)]
        for ids in batches(changed, IDS_PER_QUERY):
            to_retire += row_ids(stage.outputs.filter(candidate=name, case_id__in=ids))
            if name in then and then[name].recipe == recipe:
                to_copy += row_ids(older.filter(candidate=name, case_id__in=ids))
    added = stage.candidates.keys() - then.keys() - launched
    returning = [one.id for name, one in then.items() if name not in stage.candidates]
    stage.retire(Output, to_retire)
    stage.retire(Case, row_ids(newer_cases))
    stage.retire(Candidate, [stage.candidates[name].id for name in added])
    stage.copy(Candidate, returning, added_in=stage.version)
    stage.copy(Case, row_ids(older_cases), added_in=stage.version)
    stage.copy(Output, to_copy, added_in=stage.version)


def _questions(cases: QuerySet[Case], with_context: bool) -> dict[str, object]:
    """By id, what a recipe is sent of each."""
    rows = cases.values_list("case_id", "input", "context")
    return {id: (input, with_context and plain_passages(context)) for id, input, context in rows}
