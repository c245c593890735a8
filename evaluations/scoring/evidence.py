"""All that an evaluation's figures are worked out from: scores and counts, and no text."""

import pickle
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import blake2b
from typing import Any, NamedTuple, Protocol

from pydantic_core import to_json

from core.values import Value
from evaluations.judging import EvidenceNote, Verdict
from evaluations.metrics import MetricInfo
from evaluations.scoring.gpu_prices import GpuPrices
from evaluations.scoring.results import (
    CallDetails,
    CandidateInfo,
    CaseResult,
    EvaluationResult,
    OutputResult,
)

_ROWS_IN_A_RUN = 200


class Scored(NamedTuple):
    """All that the figures need to know of one output."""

    case_id: str
    pass_number: int
    failed: bool
    quality: float | None
    metrics: dict[str, float | None]
    cost_usd: float | None
    latency_ms: float | None
    input_tokens: int | None = None
    output_tokens: int | None = None
    verdicts: Sequence[Verdict] = ()
    call: CallDetails | None = None
    facts: Mapping[str, float] | None = None
    evidence: Collection[str] | None = None
    """Only the names are read."""
    evidence_notes: Sequence[EvidenceNote] | None = None
    n_masks: int = 0
    judged_again: bool = False
    reasoned: bool = False


class CandidateEvidence(NamedTuple):
    info: CandidateInfo
    outputs: Sequence[Scored]
    corpus_metrics: Mapping[str, float | None] = {}


@dataclass(frozen=True, kw_only=True)
class Evidence:
    id: str
    created_at: datetime
    dataset_version: int
    case_ids: Sequence[str]
    candidates: Iterable[CandidateEvidence]
    """Read once, in turn, so that a generator need hold only one candidate's outputs."""
    metrics: Sequence[MetricInfo] = field(default_factory=list)
    sameness: bool = False
    originals: Mapping[str, str] = field(default_factory=dict)
    """For each case that is a copy of an earlier one, that one."""
    gpu_prices: GpuPrices | None = None
    """Needed for self-hosted costs."""


class _Outputs:
    """One candidate's, compressed until its turn: a row takes 500 bytes, and each verdict some thousands."""

    def __init__(self) -> None:
        self._runs: list[bytes] = []
        self._last: list[Scored] = []

    def add(self, row: Scored) -> None:
        self._last.append(row)
        if len(self._last) == _ROWS_IN_A_RUN:
            self._runs.append(zlib.compress(pickle.dumps(list(map(tuple, self._last))), 1))
            self._last.clear()

    def scored(self) -> list[Scored]:
        runs = (pickle.loads(zlib.decompress(run)) for run in self._runs)
        return [*(Scored._make(row) for run in runs for row in run), *self._last]


class _Asked(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def input(self) -> Value: ...
    @property
    def context(self) -> Value: ...
    @property
    def reference(self) -> Value: ...


class Originals:
    """Finds the cases that repeat an earlier one word for word. A record's hashes serve as well as text."""

    def __init__(self) -> None:
        self.found: dict[str, str] = {}
        self._firsts: dict[bytes, str] = {}

    def add(self, case: _Asked, outputs: Iterable[tuple[str, int, Value, Value]]) -> None:
        """Each output is its candidate, pass, value and sources."""
        if case.input is not None:
            whole = [case.input, case.context, case.reference, sorted(outputs, key=lambda one: one[:2])]
            first = self._firsts.setdefault(blake2b(to_json(whole), digest_size=16).digest(), case.id)
            if first != case.id:
                self.found[case.id] = first

    def add_reported(self, case: _Asked, outputs: Iterable[Any]) -> None:
        """With its outputs as a report lists them, where one that was judged again stands several times."""
        made = (one for one in outputs if not one.judged_again)
        self.add(case, [(one.candidate, one.pass_number, one.output, one.sources) for one in made])


def evidence_from_cases(result: EvaluationResult, cases: Iterable[CaseResult]) -> Evidence:
    """From a report. Of `result` it takes what was given, and of its figures only the corpus metrics."""
    case_ids: list[str] = []
    outputs = defaultdict[str, _Outputs](_Outputs)
    originals = Originals()
    for case in cases:
        case_ids.append(case.id)
        originals.add_reported(case, case.outputs)
        for output in case.outputs:
            outputs[output.candidate].add(scored_output(case.id, output))
    given = set(CandidateInfo.model_fields)
    known = {one.candidate for one in result.candidates}
    infos = [
        (CandidateInfo(**one.model_dump(include=given)), one.corpus_metrics) for one in result.candidates
    ]
    infos += [(CandidateInfo(candidate=name), {}) for name in outputs if name not in known]
    candidates = (
        CandidateEvidence(info, outputs.pop(info.candidate, _Outputs()).scored(), corpus)
        for info, corpus in infos
    )
    return Evidence(
        id=result.id,
        created_at=result.created_at,
        dataset_version=result.dataset_version,
        case_ids=case_ids,
        candidates=candidates,
        metrics=result.metrics,
        sameness=result.sameness,
        originals=originals.found,
        gpu_prices=result.gpu_prices,
    )


def scored_output(case_id: str, output: OutputResult) -> Scored:
    return Scored(
        case_id,
        output.pass_number,
        output.error is not None,
        output.quality,
        output.metrics,
        output.cost_usd,
        output.latency_ms,
        output.input_tokens,
        output.output_tokens,
        output.verdicts,
        output.call,
        output.facts,
        output.evidence and tuple(output.evidence),
        output.evidence_notes,
        output.n_masks,
        output.judged_again,
        output.reasoning is not None,
    )
