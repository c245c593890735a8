"""Settling whose outputs an OpenAI Batch file holds, where only the study that it joins can tell."""

from dataclasses import replace

from core.db import batches
from core.values import dig
from evaluations.dataset import IDS_PER_QUERY, load_candidates
from evaluations.models import Output, Study
from evaluations.readers.problems import quote
from evaluations.readers.rows import Batch
from evaluations.readers.tools.openai_batch_errors import owner


def claim_outputs(study: Study, batch: Batch) -> Batch:
    return _claim_failures(study, _keep_snapshots_apart(study, batch))


def _keep_snapshots_apart(study: Study, batch: Batch) -> Batch:
    """A second snapshot of a model keeps its date, or its outputs would replace the first one's."""
    snapshots = {
        (row.candidate, str(row.details["snapshot"]))
        for row in batch.outputs
        if row.details and "snapshot" in row.details
    }
    stored = Output.objects.at(study.id, study.dataset_version).filter(details__isnull=False)
    for name, snapshot in sorted(snapshots):
        earlier = dig(stored.filter(candidate=name).values_list("details", flat=True).first(), "snapshot")
        if name != snapshot and earlier not in (None, snapshot):
            outputs = [
                row._replace(candidate=snapshot) if row.candidate == name else row for row in batch.outputs
            ]
            note = f"In this study {quote(name)} is {quote(earlier)}, so these are called {quote(snapshot)}."
            batch = replace(batch, outputs=outputs, notes=[*batch.notes, note])
    return batch


def _claim_failures(study: Study, batch: Batch) -> Batch:
    for unclaimed in batch.unclaimed:
        stored = load_candidates(study.id, study.dataset_version)
        names = [name for name, one in stored.items() if one.recipe is None]
        names = list(dict.fromkeys([*names, *(output.candidate for output in batch.outputs)]))
        name = owner(unclaimed, names, *_outcomes(study, batch, {row.case_id for row in unclaimed.outputs}))
        failures = {(row.case_id, name, 1): row._replace(candidate=name) for row in unclaimed.outputs}
        batch = replace(
            batch,
            outputs=[*(row for row in batch.outputs if row[:3] not in failures), *failures.values()],
            notes=[*batch.notes, f"Took the failures in {unclaimed.file} as those of {quote(name)}."],
            unclaimed=batch.unclaimed[1:],
        )
    return batch


def _outcomes(study: Study, batch: Batch, case_ids: set[str]) -> tuple[set[str], set[str]]:
    """The candidates with a reply to one of these cases, and those with a failure."""
    found = {(row.candidate, row.error) for row in batch.outputs if row.case_id in case_ids}
    stored = Output.objects.at(study.id, study.dataset_version)
    for ids in batches(case_ids, IDS_PER_QUERY):
        found.update(stored.filter(case_id__in=ids).values_list("candidate", "error"))
    return {name for name, error in found if not error}, {name for name, error in found if error}
