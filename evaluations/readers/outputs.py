"""Cases and outputs from a long or a wide table."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from core import limits
from core.values import Value, as_text
from evaluations.readers import cells
from evaluations.readers.attachments import Attachments
from evaluations.readers.candidates import could_be_candidate, look_alike_note
from evaluations.readers.cases import Cases
from evaluations.readers.columns import (
    CASE_COLUMNS,
    DETAIL_COLUMNS,
    NUMBER_COLUMNS,
    OUTPUT_COLUMNS,
    OUTPUTS,
    Layout,
    detail_of,
    find_layout,
    fold,
    repeated_header,
    with_earlier_roles,
)
from evaluations.readers.details import Details, detail_columns
from evaluations.readers.named_files import Folder, Packed
from evaluations.readers.numbers import MISSING_WORDS, Numbers
from evaluations.readers.paths import with_paths
from evaluations.readers.problems import Fault, OverLimit, quote, quote_all
from evaluations.readers.rows import Batch, OutputRow, ReadOptions
from evaluations.readers.table import ABSENT, Table

NULL_OUTPUT = "The output is null."
# As R, pandas and people fill the `error` of a row that has none.
_NO_ERROR = MISSING_WORDS | {"false", "0", "no"}
_UNNAMED_CANDIDATES = 2
_NO_USAGE = [None] * 4
_IF_SEVERAL = "If a column names the candidates, say which, as in --map candidate=model"
_IF_LONG = f"If only 'output' holds outputs, name their candidate with --candidates NAME. {_IF_SEVERAL}"


def collect_outputs(
    table: Table, options: ReadOptions, files: Folder | Packed | None = None, stem: str = "output"
) -> Batch:
    """`stem` names the candidate of a table that has an `output` column and names none."""
    problems = table.problems
    with problems.at():
        renamed = with_earlier_roles(table.headers, options.columns, options.earlier_roles)
        table, known, named = with_paths(table, OUTPUTS, renamed)
        layout = find_layout(table.headers, OUTPUTS, known)
        named = [name for name in named if not detail_of(name)]
        if named and ("candidate" in layout.known or layout.known.keys().isdisjoint(OUTPUTS.anchors)):
            OUTPUTS.spellings(dict.fromkeys(named, ""))  # Refuses them, as misspelt names of columns.
        if layout.known.keys().isdisjoint(OUTPUTS.anchors):
            raise layout.missing("'input' or 'id'", "input")
        wanted = tuple(dict.fromkeys(map(cells.composed, options.candidates or named)))
        lone = (
            None if named else _lone_candidate(layout, options, stem, is_mapped="output" in map(fold, known))
        )
        attachments = Attachments(
            table, layout, replace(options, candidates=wanted), files, is_long=bool(lone)
        )
        shape: _Long | _Wide
        if lone or "candidate" in layout.known:
            shape = _Long(table, attachments.layout, () if lone else wanted, lone)
        else:
            shape = _Wide(table, attachments.layout, wanted)
    table.refuse_unsaved(shape.positions)
    for number, row in table.rows:
        try:
            attachments.take(number, row, shape.value_positions(row))
            shape.add(number, row)
        except Fault as fault:
            problems.add(number, fault)
    if shape.cases.has_ids:
        for number in shape.cases.rows_without_id:
            problems.add(number, Fault("is empty, though other rows have an id", layout.header("id")))
    media_notes = attachments.finish()
    problems.raise_any()
    with problems.at():
        notes = table.notes + shape.finish() + media_notes
        if recalled := [
            f"{quote(renamed[name])} as {name}" for name in renamed if name not in options.columns
        ]:
            notes.append(f"As in the study's earlier files, took {', '.join(recalled)}.")
        if not (cases := shape.cases.rows()):
            raise Fault("has a header but no rows")
    return Batch(
        problems.file,
        cases=cases,
        outputs=shape.outputs,
        notes=notes,
        media=attachments.found,
        cited_media=attachments.cited,
        emptied=shape.cases.emptied(),
        roles={header: fold(name) for name, header in known.items()},
    )


def _lone_candidate(layout: Layout, options: ReadOptions, stem: str, *, is_mapped: bool) -> str | None:
    """The candidate of a file that holds one model's outputs."""
    if "candidate" in layout.known or "output" not in layout.known:
        return None
    others = [header for _, header in layout.others() if could_be_candidate(header)]
    wanted = [cells.composed(name) for name in options.candidates]
    if not is_mapped and set(wanted) & set(others):
        return None
    if options.file_candidate:
        return cells.name(options.file_candidate, "candidate")
    if len(wanted) > 1:
        return None
    # Two columns and no more are two candidates, whatever they are called.
    is_pair = len(others) == 1 and layout.known.keys() <= {*CASE_COLUMNS, "output"} and not options.media
    if is_pair and not (wanted or is_mapped or detail_columns(layout)):
        return None
    return cells.name(wanted[0] if wanted else stem, "candidate")


