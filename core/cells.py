"""Writing cells that a spreadsheet shows and never runs. Every CSV and XLSX file goes through here."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from core.values import Value, as_text

# Spreadsheets in East Asian locales also take the full-width signs as the start of a formula.
FORMULA_STARTS = tuple("=+-@＝＋－＠")
XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
# Excel counts UTF-16 units, of which an emoji has two.
CELL_UNITS = 32_767


def guard_cell(value: Value) -> str | float | None:
    """Numbers stay numbers. Text that would start a formula gets a leading apostrophe."""
    if value is None or (isinstance(value, int | float) and not isinstance(value, bool)):
        return value
    text = as_text(value)
    return f"'{text}" if text.startswith(("\t", "\r")) or text.lstrip().startswith(FORMULA_STARTS) else text


def is_too_long(text: str) -> bool:
    return len(text) > CELL_UNITS // 2 and len(text.encode("utf-16-le")) > 2 * CELL_UNITS


def write_text(sheet: Any, row: int, column: int, text: str, *style: object) -> None:
    """Into a sheet of XlsxWriter's."""
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, and copy it into the file unescaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *style)
    elif text:
        sheet.write_string(row, column, text, *style)
    else:
        sheet.write_blank(row, column, None, *style)


def csv_lines(rows: Iterable[Sequence[Value]]) -> Iterator[str]:
    # Without a byte order mark, Excel reads UTF-8 as the local code page.
    yield "\ufeff"
    for row in rows:
        line = io.StringIO()
        csv.writer(line).writerow(map(guard_cell, row))
        yield line.getvalue()
