"""An evaluation's figures and per-case evidence, as the report carries them."""

from datetime import date, datetime
from typing import Literal

from pydantic import Field

from core.schema import Result
from core.values import Value
from evaluations.judging import Consensus, EvidenceNote
from evaluations.judging import Verdict as Verdict
from evaluations.metrics import MetricInfo
from evaluations.scoring.bounds import Bounds, Outcome
from evaluations.scoring.facts import Side
from evaluations.scoring.gpu_prices import GpuPrices
from evaluations.scoring.method import Method

State = Literal["queued", "running", "complete", "partial", "failed", "cancelled"]


class CallDetails(Result):
    """What is known of an output only when Evenhand made the call."""

    served_model: str | None = None
    settings: dict[str, Value] = Field(default_factory=dict)
    cache_read_tokens: int | None = None
    cache_write_tokens: int | None = None
    list_cost_usd: float | None = None
    retries: int = 0
    revision: str | None = None
    truncated: bool = False
    placeholder: bool = False


class OutputResult(Result):
    candidate: str
    pass_number: int = Field(1, alias="pass")
    output: Value = None
    sources: Value = None
    error: str | None = None
    reasoning: str | None = None
    """What the model thought before it answered. No metric, judge or reviewer gets it."""
    quality: float | None = None
    metrics: dict[str, float | None] = Field(default_factory=dict)
    imported_scores: dict[str, float] | None = None
    """Another tool's scores, named as in `promptfoo/score`. `imported.NAME` makes one a metric."""
    verdicts: list[Verdict] = Field(default_factory=list)
    consensus: Consensus | None = None
    cost_usd: float | None = None
    latency_ms: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    call: CallDetails | None = None
    facts: dict[str, float] | None = None
    evidence: dict[str, str] | None = None
    evidence_notes: list[EvidenceNote] | None = None
    n_masks: int = 0
    """Names that were hidden from the judges."""
    judged_again: bool = False
    """This pass is a fresh verdict on an earlier pass's output, which was made and paid for once."""


class CaseResult(Result):
    id: str
    input: Value = None
    context: Value = None
    reference: Value = None
    tags: list[str] = Field(default_factory=list)
    outputs: list[OutputResult] = Field(default_factory=list)


class CandidateInfo(Result):
    """What a candidate is, as opposed to how it did."""

    candidate: str
    kind: Literal["observed", "launched"] = "observed"
    provider: str | None = None
    model: str | None = None
    recipe: dict[str, Value] | None = None
    strategy: str | None = None
    iterations: int | None = None
    role: str | None = None
    source_url: str | None = None


class GateResult(Result):
    metric: str
    min: float | None
    max: float | None
    bounds: Bounds
    result: Outcome
    reason: str


class JudgeSummary(Result):
    """One judge's verdicts on one candidate."""

    judge: str
    mean: float | None
    n: int
    """Usable verdicts, over all passes."""
    bounds: Bounds
    dropped: dict[str, int]
    """How many verdicts were dropped, by cause."""
    n_incomplete: int = 0
    """Usable pairwise verdicts that lack some of their comparisons."""
    n_reused: int = 0
    """Verdicts that an earlier evaluation paid for."""
    order_flips: int = 0
    shared_lab: str | None = None
    """The lab that made both this judge and the candidate."""
    substitutes: list[str] = Field(default_factory=list)
    """Other models that the provider served in this judge's place."""


class FactSummary(Result):
    name: str
    label: str
    side: Side
    total: float
    mean: float
    n: int
    """The outputs that reported it."""


class TokenTotals(Result):
    input: int | None = None
    """With the cache's tokens."""
    output: int | None = None
    cache_read: int | None = None
    cache_write: int | None = None
    n_counted: int = 0
    """The outputs that have a count."""


class SelfHosted(Result):
    """A month's volume on one cloud's GPUs, if they worked at the assumed rates."""

    cloud: str
    gpu: str
    prices_as_of: date
    usd_per_hour: float
    input_tokens_per_second: float
    output_tokens_per_second: float
    gpu_hours: float
    usd_per_month: float


class Savings(Result):
    """The incumbent's cost less this candidate's. Negative when this one costs more."""

    usd_per_case: float
    share: float | None
    """Of the incumbent's cost. `null` when that is nothing."""
    projected_usd_per_month: float | None


