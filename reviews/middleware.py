"""A short way in for reviewers' links."""

from django.http import HttpRequest, HttpResponseBase
from django.urls import resolve

from core.middleware import Handler, form_refusal
from reviews.languages import language_for, speaking
from reviews.reviewing.access import own_language


def links_without_sessions(get_response: Handler) -> Handler:
    """Answers a link here, so that the middleware listed after this one never sees it.

    A reviewer has no session, account or messages. Nor is there a CSRF check: the address is the secret,
    and no cookie grants anything, so another site has nothing to ride on.
    """

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith("/r/"):
            return get_response(request)
        match = resolve(request.path_info, "reviews.urls")
        with speaking(language_for(own_language(match.kwargs["token"]), request)):
            response: HttpResponseBase = form_refusal(request) or match.func(request, **match.kwargs)
        return response

    return middleware
