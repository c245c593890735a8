"""Scoring against the incumbent's outputs, in a study that has no references."""

from collections.abc import Iterable

from core.answers import final_answer
from core.values import Value
from evaluations.scoring.method import Method, build_metrics


def measures_sameness(method: Method, *, has_references: bool) -> bool:
    """A study with even one reference is never mixed with stand-ins."""
    needs_references = any(metric.needs_reference for metric in build_metrics(method))
    return method.incumbent is not None and needs_references and not has_references


def incumbent_references(outputs: Iterable[tuple[str, int, Value]]) -> dict[str, Value]:
    """Each case's earliest answer, from the incumbent's (case, pass, value or `None` if it failed)."""
    latest_first = sorted(outputs, key=lambda output: -output[1])
    return {case_id: final_answer(value) for case_id, _, value in latest_first if value is not None}
