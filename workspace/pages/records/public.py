"""What anyone with a record's link can fetch, and the keys that anyone can."""

import gzip

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.errors import EvenhandError
from core.site import client_address, download_headers
from reports.records.excerpts import unpack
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
def envelope(request: HttpRequest, token: str) -> HttpResponse:
    try:
        found = open_record(token, client_address(request))
    except EvenhandError as error:
        return _refusal(request, error)
    headers = download_headers("record.json")
    return HttpResponse(gzip.decompress(found.envelope), "application/json", headers=headers)


@require_safe
def jwks(request: HttpRequest) -> HttpResponse:
    headers = {"Access-Control-Allow-Origin": "*"}
    return HttpResponse(key_set().model_dump_json(), "application/json", headers=headers)


def _refusal(request: HttpRequest, error: EvenhandError) -> HttpResponse:
    if not isinstance(error, Revoked):
        return error_page(request, error)
    context = {"heading": "This record was revoked", "text": str(error)}
    return render(request, "message.html", context, status=error.status)
