"""The page that says why a request was refused, and where to go from there."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from core.errors import BadInput, EvenhandError, Throttled
from core.forms import in_words
from core.middleware import Handler
from teams.held_forms import previous_page, sent_fields

_HEADINGS = {403: "You cannot do this", 404: "Page not found", 429: "Please wait a moment"}


def error_page(request: HttpRequest, error: EvenhandError) -> HttpResponse:
    is_gone = request.method == "POST" and error.status == 404
    context = {
        "heading": "That is no longer here" if is_gone else _HEADINGS.get(error.status, "That did not work"),
        "text": "\n".join(map(in_words, error.problems)) if isinstance(error, BadInput) else str(error),
    }
    if not hasattr(request, "member"):
        response = render(request, "message.html", context, status=error.status)
    else:
        onward = {"back": previous_page(request), "typed": typed_text(sent_fields(request))}
        response = render(request, "teams/refusal.html", context | onward, status=error.status)
    if isinstance(error, Throttled):
        response["Retry-After"] = error.retry_after_seconds
    return response


def typed_text(fields: list[tuple[str, str]]) -> list[str]:
    """The values that someone wrote, as against ids and choices, which are single words."""
    return [value for name, value in fields if len(value.split()) > (name not in ("name", "reason"))]


def explain_wrong_methods(get_response: Handler) -> Handler:
    """Django's 405 is a blank page, which is what opening a form's address from the history would show."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if response.status_code == 405 and isinstance(response, HttpResponse) and not response.content:
            context = {"heading": "There is no page here", "text": "Nothing was changed."}
            response.content = render(request, "message.html", context).content
        return response

    return middleware
