"""Handing a reviewer a workbook, and taking filled ones back."""

from typing import IO, cast

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string

from core import limits
from core.errors import BadInput, Conflict
from evaluations.readers.rows import Source
from reviews.rounds import find_round
from reviews.workbook import making
from reviews.workbook.collecting import collect_workbooks
from reviews.workbook.writing import workbook_response
from teams.access import member_view, require_form_methods
from teams.audit import Actor
from teams.models import Member
from teams.repeats import Done


@require_form_methods
@member_view("member")
def workbook(request: HttpRequest, member: Member, round_id: str, link_id: str) -> HttpResponse:
    round = find_round(team=member.team, round_id=round_id)
    link = making.find_reviewer(round, link_id)
    if request.method == "POST":
        making.deal_workbook(link=link, most=None, actor=Actor.of_member(member))
        return redirect("workspace:workbook", round.id, link.id)
    contents = making.workbook_contents(link)
    if "download" in request.GET:
        return workbook_response(contents)
    context = {"study": round.study, "round": round, "link": link, "workbook": making.describe(contents)}
    return render(request, "workspace/rounds/workbook.html", context)


@require_form_methods
@member_view("member")
def collect(request: HttpRequest, member: Member, round_id: str) -> HttpResponse:
    round = find_round(team=member.team, round_id=round_id)
    template, context = "workspace/rounds/collect.html", {"study": round.study, "round": round}
    if request.method != "POST":
        return render(request, template, context)
    sources = [Source(file.name or "", cast("IO[bytes]", file)) for file in request.FILES.getlist("file")]
    try:
        if not 1 <= len(sources) <= limits.FILES_AT_ONCE:
            raise BadInput(f"Choose from 1 to {limits.FILES_AT_ONCE} workbooks.")
        collected = collect_workbooks(
            round=round, sources=sources, overrule="overrule" in request.POST, actor=Actor.of_member(member)
        )
    except (BadInput, Conflict) as error:
        return render(request, template, {**context, "error": error}, status=error.status)
    return Done(render_to_string(template, {**context, "collected": collected}, request))
