"""Where a reviewer stops reminders. Mail scanners open links, so only a POST changes anything."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from core.errors import NotFound, Throttled
from core.site import client_address
from reviews.languages import language_for, speaking
from reviews.mailing import link_to_stop, set_stopped
from reviews.pages.views import refusal_page


# The address is the secret, and a mail program's own button posts to it with no token (RFC 8058).
@csrf_exempt
@require_http_methods(["GET", "HEAD", "POST"])
def reminders(request: HttpRequest, token: str) -> HttpResponse:
    try:
        link = link_to_stop(token=token, address=client_address(request))
    except (NotFound, Throttled) as error:
        with speaking(language_for(None, request)):
            return refusal_page(request, error)
    if request.method == "POST":
        set_stopped(link, stopped="resume" not in request.POST)
    with speaking(language_for(link.language, request)):
        return render(request, "reviews/reminders.html", {"is_stopped": link.mail_stopped_at is not None})
