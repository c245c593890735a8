from typing import Any, get_args

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_safe

from core.errors import BadInput, NotFound
from evaluations.media.addresses import MemberAddresses
from evaluations.models import Case
from evaluations.runs.states import FINISHED
from evaluations.studies import find_study
from teams.access import member_view
from teams.models import Member
from workspace.explorer.cases import shown_cases
from workspace.explorer.comparison import Comparison, Comparisons
from workspace.explorer.filters import CaseFilters, Kind, comparison_of, matching_cases
from workspace.explorer.ratings import rated_formats
from workspace.explorer.said import offered_ratings
from workspace.explorer.scope import Scope
from workspace.exports.cases import CasesExport
from workspace.pages.downloads import download
from workspace.pages.explorer.diffs import case_sides, falls, marked, marked_excerpts
from workspace.pages.explorer.history import charts
from workspace.searching import filters_in

CASES_PER_PAGE = 20
OUTPUTS_PER_CASE = 6
VOTES_PER_PAGE = 100
EVALUATIONS_PER_PAGE = 50


@require_safe
@member_view()
def cases(request: HttpRequest, member: Member, study_id: str) -> HttpResponse:
    filters = filters_in(request, CaseFilters)
    scope = Scope(find_study(team=member.team, name_or_id=study_id), filters.evaluation)
    comparison, refusal = _comparison(scope, filters)
    ids = [] if refusal else matching_cases(scope, filters, comparison)
    page = Paginator(ids, CASES_PER_PAGE).get_page(request.GET.get("page"))
    shown = list(shown_cases(scope, list(page)))
    fallen = falls(scope, comparison, shown) if comparison else {}
    context = {
        "study": scope.study,
        "scope": scope,
        "filters": filters,
        "kinds": get_args(Kind),
        "rated_formats": rated_formats(scope.study),
        "said_menus": _said_menus(scope, filters),
        "comparison": comparison,
        "refusal": refusal,
        "references": _references(scope, filters, comparison),
        "evaluations": dict.fromkeys(filter(None, [*scope.recent, scope.evaluation])),
        "page": page,
        "cases": [
            (
                one,
                {
                    "fall": marked_excerpts(fallen.get(one.case.id, [])),
                    "outputs": one.sample(OUTPUTS_PER_CASE),
                },
            )
            for one in shown
        ],
    }
    return render(request, "workspace/explorer/cases.html", context)


def _said_menus(scope: Scope, filters: CaseFilters) -> list[tuple[str, str, str, dict[str, str]]]:
    """Each one's field, label, choice and options. There are none in a study that people have not seen."""
    if not (filters.by_people or scope.study.rounds.exists()):
        return []
    names, ratings = {name: name for name in scope.candidates}, offered_ratings(scope)
    menus = [
        ("lost", "Lost a vote", filters.lost, names),
        ("lost_to", "Won that vote", filters.lost_to, names),
        ("rating", "Rating", filters.rating, ratings),
        ("theme", "Theme (model-made)", filters.theme, {}),
        ("about", "Said of", filters.about, names if ratings or filters.theme else {}),
    ]
    return [
        (name, label, chosen, options | ({chosen: options.get(chosen, chosen)} if chosen else {}))
        for name, label, chosen, options in menus
        if options or chosen
    ]


def _comparison(scope: Scope, filters: CaseFilters) -> tuple[Comparison | None, str | None]:
    """Or why there is none: one menu can be changed so that another's choice no longer fits."""
    try:
        return comparison_of(scope, filters), None
    except BadInput as error:
        return None, error.problems[0].cause


def _references(scope: Scope, filters: CaseFilters, comparison: Comparison | None) -> dict[str, Any] | None:
    """The menu's entries, by their keys."""
    if "regressions" not in filters.only or scope.evaluation is None:
        return None
    comparisons = Comparisons(scope)
    offered = [*comparisons.offered(filters.candidate), *([comparison.reference] if comparison else [])]
    return {comparisons.key(one): one for one in offered}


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
    comparison, refusal = _comparison(scope, filters)
    fall = falls(scope, comparison, [shown]).get(case_id, []) if comparison else []
    sides, addresses = case_sides(scope, shown, fall), MemberAddresses(scope.study.id)
    context = {
        "study": scope.study,
        "scope": scope,
        "shown": shown,
        "addresses": addresses,
        "raw": "raw" in request.GET,
        "sides": sides,
        "is_fall": bool(fall),
        "diff": marked(sides, [request.GET.get("left"), request.GET.get("right")], addresses),
        "page": Paginator(shown.votes, VOTES_PER_PAGE).get_page(request.GET.get("page")),
        **({} if refusal else _neighbours(scope, filters, comparison, case_id)),
    }
    return render(request, "workspace/explorer/case.html", context)


def _neighbours(
    scope: Scope, filters: CaseFilters, comparison: Comparison | None, case_id: str
) -> dict[str, object]:
    """The cases before and after it among those that the filters show, and the page that lists it."""
    if filters.in_use:
        ids = list(matching_cases(scope, filters, comparison))
        if case_id not in ids:
            return {}
        index = ids.index(case_id)
        previous, following = ids[index - 1] if index else None, next(iter(ids[index + 1 :]), None)
    else:
        every = Case.objects.at(scope.study.id, scope.version).order_by("position")
        place = every.values_list("position", flat=True).get(case_id=case_id)
        in_order = every.values_list("case_id", flat=True)
        before = in_order.filter(position__lt=place)
        index, previous, following = (
            before.count(),
            before.last(),
            in_order.filter(position__gt=place).first(),
        )
    number, row = divmod(index, CASES_PER_PAGE)
    return {
        "previous": previous,
        "next": following,
        "list_page": number + 1 if number else None,
        "row": row + 1,
    }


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
def export_cases(request: HttpRequest, member: Member, study_id: str) -> HttpResponseBase:
    study = find_study(team=member.team, name_or_id=study_id)
    export = CasesExport(study, filters_in(request, CaseFilters))
    return download(request, export, reverse("workspace:cases", args=[study.id]))
