from django.http import HttpRequest, StreamingHttpResponse
from django.views.decorators.http import require_safe

from evaluations.studies import find_study
from teams.access import member_view
from teams.models import Member
from workspace.dashboard.filters import EvaluationFilters
from workspace.explorer.filters import CaseFilters
from workspace.exports.cases import CasesExport
from workspace.exports.evaluations import EvaluationsExport
from workspace.exports.files import FormatChoice, export_response
from workspace.searching import filters_in


@require_safe
@member_view()
def export_evaluations(request: HttpRequest, member: Member) -> StreamingHttpResponse:
    export = EvaluationsExport(member.team, filters_in(request, EvaluationFilters))
    return export_response(export, filters_in(request, FormatChoice).format)


@require_safe
@member_view()
def export_cases(request: HttpRequest, member: Member, study_id: str) -> StreamingHttpResponse:
    study = find_study(team=member.team, name_or_id=study_id)
    export = CasesExport(study, filters_in(request, CaseFilters))
    return export_response(export, filters_in(request, FormatChoice).format)
