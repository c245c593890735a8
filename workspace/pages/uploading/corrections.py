"""Reading a file as a member has corrected it, and keeping what they need in order to correct it further."""

import re
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any, NamedTuple

from core.errors import PROBLEMS_SHOWN, BadInput, Problem
from core.media import without_media
from core.values import as_text, split_commas
from evaluations.readers import is_export, read_outputs
from evaluations.readers.columns import OUTPUTS, VOTES
from evaluations.readers.formats import open_table
from evaluations.readers.named_files import Folder, Packed, unpacked
from evaluations.readers.outputs import collect_outputs
from evaluations.readers.problems import Fault
from evaluations.readers.rows import Batch, ReadOptions, Source
from evaluations.readers.table import ABSENT, Table
from evaluations.readers.votes import collect_votes
from workspace.pages.uploading.roles import IGNORED, ROLES, WIDE, check_roles, guess_kind, guess_roles

_EXAMPLE_ROWS = 2
_EXAMPLE_CHARACTERS = 90
_FLAG_ADVICE = re.compile(r"(, as in| with) --[a-z]+( [\w=,-]+)?")


@dataclass(frozen=True)
class Corrections:
    """What is left empty is guessed."""

    kind: str = ""
    sheet: str = ""
    encoding: str = ""
    roles: Mapping[int, str] | None = None
    """By the column's position."""
    left_out: frozenset[str] = frozenset()
    """Candidates of a file with a row for each output."""
    export_candidates: str = ""
    """As `A,B`: those to take from an export, or names for an export that has none."""
    export_keys: str = ""
    """As `input=question, left=answer1`, for an export whose keys are a project's own."""
    earlier_roles: Mapping[str, str] = field(default_factory=dict)
    """By header, from the study's earlier files."""


class Column(NamedTuple):
    position: int
    header: str
    examples: list[str]
    role: str


@dataclass
class Reading:
    """As far as the file could be read. It has a `batch`, or else `problems`."""

    is_export: bool = False
    """Another tool's, which has no columns to choose."""
    kind: str = ""
    sheets: list[str] = field(default_factory=list)
    columns: list[Column] = field(default_factory=list)
    candidates: list[str] = field(default_factory=list)
    """Those that can be left out by name."""
    n_left_out: int = 0
    """The outputs of those that are."""
    batch: Batch | None = None
    problems: list[str] = field(default_factory=list)

    def refuse(self, error: BadInput) -> None:
        self.batch, self.problems = None, [_reworded(one) for one in error.problems[:PROBLEMS_SHOWN]]


def read_corrected(source: Source, corrections: Corrections) -> Reading:
    reading = _read(source, corrections, ())
    if wanted := [name for name in reading.candidates if name not in corrections.left_out]:
        if reading.batch and wanted != reading.candidates:
            n_left_out = sum(one.candidate in corrections.left_out for one in reading.batch.outputs)
            reading.batch = None  # Two copies of a large file need not be in memory at once.
            return replace(
                _read(source, corrections, tuple(wanted)),
                candidates=reading.candidates,
                n_left_out=n_left_out,
            )
    elif reading.candidates:
        reading.batch, reading.problems = None, ["Choose at least one candidate."]
    return reading


def _read(source: Source, corrections: Corrections, candidates: tuple[str, ...]) -> Reading:
    reading = Reading(kind=corrections.kind)
    options = ReadOptions(corrections.encoding or None, corrections.sheet or None, candidates)
    try:
        reading.batch = _read_file(source, options, corrections, reading)
    except BadInput as error:
        reading.refuse(error)
        return reading
    reading.batch.roles = {column.header: column.role for column in reading.columns}
    if any(column.role == "candidate" for column in reading.columns):
        reading.candidates = list(dict.fromkeys(output.candidate for output in reading.batch.outputs))
    return reading


def _reworded(problem: Problem) -> str:
    """The page names the file once, and has menus where the command line has options."""
    text = str(problem) if problem.row is None else str(problem._replace(file=None)).replace("row", "Row", 1)
    return _FLAG_ADVICE.sub(" on this page", text.replace("--map ", ""))


def _read_file(source: Source, options: ReadOptions, corrections: Corrections, reading: Reading) -> Batch:
    """Notes on `reading` what it learns, so that a refusal still leaves something to correct."""
    # Some tools' exports are ZIPs themselves.
    opened = nullcontext((source, None)) if is_export(source, options) else unpacked(source, None)
    with opened as (file, files):
        reading.is_export = is_export(file, options)
        if reading.is_export:
            keys = split_commas(corrections.export_keys)
            typed = ReadOptions.from_text(candidates=[corrections.export_candidates], map=keys)
            return read_outputs(file, replace(typed, encoding=options.encoding))
        try:
            table = _open(file, options, corrections, reading)
            reading.columns = _columns(table, reading.kind, corrections)
            return _collect(table, options, files, reading)
        finally:
            reading.sheets = _sheet_names(file, is_measured=bool(reading.columns))


def _open(file: Source, options: ReadOptions, corrections: Corrections, reading: Reading) -> Table:
    if reading.kind != "votes":
        table = open_table(file, options, OUTPUTS)
        reading.kind = reading.kind or guess_kind(table.headers, corrections.earlier_roles)
        if reading.kind == "outputs":
            return table
    return open_table(file, options, VOTES)


def _sheet_names(file: Source, *, is_measured: bool) -> list[str]:
    """None for a text file, or for a workbook that is refused as a whole."""
    from python_calamine import CalamineError, CalamineWorkbook

    from evaluations.readers.workbook_size import check_workbook

    try:
        file.stream.seek(0)
        if file.stream.read(2) != b"PK":
            return []
        if not is_measured:
            check_workbook(file.stream)
        file.stream.seek(0)
        with CalamineWorkbook.from_filelike(file.stream) as book:
            return book.sheet_names
    except (Fault, CalamineError):
        return []


def _columns(table: Table, kind: str, corrections: Corrections) -> list[Column]:
    first_rows = list(islice(table.rows, _EXAMPLE_ROWS))
    table.rows = chain(first_rows, table.rows)
    chosen = corrections.roles
    if chosen is None:
        chosen = dict(enumerate(guess_roles(table.headers, kind, corrections.earlier_roles)))
    return [
        Column(
            position=at,
            header=header,
            examples=[_example(cells[at]) for _, cells in first_rows],
            role=chosen[at] if chosen.get(at) in ROLES[kind] else IGNORED,
        )
        for at, header in enumerate(table.headers)
        if header
    ]


def _example(cell: Any) -> str:
    text = "" if cell is ABSENT or cell is None else as_text(without_media(cell))
    # The cell is not checked yet, and JSON can hold half of a surrogate pair.
    short = text[:_EXAMPLE_CHARACTERS].encode(errors="replace").decode()
    return short + "…" * (len(text) > _EXAMPLE_CHARACTERS)


def _collect(table: Table, options: ReadOptions, files: Folder | Packed | None, reading: Reading) -> Batch:
    used = [column for column in reading.columns if column.role != IGNORED]
    check_roles([column.role for column in used], reading.kind)
    # A column without a header is never read, whatever the file calls it.
    headers = {column.position: column.header for column in used}
    table = replace(table, headers=[headers.get(at, "") for at in range(len(table.headers))])
    options = replace(
        options,
        columns={column.role: column.header for column in used if column.role != WIDE},
        candidates=tuple(column.header for column in used if column.role == WIDE) or options.candidates,
    )
    return (
        collect_votes(table, options) if reading.kind == "votes" else collect_outputs(table, options, files)
    )
