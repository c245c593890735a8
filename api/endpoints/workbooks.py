"""A workbook is for a reviewer who cannot reach the server. No key can take its votes back: a member
does that on the round's page, or with `evenhand round collect`."""

from django.http import HttpResponse
from pydantic import Field

from api.endpoint import Call, get, post
from api.lookups import TeamRound
from core import limits
from core.cells import XLSX_TYPE
from core.schema import Input, Options
from reviews.workbook import making
from reviews.workbook.making import WorkbookInfo
from reviews.workbook.writing import workbook_response

ORDER = 42


class WorkbookRequest(Options):
    pairs: int | None = Field(
        default=None, ge=1, le=limits.WORKBOOK_PAIRS, strict=True, description="Default: all that are left."
    )


class WorkbookQuery(Input):
    content: bool = False
    """True gives the XLSX file."""


@post("rounds/{round_id}/links/{link_id}/workbook", repeatable=True, example={})
def deal_workbook(call: Call, round: TeamRound, link_id: str, body: WorkbookRequest) -> WorkbookInfo:
    """Deal a reviewer's pairs for a workbook.

    The answer says what a cell cannot hold. It is a 409 for an adaptive or a closed round.
    """
    link = making.find_reviewer(round, link_id)
    return making.describe(making.deal_workbook(link=link, most=body.pairs, actor=call.actor))


@get("rounds/{round_id}/links/{link_id}/workbook", scope="write", media_types=(XLSX_TYPE,))
def get_workbook(round: TeamRound, link_id: str, query: WorkbookQuery) -> WorkbookInfo | HttpResponse:
    """Get a reviewer's workbook.

    It has the pairs that were dealt to them and are not yet answered.
    """
    contents = making.workbook_contents(making.find_reviewer(round, link_id))
    return workbook_response(contents) if query.content else making.describe(contents)
