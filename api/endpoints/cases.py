"""Cases come in together with the candidates' outputs for them."""

from dataclasses import replace

from pydantic import Field

from api.bodies import Rows
from api.endpoint import Call, get, post
from api.lookups import TeamStudy
from api.paging import Page, Paging, page_of
from api.uploads import Files, TableFile
from core import limits
from core.schema import Input, Name, Text
from evaluations.models import Case, Study
from evaluations.readers import Batch, ReadOptions, outputs_from_rows, read_all
from evaluations.scoring.results import CaseResult
from evaluations.selectors import case_results, latest_evaluation
from workspace.data_changes import earlier_roles
from workspace.imports import ImportPreview, ImportSummary, import_into, preview_import

ORDER = 20

EXAMPLE = {
    "id": "1",
    "input": "Capital of Peru?",
    "reference": "Lima",
    "candidate": "small",
    "output": "Lima",
}
REPLACE = "Also remove the cases, and the outputs that were handed in, which these rows do not have."


class CaseRows(Input):
    rows: Rows
    """Long rows have `id`, `input`, `candidate` and `output`, and may have `reference`, `tags`, `pass`,
    `error`, `cost_usd`, `latency_ms`, `input_tokens`, `output_tokens`, `evidence`, `facts`, `context` and
    `sources`. The last two are a text, or a list of texts or of `{title, text, url}`. Wide rows have
    no `candidate`, and a field for each candidate's output. An image or a recording is a `data:` URI, a
    chat message's part, or the value of an upload."""
    candidates: list[Name] = Field([], description="Which fields of wide rows to take, if more than two.")
    map: dict[Text, Text] = Field({}, description='Fits names or paths: `{"output": "result.answer"}`.')
    replace: bool = Field(False, description=REPLACE)


class CaseFile(TableFile):
    file: Files = Field(description="A table, a ZIP of one with its media, or an export. Repeatable.")
    media: list[Text] = Field([], description="The columns that name a ZIP's files. Default: any that do.")
    candidates: list[Text] = Field([], description="Those to take, as `A,B,C`, or a name for a lone one.")
    replace: bool = Field(False, strict=False, description=REPLACE)
    replace_passes: bool = Field(
        False,
        strict=False,
        description="Where a candidate has an output for a case here, remove its other passes.",
    )


class CaseQuery(Paging):
    id: list[Text] = Field([], max_length=limits.PAGE_ITEMS // 2, description="Only these cases. Repeatable.")


@post("studies/{study_id}/cases", status=201, repeatable=True, example={"rows": [EXAMPLE]})
def import_cases(call: Call, study: TeamStudy, body: CaseRows | CaseFile) -> ImportSummary:
    """Import cases and outputs.

    Every row is stored, or none is. The same rows again change nothing. A changed output makes a new dataset
    version, and earlier scores and votes stay tied to the text that they were about.
    """
    return import_into(study=study, batch=_read(study, body), actor=call.actor, replace=body.replace)


@post("studies/{study_id}/cases/preview", repeatable=True, example={"rows": [EXAMPLE]})
def preview_cases(study: TeamStudy, body: CaseRows | CaseFile) -> ImportPreview:
    """See what an import would do.

    It counts and refuses as the import does, and stores nothing.
    """
    return preview_import(study=study, batch=_read(study, body), replace=body.replace)


@get("studies/{study_id}/cases")
def list_cases(call: Call, study: TeamStudy, query: CaseQuery) -> Page[CaseResult]:
    """List cases.

    The cases and outputs as they are now. They carry the latest evaluation's scores, unless the study has
    changed since.
    """
    evaluation = latest_evaluation(study)
    if evaluation and evaluation.dataset_version != study.dataset_version:
        evaluation = None
    cases = Case.objects.at(study.id, study.dataset_version).order_by("position")
    if query.id:
        cases = cases.filter(case_id__in=query.id)
    ids = cases.values_list("case_id", flat=True)
    return page_of(call, query, ids, lambda page: case_results(study, evaluation, page))


def _read(study: Study, body: CaseRows | CaseFile) -> Batch:
    earlier = earlier_roles(study)
    if isinstance(body, CaseFile):
        options = body.options(body.candidates, body.media)
        batch = read_all(body.file, replace(options, earlier_roles=earlier))
        return replace(batch, has_every_pass=body.replace_passes)
    options = ReadOptions(candidates=tuple(body.candidates), columns=body.map, earlier_roles=earlier)
    return outputs_from_rows(body.rows, options)
