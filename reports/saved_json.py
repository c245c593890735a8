"""Reading a saved report, a record or a key set."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from core import limits
from core.errors import BadInput, Problem
from core.schema import cause_of
from evaluations.readers.decoding import check_size, text_chunks
from evaluations.readers.problems import Fault, Problems
from evaluations.readers.rows import Source
from reports.report_parts import Misfit, ReportParts
from reports.schema import FORMAT_VERSION

M = TypeVar("M", bound=BaseModel)


def read_json(model: type[M], source: Source, what: str) -> M:
    return parse_json(model, read_text(source), file=source.name, what=what)


def parse_json(model: type[M], text: str | bytes, *, file: str, what: str) -> M:
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        raise _not_one(what, error.errors(include_url=False, include_input=False), file) from None


def read_parts(
    source: Source, case: type[BaseModel], what: str, *, answers: bool = True, pack: bool = True
) -> ReportParts:
    """Of a report or a record, which may be long."""
    with reading(source, what) as chunks:
        return ReportParts(chunks, case, answers=answers, pack=pack)


@contextmanager
def reading(source: Source, what: str) -> Iterator[Iterator[str]]:
    """Its text in pieces. A `Fault` in the block is told as one of this file."""
    with Problems(source.name).at():
        check_size(source, limits.REPORT_BYTES)
        try:
            yield text_chunks(source)
        except Fault as fault:
            raise Fault(f"is not {what} ({fault.cause})") from None


@contextmanager
def expecting(what: str, *, file: str) -> Iterator[None]:
    try:
        yield
    except Misfit as misfit:
        raise _not_one(what, misfit.faults, file) from None


def _not_one(what: str, faults: list[ErrorDetails], file: str) -> BadInput:
    return BadInput(Problem(f"is not {what} ({first_fault(faults)})", file=file))


def read_text(source: Source) -> str:
    with Problems(source.name).at():
        check_size(source, limits.FILE_BYTES)
        return "".join(text_chunks(source))


def first_fault(faults: list[ErrorDetails]) -> str:
    """Its place, if it has one, and its cause."""
    fault = faults[0]
    place, cause = ".".join(map(str, fault["loc"])), cause_of(fault)
    return f"{place}: {cause}" if place else cause


def too_new(version: int) -> str:
    return f"has format version {version}, and this Evenhand reads up to {FORMAT_VERSION}. Upgrade Evenhand."
