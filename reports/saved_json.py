"""Reading a saved report, a record or a key set."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from core import limits
from core.errors import BadInput, Problem
from core.schema import cause_of
from evaluations.readers.decoding import check_size, text_chunks
from evaluations.readers.problems import Problems
from evaluations.readers.rows import Source
from reports.schema import FORMAT_VERSION

M = TypeVar("M", bound=BaseModel)


def read_json(model: type[M], source: Source, what: str) -> M:
    return parse_json(model, read_text(source), file=source.name, what=what)


def parse_json(model: type[M], text: str | bytes, *, file: str, what: str) -> M:
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        raise BadInput(Problem(f"is not {what} ({first_fault(error)})", file=file)) from None


def read_text(source: Source) -> str:
    with Problems(source.name).at():
        check_size(source, limits.FILE_BYTES)
        return "".join(text_chunks(source))


def first_fault(error: ValidationError) -> str:
    """Its place, if it has one, and its cause."""
    fault = error.errors(include_url=False, include_input=False)[0]
    place, cause = ".".join(map(str, fault["loc"])), cause_of(fault)
    return f"{place}: {cause}" if place else cause


def too_new(version: int) -> str:
    return f"has format version {version}, and this Evenhand reads up to {FORMAT_VERSION}. Upgrade Evenhand."
