"""What every request and response passes through."""

from collections.abc import Callable
from typing import IO

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.template.loader import render_to_string

from core import limits

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

Handler = Callable[[HttpRequest], HttpResponseBase]


def private_by_default(get_response: Handler) -> Handler:
    """Nothing but our own code runs on a page, and no cache or search engine keeps one."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        response.setdefault("Cache-Control", "no-store")
        response.setdefault("X-Robots-Tag", "noindex, nofollow")
        return response

    return middleware


def stated_length(request: HttpRequest) -> int:
    return int(request.META.get("CONTENT_LENGTH") or 0)


def is_chunked(request: HttpRequest) -> bool:
    return not stated_length(request) and "HTTP_TRANSFER_ENCODING" in request.META


def body_of(request: HttpRequest) -> IO[bytes] | HttpRequest:
    """Django takes a chunked body, which .NET and Java clients send, for an empty one."""
    return request.META["wsgi.input"] if is_chunked(request) else request


def bounded_forms(get_response: Handler) -> Handler:
    """Refuses a page's form by its stated size, before Django writes any of its files to disk."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if request.method != "POST" or request.path_info.startswith("/api/"):
            return get_response(request)
        has_file = request.content_type == "multipart/form-data" and request.user.is_authenticated
        return form_refusal(request, has_file=has_file) or get_response(request)

    return middleware


def form_refusal(request: HttpRequest, *, has_file: bool = False) -> HttpResponse | None:
    """The page that says why this form will not be read, if it will not."""
    if is_chunked(request):
        # Browsers never send one. Django would take it for an empty form, and a vote would vanish.
        return not_stored(411, "The form came in chunks. Send it with a Content-Length.")
    if stated_length(request) > limits.FORM_BYTES + (limits.FILE_BYTES if has_file else 0):
        return form_too_large()
    return None


def form_too_large() -> HttpResponse:
    return not_stored(
        413,
        f"A form can hold {limits.FORM_BYTES // limits.MIB} MiB of text, and a signed-in member can add a "
        f"file of {limits.FILE_BYTES // limits.MIB:,} MiB. Go back and send less.",
    )


def not_stored(status: int, text: str) -> HttpResponse:
    context = {"heading": "Nothing was stored", "text": text}
    return HttpResponse(render_to_string("message.html", context), status=status)
