"""The dashboard's list, and files of exactly what a set of filters shows. Files are streamed."""

from django.http import StreamingHttpResponse

from api.endpoint import Call, get
from api.lookups import TeamStudy
from api.paging import Page, Paging, page_of
from workspace.dashboard.filters import EvaluationFilters, matching_evaluations
from workspace.dashboard.rows import EvaluationRow, evaluation_rows
from workspace.explorer.filters import CaseFilters
from workspace.exports.cases import CasesDocument, CasesExport
from workspace.exports.evaluations import EvaluationsDocument, EvaluationsExport
from workspace.exports.files import MEDIA_TYPES, FormatChoice, export_response

ORDER = 65

FILE_TYPES = tuple(kind.partition(";")[0] for name, kind in MEDIA_TYPES.items() if name != "json")


class EvaluationsQuery(Paging, EvaluationFilters):
    newest_first: bool = False
    """As on the dashboard. New evaluations then shift the pages."""


class EvaluationsExportQuery(FormatChoice, EvaluationFilters):
    pass


class CasesExportQuery(FormatChoice, CaseFilters):
    pass


@get("evaluations")
def search_evaluations(call: Call, query: EvaluationsQuery) -> Page[EvaluationRow]:
    """Search the team's evaluations.

    Each has the dashboard's columns. Every filter must hold.
    """
    found = matching_evaluations(call.team, query)
    return page_of(call, query, found if query.newest_first else found.reverse(), evaluation_rows)


@get("export", media_types=FILE_TYPES)
def export_evaluations(
    call: Call, query: EvaluationsExportQuery
) -> EvaluationsDocument | StreamingHttpResponse:
    """Export evaluations.

    CSV and XLSX have a row for each evaluation. JSON adds its cases, with verdicts, criteria and reasons.
    """
    return export_response(EvaluationsExport(call.team, query), query.format, query.round)


@get("studies/{study_id}/export", media_types=FILE_TYPES)
def export_cases(study: TeamStudy, query: CasesExportQuery) -> CasesDocument | StreamingHttpResponse:
    """Export a study's cases.

    CSV and XLSX have a row for each output.
    """
    return export_response(CasesExport(study, query), query.format, query.round)
