"""The audit log, for owners."""

from collections.abc import Iterator

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.cells import csv_lines
from core.db import BATCH_ROWS
from core.errors import BadInput
from core.site import download_headers
from core.values import Value
from teams.access import member_view
from teams.audit_reading import describe_events, matching_events
from teams.forms import AuditFilterForm
from teams.models import AuditEvent, Member

EVENTS_PER_PAGE = 50
_COLUMNS = ("actor_kind", "actor_id", "actor_name", "action", "data")


@require_safe
@member_view("owner")
def audit_log(request: HttpRequest, member: Member) -> HttpResponse:
    form = AuditFilterForm(request.GET, member.team)
    events = (
        matching_events(member.team, **form.cleaned_data) if form.is_valid() else member.team.events.none()
    )
    page = Paginator(events.order_by("-id"), EVENTS_PER_PAGE).get_page(request.GET.get("page"))
    context = {"form": form, "page": page, "entries": describe_events(list(page))}
    return render(request, "teams/audit.html", context)


@require_safe
@member_view("owner")
def audit_export(request: HttpRequest, member: Member) -> StreamingHttpResponse:
    form = AuditFilterForm(request.GET, member.team)
    if not form.is_valid():
        raise BadInput("These filters cannot be read. Choose them again on the audit log's page.")
    lines = csv_lines(_rows(matching_events(member.team, **form.cleaned_data)))
    return StreamingHttpResponse(lines, "text/csv; charset=utf-8", headers=download_headers("audit-log.csv"))


def _rows(events: QuerySet[AuditEvent]) -> Iterator[list[Value]]:
    """Reads by key, since a server may ask for each part of a stream on another thread."""
    yield ["at", *_COLUMNS, "in_words"]
    last_id = 0
    while batch := list(events.filter(id__gt=last_id).order_by("id")[:BATCH_ROWS]):
        for entry in describe_events(batch):
            yield [entry.event.at.isoformat(), *(getattr(entry.event, name) for name in _COLUMNS), str(entry)]
        last_id = batch[-1].id
