"""A study's quality over time, laid out for a chart and its table."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from evaluations.models import Evaluation
from evaluations.scoring.results import EvaluationResult
from evaluations.selectors import evaluation_result
from workspace.explorer.scope import scale_of

# Each has a shape of its own, so that no line is told by colour alone.
MARKERS = (
    "M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
    "M-4-4h8v8h-8z",
    "M0-5.5L5.5 4.5h-11z",
    "M0-6L6 0L0 6L-6 0z",
    "M0 5.5L5.5-4.5h-11z",
    "M-2-5h4v3h3v4h-3v3h-4v-3h-3v-4h3z",
)


class Point(NamedTuple):
    """`x` and `y` are percentages of the plot, so that it fits any width and its text keeps its size."""

    x: str
    y: str
    quality: float
    result: EvaluationResult


class Series(NamedTuple):
    candidate: str
    marker: str
    points: list[Point]

    @property
    def segments(self) -> list[tuple[Point, Point]]:
        return list(pairwise(self.points))


class Chart(NamedTuple):
    results: list[EvaluationResult]
    """Oldest first."""
    candidates: list[str]
    series: list[Series]
    ticks: list[tuple[str, str]]

    @property
    def latest(self) -> EvaluationResult:
        return self.results[-1]

    @property
    def table(self) -> list[tuple[EvaluationResult, list[float | None]]]:
        return [(one, list(map(_qualities(one).get, self.candidates))) for one in reversed(self.results)]


def charts(newest_first: Sequence[Evaluation]) -> list[Chart]:
    """One for each way of scoring: a line from one metric's score to another's would mean nothing."""
    by_scale = defaultdict(list)
    for evaluation in newest_first:
        by_scale[scale_of(evaluation)].append(evaluation_result(evaluation))
    return [_chart(results[::-1]) for results in by_scale.values()]


def _chart(results: list[EvaluationResult]) -> Chart:
    qualities = list(map(_qualities, results))
    names = list(dict.fromkeys(one.candidate for result in results[::-1] for one in result.candidates))
    drawn = [scores[name] for scores in qualities for name in names[: len(MARKERS)] if name in scores]
    # The axis runs between whole tenths, just around the lines.
    low = min(9, math.floor(min(drawn, default=0) * 10))
    high = max(low + 1, math.ceil(max(drawn, default=1) * 10))

    def y(tenths: float) -> str:
        return f"{100 * (high - tenths) / (high - low):.2f}%"

    def points(name: str) -> list[Point]:
        return [
            Point(f"{100 * (place + 0.5) / len(results):.2f}%", y(scores[name] * 10), scores[name], result)
            for place, (result, scores) in enumerate(zip(results, qualities, strict=True))
            if name in scores
        ]

    series = [Series(name, marker, points(name)) for name, marker in zip(names, MARKERS, strict=False)]
    return Chart(results, names, series, [(y(tick), f"{tick / 10:.1f}") for tick in range(low, high + 1)])


def _qualities(result: EvaluationResult) -> dict[str, float]:
    return {one.candidate: one.quality for one in result.candidates if one.quality is not None}
