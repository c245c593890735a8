"""What named members decided, and the recipes that they made standard. A key can only read these."""

from datetime import datetime

from pydantic import Field

from api.endpoint import Call, get
from api.lookups import TeamStudy
from api.paging import Page, Paging, page_of
from approvals.models import Revision
from approvals.selectors import (
    current_standards,
    find_latest_revision,
    find_standard,
    slot_revisions,
    study_decisions,
)
from core.schema import Result
from core.values import Value
from reports.decisions import RecordedDecision

ORDER = 63


class ListedDecision(RecordedDecision):
    superseded: bool = False
    """A correction has taken its place."""


class Standard(Result):
    slot: str
    revision: int = Field(validation_alias="number")
    """Rises with every change, a rollback too."""
    candidate: str
    recipe: dict[str, Value]
    """`provider`, `model`, `prompt`, `system`, `parameters` and the rest, as a spec gives them."""
    restores: int | None
    """The revision that a rollback went back to."""
    withdrawn: bool
    """Only in a history: this revision left the slot with no standard."""
    study_id: str
    """The study may since have been deleted."""
    study_name: str
    decision_id: str
    by: str
    at: datetime
    reason: str


@get("studies/{study_id}/decisions")
def list_decisions(call: Call, study: TeamStudy, query: Paging) -> Page[ListedDecision]:
    """List a study's decisions.

    The last one stands. The report's `decision` also says whether there is newer evidence.
    """
    decisions = study_decisions(study).reverse()
    page = page_of(
        call,
        query,
        decisions,
        lambda rows: (ListedDecision.model_validate(one, from_attributes=True) for one in rows),
    )
    for one in page.results:
        one.superseded = one.number < page.count
    return page


@get("standards")
def list_standards(call: Call, query: Paging) -> Page[Standard]:
    """List every slot's standard, by the slot's name."""
    return page_of(call, query, current_standards(call.team), lambda page: map(_standard, page))


@get("standards/{slot}")
def get_standard(call: Call, slot: str) -> Standard:
    """Get a slot's current recipe."""
    return _standard(find_standard(team=call.team, slot=slot))


@get("standards/{slot}/revisions")
def list_revisions(call: Call, slot: str, query: Paging) -> Page[Standard]:
    """List a slot's history."""
    current = find_latest_revision(team=call.team, slot=slot)
    revisions = slot_revisions(call.team, current.slot).reverse()
    return page_of(call, query, revisions, lambda page: map(_standard, page))


def _standard(revision: Revision) -> Standard:
    return Standard.model_validate(revision, from_attributes=True)
