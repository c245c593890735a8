"""What a reader is given, and the checked rows that it gives back."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, NamedTuple

from core.errors import BadInput
from core.media import Media
from core.values import Choice, Value, split_commas


class Source(NamedTuple):
    """A file's name, for messages and its suffix, and its bytes. The stream can seek."""

    name: str
    stream: IO[bytes]
    is_json_lines: bool = False
    """The rows of another format, written out in UTF-8."""


@contextmanager
def open_source(path: Path) -> Iterator[Source]:
    """Messages name the file as it was typed."""
    with path.open("rb") as stream:
        yield Source(str(path), stream)


@dataclass(frozen=True)
class ReadOptions:
    encoding: str | None = None
    sheet: str | None = None
    candidates: tuple[str, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    """From a column's or a candidate's name to a header or a path, as in `{"input": "Question"}`."""
    media: tuple[str, ...] = ()
    """The columns whose cells name image and audio files."""
    folder: Path | None = None
    """Where those files are. Only the command line may give one."""
    earlier_roles: Mapping[str, str] = field(default_factory=dict)
    """The `roles` of the study's earlier files. They hold where this one does not say otherwise."""
    header_row: int | None = None
    """As a spreadsheet numbers it. Without it, the header is found."""
    file_candidate: str | None = None
    """Set for one of several files: what its `output` column is called, if it names no candidate."""
    scale: tuple[float, float] | None = None
    """The lowest and highest of the numbers in a file of ratings."""

    @classmethod
    def from_text(
        cls,
        *,
        encoding: str | None = None,
        sheet: str | None = None,
        candidates: Sequence[str] = (),
        map: Sequence[str] = (),
        media: Sequence[str] = (),
        header_row: int | None = None,
        scale: str | None = None,
    ) -> "ReadOptions":
        """Options as people type them: lists as `A,B,C`, and each `map` as `input=Question`."""
        if not all("=" in entry for entry in map):
            raise BadInput("write it as NAME=HEADER, such as input=Question", field="map")
        columns = dict(entry.split("=", 1) for entry in map)
        if len(columns) < len(map):
            raise BadInput("gives one name twice", field="map")
        lists = split_commas(*candidates), columns, split_commas(*media)
        if scale and read_scale(scale) is None:
            raise BadInput("write the lowest and the highest value, as in 1-4", field="scale")
        return cls(encoding, sheet, *lists, header_row=header_row, scale=read_scale(scale or ""))


def read_scale(text: str) -> tuple[float, float] | None:
    """`1-4`, `-2 to 2` or `0..10`. `None` if it is no such range."""
    number = r"\s*(-?[0-9]{1,9}(?:\.[0-9]{1,9})?)\s*"
    found = re.fullmatch(rf"(?:from)?{number}(?:[-\u2013]|to|\.\.){number}", text)
    return (float(found[1]), float(found[2])) if found and float(found[1]) < float(found[2]) else None


class CaseRow(NamedTuple):
    """A case. `None` in any field but the id means that the file does not say."""

    id: str
    input: Value
    reference: Value = None
    tags: tuple[str, ...] | None = None
    context: Value = None


class OutputRow(NamedTuple):
    """An output. It has an `error`, or else a `value` that is not `None`."""

    case_id: str
    candidate: str
    pass_number: int
    value: Value
    error: str | None = None
    cost_usd: float | None = None
    latency_ms: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    details: dict[str, Any] | None = None
    """Any of `sources`, `evidence` (named texts), `facts` and `imported_scores` (named numbers)."""


class VoteRow(NamedTuple):
    """A person's vote or, with `judge`, a model's verdict."""

    case: str
    a: str
    b: str
    choice: Choice
    reviewer: str | None = None
    reason: str | None = None
    judge: str | None = None
    row: int | None = None
    question: str | None = None


class RatingRow(NamedTuple):
    """A person's answer about one output. Its `value` is as a round stores it."""

    case: str
    candidate: str
    question: str
    value: Value
    reviewer: str | None
    row: int


class QuestionRow(NamedTuple):
    """What a file's ratings answer."""

    name: str
    type: str
    text: str | None
    scale: tuple[float, float]
    options: tuple[str, ...]


class Unclaimed(NamedTuple):
    """Failures whose file does not name their candidate. The study that they join can tell."""

    file: str
    outputs: list[OutputRow]


@dataclass
class Batch:
    """All that one file or request holds. Each case, and each output, is in it once."""

    name: str
    cases: list[CaseRow] = field(default_factory=list)
    outputs: list[OutputRow] = field(default_factory=list)
    votes: list[VoteRow] = field(default_factory=list)
    ratings: list[RatingRow] = field(default_factory=list)
    questions: list[QuestionRow] = field(default_factory=list)
    exported_from: dict[str, tuple[str, int, str]] = field(default_factory=dict)
    """The rounds that votes or ratings say that they came from, each with its first file, row and column."""
    notes: list[str] = field(default_factory=list)
    """How the file was understood, in sentences for the user."""
    media: dict[Media, Callable[[], bytes]] = field(default_factory=dict)
    """The images and recordings that came with the rows, each with a way to read it."""
    cited_media: dict[Media, tuple[int, str]] = field(default_factory=dict)
    """Media values that the rows held already, each with its first row and column."""
    emptied: set[tuple[str, str]] = field(default_factory=set)
    """A case's id with `reference`, `tags` or `context`, where the file has a blank cell for that."""
    roles: dict[str, str] = field(default_factory=dict)
    """From a table's headers to the known names that they stood for."""
    has_every_pass: bool = False
    """Whether a candidate's outputs for a case here take the place of all its stored passes."""
    unclaimed: list[Unclaimed] = field(default_factory=list)
    requested_model: str | None = None
    """The model that a file of requests asks, whose replies are in another file."""
