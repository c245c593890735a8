"""Recording a decision. Only the decision page may import this."""

from collections.abc import Collection
from typing import NamedTuple

from approvals.history import Outdated, sign, stored_copy
from approvals.models import Decision
from core.db import write
from core.errors import BadInput
from core.values import Value
from evaluations.deletion_marks import lock_study
from evaluations.models import Study
from teams.audit import Actor, log_event
from teams.models import Member


class Snapshot(NamedTuple):
    """The evidence as it stands, frozen by a layer that can see the votes."""

    digest: str
    dataset_version: int
    evaluation_id: str | None
    candidates: Collection[str]
    content: dict[str, Value]


def record_decision(
    *,
    member: Member,
    study: Study,
    outcome: str,
    winner: str | None,
    reason: str,
    snapshot: Snapshot,
    shown_digest: str,
    after: int,
) -> Decision:
    """`shown_digest` and `after` say which evidence, and which decision, were on the member's screen."""
    decision = Decision(
        study=study,
        outcome=outcome,
        winner=winner,
        evaluation_id=snapshot.evaluation_id,
        dataset_version=snapshot.dataset_version,
        evidence_digest=shown_digest,
        evidence=snapshot.content,
    )
    with write():
        lock_study(study.id)
        sign(decision, member=member, team_id=study.team_id, after=after, reason=reason)
        same = ("outcome", "winner", "evidence_digest")
        if stored := stored_copy(study.decisions.all(), decision, same=same, did="recorded a decision"):
            return stored
        _require_unchanged(decision, snapshot)
        _require_complete(decision, snapshot)
        decision.save()
        log_event(
            team_id=study.team_id,
            actor=Actor.of_member(member),
            action="decision.recorded",
            study_id=study.id,
            decision_id=decision.id,
            outcome=outcome,
            number=decision.number,
        )
    return decision


def _require_unchanged(decision: Decision, snapshot: Snapshot) -> None:
    cited = snapshot.evaluation_id
    deleted = cited and not decision.study.evaluations.filter(id=cited).exists()
    if deleted or decision.evidence_digest != snapshot.digest:
        raise Outdated(
            "The evidence changed after you opened this page, so nothing was recorded. "
            "Read it as it now stands, then choose again."
        )


def _require_complete(decision: Decision, snapshot: Snapshot) -> None:
    if not snapshot.candidates:
        raise BadInput("This study has no candidates to decide between.")
    if decision.outcome == "winner":
        if decision.winner not in snapshot.candidates:
            raise BadInput(f"this study has no candidate {decision.winner!r}", field="choice")
    elif decision.outcome not in ("none", "inconclusive") or decision.winner is not None:
        raise BadInput("choose a winner, none of them, or inconclusive", field="choice")
    if not decision.reason:
        raise BadInput("say why", field="reason")
