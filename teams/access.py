"""Who may open a team's pages, and which of their teams a request is for."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.encoding import escape_uri_path
from django.views.decorators.http import require_http_methods

from core.errors import EvenhandError, Forbidden, NotFound
from teams.held_forms import SENDER_FIELD, hold_form, previous_page, release_form, sender_id
from teams.models import Member
from teams.refusals import error_page
from teams.repeats import View, answered_once

TEAM_SESSION_KEY = "team"
# Scripts send it, so that a page that refreshes itself stays with its team.
TEAM_HEADER = "X-Team"
# The links of a person with several teams carry it, since another tab may have switched.
TEAM_PARAMETER = "in_team"

require_form_methods = require_http_methods(["GET", "HEAD", "POST"])


def member_view(role: str = "viewer") -> Callable[[View], View]:
    """Call `view(request, member, ...)` for a signed-in member with at least `role`.

    A form acts once, and in the team whose page showed it. A link opens in whichever team has what it names.
    """

    def decorate(view: View) -> View:
        @answered_once
        @wraps(view)
        def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
            members = _memberships(request)
            if not members:
                return sign_in_first(request)
            request.member, request.has_several_teams = members[0], len(members) > 1  # type: ignore[attr-defined]
            try:
                if "\x00" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
                    raise NotFound("There is nothing at this address.")
                if request.method == "POST":
                    return _send(request, _sender(request, members), role, view, kwargs)
                if TEAM_PARAMETER in request.GET:
                    return _switch(request, members)
                return _open(request, members if kwargs else members[:1], role, view, kwargs)
            except EvenhandError as error:
                return error_page(request, error)

        return guarded

    return decorate


def require_role(member: Member, role: str) -> None:
    if not member.has_role(role):
        raise Forbidden(f"This needs the {role} role, and yours in {member.team.name} is {member.role}.")


def sign_in_first(request: HttpRequest) -> HttpResponse:
    wanted = request.get_full_path()
    if request.method == "POST":
        wanted = reverse("teams:unsent") if hold_form(request) else previous_page(request)
    return redirect(reverse("teams:sign_in", query={"next": wanted}))


def _memberships(request: HttpRequest) -> list[Member]:
    """The signed-in person's, beginning with that of the team that they are working in."""
    if not request.user.is_authenticated:
        return []
    members = Member.objects.select_related("team", "person").filter(person_id=request.user.pk)
    chosen = request.headers.get(TEAM_HEADER) or request.session.get(TEAM_SESSION_KEY)
    return sorted(members, key=lambda member: (member.team_id != chosen, member.created_at))


def _switch(request: HttpRequest, members: list[Member]) -> HttpResponse:
    query = request.GET.copy()
    team_id = query.pop(TEAM_PARAMETER)[-1]
    if team_id != members[0].team_id and any(member.team_id == team_id for member in members):
        request.session[TEAM_SESSION_KEY] = team_id
    return redirect(f"{escape_uri_path(request.path)}?{query.urlencode()}".removesuffix("?"))


def _sender(request: HttpRequest, members: list[Member]) -> Member:
    if SENDER_FIELD not in request.POST:
        return members[0]
    if sender := next((member for member in members if member.id == sender_id(request)), None):
        return sender
    raise Forbidden(
        "Nothing was changed: this form is from a team that you have left, or from another account."
    )


def _send(
    request: HttpRequest, member: Member, role: str, view: View, kwargs: dict[str, Any]
) -> HttpResponseBase:
    is_elsewhere, chosen = member != request.member, request.session.get(TEAM_SESSION_KEY)  # type: ignore[attr-defined]
    response = _call(request, member, role, view, kwargs)
    release_form(request)
    is_onward = "Location" in response or _is_navigation(request)
    if is_elsewhere and is_onward and request.session.get(TEAM_SESSION_KEY) == chosen:
        request.session[TEAM_SESSION_KEY] = member.team_id
    return response


def _open(
    request: HttpRequest, members: list[Member], role: str, view: View, kwargs: dict[str, Any]
) -> HttpResponseBase:
    refusals: list[EvenhandError] = []
    for member in members:
        try:
            response = _call(request, member, role, view, kwargs)
        except (NotFound, Forbidden) as refusal:
            refusals.append(refusal)
            continue
        if refusals and _is_navigation(request):
            request.session[TEAM_SESSION_KEY] = member.team_id
        return response
    request.member = members[0]  # type: ignore[attr-defined]
    raise refusals[0]


def _call(
    request: HttpRequest, member: Member, role: str, view: View, kwargs: dict[str, Any]
) -> HttpResponseBase:
    request.member = member  # type: ignore[attr-defined]
    require_role(member, role)
    return view(request, member, **kwargs)


def _is_navigation(request: HttpRequest) -> bool:
    """A picture, or a page that refreshes itself in the background, does not move the person to its team."""
    return "text/html" in request.headers.get("Accept", "text/html")
