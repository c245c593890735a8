"""The report as HTML: the parts that the served page and the saved file share, and the file itself."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from core.text import Addresses
from reports.figures.headline import study_finding
from reports.figures.ratings_finding import review_finding
from reports.figures.remarks import Remarks, pick_remarks
from reports.rendering.outline import Page, outline
from reports.rendering.why_html import why_context
from reports.schema import Report
from reports.sections.blocks import Fold, More, PageBlock
from reports.sections.why import QUOTES_SHOWN
from reports.why.results import Why

STYLESHEETS = ("core/base.css", "core/team_pages.css", "reports/report.css")

# Past this, formatting every output's Markdown makes a saved file slow to write and to open.
OUTPUTS_FORMATTED = 2_000


def render_html(report: Report, addresses: Addresses | None = None, why: Why | None = None) -> str:
    """One file that needs nothing else: no script, no request. Without `addresses`, media is only named."""
    css = "\n".join(Path(str(finders.find(name))).read_text(encoding="utf-8") for name in STYLESHEETS)
    own = {"css": css, "why": why and why_context(why, why.reasons[:QUOTES_SHOWN])}
    return render_to_string("reports/file.html", report_context(report, addresses=addresses) | own)


def report_context(
    report: Report,
    limit: int | None = None,
    addresses: Addresses | None = None,
    remarks: Mapping[str, Remarks] | None = None,
    wanted: str = "",
    review_id: str = "",
) -> dict[str, Any]:
    """`limit` cuts each long list. `remarks`, by review, is for a report with only some of its votes.

    The page opens with the finding of `review_id`, for a reader who comes from that round.
    """
    asked = next(
        (one for one in report.reviews if one.id == review_id and one is not report.lead_review), None
    )
    remarks = remarks or {one.id: pick_remarks(one, one.votes, limit) for one in report.reviews}
    return {
        "report": report,
        "addresses": addresses,
        "finding": review_finding(asked) if asked else study_finding(report),
        "asked_review": asked and {"id": asked.id, "title": report.title_of(asked)},
        "blocking": [one for one in report.caveats if one.blocking],
        "sections": [(one, _runs(one.blocks)) for one in outline(report, Page(limit, remarks, wanted))],
        "wanted": wanted,
        "formatted": sum(len(case.outputs) for case in report.cases) <= OUTPUTS_FORMATTED,
    }


def _runs(blocks: Iterable[PageBlock]) -> list[tuple[str, list[Any]]]:
    """Neighbours of one kind together, each beside the runs inside it. A template cannot ask for a type."""
    return [
        (kind.__name__, [(one, _runs(one.blocks) if isinstance(one, Fold | More) else []) for one in run])
        for kind, run in groupby(blocks, type)
    ]
