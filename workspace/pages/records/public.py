"""What anyone with a record's link can fetch, and the keys that anyone can."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.errors import EvenhandError
from core.site import client_address, download_headers
from reports.downloads import JSON, report_response
from reports.records.excerpts import unpack, unpacked_pieces
from reports.records.format import Payload
from reports.records.keys import key_set
from reports.records.links import Revoked, describe_record, open_record
from teams.refusals import error_page
from workspace.pages.records.showing import excerpt_context


@require_safe
def record(request: HttpRequest, token: str) -> HttpResponse:
    try:
        found = open_record(token, client_address(request))
    except EvenhandError as error:
        return _refusal(request, error)
    context = {**excerpt_context(unpack(Payload, found.excerpt)), "record": describe_record(found)}
    return render(request, "workspace/records/record.html", context)


@require_safe
def envelope(request: HttpRequest, token: str) -> HttpResponseBase:
    try:
        found = open_record(token, client_address(request))
    except EvenhandError as error:
        return _refusal(request, error)
    return report_response(unpacked_pieces(found.envelope), JSON, download_headers("record.json"))


@require_safe
def jwks(request: HttpRequest) -> HttpResponse:
    headers = {"Access-Control-Allow-Origin": "*"}
    return HttpResponse(key_set().model_dump_json(), "application/json", headers=headers)


def _refusal(request: HttpRequest, error: EvenhandError) -> HttpResponse:
    if not isinstance(error, Revoked):
        return error_page(request, error)
    context = {"heading": "This record was revoked", "text": str(error)}
    return render(request, "message.html", context, status=error.status)
