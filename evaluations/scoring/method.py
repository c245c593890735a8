"""How an evaluation scores: all that is sealed with it."""

from collections.abc import Mapping
from typing import Self

from pydantic import Field, model_validator

from core import limits
from core.errors import BadInput
from core.schema import Input, Name, Options, parse
from evaluations.judging import Panel
from evaluations.metrics import Metric, MetricSpec, build_metric

DEFAULT_METRIC = "token_f1"
JUDGE = "judge"


class Gate(Input):
    """A limit that the winner must keep to. Both ends are inclusive."""

    metric: Name
    """`quality`, one of the method's metrics, `stability`, `cost_usd`, `cost_per_case_usd`, `latency_ms`,
    `latency_p95_ms`, `error_rate`, or an execution fact."""
    min: float | None = None
    max: float | None = None

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("needs a min or a max")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("has a min above its max, so nothing could pass")
        return self


class Scorers(Panel, Options):
    """What gives an output its scores."""

    metrics: list[MetricSpec] = Field(default_factory=list, max_length=50)
    """Names, or names with options. With none, `judge` if there are judges, else `token_f1`."""
    quality_metric: str | None = None
    """The metric that ranks the candidates. The default is the first."""


class Method(Scorers):
    repeat_n: int = Field(1, ge=1, le=limits.PASSES)
    """How many passes to make. Each is a fresh call."""
    quality_bar: float | None = Field(None, ge=0, le=1)
    """The quality that the winner must reach. Without one there is no winner."""
    gates: list[Gate] = Field(default_factory=list, max_length=50)
    incumbent: Name | None = None
    """The candidate in use today. Savings are against it."""
    volume_per_month: int | None = Field(None, ge=0, le=10**15)
    """Cases a month, for the projected and the self-hosted cost."""
    max_spend_usd: float | None = Field(None, ge=0)
    """No call starts that could take the run past this cost."""


def metric_order(method: Scorers) -> list[str]:
    """The names of the method's metrics, `judge` among them, the quality metric first."""
    return list(_named_metrics(method))


def build_metrics(method: Scorers) -> list[Metric]:
    """The metrics that need no judge. If the quality metric is one of them, it is the first."""
    return [metric for metric in _named_metrics(method).values() if metric]


def uses_judges(method: Scorers) -> bool:
    return JUDGE in _named_metrics(method)


def repeats(method: Method, passes: Mapping[str, int]) -> dict[str, int]:
    """A candidate with one output to a case has it judged afresh in every pass."""
    judged = metric_order(method)[0] == JUDGE
    return {name: method.repeat_n for name, last in passes.items() if judged and last == 1}


def _named_metrics(method: Scorers) -> dict[str, Metric | None]:
    metrics: dict[str, Metric | None] = {}
    for name, metric in map(_build, method.metrics):
        if metrics.setdefault(name, metric) != metric:
            raise BadInput(f"{name} is given twice. Tell them apart with label=NAME.", field="metrics")
    if method.judges:
        metrics.setdefault(JUDGE, None)
    first = method.quality_metric or next(iter(metrics), DEFAULT_METRIC)
    name, metric = (first, metrics[first]) if first in metrics else _build(first)
    return {name: metrics.pop(name, metric), **metrics}


def _build(written: MetricSpec | str) -> tuple[str, Metric | None]:
    spec = parse(MetricSpec, written)
    if spec.name.lower() != JUDGE:
        metric = build_metric(spec)
        if metric.name == JUDGE:
            raise BadInput("the label judge is kept for the panel's score", field="metrics")
        return metric.name, metric
    if spec.options or spec.label:
        raise BadInput("judge takes no options: the judges and their rubric are fields", field="metrics")
    return JUDGE, None
