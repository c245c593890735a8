"""Gathering each case once from the rows that mention it."""

import hashlib
import json
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from core.values import Value
from evaluations.readers import cells
from evaluations.readers.columns import CASE_COLUMNS, Layout
from evaluations.readers.problems import Fault, quote
from evaluations.readers.rows import CaseRow
from evaluations.readers.table import ABSENT

_canonical = json.JSONEncoder(sort_keys=True, ensure_ascii=False, separators=(",", ":")).encode


def derived_id(value: Value) -> str:
    """The id of a case that was given none. It depends on the input alone, so it holds across files."""
    return hashlib.sha256(_canonical(value).encode()).hexdigest()[:16]


@dataclass(slots=True)
class _Case:
    id: str
    input: Value = None
    input_row: int = 0
    reference: Value = None
    reference_row: int = 0
    tags: tuple[str, ...] | None = None
    context: Value = None
    context_row: int = 0
    has_context_cell: bool = False
    has_reference_cell: bool = False
    has_tags_cell: bool = False


class Cases:
    def __init__(self, layout: Layout, *, is_grid: bool) -> None:
        self._cells = itemgetter(*(layout.position(name) for name in CASE_COLUMNS))
        self._is_grid = is_grid
        self._has_id_column = "id" in layout.known
        self._last_said: object = None
        self._last_id = ""
        self._id, self._input, self._reference, self._tags, self._context = map(layout.header, CASE_COLUMNS)
        self._read_id = cells.remembered(cells.case_id, self._id)
        self._read_tags = cells.remembered(cells.tags, self._tags)
        self._derive_id = cells.remembered(self._id_from_input, self._input)
        self._cases: dict[str, _Case] = {}
        self.has_ids = False
        self.rows_without_id: list[int] = []

    def add(self, number: int, row: list[Any]) -> str:
        """Take what a row says of its case, and give the case's id."""
        said = self._cells(row)
        # A long file says the same of a case on several rows in a row.
        if said != self._last_said:
            self._last_id = self._take(number, *said)
            self._last_said = said if self._is_grid else None
        return self._last_id

    def _take(
        self,
        number: int,
        id_cell: object,
        given: object,
        reference: object,
        tags_cell: object,
        context: object,
    ) -> str:
        case_id = self._read_id(id_cell)
        if case_id is not None:
            self.has_ids = True
        elif (case_id := self._derive_id(given)) is None:
            raise Fault("is empty", self._id if self._has_id_column else self._input)
        elif self._has_id_column:
            self.rows_without_id.append(number)
        case = self._cases.get(case_id)
        if case is None:
            case = self._cases[case_id] = _Case(case_id)
        # Only text is compared directly, since Python takes 1, 1.0 and true for equal.
        is_new = type(given) is not str or given != case.input
        if is_new and (isinstance(given, float) or not cells.is_blank(given)):
            case.input = self._agree(case, given, case.input, case.input_row, self._input)
            case.input_row = case.input_row or number
        if (type(reference) is not str or reference != case.reference) and not cells.is_blank(reference):
            case.reference = self._agree(case, reference, case.reference, case.reference_row, self._reference)
            case.reference_row = case.reference_row or number
        if tags_cell is not ABSENT:
            case.has_tags_cell = True
            if (tags := self._read_tags(tags_cell)) is not None and tags != case.tags:
                case.tags = cells.distinct_tags(case.tags + tags, self._tags) if case.tags else tags
        if context is not ABSENT:
            case.has_context_cell = True
            if (context := cells.passages(context, self._context)) is not None:
                case.context = self._agree(case, context, case.context, case.context_row, self._context)
                case.context_row = case.context_row or number
        case.has_reference_cell |= reference is not ABSENT
        return case.id

    def has_input(self, case_id: str) -> bool:
        return self._cases[case_id].input is not None

    def describe(self, case_id: str) -> str:
        """A case as its file knows it, for a message."""
        if self.has_ids:
            return f"the id {quote(case_id)}"
        return f"the input {quote(self._cases[case_id].input)}"

    def rows(self) -> list[CaseRow]:
        return [
            CaseRow(one.id, one.input, one.reference, one.tags, one.context) for one in self._cases.values()
        ]

    def emptied(self) -> set[tuple[str, str]]:
        cases = self._cases.values()
        return {
            *((case.id, "reference") for case in cases if case.has_reference_cell and case.reference is None),
            *((case.id, "tags") for case in cases if case.has_tags_cell and case.tags is None),
            *((case.id, "context") for case in cases if case.has_context_cell and case.context is None),
        }

    @staticmethod
    def _id_from_input(cell: object, column: str) -> str | None:
        return None if cells.is_blank(cell) else derived_id(cells.checked_value(cell, column))

    def _agree(self, case: _Case, cell: object, earlier: Value, earlier_row: int, column: str) -> Value:
        value = cells.checked_value(cell, column)
        if earlier is None:
            return value
        if _canonical(value) != _canonical(earlier):
            raise Fault(f"differs from row {earlier_row}, which also has {self.describe(case.id)}", column)
        return earlier
