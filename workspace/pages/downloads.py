"""An export, as a page's button gives it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from workspace.exports.files import Export, FormatChoice, export_response, why_empty
from workspace.searching import filters_in


def download(request: HttpRequest, export: Export, page: str) -> HttpResponseBase:
    """In place of an empty file, `page` says why there is none."""
    choice = filters_in(request, FormatChoice)
    format = choice.format
    if why := why_empty(export, format, choice.round):
        messages.info(request, why)
        filters = request.GET.copy()
        del filters["format"]
        filters.pop("round", None)
        return redirect(f"{page}?{filters.urlencode()}")
    return export_response(export, format, choice.round)
