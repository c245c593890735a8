"""A report as someone sends it. Only its evidence is read, so its figures may be edited or absent."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

from pydantic import Field, OnErrorOmit

from core.caveats import METHODOLOGY_VERSION, Caveat
from core.errors import BadInput, Problem
from core.schema import Result, parse
from evaluations.judging.panel import Judge
from evaluations.metrics import MetricInfo, metric_names
from evaluations.readers.rows import Source
from evaluations.scoring.gpu_prices import GpuPrices
from evaluations.scoring.method import Method, build_metrics
from evaluations.scoring.results import CandidateInfo, CandidateResult, CaseResult, EvaluationResult, State
from reports.records.format import FrozenReport
from reports.saved_json import expecting, read_parts, too_new
from reports.schema import FORMAT_VERSION, Cases, StudyInfo
from reviews.stats.judges.results import JudgeResult
from reviews.stats.results import Review

_NOT_STATED = {"library": "not stated", "version": "not stated"}
_now = partial(datetime.now, UTC)


class _Study(Result):
    id: str = ""
    name: str
    dataset_version: int = 1
    n_cases: int = 0
    candidates: list[str] = Field(default_factory=list)


class _Evaluation(Result):
    id: str = ""
    methodology_version: str | None = None
    state: State = "complete"
    created_at: datetime = Field(default_factory=_now)
    dataset_version: int | None = None
    n_cases: int | None = None
    method: Method | None = None
    quality_metric: str
    metrics: list[MetricInfo] | None = None
    sameness: bool = False
    bar: float | None = None
    incumbent: str | None = None
    gpu_prices: GpuPrices | None = None
    candidates: list[CandidateInfo] = Field(default_factory=list)


class _Totals(Result):
    """A review that comes without its votes."""

    n_votes: int = 0
    votes: None = None
    given_ratings: None = None


class SentReport(Result):
    format_version: int = FORMAT_VERSION
    methodology_version: str = METHODOLOGY_VERSION
    generated_at: datetime = Field(default_factory=_now)
    study: _Study
    evaluation: _Evaluation | None = None
    reviews: list[Review | _Totals] = Field(default_factory=list)
    judges: list[OnErrorOmit[JudgeResult]] = Field(default_factory=list)
    caveats: list[OnErrorOmit[Caveat]] = Field(default_factory=list)
    cases: Cases = Field(default_factory=list)
    receipts: bool = True

    @property
    def lacks_votes(self) -> bool:
        """Whether a review has totals, but not the votes or ratings behind them."""
        return any(
            (one.n_votes and not one.votes)
            or (isinstance(one, Review) and one.n_ratings and not one.given_ratings)
            for one in self.reviews
        )

    def as_report(self) -> FrozenReport:
        """With its figures left blank, and without a decision or reviews that are only totals."""
        report = FrozenReport(
            methodology_version=self.methodology_version,
            generated_at=self.generated_at,
            study=StudyInfo(**dict(self.study)),
            evaluation=self.evaluation and _evaluation(self.evaluation, self),
            reviews=[review for review in self.reviews if isinstance(review, Review)],
            judges=self.judges,
            caveats=self.caveats,
            receipts=self.receipts,
        )
        report.cases = self.cases  # Validation would unpack them.
        return report


def read_report(source: Source) -> SentReport:
    what = "an Evenhand report, as `evenhand report STUDY --json` writes"
    with expecting(what, file=source.name):
        report = read_parts(source, CaseResult, what).whole(SentReport)
    if report.format_version > FORMAT_VERSION:
        raise BadInput(Problem(too_new(report.format_version), file=source.name))
    return report


def _evaluation(sent: _Evaluation, report: SentReport) -> EvaluationResult:
    study, cases = report.study, report.cases
    method = sent.method or _method_shown(sent, cases)
    metrics = sent.metrics
    if metrics is None:
        metrics = [one.describe().model_copy(update=_NOT_STATED) for one in build_metrics(method)]
    return EvaluationResult(
        id=sent.id,
        methodology_version=sent.methodology_version or report.methodology_version,
        state=sent.state,
        created_at=sent.created_at,
        dataset_version=study.dataset_version if sent.dataset_version is None else sent.dataset_version,
        n_cases=study.n_cases if sent.n_cases is None else sent.n_cases,
        method=method,
        quality_metric=sent.quality_metric,
        metrics=metrics,
        sameness=sent.sameness,
        gpu_prices=sent.gpu_prices,
        candidates=[_without_figures(one) for one in sent.candidates],
        ungraded=[],
    )


def _without_figures(candidate: CandidateInfo) -> CandidateResult:
    return CandidateResult(
        **dict(candidate),
        quality=None,
        metrics={},
        metric_counts={},
        corpus_metrics={},
        n_scored=0,
        n_errors=0,
        n_missing=0,
    )


def _method_shown(sent: _Evaluation, cases: Sequence[CaseResult]) -> Method:
    """For a report that states no method: the metrics and judges that its scores name, with defaults."""
    scored = {name for case in cases for output in case.outputs for name in output.metrics}
    method = {
        "metrics": [name for name in metric_names() if name in scored],
        "quality_metric": sent.quality_metric,
        "judges": list(_judges_named(cases)),
        "quality_bar": sent.bar,
        "incumbent": sent.incumbent,
    }
    return parse(Method, method)


def _judges_named(cases: Sequence[CaseResult]) -> Iterator[Judge]:
    verdicts = (verdict for case in cases for output in case.outputs for verdict in output.verdicts)
    for name in dict.fromkeys(verdict.judge for verdict in verdicts):
        with suppress(BadInput):  # Such as the old score that rejudging kept, which is no model.
            yield parse(Judge, name)
