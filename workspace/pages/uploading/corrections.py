"""Reading a file as a member has corrected it, and keeping what they need in order to correct it further."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from core.errors import PROBLEMS_SHOWN, BadInput, Problem
from core.values import split_commas
from evaluations.readers import is_export, open_content, read_outputs
from evaluations.readers.candidates import file_stem
from evaluations.readers.columns import OUTPUTS, RATINGS, VOTES
from evaluations.readers.formats import open_table
from evaluations.readers.merging import merged
from evaluations.readers.named_files import Folder, Packed
from evaluations.readers.outputs import collect_outputs
from evaluations.readers.problems import Fault
from evaluations.readers.rows import Batch, ReadOptions, Source
from evaluations.readers.table import Table
from evaluations.readers.votes import collect_votes
from workspace.pages.uploading.columns import Column, offered_columns, with_only
from workspace.pages.uploading.roles import DETAIL, IGNORED, WIDE, check_roles, guess_kind

_POSITIONS_IN_SHAPE = 10_000
_PATHS_TYPED = 50
_FLAG_ADVICE = re.compile(r"(, as in| with) --[a-z]+( [\w=,-]+)?")


@dataclass(frozen=True)
class Corrections:
    """What is left empty is guessed."""

    kind: str = ""
    sheet: str = ""
    encoding: str = ""
    header_row: int | None = None
    paths: str = ""
    """As `result.answer, choices.0.text`: fields to offer beside those that are found."""
    scale: str = ""
    """As `1-4`, for ratings."""
    lone_candidate: str = ""
    """For a file that holds one candidate's outputs, and does not name it."""
    roles: Mapping[int, str] | None = None
    """By the column's position, counted from its shape's `first`."""
    left_out: frozenset[str] = frozenset()
    """Candidates of a file with a row for each output."""
    export_candidates: str = ""
    """As `A,B`: those to take from an export, or names for an export that has none."""
    export_keys: str = ""
    """As `input=question, left=answer1`, for an export whose keys are a project's own."""
    earlier_roles: Mapping[str, str] = field(default_factory=dict)
    """By header, from the study's earlier files."""


@dataclass
class Shape:
    """The files that have the same headers, whose columns are chosen once for all of them."""

    first: int
    kind: str
    headers: list[str]
    columns: list[Column]
    files: list[str] = field(default_factory=list)

    def roles(self) -> set[str]:
        return {column.role for column in self.columns}


@dataclass
class Reading:
    """As far as the file could be read. It has a `batch`, or else `problems`."""

    is_export: bool = False
    """Another tool's, which has no columns to choose."""
    n_files: int = 1
    header_row: int | None = None
    sheets: list[str] = field(default_factory=list)
    shapes: list[Shape] = field(default_factory=list)
    candidates: list[str] = field(default_factory=list)
    """Those that can be left out by name."""
    n_left_out: int = 0
    """The outputs of those that are."""
    batch: Batch | None = None
    problems: list[str] = field(default_factory=list)

    @property
    def kind(self) -> str:
        """What the files hold, if they are all of one shape."""
        return self.shapes[0].kind if len(self.shapes) == 1 else ""

    @property
    def has_lone_candidate(self) -> bool:
        roles = self.shapes[0].roles() if self.shapes and self.n_files == 1 else set()
        return "output" in roles and "candidate" not in roles

    def refuse(self, error: BadInput) -> None:
        self.batch = None
        found = [_reworded(one, self.n_files) for one in error.problems]
        self.problems = list(dict.fromkeys(self.problems + found))[:PROBLEMS_SHOWN]


def read_corrected(sources: Sequence[Source], corrections: Corrections) -> Reading:
    reading = _read(sources, corrections, ())
    if wanted := [name for name in reading.candidates if name not in corrections.left_out]:
        if reading.batch and wanted != reading.candidates:
            n_left_out = sum(one.candidate in corrections.left_out for one in reading.batch.outputs)
            reading.batch = None  # Two copies of a large file need not be in memory at once.
            return replace(
                _read(sources, corrections, tuple(wanted)),
                candidates=reading.candidates,
                n_left_out=n_left_out,
            )
    elif reading.candidates:
        reading.batch, reading.problems = None, ["Choose at least one candidate."]
    return reading


