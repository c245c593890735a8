from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from core import limits
from core.forms import errors_on
from evaluations.selectors import find_evaluation
from teams.access import member_view, require_form_methods
from teams.models import Member
from workspace.dashboard.filters import EvaluationFilters, matching_evaluations, team_strategies, team_tags
from workspace.dashboard.rows import evaluation_rows
from workspace.dashboard.studies import (
    described_studies,
    matching_studies,
    studies_beside,
    unevaluated_studies,
)
from workspace.dashboard.tags import change_tags, read_tags, tags_of, write_tags
from workspace.exports.evaluations import EvaluationsExport
from workspace.pages.downloads import download
from workspace.searching import filters_in

PER_PAGE = 50
UNEVALUATED_SHOWN = 6


class TagsForm(forms.Form):
    tags = forms.CharField(
        required=False,
        max_length=limits.TAGS * (limits.NAME_CHARACTERS + 4),
        help_text="Put commas between tags.",
    )
    shown = forms.CharField(required=False, widget=forms.HiddenInput)


@require_safe
@member_view()
def home(request: HttpRequest, member: Member) -> HttpResponse:
    filters = filters_in(request, EvaluationFilters)
    page = Paginator(matching_evaluations(member.team, filters), PER_PAGE).get_page(request.GET.get("page"))
    unevaluated = []
    if page.number == 1:
        ids = studies_beside(member.team, filters).values_list("id", flat=True)
        unevaluated = described_studies(list(ids[: UNEVALUATED_SHOWN + 1]))
    context = {
        "filters": filters,
        "strategies": dict.fromkeys(filter(None, [*team_strategies(member.team), filters.strategy])),
        "known_tags": team_tags(member.team),
        "page": page,
        "rows": [(row, write_tags(row.tags)) for row in evaluation_rows(list(page))],
        "unevaluated": unevaluated[:UNEVALUATED_SHOWN],
        "more_unevaluated": len(unevaluated) > UNEVALUATED_SHOWN,
        "can_edit": member.has_role("member"),
    }
    return render(request, "workspace/dashboard/home.html", context)


@require_safe
@member_view()
def studies(request: HttpRequest, member: Member) -> HttpResponse:
    words = filters_in(request, EvaluationFilters).q
    only_unevaluated = "unevaluated" in request.GET
    found = (unevaluated_studies if only_unevaluated else matching_studies)(member.team, words)
    page = Paginator(found.values_list("id", flat=True), PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "words": words,
        "only_unevaluated": only_unevaluated,
        "page": page,
        "studies": described_studies(list(page)),
        "can_edit": member.has_role("member"),
        "can_delete": member.has_role("owner"),
    }
    return render(request, "workspace/dashboard/studies.html", context)


@require_form_methods
@member_view("member")
def edit_tags(request: HttpRequest, member: Member, evaluation_id: str) -> HttpResponse:
    """The address carries the dashboard's filters, so that saving leads back to the same page of it."""
    evaluation = find_evaluation(team=member.team, evaluation_id=evaluation_id)
    current = write_tags(tags_of(evaluation))
    form = TagsForm(
        request.POST if request.method == "POST" else None, initial={"tags": current, "shown": current}
    )
    back = reverse("workspace:home", query=request.GET, fragment=evaluation.id)
    if form.is_valid():
        with errors_on(form):
            shown, typed = (read_tags(form.cleaned_data[name]) for name in ("shown", "tags"))
            change_tags(evaluation=evaluation, shown=shown, typed=typed)
            return redirect(back)
    context = {"evaluation": evaluation, "form": form, "back": back}
    return render(request, "workspace/dashboard/tags.html", context, status=400 if form.errors else 200)


@require_safe
@member_view()
def export_evaluations(request: HttpRequest, member: Member) -> HttpResponseBase:
    export = EvaluationsExport(member.team, filters_in(request, EvaluationFilters))
    return download(request, export, reverse("workspace:home"))
