"""An export, as a page's button gives it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from workspace.exports.files import Export, FormatChoice, export_response
from workspace.exports.pairs import NO_PAIRS
from workspace.searching import filters_in


def download(request: HttpRequest, export: Export, page: str) -> HttpResponseBase:
    """In place of an empty file, `page` says why there is none."""
    choice = filters_in(request, FormatChoice)
    format = choice.format
    if format == "pairs" and next(export.pairs(), None) is None:
        messages.info(request, NO_PAIRS)
        filters = request.GET.copy()
        del filters["format"]
        return redirect(f"{page}?{filters.urlencode()}")
    return export_response(export, format, choice.round)
