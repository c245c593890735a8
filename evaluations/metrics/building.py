"""A metric with its options settled, ready to score outputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple, get_type_hints

from core.answers import final_answer
from core.errors import BadInput
from core.media import media_in
from core.schema import Result, check_value, parse
from core.values import Value
from evaluations.metrics.registry import DEFINITIONS, Counted, Counts, Definition, metric_names
from evaluations.metrics.spec import MetricSpec
from evaluations.metrics.text import comparable


class MetricInfo(Result):
    """What it takes to work a metric's figures out again."""

    name: str
    """The key in the report's figures: the metric's label if it has one."""
    metric: str
    options: dict[str, Value]
    library: str
    version: str
    lower_is_better: bool = False


class Scores(NamedTuple):
    values: list[float | None]
    corpus: float | None
    totals: list[Any]
    """What `corpus` was pooled from, so that scores taken in parts can be pooled again."""


@dataclass(frozen=True)
class Metric:
    name: str
    definition: Definition
    options: dict[str, Any]

    @property
    def needs_reference(self) -> bool:
        option = self.definition.reference_option
        return self.definition.needs_reference and (option is None or self.options[option] is None)

    @property
    def lower_is_better(self) -> bool:
        return self.definition.lower_is_better

    def describe(self) -> MetricInfo:
        return MetricInfo(
            name=self.name,
            metric=self.definition.function.__name__,
            options=self.options,
            library=self.definition.library,
            version=_version(self.definition.library),
            lower_is_better=self.lower_is_better,
        )

    def quality(self, value: float) -> float:
        """The score on the scale that ranks candidates: from 0 to 1, higher is better."""
        return max(0.0, 1.0 - value) if self.lower_is_better else value

    def score(self, outputs: Sequence[Value], references: Sequence[Value]) -> Scores:
        """Score each output against the reference in the same place. A blank reference is no reference."""
        function = partial(self.definition.function, **self.options)
        needs_reference, takes_values = self.needs_reference, self.definition.takes_values
        values: list[float | None] = []
        counts: list[Counts] = []
        for output, reference in zip(map(final_answer, outputs), references, strict=True):
            if needs_reference and (reference is None or (type(reference) is str and not reference.strip())):
                score = None
            elif (type(output) is not str and media_in(output)) or (
                type(reference) is not str and media_in(reference)
            ):
                score = None  # Comparing two images' names would pass for a score.
            elif takes_values:
                score = function(output, reference)
            else:
                score = function(comparable(output), comparable(reference))
            if isinstance(score, Counted):
                counts.append(score.counts)
                score = score.value
            values.append(None if score is None else float(score))
        totals = _add_up(counts)
        return Scores(values, self.pool([totals]), totals)

    def pool(self, parts: Sequence[Counts]) -> float | None:
        """The corpus figure, from the `totals` of each part."""
        totals = _add_up([part for part in parts if part])
        return self.definition.pool(totals) if self.definition.pool and totals else None


def _add_up(counts: Sequence[Counts]) -> list[Any]:
    return [sum(column) for column in zip(*counts, strict=True)]


def build_metric(spec: str | MetricSpec) -> Metric:
    """Raises `BadInput` for an unknown metric, an unknown option or a value that the option cannot take."""
    spec = parse(MetricSpec, spec)
    name = spec.name.lower()
    if name not in DEFINITIONS:
        raise BadInput(f"There is no metric {spec.name!r}. The metrics are {', '.join(metric_names())}.")
    definition = DEFINITIONS[name]
    options = {option: _checked(name, option, value) for option, value in spec.options.items()}
    return Metric(spec.label or name, definition, definition.defaults | options)


def _checked(name: str, option: str, value: Value) -> Any:
    definition = DEFINITIONS[name]
    if option not in definition.defaults:
        known = ", ".join(definition.defaults) or "none"
        raise BadInput(f"The metric {name} has no option {option!r}. Its options: {known}.")
    annotation = get_type_hints(definition.function, include_extras=True)[option]
    return check_value(annotation, value, field=f"{name} option {option}")


@cache
def _version(library: str) -> str:
    from importlib.metadata import version

    return version(library)
