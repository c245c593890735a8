"""Costs, times and counts, as programs and spreadsheets in any country write them."""

import math
import re
from collections.abc import Iterable

from evaluations.readers.cells import is_blank
from evaluations.readers.problems import Fault, quote

_LARGEST = 2**63 - 1
_SAFE_DIGITS = len(str(_LARGEST))
_LONGEST_TEXT = 100
MISSING_WORDS = frozenset({"n/a", "#n/a", "na", "nan", "<na>", "null", "none", "-", "–", "—"})
_TRUTHS = ("false", "true")
_UNIT = re.compile(r"^(?:US)?\$\s*|\s*(?:\$|USD|ms)$")
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_FORMS = {
    ".": re.compile(r"[+-]?(?:[1-9]\d{0,2}(?:[,\s'’]\d{3})+|\d+|(?=\.\d))(?:\.\d*)?(?:[eE][+-]?\d+)?"),
    ",": re.compile(r"[+-]?(?:[1-9]\d{0,2}(?:[.\s'’]\d{3})+|\d+|(?=,\d))(?:,\d*)?(?:[eE][+-]?\d+)?"),
}
_PLAIN = re.compile(r"\d{1,15}|(?:0|\d{4,15})\.\d+|\d{1,3}\.(?:\d{1,2}|\d{4,})")


def _marks(text: str) -> list[str]:
    """The decimal marks under which the text is a number."""
    return [mark for mark, form in _FORMS.items() if form.fullmatch(text)]


def is_missing(cell: object) -> bool:
    return is_blank(cell) or (isinstance(cell, str) and cell.strip().lower() in MISSING_WORDS)


def is_number(cell: object) -> bool:
    if isinstance(cell, str):
        return len(cell) <= _LONGEST_TEXT and bool(_marks(cell.strip().removeprefix("−")))
    return isinstance(cell, int | float) and not isinstance(cell, bool)


class Numbers:
    """Reads a file's numbers. `1,234` is settled by the way that the file writes its other numbers."""

    def __init__(self, sample: Iterable[str], separator: str | None) -> None:
        readings = [_marks(_UNIT.sub("", text.strip())) for text in sample if len(text) <= _LONGEST_TEXT]
        shown = {marks[0] for marks in readings if len(marks) == 1}
        self._shown_mark = shown.pop() if len(shown) == 1 else None
        self._separator = separator

    def amount(self, cell: object, column: str) -> float | None:
        if type(cell) is str and _PLAIN.fullmatch(cell):
            return float(cell)
        number = self._read(cell, column, whole=False)
        return None if number is None else float(number)

    def count(self, cell: object, column: str) -> int | None:
        if type(cell) is str and cell.isdecimal() and len(cell) < _SAFE_DIGITS:
            return int(cell)
        number = self._read(cell, column, whole=True)
        if number is not None and number != int(number):
            raise Fault(f"{quote(cell)} is not a whole number", column)
        return None if number is None else int(number)

    def signed(self, cell: object, column: str) -> float | None:
        """A fact or a score, which may be negative, or true or false."""
        if isinstance(cell, bool | str) and str(cell).strip().lower() in _TRUTHS:
            return _TRUTHS.index(str(cell).strip().lower())
        number = cell.strip() if isinstance(cell, str) else cell
        if isinstance(number, str) and number[:1] in ("-", "−") and number[1:2] not in ("", "-", "−"):
            size = self._read(number[1:], column, whole=False)
            return size and -size
        if isinstance(number, int | float) and -_LARGEST <= number < 0:
            return number + 0
        return self._read(cell, column, whole=False)

    def _read(self, cell: object, column: str, *, whole: bool) -> float | None:
        if is_missing(cell):
            return None
        number = self._parse(cell, column, whole=whole) if isinstance(cell, str) else cell
        if isinstance(number, bool) or not isinstance(number, int | float) or number != number:
            raise Fault(f"{quote(cell)} is not a number", column)
        if number < 0:
            raise Fault(f"{quote(cell)} is negative", column)
        if number > _LARGEST:
            raise Fault(f"{quote(cell)} is too large", column)
        return abs(number)

    def _parse(self, cell: str, column: str, *, whole: bool) -> float:
        text = _UNIT.sub("", cell.strip()) if len(cell) <= _LONGEST_TEXT else ""
        marks = _marks(text)
        if not marks:
            return math.nan
        mark = self._settle(text, column, whole=whole) if _EITHER_WAY.fullmatch(text) else marks[0]
        digits = re.sub(rf"[^\deE+\-{mark}]", "", text).replace(mark, ".")
        return int(digits) if digits.isdecimal() else float(digits)

    def _settle(self, text: str, column: str, *, whole: bool) -> str:
        """The decimal mark for a text such as `1,234`."""
        written = text[-4]
        if whole:
            return "," if written == "." else "."
        if self._shown_mark and self._separator:
            return self._shown_mark
        # Spreadsheets separate with semicolons just where the comma is the decimal mark.
        if written == ("," if self._separator == ";" else "."):
            return written
        thousands, fraction = text.replace(written, ""), text.replace(",", ".")
        raise Fault(f"{quote(text)} could mean two numbers. Write {thousands} or {fraction}0", column)