def _known_positions(layout: Layout, *names: str) -> list[int]:
    return [layout.known[name] for name in names if name in layout.known]


def _check_wanted(wanted: Sequence[str], found: Sequence[str]) -> None:
    if missing := [name for name in wanted if name not in found]:
        raise Fault(f"has no candidate {quote_all(missing)}; it has {quote_all(found) or 'none'}")


def _refuse_footer(cases: Cases, layout: Layout, case_id: str) -> None:
    """For a row with no output. A total, or a line that broke off an unquoted cell, would pass for a case."""
    if "input" in layout.known and not cases.has_input(case_id):
        raise Fault(f"has {cases.describe(case_id)}, but no input and no output")


class _Long:
    """One output to a row. `lone` is the candidate of them all, if no column names it."""

    def __init__(self, table: Table, layout: Layout, wanted: Sequence[str], lone: str | None) -> None:
        if layout.known.keys().isdisjoint(("output", "error")):
            raise layout.missing("'output'", "output")
        if table.is_grid:
            # Only JSON can hold named texts and numbers. In a grid, these are someone's own columns.
            layout = layout.only([name for name in layout.known if name not in DETAIL_COLUMNS])
        self.cases = Cases(layout, is_grid=table.is_grid)
        self.outputs: list[OutputRow] = []
        self._layout = layout
        self._wanted = wanted
        self._positions = tuple(layout.position(name) for name in ("candidate", "output", "error", "pass"))
        self._header = {name: layout.header(name) for name in OUTPUT_COLUMNS}
        self._read_candidate = cells.remembered(
            lambda cell, column: lone or cells.name(cell, column), self._header["candidate"]
        )
        self._lone = lone
        self._rows: dict[str, dict[tuple[str, int], int]] = {}
        positions = _known_positions(layout, *NUMBER_COLUMNS)
        positions += [at for (kind, _), at in detail_columns(layout).items() if kind != "evidence"]
        positions = [table.sources.get(at, at) for at in positions]
        sample = (row[at] for _, row in table.sample for at in positions if at < len(row))
        self._numbers = Numbers(sample, table.separator)
        self._read_pass = cells.remembered(self._pass_number, self._header["pass"])
        readers: list[tuple[str, Callable[[object, str], Any]]] = [
            ("cost_usd", self._numbers.amount),
            ("latency_ms", self._numbers.amount),
            ("input_tokens", self._numbers.count),
            ("output_tokens", self._numbers.count),
        ]
        self._usage = [(read, layout.position(name), layout.header(name)) for name, read in readers]
        self._has_usage = any(name in layout.known for name, _ in readers)
        self._details = Details(layout, self._numbers) or None
        self.positions = [*layout.known.values(), *detail_columns(layout).values()]
        self._case_values = _known_positions(layout, "input", "reference")
        self._all_values = _known_positions(layout, "input", "reference", "output")

    def value_positions(self, row: list[Any]) -> list[int]:
        """The row's cells that are imported as values."""
        candidate_at, _, error_at, _ = self._positions
        is_left_out = self._wanted and self._read_candidate(row[candidate_at]) not in self._wanted
        has_failed = error_at >= 0 and _is_error(row[error_at])
        return self._case_values if is_left_out or has_failed else self._all_values

    def add(self, number: int, row: list[Any]) -> None:
        candidate_at, output_at, error_at, pass_at = self._positions
        candidate = self._read_candidate(row[candidate_at])
        if candidate is None:
            self._add_case_alone(number, row)
            return
        seen = self._rows.get(candidate)
        if seen is None:
            seen = self._rows[candidate] = {}
            cells.check_candidate_count(0 if self._wanted else len(self._rows))
        # Even a row that is left out may be the only one with its case's input.
        case_id = self.cases.add(number, row)
        if self._wanted and candidate not in self._wanted:
            return
        if self._lone and cells.is_blank(row[output_at]) and not _is_error(row[error_at]):
            _refuse_footer(self.cases, self._layout, case_id)
        key = case_id, self._read_pass(row[pass_at])
        if key in seen:
            raise Fault(
                f"repeats row {seen[key]}: both have {self.cases.describe(case_id)}, the candidate "
                f"{quote(candidate)} and pass {key[1]}. Remove one, or number repeats in a 'pass' column"
                + (f". {_IF_SEVERAL}" if self._lone else "")
            )
        seen[key] = number
        error = None if row[error_at] is ABSENT else _error(row[error_at], self._header["error"])
        value, error = (None, error) if error else _outcome(row[output_at], self._header["output"])
        usage = [read(row[at], header) for read, at, header in self._usage] if self._has_usage else _NO_USAGE
        details = None if self._details is None else self._details.read(row)
        self.outputs.append(OutputRow._make((case_id, candidate, key[1], value, error, *usage, details)))

    def finish(self) -> list[str]:
        _check_wanted(self._wanted, list(self._rows))
        headers = ["" if detail_of(header) else header for header in self._layout.headers]
        notes = replace(self._layout, headers=headers).ignored_note()
        if self._lone:
            notes.insert(0, f"Took the outputs as those of one candidate, {quote(self._lone)}.")
        if self._wanted and (left_out := [name for name in self._rows if name not in self._wanted]):
            notes.append(f"Left out these candidates: {quote_all(left_out)}.")
        return notes + look_alike_note(self._rows)

    def _add_case_alone(self, number: int, row: list[Any]) -> None:
        _, output_at, error_at, _ = self._positions
        if not cells.is_blank(row[output_at]) or _is_error(row[error_at]):
            raise Fault("is empty", self._header["candidate"])
        if not self.cases.has_input(self.cases.add(number, row)):
            raise Fault("is empty", self._header["candidate"])

    def _pass_number(self, cell: object, column: str) -> int:
        number = self._numbers.count(cell, column)
        if number is not None and not 1 <= number <= limits.PASSES:
            raise Fault(f"is {number}, but passes are numbered from 1 to {limits.PASSES}", column)
        return number or 1


