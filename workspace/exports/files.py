"""The formats, each written a piece at a time."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Literal, Protocol

from django.http import StreamingHttpResponse
from pydantic_core import to_json

from core.cells import XLSX_TYPE, csv_lines
from core.errors import BadInput
from core.schema import Input
from core.site import download_headers
from core.streaming import gathered
from core.values import Value
from evaluations.deletion_marks import in_snapshot
from workspace.exports.answers import Answers
from workspace.exports.workbook import xlsx_chunks

Format = Literal["csv", "xlsx", "json", "pairs", "votes", "ratings", "rewrites"]

SUFFIXES: dict[Format, str] = {
    "csv": ".csv",
    "xlsx": ".xlsx",
    "json": ".json",
    "pairs": "-pairs.jsonl",
    "votes": "-votes.csv",
    "ratings": "-ratings.csv",
    "rewrites": "-rewrites.jsonl",
}
MEDIA_TYPES: dict[Format, str] = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": XLSX_TYPE,
    "json": "application/json",
    "pairs": "application/x-ndjson",
    "votes": "text/csv; charset=utf-8",
    "ratings": "text/csv; charset=utf-8",
    "rewrites": "application/x-ndjson",
}
_NONE: dict[Format, str] = {
    "pairs": "There are no preference pairs here. Each needs a person's vote for one side, and both outputs.",
    "rewrites": "There are no rewrites here. They come from rounds that ask for an answer to be corrected.",
    "votes": "There are no votes here on the current text.",
    "ratings": "There are no ratings here of the current text.",
}


class FormatChoice(Input):
    format: Format = "json"
    """`pairs` is JSON Lines: `prompt`, `chosen` and `rejected` for each person's vote that has a winner.
    A study also has `rewrites`, in that form, and `votes` and `ratings`, as CSV that imports again."""
    round: str = ""
    """The id of the one round whose `votes`, `ratings` or `rewrites` are wanted."""


class Export(Protocol):
    """What was chosen is fixed when it is made, so bad filters fail before the first byte is sent."""

    title: str
    stem: str
    study_ids: list[str]
    evaluation_ids: list[str]
    """It is whole only if none of these studies and evaluations is deleted while it is read."""

    def table(self) -> Iterator[Sequence[Value]]: ...
    def document(self) -> Iterator[bytes]: ...
    def pairs(self) -> Iterator[dict[str, Value]]: ...
    def answers(self, round_id: str) -> Answers: ...


def export_chunks(export: Export, format: Format, round_id: str = "") -> Iterator[bytes]:
    if round_id and format not in ("votes", "ratings", "rewrites"):
        raise BadInput("goes only with the format votes, ratings or rewrites", field="round")
    read = export.study_ids, export.evaluation_ids
    if format == "xlsx":
        return xlsx_chunks(export.title, in_snapshot(export.table(), *read))
    return gathered(in_snapshot(_pieces(export, format, round_id), *read))


def why_empty(export: Export, format: Format, round_id: str = "") -> str | None:
    """For a format that holds what people said, if it would hold nothing."""
    if format not in _NONE:
        return None
    rows: Iterator[object]
    if format in ("votes", "ratings"):
        answers = export.answers(round_id)
        rows = islice(
            answers.votes() if format == "votes" else answers.ratings(), 1, None
        )  # Past the headers.
    else:
        rows = _pieces(export, format, round_id)
    return None if any(rows) else _NONE[format]


def _pieces(export: Export, format: Format, round_id: str) -> Iterator[bytes]:
    if format in ("votes", "ratings"):
        answers = export.answers(round_id)
        return (
            line.encode() for line in csv_lines(answers.votes() if format == "votes" else answers.ratings())
        )
    if format == "rewrites":
        return (to_json(one) + b"\n" for one in export.answers(round_id).rewrites())
    if format == "csv":
        return (line.encode() for line in csv_lines(export.table()))
    return export.document() if format == "json" else (to_json(one) + b"\n" for one in export.pairs())


def export_response(export: Export, format: Format, round_id: str = "") -> StreamingHttpResponse:
    headers = download_headers(export.stem + SUFFIXES[format])
    chunks = export_chunks(export, format, round_id)
    # The first is made now, so that an early fault has a status.
    return StreamingHttpResponse(chain([next(chunks, b"")], chunks), MEDIA_TYPES[format], headers=headers)
