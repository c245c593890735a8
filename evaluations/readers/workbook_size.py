"""Measuring a workbook before it is loaded.

calamine fills the whole rectangle between a sheet's first and last cell, and copies a shared text into each
cell that uses it. A few bytes can so ask for gigabytes, and a failed allocation ends the process.
"""

import posixpath
import re
import zipfile
from collections import defaultdict
from functools import lru_cache
from typing import IO, NamedTuple
from xml.parsers import expat

from core import limits
from evaluations.readers.grid import too_many_columns, too_many_rows
from evaluations.readers.named_files import DAMAGED, unpacks_too_far
from evaluations.readers.problems import Fault, OverLimit

UNREADABLE = "is not an XLSX workbook, or is damaged. Save it again as XLSX or CSV"


_READ_FIRST = re.compile("sharedstrings|styles", re.I)
_ZEROS = re.compile("0{2,30}")


class Unread(NamedTuple):
    """What calamine does not tell of a sheet's cells. Each is by column, and both count from 1."""

    unsaved: dict[int, list[int]]
    """The rows of formulas with no saved value, which it reads as empty."""
    padded: dict[int, dict[int, int]]
    """By row, the width to which a number is shown with leading zeros."""


def check_workbook(stream: IO[bytes]) -> defaultdict[str, Unread]:
    """By sheet."""
    found = {}
    try:
        with zipfile.ZipFile(stream) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                raise Fault(UNREADABLE)
            parts = sorted(archive.infolist(), key=lambda part: not _READ_FIRST.search(part.filename))
            gauge = _Gauge()
            gauge.spend(sum(part.file_size for part in parts))
            for part in parts:
                with archive.open(part) as content:
                    gauge.measure(content, is_xml=part.filename.lower().endswith(".xml"))
                if any(gauge.unread):
                    found[posixpath.basename(part.filename)] = gauge.unread
    except (*DAMAGED, expat.ExpatError, LookupError):
        raise Fault(UNREADABLE) from None
    files = {name: gauge.parts.get(id, "") for name, id in gauge.sheets.items()}
    by_name = {name: found[file] for name, file in files.items() if file in found}
    return defaultdict(lambda: Unread({}, {}), by_name)


class _Gauge:
    """Follows a workbook's XML as calamine will, and keeps only the sizes and what is `Unread`."""

    def __init__(self) -> None:
        self._bytes = 0
        self._shared_sizes: list[int] = []
        self._format_widths: dict[str, int] = {}
        self._style_widths: dict[str | None, int] = {}
        self.sheets: dict[str, str] = {}
        self.parts: dict[str, str] = {}

    def spend(self, size: int) -> None:
        self._bytes += size
        if self._bytes > limits.UNPACKED_BYTES:
            raise unpacks_too_far()

    def measure(self, content: IO[bytes], *, is_xml: bool) -> None:
        self._row = self._column = self._width = self._height = 0
        self._cell_is_shared = self._cell_is_text = self._awaits_value = False
        self.unread = Unread({}, {})
        self._style: str | None = None
        self._n_styles: int | None = None
        self._index: list[str] = []
        self._shared_start: int | None = None
        self._parser = parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        parser.StartDoctypeDeclHandler = self._refuse_doctype
        try:
            while piece := content.read(limits.MIB):
                parser.Parse(piece)
            parser.Parse(b"", True)
        except expat.ExpatError:
            # Pictures and the like are not XML, and are never loaded.
            if is_xml or self._height:
                raise
        self._end_shared_text()
        self._end_formula()

    def _refuse_doctype(self, *_: object) -> None:
        raise expat.ExpatError

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if self._index:
            self._use_shared_text()
        if ":" in tag:
            tag = tag.partition(":")[2]
        if self._awaits_value:
            self._follow_formula(tag)
        if tag == "c":
            self._style = attributes.get("s")
            self._cell_is_text = attributes.get("t") == "str"
            self._cell_is_shared = attributes.get("t") == "s"
            if place := attributes.get("r"):
                letters = place.rstrip("0123456789")
                self._column, self._row = _column_number(letters), int(place[len(letters) :])
            else:
                self._column += 1
        elif tag in ("v", "is"):
            # Only a cell with a value takes room. One that is merely formatted may be anywhere.
            if self._row > self._height or self._column > self._width:
                self._grow()
            if self._cell_is_shared:
                self._awaits_value = False
                self._parser.CharacterDataHandler = self._index.append
            elif self._style in self._style_widths:
                self.unread.padded.setdefault(self._column, {})[self._row] = self._style_widths[self._style]
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 1)), 0
        elif tag == "si":
            self._end_shared_text()
            self._shared_start = self._parser.CurrentByteIndex
        elif tag == "sst" and int(attributes.get("uniqueCount", 0)) > limits.SHEET_CELLS:
            raise _too_many_cells()
        elif tag == "f" and self._column:
            self._awaits_value = True
        elif tag == "sheet":
            id = next((value for key, value in attributes.items() if key.endswith(":id")), "")
            self.sheets[attributes.get("name", "")] = id
        elif tag == "Relationship" and attributes.get("Type", "").endswith("/worksheet"):
            self.parts[attributes.get("Id", "")] = posixpath.basename(attributes.get("Target", ""))
        elif tag in ("extLst", "conditionalFormatting", "dataValidations"):
            self._column = 0  # The formulas in these are no cell's.
        else:
            self._follow_styles(tag, attributes)

    def _follow_styles(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "numFmt" and _ZEROS.fullmatch(code := attributes.get("formatCode", "")):
            self._format_widths[attributes.get("numFmtId", "")] = len(code)
        elif tag == "cellXfs":
            self._n_styles = 0
        elif tag == "xf" and self._n_styles is not None:
            if width := self._format_widths.get(attributes.get("numFmtId", "0")):
                self._style_widths[str(self._n_styles)] = width
            self._n_styles += 1

    def _follow_formula(self, tag: str) -> None:
        if tag == "is" or (tag == "v" and self._cell_is_text):
            self._awaits_value = False
        elif tag == "v":
            self._parser.CharacterDataHandler = self._take_value
        else:
            self._end_formula()

    def _take_value(self, text: str) -> None:
        if text.strip():
            self._awaits_value = False
            self._parser.CharacterDataHandler = None

    def _end_formula(self) -> None:
        if self._awaits_value:
            self._parser.CharacterDataHandler = None
            self.unread.unsaved.setdefault(self._column, []).append(self._row)
            self._awaits_value = False

    def _grow(self) -> None:
        self._height, self._width = max(self._height, self._row), max(self._width, self._column)
        if self._width > limits.COLUMNS:
            raise too_many_columns()
        if self._height > limits.ROWS:
            raise too_many_rows()
        if self._width * self._height > limits.SHEET_CELLS:
            raise _too_many_cells()

    def _end_shared_text(self) -> None:
        if self._shared_start is not None:
            self._shared_sizes.append(self._parser.CurrentByteIndex - self._shared_start)

    def _use_shared_text(self) -> None:
        self._parser.CharacterDataHandler = None
        index = "".join(self._index).strip()
        self._index.clear()
        if index.isdecimal():
            self.spend(self._shared_sizes[int(index)])


def _too_many_cells() -> OverLimit:
    return OverLimit(f"has a sheet that spans more than the limit of {limits.SHEET_CELLS:,} cells")


@lru_cache(maxsize=limits.COLUMNS)
def _column_number(letters: str) -> int:
    if len(letters) > 3 or not (letters.isascii() and letters.isalpha()):
        raise ValueError(letters)
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number
