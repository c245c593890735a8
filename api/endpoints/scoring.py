"""Metrics and judges on their own, with no study."""

from api.endpoint import Call, get, post
from api.paging import Page, Paging, page_of
from core.errors import Forbidden
from core.schema import Result
from core.values import Value
from evaluations.metrics.registry import DEFINITIONS, metric_names
from evaluations.providers.available import Choices, operator_choices
from evaluations.runs import grading
from evaluations.runs.grading import Grade, GradeRequest
from evaluations.scoring.method import uses_judges

ORDER = 70

EXAMPLE = {"input": "Capital of Peru?", "output": "It is Lima.", "reference": "Lima", "metrics": ["contains"]}


class MetricSummary(Result):
    name: str
    description: str
    options: dict[str, Value]
    """Each option, with its default."""
    needs_reference: bool
    lower_is_better: bool


@post("grade", scope="read", repeatable=True, example=EXAMPLE)
def grade(call: Call, body: GradeRequest) -> Grade:
    """Grade one output.

    The answer comes at once, and the output is not stored. A metric that needs a reference gives null
    without one. Judges cost money, so asking them takes a key that may write.
    """
    if uses_judges(body) and "write" not in call.scopes:
        raise Forbidden("This key may only read, and judges cost money.")
    return grading.grade(body, call.team.id)


@get("metrics")
def list_metrics(call: Call, query: Paging) -> Page[MetricSummary]:
    """List metrics."""
    return page_of(call, query, metric_names(), lambda page: map(_summary, page))


@get("providers")
def list_providers() -> Choices:
    """List the providers and apps that the operator has set up."""
    return operator_choices()


def _summary(name: str) -> MetricSummary:
    definition = DEFINITIONS[name]
    return MetricSummary(
        name=name,
        description=(definition.function.__doc__ or "").partition("\n")[0],
        options=definition.defaults,
        needs_reference=definition.needs_reference,
        lower_is_better=definition.lower_is_better,
    )
