"""What a study holds, and taking some of it out again."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from core.answers import preview
from core.errors import BadInput, Conflict
from evaluations.dataset import count_cases, has_references, load_candidates, load_cases
from evaluations.models import Study
from evaluations.studies import find_study
from teams.access import member_view, require_form_methods
from teams.audit import Actor
from teams.models import Member
from workspace.data_changes import ChangeSummary, latest_change, remove_data, study_changes, undo_change
from workspace.pages.uploading.forms import FileForm

CHANGES_PER_PAGE = 10
PREVIEW_CHARACTERS = 120


@require_safe
@member_view()
def data(request: HttpRequest, member: Member, study_id: str) -> HttpResponse:
    return data_page(request, find_study(team=member.team, name_or_id=study_id), FileForm())


def data_page(request: HttpRequest, study: Study, form: FileForm) -> HttpResponse:
    at = study.id, study.dataset_version
    page = Paginator(study_changes(study).reverse(), CHANGES_PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "study": study,
        "form": form,
        "n_cases": count_cases(*at),
        "candidates": load_candidates(*at).values(),
        "has_references": has_references(*at),
        "page": page,
        "changes": [ChangeSummary.of(one) for one in page],
        "latest": latest_change(study),
    }
    return render(request, "workspace/uploading/data.html", context)


@require_form_methods
@member_view("member")
def remove(request: HttpRequest, member: Member, study_id: str) -> HttpResponse:
    """The address names the cases and candidates. Those that have gone meanwhile are passed over."""
    study = find_study(team=member.team, name_or_id=study_id)
    at = study.id, study.dataset_version
    cases = {
        one.id: preview(one.input, PREVIEW_CHARACTERS, last_turn=True)
        for one in load_cases(*at, request.GET.getlist("case"))
    }
    candidates = [name for name in load_candidates(*at) if name in request.GET.getlist("candidate")]
    if request.method != "POST":
        context = {"study": study, "cases": cases.items(), "candidates": candidates}
        return render(request, "workspace/uploading/remove.html", context)
    try:
        change = remove_data(study=study, cases=cases, candidates=candidates, actor=Actor.of_member(member))
        messages.success(request, change.sentence())
    except BadInput:
        messages.info(request, "That is no longer in the study.")
    return redirect("workspace:data", study.id)


@require_POST
@member_view("member")
def undo(request: HttpRequest, member: Member, study_id: str, change_id: str) -> HttpResponse:
    study = find_study(team=member.team, name_or_id=study_id)
    try:
        undo_change(study=study, change_id=change_id, actor=Actor.of_member(member))
        messages.success(request, "That change is undone.")
    except Conflict as error:
        messages.error(request, str(error))
    return redirect("workspace:data", study.id)