class _Wide:
    """One case to a row, and a column for each candidate."""

    def __init__(self, table: Table, layout: Layout, wanted: Sequence[str]) -> None:
        self._hint = f". {_IF_LONG}" if "output" in layout.known else ""
        self._layout = layout.only(CASE_COLUMNS)
        self._is_grid = table.is_grid
        self._columns = self._candidate_columns(wanted)
        self._rows: dict[str, int] = {}
        self.cases = Cases(self._layout, is_grid=table.is_grid)
        self.outputs: list[OutputRow] = []
        self._values = _known_positions(layout, "input", "reference") + [at for at, _ in self._columns]
        self._beside_id = [at for at, _ in self._columns] or _known_positions(layout, *CASE_COLUMNS[1:])
        self.positions = [*self._layout.known.values(), *(at for at, _ in self._columns)]

    def value_positions(self, row: list[Any]) -> list[int]:
        return self._values

    def _candidate_columns(self, wanted: Sequence[str]) -> list[tuple[int, str]]:
        others = self._layout.others()
        names = [header for _, header in others]
        _check_wanted(wanted, names)
        columns = [
            (at, header)
            for at, header in others
            if (header in wanted if wanted else could_be_candidate(header))
        ]
        for _, header in columns:
            cells.name(header, header[: limits.NAME_CHARACTERS])
            if names.count(header) > 1:
                raise repeated_header(self._layout.headers, [at for at, other in others if other == header])
        if not wanted and len(columns) > _UNNAMED_CANDIDATES:
            raise Fault(
                f"has no 'candidate' column, and {len(columns)} columns that could be candidates: "
                f"{quote_all(name for _, name in columns)}. "
                f"Name those to import with --candidates A,B,C{self._hint}"
            )
        cells.check_candidate_count(len(columns))
        return columns

    def add(self, number: int, row: list[Any]) -> None:
        case_id = self.cases.add(number, row)
        if case_id in self._rows:
            if not self._columns:
                return
            raise Fault(f"repeats {self.cases.describe(case_id)} of row {self._rows[case_id]}{self._hint}")
        self._rows[case_id] = number
        if not self.cases.has_input(case_id) and all(cells.is_blank(row[at]) for at in self._beside_id):
            _refuse_footer(self.cases, self._layout, case_id)
        for at, candidate in self._columns:
            if row[at] is not ABSENT or self._is_grid:
                self.outputs.append(OutputRow(case_id, candidate, 1, *_outcome(row[at], candidate)))
        if len(self.outputs) > limits.ROWS:
            raise OverLimit(f"has more than the limit of {limits.ROWS:,} outputs")

    def finish(self) -> list[str]:
        if not self._columns:
            return []
        notes = [f"Took these columns as candidates: {quote_all(n for _, n in self._columns)}{self._hint}."]
        if left_out := [column[1] for column in self._layout.others() if column not in self._columns]:
            notes.append(f"Did not import these columns: {quote_all(left_out)}.")
        return notes + look_alike_note(name for _, name in self._columns)


def _outcome(cell: object, column: str) -> tuple[Value, str | None]:
    """An output's value and error. Empty text is a reply; `null` is not."""
    if type(cell) is str:
        return cells.checked_text(cell, column), None
    if cell is ABSENT:
        raise Fault("is missing from this row. Give it, even if it is empty", column)
    return (None, NULL_OUTPUT) if cell is None else (cells.checked_value(cell, column), None)


def _is_error(cell: object) -> bool:
    return bool(cell) and not cells.is_blank(cell) and str(cell).strip().lower() not in _NO_ERROR


def _error(cell: object, column: str) -> str | None:
    if not _is_error(cell):
        return None
    return cells.label(as_text(cells.checked_value(cell, column)), column, limits.CELL_CHARACTERS)
