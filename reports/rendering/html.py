"""The report as HTML: the parts that the served page and the saved file share, and the file itself."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from core.text import Addresses
from reports.schema import Report
from reports.sections import against_people
from reports.sections import review as review_section
from reports.sections.breakdowns import questions_table, review_folds
from reports.sections.cases import case_views
from reports.sections.charts import review_charts, study_charts
from reports.sections.evaluation import evaluation_folds
from reports.sections.headline import study_finding
from reports.sections.method import method_entries
from reports.sections.remarks import Remarks, pick_remarks
from reports.sections.scatter import quality_against_cost
from reports.sections.summary import summary_table
from reports.sections.votes_finding import votes_finding
from reviews.stats.results import Review

STYLESHEETS = ("core/base.css", "reports/report.css")

# Past this, formatting every output's Markdown makes a saved file slow to write and to open.
OUTPUTS_FORMATTED = 2_000


def render_html(report: Report, addresses: Addresses | None = None) -> str:
    """One file that needs nothing else: no script, no request. Without `addresses`, media is only named."""
    css = "\n".join(Path(str(finders.find(name))).read_text(encoding="utf-8") for name in STYLESHEETS)
    return render_to_string("reports/file.html", {**report_context(report, addresses=addresses), "css": css})


def report_context(
    report: Report,
    limit: int | None = None,
    addresses: Addresses | None = None,
    remarks: Mapping[str, Remarks] | None = None,
) -> dict[str, Any]:
    """`limit` cuts each long list. `remarks`, by review, is for a report with only some of its votes."""
    remarks = remarks or {one.id: pick_remarks(one, one.votes, limit) for one in report.reviews}
    return {
        "report": report,
        "addresses": addresses,
        "finding": study_finding(report),
        "summary": summary_table(report),
        "charts": study_charts(report),
        "scatter": report.evaluation and quality_against_cost(report.evaluation),
        "folds": evaluation_folds(report),
        "judges": _judges_context(report) if report.judges else None,
        "reviews": [
            {"title": title, "remarks": remarks[review.id], **_review_context(report, review, limit)}
            for title, review in review_section.titled_reviews(report)
        ],
        "method": list(method_entries(report)),
        "cases": list(case_views(report)),
        "formatted": sum(len(case.outputs) for case in report.cases) <= OUTPUTS_FORMATTED,
    }


def _judges_context(report: Report) -> dict[str, Any]:
    return {
        "table": against_people.agreement_table(report),
        "grounds": against_people.grounds(report),
        "partings": against_people.partings(report),
    }


def _review_context(report: Report, review: Review, limit: int | None) -> dict[str, Any]:
    is_lead = review is report.lead_review
    return {
        "review": review,
        "is_lead": is_lead,
        "folded": not is_lead and len(report.reviews) > 1,
        "facts": review_section.review_facts(review),
        "chosen": review_section.chosen_sentence(review),
        "progress": review_section.progress_sentence(report, review),
        "finding": None if is_lead else votes_finding(review),
        "charts": [] if is_lead else list(review_charts(review)),
        "questions": questions_table(review),
        "grid": review_section.grid_table(review),
        "pairs": review_section.pairs_table(review, limit),
        "ranking": review_section.ranking_table(review),
        "agreement": review_section.agreement_sentence(review),
        "reviewers": review_section.reviewers_table(review, limit),
        "folds": review_folds(review),
        "left_out": review_section.left_out_sentence(review),
        "left_out_pairs": review_section.left_out_table(review, limit),
        "flags": review_section.flags_sentence(review),
    }
