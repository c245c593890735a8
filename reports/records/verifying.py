"""Checking a record with nothing but its file and the issuer's public keys."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from itertools import islice
from typing import Any, Literal

from pydantic import Field

from core.caveats import Caveat
from core.errors import PROBLEMS_SHOWN, BadInput
from core.release import build
from core.schema import Result
from evaluations.readers.rows import Source
from evaluations.scoring.results import CaseResult
from reports.records.envelope import PAYLOAD_TYPE, BadSignature, KeySet, unsealed
from reports.records.evidence import evidence_of, work_out
from reports.records.format import RECORD_VERSION, FrozenReport, Issue, Payload
from reports.records.methodologies import METHODOLOGIES, changed_since, gated_under
from reports.saved_json import expecting, read_parts
from reports.schema import FORMAT_VERSION
from reviews.stats.facts import EVIDENCE

Outcome = Literal["pass", "fail", "indeterminate"]

_WHAT = "an Evenhand record"
# Another build may put the same figures in other words.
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
    "format_version": True,
    "methodology_version": True,
    "cases": True,
    "imported_judges": True,
    "comparison": True,
    "question_comparisons": True,
    "record": True,
    "reviews": {"__all__": set(EVIDENCE)},
}


class Verification(Result):
    result: Outcome
    signature: Outcome
    figures: Outcome = "indeterminate"
    problems: list[str] = Field(default_factory=list)
    key_id: str | None = None
    record: Issue | None = None
    methodology_version: str | None = None
    """The record's."""
    study: str | None = None
    headline: str | None = None
    """As worked out here."""
    pushed: bool = False
    n_outputs: int = 0
    n_votes: int = 0
    n_ratings: int = 0
    taken_as_stated: list[str] = Field(default_factory=list)
    """What the record says that its scores and votes cannot confirm."""
    not_worked_out: list[str] = Field(default_factory=list)
    """What is signed, but was made by rules or in words that may since have changed."""
    new_caveats: list[Caveat] = Field(default_factory=list)
    """Those that today's rules give and the record lacks."""


class _Versions(Result):
    class Record(Result):
        version: int

    format_version: int
    methodology_version: str
    record: Record


class _SharedRules:
    """The rules that a record's maker and this code have in common."""

    def __init__(self, stated: Payload) -> None:
        self._version = stated.methodology_version
        self._changed = changed_since(self._version)
        self.same_build = stated.record.software == build() and not self._changed
        self.passed_over = [] if self.same_build else ["its wording", "its advisory caveats"]

    def passes_over(self, path: str, said: object) -> bool:
        if self.same_build:
            return False
        if path == "caveats" or (path.rpartition(".")[2] in _WORDING and isinstance(said, str | None)):
            return True
        name = next((name for pattern, name in self._changed.items() if fnmatchcase(path, pattern)), None)
        if name and said not in (None, [], {}) and name not in self.passed_over:
            self.passed_over.append(name)
        return name is not None

    def gates_on(self, caveat: Caveat) -> bool:
        return self.same_build or caveat.code in gated_under(self._version)


def verify(source: Source, keys: KeySet) -> Verification:
    file = source.name
    try:
        with unsealed(source, keys) as (payload_type, payload, key_id):
            if payload_type != PAYLOAD_TYPE:
                raise BadInput(f"{file} is signed, but holds {payload_type!r} and no Evenhand record.")
            parts = read_parts(Source(file, payload), CaseResult, _WHAT)
    except BadSignature as error:
        return Verification(result="fail", signature="fail", problems=[str(error)])
    with expecting(_WHAT, file=file):
        if cause := _other_version(parts.head(_Versions)):
            return Verification(result="indeterminate", signature="pass", key_id=key_id, problems=[cause])
        stated = parts.whole(Payload)
    n_outputs = 0

    def counted(case: CaseResult) -> CaseResult:
        nonlocal n_outputs
        n_outputs += len(case.outputs)
        return case

    again = work_out(evidence_of(stated)._replace(cases=map(counted, stated.cases)))
    rules = _SharedRules(stated)
    problems = list(islice(_problems(stated, again, rules), PROBLEMS_SHOWN))
    outcome: Outcome = "fail" if problems else "pass"
    return Verification(
        result=outcome,
        signature="pass",
        figures=outcome,
        problems=problems,
        key_id=key_id,
        record=stated.record,
        methodology_version=stated.methodology_version,
        study=stated.study.name,
        headline=again.headline,
        pushed=stated.pushed,
        n_outputs=n_outputs,
        n_votes=sum(review.n_votes for review in again.reviews),
        n_ratings=sum(review.n_ratings for review in again.reviews),
        taken_as_stated=list(_taken_as_stated(stated)),
        not_worked_out=rules.passed_over,
        new_caveats=_new_caveats(stated, again),
    )


