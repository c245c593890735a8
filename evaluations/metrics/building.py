"""A metric with its options settled, ready to score outputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, get_type_hints

from core.answers import is_plain
from core.errors import BadInput
from core.media import media_in
from core.release import installed_version
from core.schema import Result, check_value, parse
from core.values import Value
from evaluations.metrics import given
from evaluations.metrics.references import accepted, is_one_text, said
from evaluations.metrics.registry import DEFINITIONS, Counted, Counts, Definition, Function, metric_names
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


Texts = Sequence[tuple[str, str] | None]


def plain_texts(outputs: Sequence[Value], references: Sequence[Value]) -> Texts:
    """Each output and its reference as metrics compare them, or `None` unless both are just text."""
    texts: list[tuple[str, str] | None] = []
    last = expected = None
    for output, reference in zip(outputs, references, strict=True):
        if reference is not last:
            last, expected = reference, comparable(reference) if is_one_text(reference) else None
        texts.append((comparable(output), expected) if expected is not None and is_plain(output) else None)
    return texts


@dataclass(frozen=True)
class Metric:
    name: str
    definition: Definition
    options: dict[str, Any]
    given: str | None = None
    """Where Evenhand does not work the score out: `scorer`, `facts.NAME` or `imported.NAME`."""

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
            metric=self.given or self.definition.function.__name__,
            options=self.options,
            library=self.definition.library,
            version=installed_version(self.definition.library),
            lower_is_better=self.lower_is_better,
        )

    def quality(self, value: float) -> float:
        """The score on the scale that ranks candidates: from 0 to 1, higher is better."""
        return max(0.0, 1.0 - value) if self.lower_is_better else value

    def score(self, outputs: Sequence[Value], references: Sequence[Value], texts: Texts = ()) -> Scores:
        """Score each output against the reference in the same place. A blank reference is no reference.

        Several metrics can share their `plain_texts`.
        """
        texts = texts or plain_texts(outputs, references)
        definition, needs_reference = self.definition, self.needs_reference
        function = definition.function
        if self.options != definition.defaults:
            function = partial(function, **self.options)
        takes_values = definition.takes_values
        takes_text = not (takes_values or definition.takes_references)
        values: list[float | None] = []
        counts: list[Counts] = []
        for output, reference, text in zip(outputs, references, texts, strict=True):
            if needs_reference and (reference is None or (type(reference) is str and not reference.strip())):
                score = None
            elif takes_text and text:
                score = function(text[0], text[1])
            elif takes_values and text:
                score = function(output, reference)
            else:
                score = self._score_one(function, output, reference)
            if isinstance(score, Counted):
                counts.append(score.counts)
                score = score.value
            values.append(None if score is None else float(score))
        totals = _add_up(counts)
        return Scores(values, self.pool([totals]), totals)

    def _score_one(self, function: Function, output: Value, reference: Value) -> float | Counted | None:
        definition = self.definition
        if definition.takes_conversations:
            return function(output, reference)
        output, reference = said(output), said(reference)
        if any(type(one) is not str and media_in(one) for one in (output, reference)):
            return None  # Comparing two images' names would pass for a score.
        # As a pattern, the text `["a"]` is a class of characters.
        is_one = not self.needs_reference or (definition.reference_option and isinstance(reference, str))
        answers = [reference] if is_one else accepted(reference, output)
        if definition.takes_references:
            return function(comparable(output), [*map(comparable, answers)])
        scores = [score for one in answers if (score := self._against(function, output, one)) is not None]
        best = min if self.lower_is_better else max
        return best(scores, key=lambda one: one.value if isinstance(one, Counted) else one, default=None)

    def _against(self, function: Function, output: Value, reference: Value) -> float | Counted | None:
        if self.definition.takes_values:
            return function(output, reference)
        given, expected = comparable(output), comparable(reference)
        if self.needs_reference and not expected.strip() and not self.definition.pool:
            return not given.strip()  # The right answer is to say nothing.
        return function(given, expected)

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
    if name in DEFINITIONS:
        definition, source = DEFINITIONS[name], None
    elif name == given.SCORER:
        definition, source = _given(given.scorer), name
    elif given.is_carried(spec.name):
        definition, source, name = _given(given.carried), spec.name, spec.name
    else:
        known = ", ".join([*metric_names(), "facts.NAME", "imported.NAME"])
        raise BadInput(f"There is no metric {spec.name!r}. The metrics are {known}.")
    options = {option: _checked(definition, name, option, value) for option, value in spec.options.items()}
    return Metric(spec.label or name, definition, definition.defaults | options, source)


def _given(function: Function) -> Definition:
    return Definition(function, needs_reference=False)


def _checked(definition: Definition, name: str, option: str, value: Value) -> Any:
    if option not in definition.defaults:
        known = ", ".join(definition.defaults) or "none"
        raise BadInput(f"The metric {name} has no option {option!r}. Its options: {known}.")
    annotation = get_type_hints(definition.function, include_extras=True)[option]
    return check_value(annotation, value, field=f"{name} option {option}")
