"""What every reader of a saved report or record shares."""

from pydantic import ValidationError

from core import limits
from evaluations.readers.decoding import check_size, text_chunks
from evaluations.readers.problems import Problems
from evaluations.readers.rows import Source
from reports.schema import FORMAT_VERSION


def read_text(source: Source) -> str:
    with Problems(source.name).at():
        check_size(source, limits.FILE_BYTES)
        return "".join(text_chunks(source))


def first_fault(error: ValidationError) -> str:
    """Its place, if it has one, and its cause."""
    fault = error.errors(include_url=False, include_input=False)[0]
    place, cause = ".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")
    return f"{place}: {cause}" if place else cause


def too_new(version: int) -> str:
    return f"has format version {version}, and this Evenhand reads up to {FORMAT_VERSION}. Upgrade Evenhand."
