"""Accepting an evaluation as its study's baseline."""

from approvals.history import sign, stored_copy
from core.db import write
from core.errors import BadInput
from evaluations.deletion_marks import lock_study
from evaluations.models import Evaluation
from evaluations.selectors import find_evaluation
from reports.checks.policy import Policy
from teams.audit import Actor, log_event
from teams.models import Member
from workspace.baselines.entrants import figures_of
from workspace.models import Baseline


def accept_baseline(
    *, member: Member, evaluation: Evaluation, candidate: str, policy: Policy, after: int, reason: str = ""
) -> Baseline:
    """`after` is the number of the baseline that the member saw, or 0 if there was none."""
    study = evaluation.study
    baseline = Baseline(
        study=study, evaluation=evaluation, candidate=candidate, policy=policy.model_dump(exclude_none=True)
    )
    with write():
        lock_study(study.id)
        sign(baseline, member=member, team_id=study.team_id, after=after, reason=reason)
        same = ("evaluation_id", "candidate", "policy")
        if stored := stored_copy(study.baselines.all(), baseline, same=same, did="accepted a baseline"):
            return stored
        # Read again under the lock, as it may just have been deleted.
        figures = figures_of(find_evaluation(team=member.team, evaluation_id=evaluation.id))
        if not any(one.candidate == candidate and one.quality is not None for one in figures.candidates):
            raise BadInput(f"this evaluation has no scores for {candidate!r}", field="candidate")
        baseline.save()
        log_event(
            team_id=study.team_id,
            actor=Actor.of_member(member),
            action="baseline.accepted",
            study_id=study.id,
            evaluation_id=evaluation.id,
            number=baseline.number,
        )
    return baseline
