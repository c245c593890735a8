"""The HTML file in pieces, so that its cases need never all be in memory."""

from collections.abc import Iterable, Iterator

from django.template.loader import get_template

from core.text import Addresses
from evaluations.scoring.results import CaseResult
from reports.rendering import html
from reports.schema import Report
from reports.sections.cases import case_views
from reports.why.results import Why

# In `cases.html`. Users' text is escaped, so it cannot hold this.
_END_OF_CASES = "<!-- end of cases -->"


def html_pieces(
    report: Report, cases: Iterable[CaseResult], addresses: Addresses | None = None, why: Why | None = None
) -> Iterator[bytes]:
    """With `cases` in place of the report's own."""
    rest = iter(cases)
    report = report.model_copy(update={"cases": _first(rest)})
    before, mark, after = html.render_html(report, addresses, why).partition(_END_OF_CASES)
    yield before.encode()
    template = get_template("reports/case.html")
    # A name that a template cannot find costs it far more than one that it can.
    context = {"report": report, "addresses": addresses, "formatted": False, "wanted": ""}
    for view in case_views(report, rest):
        yield template.render(context | {"view": view}).encode()
    yield (mark + after).encode()


def _first(cases: Iterator[CaseResult]) -> list[CaseResult]:
    """Enough for the page to be laid out as a long one, or else all."""
    first, n_outputs = [], 0
    for case in cases:
        first.append(case)
        n_outputs += len(case.outputs)
        if n_outputs > html.OUTPUTS_FORMATTED and len(first) > 1:
            break
    return first
