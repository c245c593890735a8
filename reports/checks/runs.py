"""A run: the part of a report that checks read. They work from its cases' scores, not from its totals."""

import io
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pydantic import ConfigDict, Field, PrivateAttr, model_validator

from core import limits
from core.caveats import Caveat
from core.errors import BadInput, Problem
from core.figures import listed
from core.schema import Result
from core.values import Value
from evaluations.readers.rows import Source
from evaluations.scoring.bounds import Bounds, mean_bounds
from evaluations.scoring.evidence import Originals, Scored
from evaluations.scoring.sample import Sample, known
from reports.checks.people import People, people_on
from reports.checks.policy import PEOPLE_RULES, USAGE_RULES, Policy
from reports.report_parts import Misfit, ReportParts
from reports.saved_json import first_fault, read_parts, too_new
from reports.schema import FORMAT_VERSION
from reviews.stats.results import Review

_WHAT = "an Evenhand report"
_MAKE_ONE = "`evenhand eval FILE --report-json PATH` writes one"
# Packed cases are parsed again at each reading, which is worth it only for a long report.
_UNPACKED_BYTES = 8 * limits.MIB

# Each case's input and reference, by its id.
CaseTexts = dict[str, tuple[Value, Value]]

UNSCORED = "nothing"
"""The quality metric of a report that has no evaluation."""


class _Part(Result):
    model_config = ConfigDict(allow_inf_nan=False, from_attributes=True)


class _Verdict(_Part):
    judge: str


class RunOutput(_Part):
    candidate: str
    pass_number: int = Field(1, alias="pass")
    output: Value = None
    sources: Value = None
    error: str | None = None
    # Some libraries overshoot a perfect score in the last digit.
    quality: float | None = Field(None, ge=0, le=1 + 1e-9)
    cost_usd: float | None = Field(None, ge=0)
    latency_ms: float | None = Field(None, ge=0)
    verdicts: tuple[_Verdict, ...] = ()
    judged_again: bool = False
    n_masks: int = 0


class RunCase(_Part):
    id: str
    input: Value = None
    context: Value = None
    reference: Value = None
    tags: tuple[str, ...] = ()
    outputs: list[RunOutput]


class _Candidate(_Part):
    candidate: str
    model: str | None = None
    n_passes: int = Field(1, ge=1, le=limits.PASSES)
    n_made_passes: int = Field(1, ge=1, le=limits.PASSES)


class Fitness(_Part):
    """How near a scorer comes to the people, as the report has it."""

    model_config = ConfigDict(frozen=True)

    judge: str
    kind: str = "judge"
    source: str = "evaluation"
    near_enough: str | None = None
    why: str = ""


class RunEvaluation(_Part):
    methodology_version: str | None = None
    """Its own, where a later version of Evenhand reported on it."""
    n_cases: int = 0
    quality_metric: str
    metrics: list[dict[str, Value]] = Field(default_factory=list)
    method: dict[str, Value] = Field(default_factory=dict)
    sameness: bool = False
    incumbent: str | None = None
    candidates: list[_Candidate] = Field(min_length=1)

    @property
    def names(self) -> list[str]:
        return [one.candidate for one in self.candidates]

    @property
    def quality_settings(self) -> tuple[str, Value]:
        """The quality metric's own name, and the options that are stated for it."""
        stated = next((one for one in self.metrics if one.get("name") == self.quality_metric), {})
        return str(stated.get("metric", self.quality_metric)), stated.get("options") or {}

    def choose(self, name: str | None, option: str) -> _Candidate:
        """The named candidate or, with no name, the only one. `option` is how the user gives a name."""
        if name is None and len(self.candidates) > 1:
            raise BadInput(f"There are several candidates ({listed(self.names)}). Choose with {option}.")
        stated = next((one for one in self.candidates if name in (None, one.candidate)), None)
        if stated is None:
            raise BadInput(f"there is no candidate {name!r}, only {listed(self.names)}", field=option)
        return stated

    def sample(self, stated: _Candidate, outputs: Sequence[Scored], n_cases: int) -> Sample:
        """The stated counts hold even if rows are gone, so that cutting a case or a pass out never helps."""
        return Sample(
            outputs,
            n_cases=max(n_cases, self.n_cases),
            least_passes=stated.n_passes,
            least_made_passes=stated.n_made_passes,
        )


class _Versioned(_Part):
    format_version: int = FORMAT_VERSION


class Run(_Versioned, People):
    methodology_version: str
    evaluation: RunEvaluation
    cases: list[RunCase] = Field(min_length=1)
    caveats: list[Caveat] = Field(default_factory=list)
    judges: list[Fitness] = Field(default_factory=list)
    _answers: Sequence[Review] = PrivateAttr(())
    """The reviews whole, for a rule on people's answers by tag, or on ratings to be pooled."""

    @property
    def candidates(self) -> list[str]:
        return self.evaluation.names


class _UnscoredRun(Run):
    """A report without an evaluation, which rules on votes, ratings, cost and latency can do without."""

    cases: list[RunCase] = Field(default_factory=list)

    @model_validator(mode="before")
    @classmethod
    def _with_candidates(cls, report: Any) -> Any:
        candidates = [{"candidate": name} for name in _Named.model_validate(report).study.candidates]
        return report | {"evaluation": {"quality_metric": UNSCORED, "candidates": candidates}}


class _Named(_Part):
    class Study(_Part):
        candidates: list[str]

    study: Study


class _Answers(_Part):
    reviews: list[Review] = Field(default_factory=list)


