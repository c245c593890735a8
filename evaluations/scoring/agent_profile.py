"""A candidate read on four sides. What was not measured has no line."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from evaluations.scoring.facts import SIDES, Side
from evaluations.scoring.results import CandidateResult

Unit = Literal["count", "score", "share", "usd", "ms"]


class Reading(NamedTuple):
    label: str
    value: float
    unit: Unit
    note: str = ""
    """What the figure covers."""


def four_sides(one: CandidateResult) -> dict[Side, list[Reading]]:
    """Every side has an entry, in the order of `SIDES`, which holds their titles."""
    readers = {
        "correctness": _correctness,
        "quality": _quality,
        "execution": _execution,
        "economics": _economics,
    }
    sides = {side: [line for line in readers[side](one) if line] for side in SIDES}
    for fact in one.facts:
        note = f"total over {fact.n} of {one.n_outputs} outputs"
        sides[fact.side].append(Reading(fact.label, fact.total, "count", note))
    return sides


def _line(label: str, value: float | None, unit: Unit, note: str = "") -> Reading | None:
    return None if value is None else Reading(label, value, unit, note)


def _correctness(one: CandidateResult) -> Iterator[Reading | None]:
    yield _line("Failed outputs", one.n_errors, "count", f"of {one.n_outputs}")
    yield _line("Cases without an output", one.n_missing or None, "count")
    for name, count in one.evidence.items():
        yield _line(f"Outputs with {name}", count, "count", f"of {one.n_outputs}")


def _quality(one: CandidateResult) -> Iterator[Reading | None]:
    yield _line("Quality", one.quality, "score", f"{one.n_scored} scored")
    yield _line("Stability", one.stability, "share", f"of {one.stability_scored_n} repeated")
    yield _line("Cases that need review", len(one.review_required) if one.judges else None, "count")


def _execution(one: CandidateResult) -> Iterator[Reading | None]:
    yield _line("Latency", one.latency_ms, "ms", "median")
    yield _line("Slow latency", one.latency_p95_ms, "ms", "95th percentile")
    yield _line("Calls sent again", one.call_retries, "count")
    yield _line("Iterations", one.iterations, "count")


def _economics(one: CandidateResult) -> Iterator[Reading | None]:
    priced = "total" if one.cost_complete else f"incomplete: {one.n_priced} of {one.n_outputs} outputs"
    yield _line("Actual cost", one.cost_usd, "usd", priced)
    yield _line("Projected API cost", one.projected_api_usd_per_month, "usd", "a month")
    yield _line("Saved against the incumbent", one.savings.share if one.savings else None, "share")
    counted = f"over {one.tokens.n_counted} of {one.n_outputs} outputs"
    yield _line("Input tokens", one.tokens.input, "count", counted)
    yield _line("Output tokens", one.tokens.output, "count", counted)