def _other_version(found: _Versions) -> str | None:
    if found.record.version > RECORD_VERSION or found.format_version > FORMAT_VERSION:
        return "The record has a newer format than this Evenhand reads. Upgrade Evenhand."
    if found.methodology_version not in METHODOLOGIES:
        return (
            f"The record was made under methodology {found.methodology_version!r}, which this Evenhand does "
            "not know. Upgrade Evenhand."
        )
    return None


def _problems(stated: Payload, again: FrozenReport, rules: _SharedRules) -> Iterator[str]:
    # A field that the record lacks was added after it was made.
    said = stated.model_dump(mode="json", exclude=_NOT_FIGURES, exclude_unset=True)
    yield from differences(said, again.model_dump(mode="json", exclude=_NOT_FIGURES), skip=rules.passes_over)
    # Only a panel's score is worked out within a case.
    judged = stated.evaluation and stated.evaluation.method.judges
    for place, (case, same) in enumerate(zip(stated.cases, again.cases, strict=True) if judged else ()):
        if case != same:
            said = case.model_dump(exclude_unset=not rules.same_build)
            yield from differences(said, same.model_dump(), f"cases.{place}", skip=rules.passes_over)
    overridden = {one.code for one in stated.record.override.caveats} if stated.record.override else set()
    blocking = {one.code: one for one in (*stated.blocking, *filter(rules.gates_on, again.blocking))}
    for code, one in blocking.items():
        if code not in overridden:
            yield f"No owner overrode this blocking caveat: {one.text}"


def _new_caveats(stated: Payload, again: FrozenReport) -> list[Caveat]:
    """By their codes, since one in other words is not new."""
    more = Counter(one.code for one in again.caveats) - Counter(one.code for one in stated.caveats)
    return [one for one in again.caveats if one.code in more and one not in stated.caveats]


def differences(
    said: Any, found: Any, path: str = "", *, skip: Callable[[str, object], bool] | None = None
) -> Iterator[str]:
    """Where two JSON values differ, beyond what another machine's arithmetic explains."""
    if skip and skip(path, said):
        return
    within = f"{path}." if path else ""
    if isinstance(said, dict) and isinstance(found, dict):
        for name in said:
            yield from differences(said[name], found.get(name), f"{within}{name}", skip=skip)
    elif isinstance(said, list) and isinstance(found, list):
        if len(said) != len(found):
            yield f"{path}: the record has {len(said)}, and its evidence gives {len(found)}"
        else:
            for place, pair in enumerate(zip(said, found, strict=True)):
                yield from differences(*pair, f"{within}{place}", skip=skip)
    elif said != found and not _close(said, found):
        yield f"{path}: the record says {said!r}, and its evidence gives {found!r}"


def _close(said: object, found: object) -> bool:
    return isinstance(said, float) and isinstance(found, float) and math.isclose(said, found, abs_tol=1e-9)


def _taken_as_stated(report: FrozenReport) -> Iterator[str]:
    if report.evaluation and any(one.corpus_metrics for one in report.evaluation.candidates):
        yield "the pooled corpus metrics"
    if report.evaluation_is_stale:
        yield "the study's size and imported scores, and the cost and latency of its newer candidates"
    if any(review.source == "links" for review in report.reviews):
        yield "how each round ended and which pairs it left out"
    if report.decision:
        yield "the decision"