class CandidateResult(CandidateInfo):
    quality: float | None
    quality_interval: tuple[float, float] | None = None
    quality_bounds: Bounds = Bounds(low=0, high=1)
    """Over every case and pass, scored or not. Bars and gates use these."""
    metrics: dict[str, float | None]
    metric_counts: dict[str, int]
    """How many cases each metric's mean covers."""
    corpus_metrics: dict[str, float | None]
    n_scored: int
    n_errors: int
    n_missing: int
    """Cases for which the candidate has no output at all."""
    n_outputs: int = 0
    n_passes: int = 1
    n_made_passes: int = 1
    """The passes that have outputs of their own. In the others, outputs were only judged again."""
    n_unscored: int = 0
    """Answers that the quality metric could not score."""
    n_unjudged: int = 0
    """Answers with verdicts, none of them usable."""
    n_truncated: int = 0
    n_with_reasoning: int = 0
    n_placeholders: int = 0
    """Outputs and verdicts from the demo provider."""
    cost_usd: float | None = None
    """Actual: the total over the `n_priced` outputs that have a cost."""
    n_priced: int = 0
    cost_complete: bool = False
    """Whether every answer has a cost. If not, `cost_usd` is too low, and nothing is derived from it."""
    cost_per_case_usd: float | None = None
    projected_api_usd_per_month: float | None = None
    self_hosted: list[SelfHosted] = Field(default_factory=list)
    savings: Savings | None = None
    tokens: TokenTotals = Field(default_factory=TokenTotals)
    latency_ms: float | None = None
    """The median."""
    latency_p95_ms: float | None = None
    call_retries: int | None = None
    quality_stdev: float | None = None
    stability: float | None = None
    unstable_items: int | None = None
    stability_scored_n: int | None = None
    served_models: list[str] = Field(default_factory=list)
    substitutes: list[str] = Field(default_factory=list)
    """The served models that are neither the one named nor a dated snapshot of it."""
    judges: list[JudgeSummary] = Field(default_factory=list)
    n_disagreements: int = 0
    """Cases on which the judges are more than a point apart."""
    review_required: list[str] = Field(default_factory=list)
    """Cases on which the judges disagree, or no more than half of them gave a usable verdict."""
    facts: list[FactSummary] = Field(default_factory=list)
    evidence: dict[str, int] = Field(default_factory=dict)
    """How many outputs carry each named text."""
    evidence_problems: dict[str, dict[str, int]] = Field(default_factory=dict)
    """For each text that judges were to see: how often it was `missing`, `other_revision` or `cut`."""
    n_masks: int = 0
    bar: GateResult | None = None
    gates: list[GateResult] = Field(default_factory=list)
    result: Outcome | None = None
    """Of the bar and the gates together. `null` when there are none."""


class Difference(Result):
    """`a`'s quality less `b`'s, case by case, on the cases that both have scores for."""

    a: str
    b: str
    n_cases: int
    difference: float | None
    interval: tuple[float, float] | None
    """95%, for this pair alone."""
    ahead: str | None
    """The better of the two, if the interval leaves out zero."""


class JudgeFlip(Result):
    """What one judge alone would pick: the winner or, with no bar, the highest quality."""

    judge: str
    pick: str | None


class EvaluationResult(Result):
    id: str
    methodology_version: str = "1"
    """The one that made its scores. The first did not state itself."""
    state: State
    message: str | None = None
    """What is missing, when the state is `partial`."""
    created_at: datetime
    dataset_version: int
    n_cases: int
    n_shared_cases: int = 0
    """The cases that every candidate has a score for."""
    same_cases: bool = True
    """Whether all the candidates' means cover the same cases."""
    method: Method = Field(default_factory=Method)
    quality_metric: str
    metrics: list[MetricInfo]
    sameness: bool = False
    """The incumbent's outputs stood in for references, so scores measure likeness to it."""
    bar: float | None = None
    incumbent: str | None = None
    winner: str | None = None
    winner_reason: str = ""
    """Why it won, or why there is none."""
    judge_cost_usd: float | None = None
    """Never part of a candidate's cost."""
    judge_cost_complete: bool = False
    n_reused_verdicts: int = 0
    """Those that an earlier evaluation paid for. `judge_cost_usd` leaves them out."""
    judge_flips: list[JudgeFlip] = Field(default_factory=list)
    gpu_prices: GpuPrices | None = None
    candidates: list[CandidateResult]
    """Best quality first; those with none come last."""
    differences: list[Difference] = Field(default_factory=list)
    ungraded: list[str]
    """The cases on which no output has a score."""
    review_required: list[str] = Field(default_factory=list)
    """The cases that the panel marked so, for any candidate."""
