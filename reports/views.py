"""The report's page and its downloads, for a signed-in member."""

from collections.abc import Mapping

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_safe

from core.site import download_headers
from evaluations.media.addresses import MemberAddresses
from evaluations.models import Case, Study
from evaluations.studies import find_study
from reports.build import build_page, chosen_evaluation
from reports.downloads import FORMATS, report_file, report_response
from reports.figures.main_reason import main_reason, won_matchup
from reports.figures.remarks import Remarks
from reports.records.pushes import standing_push
from reports.rendering.html import report_context
from reports.schema import Report
from reports.why.loading import Subject, gather_reasons
from reports.why.themes import latest_sorting, with_themes
from teams.access import member_view
from teams.models import Member

CASES_PER_PAGE = 20
ROWS_PER_LIST = 200

DOWNLOADS = {format.suffix: format for format in FORMATS.values()}


@require_safe
@member_view()
def study_report(request: HttpRequest, member: Member, study_id: str) -> HttpResponse:
    study = find_study(team=member.team, name_or_id=study_id)
    evaluation = chosen_evaluation(study, request.GET.get("evaluation"))
    if push := standing_push(study):
        return redirect("workspace:push", study.id, push.id)
    cases = Case.objects.at(study.id, (evaluation or study).dataset_version).order_by("position")
    if wanted := request.GET.get("case", ""):
        cases = cases.filter(case_id=wanted)
    pages = Paginator(cases.values_list("case_id", flat=True), CASES_PER_PAGE)
    page = pages.get_page(request.GET.get("page"))
    report, remarks = build_page(study, evaluation, list(page))
    context = {
        **report_context(
            report, ROWS_PER_LIST, MemberAddresses(study.id), remarks, wanted, request.GET.get("review", "")
        ),
        "study": study,
        "page": page,
        "downloads": DOWNLOADS.values(),
        "reasons": _reasons(study, report, remarks),
    }
    return render(request, "reports/page.html", context)


def _reasons(study: Study, report: Report, remarks: Mapping[str, Remarks]) -> dict[str, object] | None:
    """Whose reasons the first screen points to and, if no figure gives a main reason, their themes."""
    won, lead = won_matchup(report), report.lead_review
    if won is None or lead is None or report.later_evaluation:
        return None
    behind = report.standing_reviews if lead is report.standings else [lead]
    if not any(one.reason for review in behind for one in remarks[review.id].shown):
        return None
    if main_reason(report) or not latest_sorting(study, won.rival, state="complete"):
        return {"against": won.rival}
    why = gather_reasons(study, report, Subject(candidate=won.rival))
    return {"against": won.rival, "why": with_themes(study, why)}


@require_safe
@member_view()
def download_report(request: HttpRequest, member: Member, study_id: str, suffix: str) -> HttpResponseBase:
    study = find_study(team=member.team, name_or_id=study_id)
    format = DOWNLOADS[suffix]
    name = f"{slugify(study.name, allow_unicode=True) or study.id}-report.{suffix}"
    headers = download_headers(name)
    pieces = report_file(study, chosen_evaluation(study, request.GET.get("evaluation")), format)
    return report_response(pieces, format, headers)
