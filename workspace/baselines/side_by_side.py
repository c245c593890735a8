"""Two evaluations, laid out side by side."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from core.figures import NOT_MEASURED, count, duration, moment, money, score, span
from evaluations.media.addresses import MemberAddresses
from evaluations.models import Evaluation
from evaluations.scoring.results import CandidateResult, CaseResult, EvaluationResult, OutputResult
from evaluations.selectors import case_results
from reports.checks.comparison import CaseChange, Comparison
from workspace.baselines.entrants import figures_of


class Side(NamedTuple):
    evaluation: Evaluation
    figures: EvaluationResult
    candidate: CandidateResult


class Line(NamedTuple):
    label: str
    before: str
    after: str


class Outputs(NamedTuple):
    passes: list[OutputResult]
    addresses: MemberAddresses


class MovedCase(NamedTuple):
    change: CaseChange
    case: CaseResult
    before: Outputs
    after: Outputs


def side_of(evaluation: Evaluation, *wanted: str | None) -> Side:
    """With the first wanted candidate that the evaluation has, or else its best."""
    figures = figures_of(evaluation)
    by_name = {one.candidate: one for one in figures.candidates}
    found = (by_name[name] for name in wanted if name in by_name)
    return Side(evaluation, figures, next(found, figures.candidates[0]))


def lines(before: Side, after: Side) -> list[Line]:
    old, new = dict(_facts(before)), dict(_facts(after))
    return [
        Line(label, old.get(label) or NOT_MEASURED, new.get(label) or NOT_MEASURED)
        for label in old | new
        if old.get(label) or new.get(label)
    ]


def _facts(side: Side) -> Iterator[tuple[str, str | None]]:
    figures, one = side.figures, side.candidate
    interval = f" ({span(one.quality_interval, score)})" if one.quality_interval else ""
    yield "Quality", _written(one.quality, lambda value: score(value) + interval)
    yield "Scored by", figures.quality_metric
    yield "Cases scored", f"{one.n_scored:,} of {count(figures.n_cases, 'case')}"
    yield "Errors", f"{one.n_errors:,}"
    yield "Cost", _written(one.cost_usd, lambda usd: ("" if one.cost_complete else "at least ") + money(usd))
    yield "Median latency", _written(one.latency_ms, duration)
    yield "Stability", _written(one.stability, score)
    yield from ((f"Mean {name}", _written(value, score)) for name, value in one.metrics.items())
    yield "Judges", ", ".join(judge.judge for judge in one.judges)
    yield "Model", one.model
    yield "Prompt", (one.recipe and str(one.recipe.get("prompt"))) or None
    yield "Study", f"{side.evaluation.study.name}, dataset version {figures.dataset_version}"
    yield "Evaluated", moment(figures.created_at)


def _written(value: float | None, write: Callable[[float], str]) -> str | None:
    return None if value is None else write(value)


def moved_cases(comparison: Comparison, before: Evaluation, after: Evaluation) -> dict[str, list[MovedCase]]:
    """The cases whose scores moved most, with both outputs, under their headings."""
    ids = [one.id for one in (*comparison.regressed, *comparison.improved)]
    old, new = ({case.id: case for case in case_results(one.study, one, ids)} for one in (before, after))

    def moved(change: CaseChange) -> MovedCase:
        return MovedCase(
            change,
            new[change.id],
            _outputs(before, old[change.id], comparison.reference_candidate),
            _outputs(after, new[change.id], comparison.candidate),
        )

    headed = {"Regressed most": comparison.regressed, "Improved most": comparison.improved}
    return {heading: list(map(moved, changes)) for heading, changes in headed.items() if changes}


def _outputs(evaluation: Evaluation, case: CaseResult, candidate: str) -> Outputs:
    passes = [one for one in case.outputs if one.candidate == candidate]
    return Outputs(passes, MemberAddresses(evaluation.study_id))
