"""Each import or removal makes a dataset version. Earlier scores and votes stay with their text."""

from pydantic import Field

from api.endpoint import Call, get, post
from api.lookups import TeamStudy
from api.paging import Page, Paging, page_of
from core.schema import Input, Name, Text
from workspace import data_changes
from workspace.data_changes import ChangeSummary

ORDER = 22


class Removal(Input):
    cases: list[Text] = Field([], description="Their ids.")
    candidates: list[Name] = Field([], description="Their names.")


@get("studies/{study_id}/changes")
def list_changes(call: Call, study: TeamStudy, query: Paging) -> Page[ChangeSummary]:
    """List a study's imports and removals."""
    return page_of(call, query, data_changes.study_changes(study), lambda page: map(ChangeSummary.of, page))


@post("studies/{study_id}/removals", status=201, example={"cases": ["1"]})
def remove_data(call: Call, study: TeamStudy, body: Removal) -> ChangeSummary:
    """Remove cases and retire candidates.

    Their outputs go with them. Earlier dataset versions keep them all.
    """
    return data_changes.remove_data(
        study=study, cases=body.cases, candidates=body.candidates, actor=call.actor
    )


@post("studies/{study_id}/changes/{change_id}/undo", repeatable=True)
def undo_change(call: Call, study: TeamStudy, change_id: str) -> ChangeSummary:
    """Undo an import or a removal.

    It is a 409 while a later one stands. A file's votes are deleted, which needs the scope `delete`.
    """
    return data_changes.undo_change(
        study=study, change_id=change_id, actor=call.actor, may_delete="delete" in call.scopes
    )
