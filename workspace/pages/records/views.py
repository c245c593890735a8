"""A study's records and pushed reports, for its team."""

from datetime import datetime

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from core.site import download_headers
from evaluations.studies import find_study
from reports.downloads import JSON, report_response
from reports.models import Record
from reports.records.freezing import salt_of
from reports.records.links import describe_record, find_record, study_records
from reports.records.publishing import revoke
from reports.records.pushes import find_push, pushed_report, study_pushes
from teams.access import member_view
from teams.audit import Actor
from teams.models import Member
from workspace.pages.records.showing import excerpt_context

ROWS_PER_PAGE = 20


@require_safe
@member_view()
def records(request: HttpRequest, member: Member, study_id: str) -> HttpResponse:
    study = find_study(team=member.team, name_or_id=study_id)
    page = Paginator(study_records(study).reverse(), ROWS_PER_PAGE).get_page(request.GET.get("page"))
    decided = list(study.decisions.values_list("at", flat=True))
    context = {
        "study": study,
        "page": page,
        "records": [
            (describe_record(one), salt_of(one.id).hex(), _is_superseded(one, decided)) for one in page
        ],
        "pushes": Paginator(study_pushes(study), ROWS_PER_PAGE).get_page(request.GET.get("pushes")),
    }
    return render(request, "workspace/records/records.html", context)


@require_POST
@member_view("member")
def revoke_record(request: HttpRequest, member: Member, study_id: str, record_id: str) -> HttpResponse:
    record = find_record(team=member.team, record_id=record_id)
    revoke(record=record, actor=Actor.of_member(member))
    messages.success(request, "The record is revoked, and its link no longer works.")
    return redirect("workspace:records", record.study_id)


@require_safe
@member_view()
def push(request: HttpRequest, member: Member, study_id: str, push_id: str) -> HttpResponseBase:
    study = find_study(team=member.team, name_or_id=study_id)
    found = find_push(study, push_id)
    if request.GET.get("format") == "json":
        report = pushed_report(found, whole=True)
        return report_response(report.json_pieces(report.cases), JSON, download_headers(f"{found.id}.json"))
    context = {**excerpt_context(pushed_report(found, whole=False)), "study": study, "push": found}
    return render(request, "workspace/records/push.html", context)


def _is_superseded(record: Record, decided: list[datetime]) -> bool:
    """Whether the record holds a decision, and another has been recorded since."""
    return bool(decided) and not record.pushed and min(decided) <= record.created_at < max(decided)
