"""A record is a report frozen, signed and published behind a link that needs no key."""

import io
from datetime import datetime
from typing import Annotated

from pydantic import Field
from pydantic_core import to_json

from api.endpoint import Call, FoundBy, get, post
from api.lookups import TeamStudy
from api.paging import Page, Paging, page_of
from api.uploads import File, Upload
from core.caveats import Caveat
from core.schema import Input, Name, Result
from core.values import Value
from evaluations.readers import Source
from reports.models import Push, Record
from reports.records import links, publishing, pushes
from reports.records.format import FrozenReport
from reports.records.links import RecordInfo
from reports.records.push_format import read_report
from reports.records.recomputing import recompute

ORDER = 70

TeamRecord = Annotated[
    Record, FoundBy(lambda team, id: links.find_record(team=team, record_id=id), "The record's id.")
]

EXAMPLE = {
    "generated_at": "2027-01-04T12:00:00Z",
    "study": {"id": "", "name": "nightly", "dataset_version": 1, "n_cases": 1, "candidates": ["small"]},
    "evaluation": None,
    "reviews": [],
    "caveats": [],
    "cases": [
        {"id": "1", "input": "Capital of Peru?", "outputs": [{"candidate": "small", "output": "Lima"}]}
    ],
}


class RecordRequest(Input):
    show_receipts: bool = False
    """Also publish every case, output, prompt, reason and reviewer's name."""
    push: Name | None = None
    """The id of a pushed report to publish, in place of the study's own."""


class ReportBody(Input):
    report: dict[str, Value]
    """A whole report, with its cases and votes."""
    study: Name | None = None
    """The study to keep it in, which is made if it is new. Default: the report's study's name."""


class ReportFile(Upload):
    file: File = Field(description="A whole report, as JSON.")
    study: Name | None = None


class PushInfo(Result):
    id: str
    study_id: str
    url: str
    """Its page, for the team's members."""
    pushed_at: datetime
    headline: str
    caveats: list[Caveat]


# Publishing and pushing can take seconds, which no vote should wait for.
@post("studies/{study_id}/records", status=201, repeatable=True, example={"show_receipts": False})
def publish_record(call: Call, study: TeamStudy, body: RecordRequest) -> RecordInfo:
    """Publish a record.

    A blocking caveat gives 409, with the `caveats`. No key can override one: a signed-in owner can.
    """
    push = pushes.find_push(study, body.push) if body.push else None
    record = publishing.publish(
        study=study,
        actor=call.actor,
        show_receipts=body.show_receipts,
        push=push,
        when_stored=lambda stored: call.keep_answer(links.describe_record(stored)),
    )
    return links.describe_record(record)


@get("studies/{study_id}/records")
def list_records(call: Call, study: TeamStudy, query: Paging) -> Page[RecordInfo]:
    """List a study's records."""
    return page_of(call, query, links.study_records(study), lambda found: map(links.describe_record, found))


@post("records/{record_id}/revoke", repeatable=True)
def revoke_record(call: Call, record: TeamRecord) -> RecordInfo:
    """Revoke a record.

    Its links answer 410 from then on. A copy that someone saved still verifies.
    """
    publishing.revoke(record=record, actor=call.actor)
    return links.describe_record(record)


@post("pushes", status=201, repeatable=True, example={"report": EXAMPLE})
def push_report(call: Call, body: ReportBody | ReportFile) -> PushInfo:
    """Push a report that was made elsewhere.

    Only its evidence is read: figures and caveats are worked out again, and its decision is dropped.
    """
    source = body.file if isinstance(body, ReportFile) else Source("report", io.BytesIO(to_json(body.report)))
    report = recompute(read_report(source), file=source.name)
    push = pushes.store_push(
        team=call.team,
        report=report,
        actor=call.actor,
        study_name=body.study,
        when_stored=lambda stored: call.keep_answer(_push_info(stored, report)),
    )
    return _push_info(push, report)


def _push_info(push: Push, report: FrozenReport) -> PushInfo:
    return PushInfo(
        id=push.id,
        study_id=push.study_id,
        url=pushes.push_url(push),
        pushed_at=push.created_at,
        headline=report.headline,
        caveats=report.caveats,
    )
