"""Adding cases and outputs to a study, all or nothing."""

from collections.abc import Mapping
from typing import Any

from evaluations.models import Study
from evaluations.readers.rows import Batch
from evaluations.versioning.changes import Changes
from evaluations.versioning.staging import Stage, staged


def import_outputs(*, study: Study, batch: Batch, replace: bool = False) -> Changes:
    """Store what is new or changed in `batch`. If anything is, the study gets a new dataset version.

    With `replace`, whatever was handed in before and is not in `batch` is left out of that version.
    """
    with staged(study, batch.name) as stage:
        stage.take(batch, replace=replace)
        # Last, so that a refused import leaves no file behind.
        if batch.media or batch.cited_media:
            from evaluations.media.store import store_batch_media

            store_batch_media(study_id=study.id, batch=batch)
    return stage.changes


def try_outputs(*, study: Study, batch: Batch, replace: bool = False) -> Stage:
    """Count and refuse as `import_outputs` would, and store nothing. The study need not be saved."""
    stage = Stage(study, batch.name, is_trial=True)
    stage.take(batch, replace=replace)
    if batch.cited_media:
        from evaluations.media.store import check_cited_media

        check_cited_media(study_id=study.id, batch=batch)
    return stage


def describe_candidates(*, study: Study, details: Mapping[str, Mapping[str, Any]]) -> None:
    """Set the model, strategy and so on of candidates that the study has."""
    with staged(study, "candidates") as stage:
        for name, said in details.items():
            stage.set_candidate(name, said)