class Entrant(NamedTuple):
    """One candidate of a run."""

    name: str
    sample: Sample
    cases: CaseTexts
    evaluation: RunEvaluation
    judges: set[str]
    caveats: list[Caveat]
    methodology_version: str
    """Of its scores."""
    read_cases: Callable[[], Iterable[RunCase]]
    """With their outputs' text, which few checks need."""
    fitness: Sequence[Fitness] = ()
    read_tags: Callable[[], Mapping[str, Sequence[str]]] = dict
    """By case."""
    read_people: Callable[[Collection[str] | None], People] = lambda _: People()
    """On some cases, or on all."""
    read_originals: Callable[[], Mapping[str, str]] = dict
    """For each case that is a copy of an earlier one, that one."""

    def on_cases(self, case_ids: Collection[str]) -> "Entrant":
        whole, cases = self.sample, {id: text for id, text in self.cases.items() if id in case_ids}
        sample = Sample(
            [one for one in whole.outputs if one.case_id in case_ids],
            n_cases=len(cases),
            least_passes=whole.n_passes,
            least_made_passes=whole.n_made_passes,
        )
        return self._replace(sample=sample, cases=cases, read_people=lambda _: self.read_people(case_ids))

    def tagged(self, tag: str) -> set[str]:
        return {case for case, tags in self.read_tags().items() if tag in tags}

    def bounds_over(self, case_ids: Iterable[str]) -> Bounds:
        cases = [self.sample.scores_by_case.get(case_id, ()) for case_id in case_ids]
        return mean_bounds(
            known(score for case in cases for score in case), len(cases) * self.sample.n_passes
        )


def entrant(run: Run, name: str | None, *, option: str = "candidate") -> Entrant:
    stated = run.evaluation.choose(name, option)
    outputs: list[Scored] = []
    texts, tags, judges = CaseTexts(), {}, set[str]()
    for case in run.cases:  # Once, since a long file's cases are packed.
        texts[case.id], tags[case.id] = (case.input, case.reference), case.tags
        outputs += (_scored(case.id, one) for one in case.outputs if one.candidate == stated.candidate)
        judges.update(verdict.judge for one in case.outputs for verdict in one.verdicts)
    return Entrant(
        name=stated.candidate,
        sample=run.evaluation.sample(stated, outputs, len(run.cases)),
        cases=texts,
        evaluation=run.evaluation,
        judges=judges,
        caveats=run.caveats,
        methodology_version=run.evaluation.methodology_version or run.methodology_version,
        read_cases=lambda: run.cases,
        fitness=run.judges,
        read_tags=lambda: tags,
        read_people=lambda case_ids: run if case_ids is None else people_on(run._answers, case_ids),
        read_originals=lambda: _originals(run.cases),
    )


def _originals(cases: Iterable[RunCase]) -> dict[str, str]:
    originals = Originals()
    for case in cases:
        originals.add_reported(case, case.outputs)
    return originals.found


def _scored(case_id: str, one: RunOutput) -> Scored:
    failed = one.error is not None
    quality = None if failed else one.quality
    return Scored(
        case_id,
        one.pass_number,
        failed,
        quality,
        {},
        one.cost_usd,
        one.latency_ms,
        judged_again=one.judged_again,
    )


def read_run(source: Source, policy: Policy | None = None) -> Run:
    """`policy` is the one that it will be checked against, if it is not only a reference."""
    by_tag = (policy.by_tag or {}) if policy else {}
    needs_answers = any(one.has_any(PEOPLE_RULES) for one in by_tag.values())
    asks_rating = bool(policy and policy.min_rating)
    is_long = source.stream.seek(0, io.SEEK_END) > _UNPACKED_BYTES
    parts = read_parts(source, RunCase, _WHAT, answers=needs_answers or asks_rating, pack=is_long)
    try:
        run = _parse(parts, policy)
        if needs_answers or (asks_rating and run.needs_single_ratings()):
            run._answers = parts.whole(_Answers).reviews
    except Misfit as misfit:
        raise BadInput(Problem(_newer_format(parts) or _fault(misfit), file=source.name)) from None
    if run.format_version > FORMAT_VERSION:
        raise BadInput(Problem(too_new(run.format_version), file=source.name))
    if repeat := next(_repeats(run.cases), None):
        raise BadInput(Problem(_not_a_report(repeat), file=source.name))
    return run


def _parse(parts: ReportParts, policy: Policy | None) -> Run:
    try:
        return parts.whole(Run)
    except Misfit as misfit:
        if not (policy and policy.asks_for(PEOPLE_RULES + USAGE_RULES) and _lacks_evaluation(misfit)):
            raise
        return parts.whole(_UnscoredRun)


def _repeats(cases: Iterable[RunCase]) -> Iterator[str]:
    seen = set()
    for case in cases:
        if case.id in seen:
            yield f"it has the case {case.id!r} twice"
        if len({(output.candidate, output.pass_number) for output in case.outputs}) < len(case.outputs):
            yield f"the case {case.id!r} has one candidate's pass twice"
        seen.add(case.id)


def _lacks_evaluation(misfit: Misfit) -> bool:
    return any(one["loc"] == ("evaluation",) and one["input"] is None for one in misfit.faults)


def _newer_format(parts: ReportParts) -> str | None:
    try:
        version = parts.head(_Versioned).format_version
    except Misfit:
        return None
    return too_new(version) if version > FORMAT_VERSION else None


def _fault(misfit: Misfit) -> str:
    fault = misfit.faults[0]
    if _lacks_evaluation(misfit):
        return "has no evaluation to check. Run `evenhand eval` with a metric or a judge."
    if fault["loc"] == ("cases",) and fault["type"] in ("too_short", "missing"):
        return f"has no cases, and a check needs their scores. {_MAKE_ONE} that has them."
    return _not_a_report(first_fault(misfit.faults))


def _not_a_report(why: str) -> str:
    return f"is not {_WHAT} ({why}). {_MAKE_ONE}."
