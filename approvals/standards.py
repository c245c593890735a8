"""Making a decided recipe the standard for a slot, going back to an earlier one, and withdrawing it."""

import re

from approvals.history import sign, stored_copy
from approvals.models import Decision, Revision
from approvals.preflight import preflight_recipe
from approvals.selectors import find_latest_revision, find_revision, slot_revisions, study_decisions
from core import limits
from core.db import lock_row, write
from core.errors import BadInput, Conflict
from core.values import Value
from evaluations.deletion_marks import lock_study
from evaluations.models import Candidate
from teams.audit import Actor, log_event
from teams.models import Member, Team

_SLOT = re.compile(r"[a-z0-9][a-z0-9._-]*")


def slot_name(typed: str) -> str:
    """A slot is part of an address, so "Support reply" becomes `support-reply`."""
    slot = "-".join(typed.lower().split())
    if not _SLOT.fullmatch(slot) or len(slot) > limits.NAME_CHARACTERS:
        raise BadInput(
            f"use up to {limits.NAME_CHARACTERS} letters (a to z), digits, dots, dashes and underscores, "
            "starting with a letter or a digit",
            field="slot",
        )
    return slot


def winning_recipe(decision: Decision, evidence_digest: str) -> dict[str, Value]:
    """The recipe that `decision` lets a member standardise, or a `Conflict` that says why there is none."""
    if decision.winner is None:
        raise Conflict("Only a decision that names a winner can set a standard.")
    if study_decisions(decision.study).filter(number__gt=decision.number).exists():
        raise Conflict("That decision has been superseded, so it cannot set a standard.")
    recipe = _recipe(decision, decision.dataset_version)
    if recipe is None:
        raise Conflict(f"The outputs of {decision.winner} were handed in: it has no recipe to standardise.")
    if decision.evidence_digest != evidence_digest:
        raise Conflict("There is newer evidence than this decision's. Decide on that first.")
    if decision.evaluation and _recipe(decision, decision.evaluation.dataset_version) not in (None, recipe):
        raise Conflict(
            f"The recipe of {decision.winner} changed after it was scored. Evaluate and decide again first."
        )
    return recipe


def standardise(
    *, member: Member, decision: Decision, evidence_digest: str, slot: str, after: int, reason: str = ""
) -> Revision:
    """`after` is the slot's revision that the member saw, or 0 for a new slot."""
    study = decision.study
    revision = Revision(
        team_id=study.team_id,
        slot=slot_name(slot),
        study_id=study.id,
        study_name=study.name,
        decision_id=decision.id,
        candidate=decision.winner or "",
    )
    sign(revision, member=member, team_id=study.team_id, after=after, reason=reason)
    if stored := _stored_copy(revision):
        return stored
    revision.recipe = winning_recipe(decision, evidence_digest)
    preflight_recipe(revision.candidate, revision.recipe)
    with write():
        # A correction may have come while preflight was waiting for the provider.
        lock_study(study.id)
        winning_recipe(decision, evidence_digest)
        return _append(revision, member, "standard.set")


def roll_back(*, member: Member, slot: str, to: int, after: int, reason: str = "") -> Revision:
    """Add a revision with the recipe of revision number `to`. Its study need not exist any longer."""
    old = find_revision(team=member.team, slot=slot, number=to)
    revision = _copy(old, restores=old.number)
    sign(revision, member=member, team_id=old.team_id, after=after, reason=reason)
    if stored := _stored_copy(revision):
        return stored
    preflight_recipe(revision.candidate, revision.recipe)
    with write():
        return _append(revision, member, "standard.rolled_back")


def withdraw(*, member: Member, slot: str, after: int, reason: str = "") -> Revision:
    """Leave the slot with no standard. Its history stays, and a rollback undoes this."""
    revision = _copy(find_latest_revision(team=member.team, slot=slot), withdrawn=True)
    sign(revision, member=member, team_id=revision.team_id, after=after, reason=reason)
    with write():
        return _append(revision, member, "standard.withdrawn")


def _copy(old: Revision, **changed: object) -> Revision:
    kept = ("team_id", "slot", "study_id", "study_name", "decision_id", "candidate", "recipe")
    return Revision(**{name: getattr(old, name) for name in kept}, **changed)


def _recipe(decision: Decision, version: int) -> dict[str, Value] | None:
    candidates = Candidate.objects.at(decision.study_id, version).filter(name=decision.winner)
    return candidates.values_list("recipe", flat=True).first()


def _stored_copy(revision: Revision) -> Revision | None:
    history = slot_revisions(revision.team, revision.slot)
    return stored_copy(
        history, revision, same=("decision_id", "restores", "withdrawn"), did="changed this standard"
    )


def _append(revision: Revision, member: Member, action: str) -> Revision:
    lock_row(Team, revision.team_id)
    if stored := _stored_copy(revision):
        return stored
    current = slot_revisions(revision.team, revision.slot).first()
    same = ("decision_id", "recipe", "withdrawn")
    if current and all(getattr(current, name) == getattr(revision, name) for name in same):
        state = "withdrawn" if current.withdrawn else f"the standard for {revision.slot}"
        raise Conflict(f"This is already {state}.")
    revision.save()
    log_event(
        team_id=revision.team_id,
        actor=Actor.of_member(member),
        action=action,
        slot=revision.slot,
        revision=revision.number,
        restores=revision.restores,
        study_id=revision.study_id,
        decision_id=revision.decision_id,
    )
    return revision
