"""The report as a file, for the page's downloads, the API and the command line alike."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from django.http import HttpResponse, StreamingHttpResponse

from core.streaming import CHUNK_BYTES, gathered
from evaluations.deletion_marks import in_snapshot, snapshot
from evaluations.models import Evaluation, Study
from evaluations.scoring.results import CaseResult
from evaluations.selectors import case_results
from reports.build import build_figures, build_overview
from reports.records.pushes import standing_push, standing_report
from reports.rendering.markdown import render_markdown
from reports.rendering.spreadsheet import render_csv
from reports.schema import Report


class Format(NamedTuple):
    title: str
    suffix: str
    type: str

    @property
    def content_type(self) -> str:
        return f"{self.type}; charset=utf-8" if self.type.startswith("text/") else self.type


HTML = Format("HTML", "html", "text/html")
MARKDOWN = Format("Markdown", "md", "text/markdown")
CSV = Format("CSV", "csv", "text/csv")
JSON = Format("JSON", "json", "application/json")
FORMATS = {one.title.lower(): one for one in (HTML, MARKDOWN, CSV, JSON)}


def report_file(
    study: Study, evaluation: Evaluation | None, format: Format, *, evidence: bool = True
) -> Iterable[bytes]:
    """In pieces. JSON, CSV and HTML read their cases as the pieces are taken, a batch at a time."""
    read = [study.id], [evaluation.id] if evaluation else []
    with snapshot(*read):
        return in_snapshot(_pieces(study, evaluation, format, evidence), *read)


def _pieces(study: Study, evaluation: Evaluation | None, format: Format, evidence: bool) -> Iterable[bytes]:
    cases: Iterable[CaseResult] = ()
    report: Report | None = standing_report(study, evidence=evidence)
    if report:
        cases = report.cases
    elif format is MARKDOWN and evidence:
        report = build_figures(study, evaluation)
    else:
        report = build_overview(study, evaluation, votes=evidence)
        cases = case_results(study, evaluation) if evidence else ()
    if format is JSON:
        return report.json_pieces(cases)
    if format is CSV:
        return (line.encode() for line in render_csv(report, cases))
    if format is MARKDOWN:
        return [render_markdown(report).encode()]
    # Templates and images are slow to import, and only this format needs them.
    from evaluations.media.addresses import EmbeddedAddresses
    from reports.rendering.long_html import html_pieces
    from reports.why.loading import Subject
    from reports.why.themes import explain

    why = None
    if evidence and report.reviews and not report.later_evaluation and not standing_push(study):
        why = explain(study, Subject())
    return html_pieces(report, cases, EmbeddedAddresses(study.id), why if why and why.has_findings else None)


def report_response(
    pieces: Iterable[bytes], format: Format, headers: dict[str, str]
) -> HttpResponse | StreamingHttpResponse:
    """A long report is streamed. A short one goes whole, so that it has a length and a fault has a status."""
    chunks = gathered(pieces)
    first = next(chunks)
    if len(first) < CHUNK_BYTES:
        return HttpResponse(first, format.content_type, headers=headers)
    return StreamingHttpResponse(chain([first], chunks), format.content_type, headers=headers)
