"""Checking, drawing and saving a report that the library holds as JSON."""

import io
from html import escape
from pathlib import Path
from typing import Any

from core.errors import BadInput
from core.files import whole_file
from core.schema import parse
from evaluations.readers.rows import Source, open_source
from evenhand.bridge import scratch
from reports.checks import rules
from reports.checks.comparison import counterpart
from reports.checks.failures import render_failure
from reports.checks.policy import Policy
from reports.checks.runs import Run, entrant, read_run
from reports.saved_json import parse_json
from reports.schema import Report

FORMATS = {".json": "json", ".html": "html", ".htm": "html", ".csv": "csv", ".md": "markdown"}
NOTEBOOK_CASES = 50
_FRAME_STYLE = "width:100%;height:44rem;border:0"


def check(
    report: bytes, candidate: str | None, reference: str | bytes | None, policy: dict[str, Any]
) -> tuple[dict[str, Any], str]:
    """The check, and unless it passed, why not."""
    theirs = policy.pop("reference_candidate", None)
    wanted = parse(Policy, policy)
    now = entrant(_run(report, "the report", wanted), candidate, option="candidate=")
    before = None
    if reference is not None:
        before = counterpart(now, _run(reference, "reference"), theirs, option="reference_candidate=")
    result = rules.check(now, wanted, before)
    return result.model_dump(mode="json"), "" if result.result == "pass" else render_failure(
        result, now, before
    )


def _run(report: str | bytes, name: str, policy: Policy | None = None) -> Run:
    if isinstance(report, bytes):
        return read_run(Source(name, io.BytesIO(report)), policy)
    with open_source(Path(report)) as source:
        return read_run(source, policy)


def render(report: bytes, format: str) -> str:
    scratch.start()
    from reports.rendering import html, markdown, spreadsheet, terminal  # Templates need Django.

    read = parse_json(Report, report, file="the report", what="one that this Evenhand reads")
    if format == "csv":
        return "".join(spreadsheet.render_csv(read))
    if format == "markdown":
        return markdown.render_markdown(read)
    if format == "text":
        return terminal.render_terminal(read)
    if format == "html":
        return html.render_html(read)
    # A notebook's file keeps all that a cell shows.
    is_cut, read.cases = len(read.cases) > NOTEBOOK_CASES, read.cases[:NOTEBOOK_CASES]
    # A frame keeps its styles and the notebook's apart. The base keeps its links inside it.
    page = escape(html.render_html(read).replace("<head>", '<head><base href="about:srcdoc">', 1))
    frame = f'<iframe title="Evenhand report" sandbox srcdoc="{page}" style="{_FRAME_STYLE}"></iframe>'
    note = f"<p>This lists the first {NOTEBOOK_CASES} cases. <code>save</code> gives them all.</p>"
    return f"<div>{frame}{note if is_cut else ''}</div>"


def save(report: bytes, path: str) -> None:
    format = FORMATS.get(Path(path).suffix.lower())
    if format is None:
        raise BadInput(f"must end in one of {', '.join(FORMATS)}", field=path)
    content = report if format == "json" else render(report, format).encode()
    with whole_file(Path(path)) as file:
        file.write(content)
