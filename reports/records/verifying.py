"""Checking a record with nothing but its file and the issuer's public keys."""

import math
from collections.abc import Iterator
from importlib.metadata import version
from itertools import islice
from typing import Any, Literal

from pydantic import Field

from core.caveats import METHODOLOGY_VERSION
from core.errors import PROBLEMS_SHOWN, BadInput
from core.schema import Result
from reports.records.envelope import PAYLOAD_TYPE, BadSignature, Envelope, KeySet, unseal
from reports.records.evidence import givens_of
from reports.records.figures import work_out
from reports.records.format import RECORD_VERSION, FrozenReport, Issue, Payload
from reports.records.saved_files import parse_json
from reports.schema import FORMAT_VERSION

Outcome = Literal["pass", "fail", "indeterminate"]

# Another release may put the same figures in other words.
_WORDING = {
    "headline",
    "text",
    "message",
    "reason",
    "winner_reason",
    "label",
    "why",
    "judges_advice",
    "interval_note",
    "ranking_note",
    "ending_note",
}
_NOT_FIGURES: dict[str, Any] = {
    "cases": True,
    "imported_judges": True,
    "comparison": True,
    "record": True,
    "reviews": {"__all__": {"votes"}},
}


class Verification(Result):
    result: Outcome
    signature: Outcome
    figures: Outcome = "indeterminate"
    problems: list[str] = Field(default_factory=list)
    key_id: str | None = None
    record: Issue | None = None
    study: str | None = None
    headline: str | None = None
    """As worked out here."""
    pushed: bool = False
    n_outputs: int = 0
    n_votes: int = 0
    taken_as_stated: list[str] = Field(default_factory=list)
    """What the record says that its scores and votes cannot confirm."""


class _Versions(Result):
    class Record(Result):
        version: int

    format_version: int
    methodology_version: str
    record: Record


def verify(envelope: Envelope, keys: KeySet, *, file: str = "the record") -> Verification:
    try:
        payload, key_id = unseal(envelope, keys)
    except BadSignature as error:
        return Verification(result="fail", signature="fail", problems=[str(error)])
    if envelope.payload_type != PAYLOAD_TYPE:
        raise BadInput(f"{file} is signed, but holds {envelope.payload_type!r} and no Evenhand record.")
    if cause := _other_version(parse_json(_Versions, payload, file=file, what="an Evenhand record")):
        return Verification(result="indeterminate", signature="pass", key_id=key_id, problems=[cause])
    stated = parse_json(Payload, payload, file=file, what="an Evenhand record")
    again = work_out(givens_of(stated))
    problems = list(islice(_problems(stated, again), PROBLEMS_SHOWN))
    outcome: Outcome = "fail" if problems else "pass"
    return Verification(
        result=outcome,
        signature="pass",
        figures=outcome,
        problems=problems,
        key_id=key_id,
        record=stated.record,
        study=stated.study.name,
        headline=again.headline,
        pushed=stated.pushed,
        n_outputs=sum(len(case.outputs) for case in stated.cases),
        n_votes=sum(review.n_votes for review in again.reviews),
        taken_as_stated=list(_taken_as_stated(stated)),
    )


def _other_version(found: _Versions) -> str | None:
    if found.record.version > RECORD_VERSION or found.format_version > FORMAT_VERSION:
        return "The record has a newer format than this Evenhand reads. Upgrade Evenhand."
    if found.methodology_version != METHODOLOGY_VERSION:
        return (
            f"The record was made under methodology {found.methodology_version!r}, and this Evenhand has "
            f"{METHODOLOGY_VERSION!r}. Verify it with the release that made it."
        )
    return None


def _problems(stated: Payload, again: FrozenReport) -> Iterator[str]:
    skipped = set() if stated.record.software == version("evenhand") else _WORDING
    said = stated.model_dump(mode="json", exclude=_NOT_FIGURES, exclude_unset=True)
    yield from differences(said, again.model_dump(mode="json", exclude=_NOT_FIGURES), skipped=skipped)
    for place, (case, same) in enumerate(zip(stated.cases, again.cases, strict=True)):
        if case is not same and case != same:
            yield from differences(case.model_dump(), same.model_dump(), f"cases.{place}")
    overridden = {one.code for one in stated.record.override.caveats} if stated.record.override else set()
    for one in again.blocking:
        if one.code not in overridden:
            yield f"No owner overrode this blocking caveat: {one.text}"


def differences(said: Any, found: Any, path: str = "", *, skipped: set[str] | None = None) -> Iterator[str]:
    """Where two JSON values differ, beyond what another machine's arithmetic explains."""
    if isinstance(said, dict) and isinstance(found, dict):
        for name in said:
            if not skipped or name not in skipped:
                yield from differences(said[name], found.get(name), f"{path}.{name}", skipped=skipped)
    elif isinstance(said, list) and isinstance(found, list):
        if len(said) != len(found):
            yield f"{path.lstrip('.')}: the record has {len(said)}, and its evidence gives {len(found)}"
        else:
            for place, pair in enumerate(zip(said, found, strict=True)):
                yield from differences(*pair, f"{path}.{place}", skipped=skipped)
    elif said != found and not _close(said, found):
        yield f"{path.lstrip('.')}: the record says {said!r}, and its evidence gives {found!r}"


def _close(said: object, found: object) -> bool:
    return isinstance(said, float) and isinstance(found, float) and math.isclose(said, found, abs_tol=1e-9)


def _taken_as_stated(report: FrozenReport) -> Iterator[str]:
    if report.evaluation and any(one.corpus_metrics for one in report.evaluation.candidates):
        yield "the pooled corpus metrics"
    if report.evaluation_is_stale:
        yield "the size, cost, latency and imported scores of the study's newer outputs"
    if any(review.source == "links" for review in report.reviews):
        yield "how each round ended and which pairs it left out"
    if report.decision:
        yield "the decision"