def _read(sources: Sequence[Source], corrections: Corrections, candidates: tuple[str, ...]) -> Reading:
    reading = Reading(n_files=len(sources))
    is_several = len(sources) > 1
    options = ReadOptions(
        corrections.encoding or None,
        corrections.sheet or None,
        () if is_several else candidates,
        header_row=corrections.header_row,
    )
    batches = []
    for source in sources:
        try:
            batches.append(_read_file(source, options, corrections, reading))
        except BadInput as error:
            reading.refuse(error)
    if reading.problems:
        return reading
    try:
        reading.batch = merged(batches, candidates) if is_several else batches[0]
    except BadInput as error:
        reading.refuse(error)
        return reading
    reading.batch.roles = {one.header: one.role for shape in reading.shapes for one in shape.columns}
    if is_several or any("candidate" in shape.roles() for shape in reading.shapes):
        reading.candidates = list(dict.fromkeys(output.candidate for output in reading.batch.outputs))
    return reading


def _reworded(problem: Problem, n_files: int) -> str:
    """The page names a lone file once, and has menus where the command line has options."""
    text = str(problem)
    if problem.row is not None and n_files == 1:
        text = str(problem._replace(file=None)).replace("row", "Row", 1)
    return _FLAG_ADVICE.sub(" on this page", text.replace("--map ", ""))


def _read_file(source: Source, options: ReadOptions, corrections: Corrections, reading: Reading) -> Batch:
    """Notes on `reading` what it learns, so that a refusal still leaves something to correct."""
    with open_content(source, options) as (file, files):
        if is_export(file, options):
            reading.is_export = True
            keys = split_commas(corrections.export_keys)
            names = [corrections.export_candidates] if reading.n_files == 1 else []
            typed = ReadOptions.from_text(candidates=names, map=keys)
            return read_outputs(file, replace(typed, encoding=options.encoding))
        shape = None
        try:
            table, kind = _open(file, options, corrections)
            reading.header_row = reading.header_row or table.header_row
            shape = _shape_of(table, kind, corrections, reading)
            shape.files.append(source.name)
            name = corrections.lone_candidate.strip() if reading.n_files == 1 else ""
            scale = ReadOptions.from_text(scale=corrections.scale if kind == "ratings" else None).scale
            return _collect(
                table, shape, replace(options, scale=scale), files, name or file_stem(source.name)
            )
        finally:
            sheets = _sheet_names(file, is_measured=shape is not None)
            reading.sheets = list(dict.fromkeys(reading.sheets + sheets))


def _open(file: Source, options: ReadOptions, corrections: Corrections) -> tuple[Table, str]:
    kind = corrections.kind
    if kind in ("", "outputs"):
        table = open_table(file, options, OUTPUTS)
        if (kind := kind or guess_kind(table.headers, corrections.earlier_roles)) == "outputs":
            return table, kind
    return open_table(file, options, VOTES if kind == "votes" else RATINGS), kind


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


def _shape_of(table: Table, kind: str, corrections: Corrections, reading: Reading) -> Shape:
    if known := next((shape for shape in reading.shapes if shape.headers == table.headers), None):
        return known
    first = len(reading.shapes) * _POSITIONS_IN_SHAPE
    roles = (corrections.roles or {}).items()
    columns = offered_columns(
        table,
        kind,
        chosen={at - first: role for at, role in roles if 0 <= at - first < _POSITIONS_IN_SHAPE} or None,
        earlier=corrections.earlier_roles,
        typed_paths=split_commas(corrections.paths)[:_PATHS_TYPED],
        is_one_of_several=reading.n_files > 1,
    )
    reading.shapes.append(Shape(first, kind, table.headers, columns))
    return reading.shapes[-1]


def _collect(
    table: Table, shape: Shape, options: ReadOptions, files: Folder | Packed | None, lone_candidate: str
) -> Batch:
    used = [column for column in shape.columns if column.role != IGNORED]
    check_roles([column.role for column in used], shape.kind)
    with table.problems.at():
        table = with_only(table, used)
    options = replace(
        options,
        columns={column.role: column.header for column in used if column.role not in (WIDE, DETAIL)},
        candidates=tuple(column.header for column in used if column.role == WIDE) or options.candidates,
    )
    if shape.kind != "outputs":
        return collect_votes(table, options)
    return collect_outputs(table, options, files, lone_candidate)
