"""An output's sources, and its named texts and numbers: an object, or columns such as `facts.steps`."""

import math
from typing import Any

from core.values import Value, as_text
from evaluations.readers import cells
from evaluations.readers.columns import DETAIL_COLUMNS, Layout, detail_of, repeated_header
from evaluations.readers.numbers import Numbers
from evaluations.readers.problems import Fault, quote


def detail_columns(layout: Layout) -> dict[tuple[str, str], int]:
    """From the kind and the name to the position."""
    columns: dict[tuple[str, str], int] = {}
    for at, header in layout.others():
        if (detail := detail_of(header)) and columns.setdefault(detail, at) != at:
            raise repeated_header(layout.headers, [columns[detail], at])
    return columns


class Details:
    def __init__(self, layout: Layout, numbers: Numbers) -> None:
        self._layout, self._numbers = layout, numbers
        self._objects = [kind for kind in DETAIL_COLUMNS if kind in layout.known]
        self.columns = detail_columns(layout)

    def __bool__(self) -> bool:
        return bool(self._objects or self.columns or "sources" in self._layout.known)

    def read(self, row: list[Any]) -> dict[str, Value] | None:
        details: dict[str, Any] = {kind: self._object(kind, row) for kind in self._objects}
        for (kind, name), at in self.columns.items():
            if cells.is_blank(row[at]):
                continue
            header = self._layout.headers[at]
            if kind == "evidence":
                value: Value = as_text(cells.checked_value(row[at], header))
            elif (value := self._numbers.signed(row[at], header)) is None:
                continue
            if details.setdefault(kind, {}).setdefault(name, value) != value:
                raise Fault(f"differs from {quote(name)} in the row's {kind}", header)
        details = {kind: named for kind, named in details.items() if named}
        sources = cells.passages(row[self._layout.position("sources")], self._layout.header("sources"))
        return (details if sources is None else details | {"sources": sources}) or None

    def _object(self, kind: str, row: list[Any]) -> dict[str, Value]:
        kinds, what = ((str,), "texts") if kind == "evidence" else ((int, float), "numbers")
        cell, column = row[self._layout.known[kind]], self._layout.header(kind)
        if cells.is_blank(cell):
            return {}
        if isinstance(cell, dict):
            # Parquet gives every row the names of all, with null where it has none.
            cell = {name: item for name, item in cell.items() if not _is_missing(item)}
        named = cells.checked_value(cell, column)
        if not isinstance(named, dict) or any(type(item) not in kinds for item in named.values()):
            raise Fault(f"must be an object of named {what}", column)
        return named


def _is_missing(item: object) -> bool:
    return item is None or (isinstance(item, float) and math.isnan(item))
