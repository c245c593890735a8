from typing import Any, get_args

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.utils.safestring import SafeString
from django.views.decorators.http import require_safe

from core.errors import NotFound
from core.text import Addresses, render_diff
from evaluations.media.addresses import MemberAddresses
from evaluations.models import Case
from evaluations.runs.states import FINISHED
from evaluations.selectors import case_results
from evaluations.studies import find_study
from teams.access import member_view
from teams.models import Member
from workspace.explorer.cases import ShownCase, shown_cases
from workspace.explorer.filters import CaseFilters, Kind, matching_cases
from workspace.explorer.scope import Reference, Scope
from workspace.exports.cases import CasesExport
from workspace.exports.files import FormatChoice, export_response
from workspace.pages.explorer.history import charts
from workspace.searching import filters_in

CASES_PER_PAGE = 20
VOTES_PER_PAGE = 100
EVALUATIONS_PER_PAGE = 50


@require_safe
@member_view()
def cases(request: HttpRequest, member: Member, study_id: str) -> HttpResponse:
    filters = filters_in(request, CaseFilters)
    scope = Scope(find_study(team=member.team, name_or_id=study_id), filters.evaluation)
    page = Paginator(matching_cases(scope, filters), CASES_PER_PAGE).get_page(request.GET.get("page"))
    ids = list(page)
    reference = scope.reference(filters.against) if "regressions" in filters.only else None
    earlier = _earlier_cases(scope, reference, ids)
    context = {
        "study": scope.study,
        "scope": scope,
        "filters": filters,
        "kinds": get_args(Kind),
        "reference": reference,
        "evaluations": dict.fromkeys(
            filter(None, [*scope.recent, scope.evaluation, reference and reference.evaluation])
        ),
        "page": page,
        "cases": [(one, _with_earlier(one, earlier)) for one in shown_cases(scope, ids)],
    }
    return render(request, "workspace/explorer/cases.html", context)


def _earlier_cases(
    scope: Scope, reference: Reference | None, ids: list[str]
) -> dict[tuple[str, str, int], float | None]:
    if reference is None or reference.candidate:
        return {}
    return {
        (case.id, output.candidate, output.pass_number): output.quality
        for case in case_results(scope.study, reference.evaluation, ids)
        for output in case.outputs
    }


def _with_earlier(shown: ShownCase, earlier: dict[tuple[str, str, int], float | None]) -> list[Any]:
    return [
        (one, earlier.get((shown.case.id, one.result.candidate, one.result.pass_number)))
        for one in shown.outputs
    ]


@require_safe
@member_view()
def case(request: HttpRequest, member: Member, study_id: str) -> HttpResponse:
    """The case's id is in the query, since it may be any text, such as `..` or `a/b`."""
    filters = filters_in(request, CaseFilters)
    scope = Scope(find_study(team=member.team, name_or_id=study_id), filters.evaluation)
    case_id = request.GET.get("id", "")
    shown = next(shown_cases(scope, [case_id]), None)
    if shown is None:
        raise NotFound(f"Dataset version {scope.version} of this study has no case {case_id!r}.")
    addresses = MemberAddresses(scope.study.id)
    context = {
        "study": scope.study,
        "scope": scope,
        "shown": shown,
        "addresses": addresses,
        "raw": "raw" in request.GET,
        "diff": _diff(shown, request.GET.get("left"), request.GET.get("right"), addresses),
        "page": Paginator(shown.votes, VOTES_PER_PAGE).get_page(request.GET.get("page")),
        **_neighbours(scope, filters, case_id),
    }
    return render(request, "workspace/explorer/case.html", context)


def _diff(
    shown: ShownCase, left: str | None, right: str | None, addresses: Addresses
) -> list[tuple[str, SafeString]]:
    """The two that were asked for, or else the first two."""
    answers = shown.answers
    names = list(dict.fromkeys(name for name in (left, right, *answers) if name and name in answers))[:2]
    if len(names) < 2:
        return []
    marked = render_diff(answers[names[0]], answers[names[1]], addresses, addresses)
    return list(zip(names, map(SafeString, marked), strict=True))


def _neighbours(scope: Scope, filters: CaseFilters, case_id: str) -> dict[str, str | None]:
    """The cases before and after it, among those that the filters show."""
    if not filters.in_use:
        every = Case.objects.at(scope.study.id, scope.version).order_by("position")
        place = every.values_list("position", flat=True).get(case_id=case_id)
        in_order = every.values_list("case_id", flat=True)
        return {
            "previous": in_order.filter(position__lt=place).last(),
            "next": in_order.filter(position__gt=place).first(),
        }
    ids = list(matching_cases(scope, filters))
    if case_id not in ids:
        return {}
    index = ids.index(case_id)
    return {"previous": ids[index - 1] if index else None, "next": next(iter(ids[index + 1 :]), None)}


@require_safe
@member_view()
def history(request: HttpRequest, member: Member, study_id: str) -> HttpResponse:
    study = find_study(team=member.team, name_or_id=study_id)
    finished = study.evaluations.filter(state__in=FINISHED).order_by("-created_at", "-id")
    ids = finished.values_list("id", flat=True)
    page = Paginator(ids, EVALUATIONS_PER_PAGE).get_page(request.GET.get("page"))
    context = {"study": study, "page": page, "charts": charts(list(finished.filter(id__in=list(page))))}
    return render(request, "workspace/explorer/history.html", context)


@require_safe
@member_view()
def export_cases(request: HttpRequest, member: Member, study_id: str) -> StreamingHttpResponse:
    study = find_study(team=member.team, name_or_id=study_id)
    export = CasesExport(study, filters_in(request, CaseFilters))
    return export_response(export, filters_in(request, FormatChoice).format)
