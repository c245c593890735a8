"""Deleting cannot be undone, and takes a key from `evenhand key create --allow-delete`."""

from api.endpoint import Call, delete, get
from api.lookups import StudyToDelete, TeamEvaluation
from workspace.deletion import deleting
from workspace.deletion.losses import Losses, losses_of

ORDER = 95


@get("evaluations/{evaluation_id}/deletion")
def preview_evaluation_deletion(evaluation: TeamEvaluation) -> Losses:
    """See what would go with an evaluation."""
    return losses_of(evaluation)


@delete("evaluations/{evaluation_id}")
def delete_evaluation(call: Call, evaluation: TeamEvaluation) -> Losses:
    """Delete an evaluation.

    Its scores, verdicts and records go too. One that a decision or a baseline cites is a 409.
    """
    return deleting.delete_evaluation(evaluation=evaluation, actor=call.actor)


@get("studies/{study_id}/deletion")
def preview_study_deletion(study: StudyToDelete) -> Losses:
    """See what would go with a study."""
    return losses_of(study)


@delete("studies/{study_id}")
def delete_study(call: Call, study: StudyToDelete) -> Losses:
    """Delete a study.

    All that it holds goes too: cases, outputs, media, evaluations, votes, decisions and records.
    """
    return deleting.delete_study(study=study, actor=call.actor)
