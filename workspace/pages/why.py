"""Where a candidate loses, and why; and having its reasons sorted into themes."""

from functools import partial
from urllib.parse import urlencode

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from core.errors import Conflict
from core.forms import errors_on
from core.schema import Input, parse
from evaluations.models import CallBatch, Study
from evaluations.runs.batches import is_batch_running
from evaluations.runs.calling.journal import commonest_failures
from evaluations.runs.states import progress_of
from evaluations.studies import find_study
from reports.rendering.why_html import why_context
from reports.why import themes
from reports.why.loading import Subject, gather_why
from reports.why.results import Why
from reports.why.themes import Sorting
from teams.access import member_view, require_form_methods
from teams.models import Member
from workspace.explorer.scope import UNSCORED
from workspace.pages.batches import BatchForm, confirmation
from workspace.pages.evaluating.rows import Lines
from workspace.searching import Words, filters_in

REASONS_PER_PAGE = 30


class _Query(Input):
    q: Words = ""
    theme: Words = ""


class ThemesForm(BatchForm):
    field_order = ("provider", "model", "themes")

    themes = Lines(
        label="Your own themes",
        help_text="One to a line. Without any, the model names them.",
        widget=forms.Textarea({"rows": 4, "dir": "auto"}),
    )

    def sorting(self, candidate: str) -> Sorting:
        return parse(Sorting, self.options() | {"candidate": candidate})


@require_safe
@member_view()
def why(request: HttpRequest, member: Member, study_id: str) -> HttpResponse:
    study, query = find_study(team=member.team, name_or_id=study_id), filters_in(request, _Query)
    subject = filters_in(request, Subject)
    if subject.against == subject.candidate:
        subject = Subject(candidate=subject.candidate)
    try:
        found = themes.explain(study, subject)
    except Conflict:
        return render(request, "workspace/why/page.html", {"study": study})
    words = query.q.casefold()
    reasons = [
        one
        for one in found.reasons
        if query.theme in ("", one.theme)
        and (words in one.text.casefold() or words in one.original.casefold())
    ]
    page = Paginator(reasons, REASONS_PER_PAGE).get_page(request.GET.get("page"))
    unfinished = _unfinished(study, found.candidate)
    context = {
        "study": study,
        "data": why_context(found, list(page), partial(_cases_address, study, found)),
        "query": query,
        "page": page,
        "unfinished": unfinished if member.can_edit else None,
        "is_live": unfinished and is_batch_running(unfinished),
        "themes_address": _address("workspace:themes", study, candidate=found.candidate),
    }
    return render(request, "workspace/why/page.html", context)


@require_form_methods
@member_view("member")
def sort(request: HttpRequest, member: Member, study_id: str) -> HttpResponse:
    study = find_study(team=member.team, name_or_id=study_id)
    candidate = gather_why(study, filters_in(request, Subject)).candidate
    back, unfinished = _address("workspace:why", study, candidate=candidate), _unfinished(study, candidate)
    if "cancel" in request.POST:
        themes.cancel(study, candidate)
        return redirect(back)
    if "started" in request.GET and not unfinished and request.method != "POST":
        return redirect(f"{back}#themes")
    form = ThemesForm(request.POST or None, initial=_last_settings(study, candidate))
    if "change" not in request.POST and form.is_valid():
        with errors_on(form):
            return _confirm_or_start(request, study, form.sorting(candidate))
    context = {"study": study, "candidate": candidate, "form": form, "unfinished": unfinished}
    if unfinished:
        context |= {
            "is_live": is_batch_running(unfinished),
            "progress": progress_of(unfinished),
            "failures": commonest_failures(unfinished),
        }
    return render(request, "workspace/why/themes.html", context)


def _confirm_or_start(request: HttpRequest, study: Study, sorting: Sorting) -> HttpResponse:
    task = themes.task_of(study, sorting)
    estimate = themes.estimate(study=study, task=task, sorting=sorting)
    if asking := confirmation(request, study, estimate, disclosure=task.disclosure, can_change=True):
        return asking
    themes.start(study=study, task=task, sorting=sorting, in_server=True)
    return redirect(_address("workspace:themes", study, candidate=task.candidate, started=1))


def _unfinished(study: Study, candidate: str) -> CallBatch | None:
    latest = themes.latest_sorting(study, candidate)
    return latest if latest and latest.state != "complete" else None


def _last_settings(study: Study, candidate: str) -> dict[str, object]:
    if not (latest := themes.latest_sorting(study, candidate)):
        return {}
    task = themes.Task.model_validate(latest.request)
    provider, _, model = task.model.partition(":")
    return {
        "provider": provider,
        "model": model,
        "themes": "\n".join(task.themes),
        "max_spend_usd": latest.cap_usd,
    }


def _cases_address(study: Study, found: Why, **filters: object) -> str:
    if not found.has_cases:
        return ""
    # What people said is of today's text, which the explorer shows only if it is told to.
    filters = {"evaluation": UNSCORED if found.scores_are_stale else None, **filters}
    return _address("workspace:case" if "id" in filters else "workspace:cases", study, **filters)


def _address(route: str, study: Study, /, **query: object) -> str:
    given = {name: value for name, value in query.items() if value}
    return f"{reverse(route, args=[study.id])}?{urlencode(given)}"
