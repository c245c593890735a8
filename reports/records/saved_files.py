"""Reading a saved report, a record or a key set."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from core.errors import BadInput, Problem
from evaluations.readers.rows import Source
from reports.records.push_format import SentReport
from reports.saved_json import first_fault, read_text, too_new
from reports.schema import FORMAT_VERSION

M = TypeVar("M", bound=BaseModel)

A_REPORT = "an Evenhand report, as `evenhand report STUDY --json` writes"


def read_json(model: type[M], source: Source, what: str) -> M:
    return parse_json(model, read_text(source), file=source.name, what=what)


def parse_json(model: type[M], text: str | bytes, *, file: str, what: str) -> M:
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        raise BadInput(Problem(f"is not {what} ({first_fault(error)})", file=file)) from None


def read_report(source: Source) -> SentReport:
    report = read_json(SentReport, source, A_REPORT)
    if report.format_version > FORMAT_VERSION:
        raise BadInput(Problem(too_new(report.format_version), file=source.name))
    return report
