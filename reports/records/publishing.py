"""Publishing a record, through the gate, and revoking it."""

from collections.abc import Callable, Iterable, Iterator

from django.conf import settings
from django.utils import timezone

from core import limits
from core.caveats import Blocked
from core.db import lock_row, new_id, write
from core.errors import BadInput, Forbidden, TooLarge
from core.release import build
from core.schema import typed_reason
from evaluations.models import Study
from evaluations.selectors import find_evaluation
from evaluations.studies import find_study
from reports.models import Push, Record, Revocation
from reports.records.envelope import public_jwk, sealed_pieces
from reports.records.excerpts import excerpt_of, pack
from reports.records.format import FrozenReport, Issue, Override, Payload
from reports.records.freezing import freeze
from reports.records.keys import signing_key
from teams.audit import Actor, log_event
from teams.members import require_name
from teams.models import Member, Role

WhenStored = Callable[[Record], None]
"""Called in the transaction that stores the record, for what must be stored with it or not at all."""


def new_record_id() -> str:
    return new_id("re")


def publish(
    *,
    study: Study,
    actor: Actor,
    show_receipts: bool = False,
    push: Push | None = None,
    when_stored: WhenStored | None = None,
) -> Record:
    """Raises `Blocked` on a blocking caveat. Only the publish page can pass the gate, for an owner."""
    record_id = new_record_id()
    report = freeze(study, record_id=record_id, show_receipts=show_receipts, push=push)
    return issue_record(study=study, report=report, record_id=record_id, actor=actor, when_stored=when_stored)


def override_gate(
    *, study: Study, report: FrozenReport, record_id: str, member: Member, reason: str
) -> Override:
    """The audit event is committed here, before anything is signed."""
    if not Member.objects.filter(id=member.id, team_id=study.team_id, role=Role.OWNER).exists():
        raise Forbidden("Only an owner can publish in spite of a blocking caveat.")
    require_name(member)
    reason = typed_reason(reason)
    if not reason:
        raise BadInput("say why this should be published anyway", field="reason")
    log_event(
        team_id=study.team_id,
        actor=Actor.of_member(member),
        action="record.gate_overridden",
        study_id=study.id,
        record_id=record_id,
        caveats=[one.code for one in report.blocking],
        reason=reason,
    )
    return Override(by=member.name, at=timezone.now(), reason=reason, caveats=report.blocking)


def issue_record(
    *,
    study: Study,
    report: FrozenReport,
    record_id: str,
    actor: Actor,
    override: Override | None = None,
    when_stored: WhenStored | None = None,
) -> Record:
    """Sign and store. A second call with the same id gives the first one's record."""
    if report.blocking != (override.caveats if override else []):
        raise Blocked(report.blocking)
    payload, key = payload_of(study, report, record_id, override), signing_key()
    record = Record(
        id=record_id,
        study=study,
        evaluation_id=report.evaluation.id if report.evaluation and not report.pushed else None,
        created_at=payload.record.published_at,
        by=actor.name,
        receipts=report.receipts,
        pushed=report.pushed,
        overridden=override is not None,
        headline=report.headline.replace("\x00", "\ufffd"),
        key_id=str(public_jwk(key).kid),
        excerpt=pack([excerpt_of(payload).to_json()]),
        envelope=pack(_within_limit(sealed_pieces(payload.json_pieces(payload.cases), key))),
    )
    with write():
        lock_row(Study, study.id)
        # Read again under the lock, as either may just have been deleted.
        find_study(team=study.team, name_or_id=study.id)
        if record.evaluation_id:
            find_evaluation(team=study.team, evaluation_id=record.evaluation_id)
        if stored := study.records.filter(id=record_id).first():
            return stored
        record.save()
        _log(record, actor, "record.published", receipts=record.receipts, overridden=record.overridden)
        if when_stored:
            when_stored(record)
    return record


def _within_limit(envelope: Iterable[bytes]) -> Iterator[bytes]:
    """`verify` would refuse a longer one."""
    length = 0
    for piece in envelope:
        length += len(piece)
        if length > limits.REPORT_BYTES:
            raise TooLarge(
                f"The record would be larger than the limit of {limits.REPORT_BYTES // limits.MIB:,} MiB, "
                "so it was not published. One without receipts leaves the text out."
            )
        yield piece


def payload_of(study: Study, report: FrozenReport, record_id: str, override: Override | None) -> Payload:
    issue = Issue(
        id=record_id,
        issuer=settings.PUBLIC_URL,
        team=study.team.name,
        published_at=timezone.now(),
        software=build(),
        override=override,
    )
    return Payload.model_construct(**dict(report), record=issue)


def revoke(*, record: Record, actor: Actor) -> None:
    """The link stops working, for good. A copy that someone saved still verifies."""
    with write():
        record.revocation, created = Revocation.objects.get_or_create(
            record=record, defaults={"by": actor.name}
        )
        if created:
            _log(record, actor, "record.revoked")


def _log(record: Record, actor: Actor, action: str, **data: bool) -> None:
    study = record.study
    log_event(
        team_id=study.team_id, actor=actor, action=action, study_id=study.id, record_id=record.id, **data
    )
