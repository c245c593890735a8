"""A reviewer's link: one address, which shows whatever is next and takes whatever form it showed."""

from typing import cast
from urllib.parse import urlencode

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from core.errors import BadInput, Conflict, NotFound, Throttled
from core.site import client_address
from core.values import Choice
from reviews.pages.rendering import chosen_view, render_pair, render_start, render_visit
from reviews.reviewing import voting
from reviews.reviewing.blind import Answer

REVIEWER_COOKIE = "reviewer"
REVIEWER_COOKIE_SECONDS = 180 * 24 * 3600


@require_http_methods(["GET", "HEAD", "POST"])
def link(request: HttpRequest, token: str) -> HttpResponse:
    address = client_address(request)
    try:
        if request.method != "POST":
            return _show(request, token, address)
        if "switch_view" in request.POST and "choice" not in request.POST:
            return _show_again(request, token, address) or _redirect(request.path, view=chosen_view(request))
        if "pair" in request.POST or "choice" in request.POST:
            return _vote(request, token, address)
        if "name" in request.POST:
            return _join(request, token, address)
        voting.start_reviewing(token=token, address=address)
        return _redirect(request.path)
    except (NotFound, Throttled) as error:
        return refusal_page(request, error)


def refusal_page(request: HttpRequest, error: NotFound | Throttled) -> HttpResponse:
    if isinstance(error, NotFound):
        return render(request, "reviews/bad_link.html", status=404)
    response = render(request, "reviews/throttled.html", status=429)
    response["Retry-After"] = error.retry_after_seconds
    return response


def _show(request: HttpRequest, token: str, address: str) -> HttpResponse:
    """Stores nothing: mail scanners open links before people do."""
    own_token = request.get_signed_cookie(REVIEWER_COOKIE, default=None, salt=token)
    if own_token and "new" not in request.GET:
        return _redirect(reverse("reviews:link", args=[own_token]), via=token)
    if "votes" in request.GET:
        visit = voting.list_votes(token=token, address=address, page=_number(request, "votes") or 1)
    elif "last" in request.GET or "vote" in request.GET:
        visit = voting.revisit(token=token, address=address, position=_number(request, "vote"))
    else:
        visit = voting.visit_link(token=token, address=address)
    return render_visit(request, visit)


def _number(request: HttpRequest, name: str) -> int | None:
    text = request.GET.get(name, "")
    return int(text[:9]) if text.isdecimal() else None


def _join(request: HttpRequest, token: str, address: str) -> HttpResponse:
    name, nonce = request.POST.get("name", ""), request.POST.get("nonce", "")
    try:
        own_token = voting.join_round(token=token, address=address, name=name, nonce=nonce)
    except BadInput:
        return render_start(request, voting.visit_link(token=token, address=address), refused_name=name)
    except voting.NameTaken:
        visit = voting.visit_link(token=token, address=address)
        return render_start(request, visit, refused_name=name, is_taken=True)
    except Conflict:
        return render(request, "reviews/full.html", status=409)
    if own_token is None:
        voting.start_reviewing(token=token, address=address)  # A personal link needs no name, and ignores it.
        return _redirect(request.path)
    response = _redirect(reverse("reviews:link", args=[own_token]), note="joined")
    response.set_signed_cookie(
        REVIEWER_COOKIE,
        own_token,
        salt=token,
        max_age=REVIEWER_COOKIE_SECONDS,
        path=request.path,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def _vote(request: HttpRequest, token: str, address: str) -> HttpResponse:
    ticket, answer = request.POST.get("pair", ""), _read_answer(request.POST)
    try:
        outcome = voting.cast_vote(token=token, address=address, ticket=ticket, answer=answer)
    except BadInput as error:
        field = error.problems[0].column or "choice"
        return _show_again(request, token, address, error=field) or render(
            request, "reviews/bad_form.html", status=400
        )
    return _redirect(request.path, note=outcome, view=chosen_view(request))


def _read_answer(form: QueryDict) -> Answer:
    """Whether it is acceptable is for `voting.cast_vote` to say."""
    choice = cast(Choice, form.get("choice") or form.get("keep", ""))
    flags = bool(form.get("flag_a")), bool(form.get("flag_b"))
    return Answer(choice, form.get("reason", ""), *flags, further=dict(form.lists()))


def _show_again(request: HttpRequest, token: str, address: str, error: str = "") -> HttpResponse | None:
    """What was entered goes back only to the pair that it was entered for."""
    visit = voting.revisit_form(token=token, address=address, ticket=request.POST.get("pair", ""))
    if visit and visit.pair:
        return render_pair(request, visit, visit.pair, typed=_read_answer(request.POST), error=error)
    return None


def _redirect(path: str, **query: str) -> HttpResponse:
    filled = urlencode({name: value for name, value in query.items() if value})
    return HttpResponseRedirect(f"{path}?{filled}" if filled else path, status=303)
