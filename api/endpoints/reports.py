"""The report puts metrics, votes and caveats side by side. It is a review, and never an approval."""

from typing import Literal

from django.http import HttpResponseBase

from api.endpoint import get
from api.lookups import TeamStudy
from core.schema import Input
from core.site import download_headers
from reports.build import chosen_evaluation
from reports.downloads import FORMATS, JSON, report_file, report_response
from reports.schema import Report

ORDER = 60


class ReportQuery(Input):
    format: Literal["json", "html", "markdown", "csv"] = "json"
    """The HTML is one self-contained file. The CSV has a row for each output."""
    evidence: bool = True
    """False leaves out the cases and the single votes, which is much quicker for a large study."""
    evaluation: str | None = None
    """The id of one of the study's evaluations, to report on instead of the latest."""


@get("studies/{study_id}/report", media_types=tuple(one.type for one in FORMATS.values() if one is not JSON))
def get_report(study: TeamStudy, query: ReportQuery) -> Report | HttpResponseBase:
    """Get the report."""
    format = FORMATS[query.format]
    pieces = report_file(study, chosen_evaluation(study, query.evaluation), format, evidence=query.evidence)
    # A download: shown in place, the server's content policy would strip the HTML of its styles.
    download = download_headers(f"{study.id}.{format.suffix}")
    return report_response(pieces, format, {} if format is JSON else download)
