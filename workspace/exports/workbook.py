"""Rows as an XLSX file in which text is never a formula, and none is lost to Excel's limits."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from core import limits
from core.cells import is_too_long, write_text
from core.errors import TooLarge
from core.values import Value, as_text

SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
# Any part of this many characters fits a cell.
PART_CHARACTERS = 16_000
EXACT_DIGITS = 15
LONG_TEXT = "Long text"


def xlsx_chunks(title: str, rows: Iterable[Sequence[Value]]) -> Iterator[bytes]:
    """The first row is the header. Rows go to disk as they come, as a ZIP file cannot be sent half made."""
    import xlsxwriter

    rows = iter(rows)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export.xlsx")
        with xlsxwriter.Workbook(
            path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        ) as book:
            table = _Table(book, title, next(rows))
            table.add_sheet()
            long_text = _Table(book, LONG_TEXT, ["text_number", "part", "text"])
            n_long = 0
            for row in rows:
                cells = list(map(_cell, row))
                for column, cell in enumerate(cells):
                    if isinstance(cell, str) and is_too_long(cell):
                        n_long += 1
                        cells[column] = _move(cell, n_long, long_text)
                table.add(cells)
        with path.open("rb") as file:
            while chunk := file.read(limits.MIB):
                yield chunk


class _Table:
    """Rows that carry on in another sheet when one is full."""

    def __init__(self, book: Any, title: str, header: Sequence[Value]) -> None:
        if len(header) > SHEET_COLUMNS:
            raise TooLarge(f"A sheet holds {SHEET_COLUMNS:,} columns. Filter further, or export CSV.")
        self._book, self._title, self._header = book, title, list(map(as_text, header))
        self._bold = book.add_format({"bold": True})
        self._sheet: Any = None
        self._n_sheets = self._n_rows = 0

    def add_sheet(self) -> None:
        self._n_sheets += 1
        name = self._title if self._n_sheets == 1 else f"{self._title} {self._n_sheets}"
        self._sheet, self._n_rows = self._book.add_worksheet(name), 0
        self._sheet.freeze_panes(1, 0)
        self._sheet.set_column(0, len(self._header) - 1, 18)
        self._sheet.set_row(0, None, self._bold)
        self.add(self._header)

    def add(self, cells: Sequence[str | float | None]) -> None:
        if self._sheet is None or self._n_rows == SHEET_ROWS:
            self.add_sheet()
        for column, cell in enumerate(cells):
            if cell is None or cell == "":
                continue
            if not isinstance(cell, str):
                self._sheet.write_number(self._n_rows, column, cell)
            else:
                write_text(self._sheet, self._n_rows, column, cell)
        self._n_rows += 1


def _cell(value: Value) -> str | float | None:
    is_exact = type(value) is int and abs(value) < 10**EXACT_DIGITS
    return value if value is None or is_exact or isinstance(value, float) else as_text(value)  # type: ignore[return-value]


def _move(text: str, number: int, long_text: _Table) -> str:
    """Put the whole text in the sheet for long ones, and give what its cell should say."""
    for part, start in enumerate(range(0, len(text), PART_CHARACTERS), 1):
        long_text.add([number, part, text[start : start + PART_CHARACTERS]])
    return f"{text[:PART_CHARACTERS]}… [whole in the sheet '{LONG_TEXT}', as text {number}]"
