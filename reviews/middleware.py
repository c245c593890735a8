"""A short way in for reviewers' links."""

from functools import lru_cache

from django.core.handlers.exception import response_for_exception
from django.http import HttpRequest, HttpResponseBase
from django.urls import resolve

from core.middleware import Handler, form_refusal
from reviews.languages import language_for, speaking
from reviews.reviewing.access import own_language

# A reviewer comes back to one address twice for each vote.
_resolve = lru_cache(maxsize=512)(resolve)


def links_without_sessions(get_response: Handler) -> Handler:
    """Answers a link here, so that the middleware listed after this one never sees it.

    A reviewer has no session, account or messages. Nor is there a CSRF check: the address is the secret,
    and no cookie grants anything, so another site has nothing to ride on.
    """

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith("/r/"):
            return get_response(request)
        match = _resolve(request.path_info, "reviews.urls")
        with speaking(language_for(own_language(match.kwargs["token"]), request)):
            try:
                response: HttpResponseBase = form_refusal(request) or match.func(request, **match.kwargs)
            except Exception as error:
                # Django would do this too, but only once the reviewer's language has been put away.
                response = response_for_exception(request, error)
        return response

    return middleware
