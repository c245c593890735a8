"""Interval charts. Positions are percentages of the plot's width, so text keeps its size on any screen."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from core.figures import Interval, count, percent, score, signed
from evaluations.scoring.method import JUDGE
from evaluations.scoring.results import EvaluationResult
from reports.figures.matchups import groups, matchups
from reports.schema import Report
from reports.sections.blocks import Cell, figure
from reviews.stats.results import Rank, Review

ROWS_DRAWN = 20
GROUPS_DRAWN = 4


class Point(NamedTuple):
    label: str
    value: float
    interval: Interval | None


class Mark(NamedTuple):
    label: str
    cell: Cell
    x: str
    ends: tuple[str, str] | None


class Tick(NamedTuple):
    x: str
    label: str
    is_reference: bool


class Chart(NamedTuple):
    source: str
    title: str
    caption: str
    ticks: list[Tick]
    marks: list[Mark]


def study_charts(report: Report) -> list[Chart]:
    charts = list(review_charts(report.lead_review)) if report.lead_review else []
    if report.evaluation and any(one.quality is not None for one in report.evaluation.candidates):
        charts.insert(0, _quality_chart(report.evaluation, stale=report.evaluation_is_stale))
    return charts


def review_charts(review: Review) -> Iterator[Chart]:
    linked, against = groups(review), matchups(review)
    source = "Human review, interim" if review.interim else "Human review"
    source += "" if review.sampled else ", chosen cases only"
    if len(review.ranking) > 2:
        for number, group in enumerate(linked[:GROUPS_DRAWN], 1):
            yield _strength_chart(
                source, f"Ranking in group {number}" if len(linked) > 1 else "Ranking", group
            )
    if len(linked) != 1:
        return
    top = review.leader or linked[0][0].candidate
    if len(review.ranking) == 2:
        title, rows = "Win rate", [(name, one) for name in against for one in against[name].values()]
    else:
        title, rows = f"Win rate of {top}", [(f"vs {rival}", one) for rival, one in against[top].items()]
    points = [Point(label, one.win_rate, one.interval) for label, one in rows if one.win_rate is not None]
    caption = "A line that crosses 50% is too close to call."
    yield _chart(
        source, title, caption, points, percent, {0: "0%", 0.25: "", 0.5: "50%", 0.75: "", 1: "100%"}, 0.5
    )


def _quality_chart(evaluation: EvaluationResult, *, stale: bool) -> Chart:
    points = [
        Point(one.candidate, one.quality, one.quality_interval)
        for one in evaluation.candidates
        if one.quality is not None
    ]
    source = "Judge panel" if evaluation.quality_metric == JUDGE else "Metrics"
    source += ", on older data" if stale else ""
    title, caption = (
        "Quality" if evaluation.quality_metric == JUDGE else f"Quality by {evaluation.quality_metric}",
        "The mean over scored cases. Higher is better.",
    )
    return _chart(source, title, caption, points, score, quality_ticks(_extents(points)), None)


def quality_ticks(qualities: Sequence[float]) -> dict[float, str]:
    """The axis is cut to the fifths that hold the figures, or close scores would be one blot."""
    low = min(4, math.floor(min(qualities) * 5))
    high = max(low + 1, math.ceil(max(qualities) * 5))
    return {tenth / 10: "" if tenth % 2 else f"{tenth / 10:g}" for tenth in range(2 * low, 2 * high + 1)}


def _extents(points: Sequence[Point]) -> list[float]:
    return [value for point in points for value in (point.value, *(point.interval or ()))]


def _strength_chart(source: str, title: str, group: list[Rank]) -> Chart:
    points = [Point(rank.candidate, rank.strength or 0, rank.interval) for rank in group]
    reach = max(1, math.ceil(max(map(abs, _extents(points))) * 2)) / 2
    ticks = {-reach: f"−{reach:g}", -reach / 2: "", 0: "0", reach / 2: "", reach: f"+{reach:g}"}
    caption = "Strength fitted to the votes. A lead of 1 means winning about 73% of the time."
    return _chart(source, title, caption, points, signed, ticks, 0)


def _chart(
    source: str,
    title: str,
    caption: str,
    points: Sequence[Point],
    write: Callable[[float], str],
    ticks: dict[float, str],
    reference: float | None,
) -> Chart:
    low, high = min(ticks), max(ticks)

    def x(value: float) -> str:
        return f"{100 * (min(high, max(low, value)) - low) / (high - low):.2f}%"

    marks = [
        Mark(
            label,
            figure(value, write, interval=interval),
            x(value),
            interval and (x(interval[0]), x(interval[1])),
        )
        for label, value, interval in points[:ROWS_DRAWN]
    ]
    if len(points) > ROWS_DRAWN:
        caption += f" The first {ROWS_DRAWN} of {count(len(points), 'candidate')}."
    return Chart(
        source, title, caption, [Tick(x(at), text, at == reference) for at, text in ticks.items()], marks
    )
