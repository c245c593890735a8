"""XLSX workbooks, read as the text that a spreadsheet would save."""

import datetime
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from core import limits
from evaluations.readers.cells import cell_too_long
from evaluations.readers.columns import Vocabulary, fold
from evaluations.readers.grid import SAMPLE_ROWS, filled_positions, filled_rows, find_header, grid_table
from evaluations.readers.problems import Fault, Problems, quote, quote_all
from evaluations.readers.rows import ReadOptions, Source
from evaluations.readers.table import Row, Table
from evaluations.readers.workbook_size import UNREADABLE, check_workbook


def workbook_table(source: Source, options: ReadOptions, vocabulary: Vocabulary, problems: Problems) -> Table:
    unread = check_workbook(source.stream)
    source.stream.seek(0)
    try:
        with CalamineWorkbook.from_filelike(source.stream) as book:
            sheet = _choose_sheet(book, options, vocabulary)
            several = len(book.sheet_names) > 1
    except CalamineError:
        raise Fault(UNREADABLE) from None
    unsaved, padded = unread[sheet.name]
    first = 1 + (sheet.start[1] if sheet.start else 0)
    rows = _with_zeros(_rows(sheet), {column - first: widths for column, widths in padded.items()})
    table = grid_table(rows, vocabulary, options, problems)
    table.unsaved = {column - first: numbers for column, numbers in unsaved.items()}
    if several:
        table.notes.insert(0, f"Read the sheet {quote(sheet.name)}.")
    return table


def every_sheet(source: Source) -> Iterator[tuple[str, list[Row], set[int]]]:
    """Each sheet's name, its rows, and the numbers of those that have a formula with no saved value."""
    with Problems(source.name).at():
        unread = check_workbook(source.stream)
        source.stream.seek(0)
        try:
            with CalamineWorkbook.from_filelike(source.stream) as book:
                for name in (one.name for one in book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet):
                    with_formulas = {row for rows in unread[name].unsaved.values() for row in rows}
                    yield name, list(_rows(_load(book, name))), with_formulas
        except CalamineError:
            raise Fault(UNREADABLE) from None


def _choose_sheet(book: CalamineWorkbook, options: ReadOptions, vocabulary: Vocabulary) -> CalamineSheet:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if options.sheet is not None:
        names = [sheet.name for sheet in sheets]
        matches = [name for name in names if name == options.sheet]
        matches += [name for name in names if fold(name) == fold(options.sheet)]
        if not matches:
            raise Fault(f"has no sheet {quote(options.sheet)}; its sheets are {quote_all(names)}")
        return _load(book, matches[0])
    names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if len(names) > 1:
        ranks = {name: _rank(_load(book, name), options, vocabulary) for name in names}
        best = max(ranks.values())
        names = [name for name in names if ranks[name] == best] if best else names[:1]
    if len(names) > 1:
        raise Fault(f"has several sheets that could be meant: {quote_all(names)}. Name one with --sheet")
    if not names:
        raise Fault("has no visible sheet")
    return _load(book, names[0])


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    return book.get_sheet_by_name(name, load_merged_cells=True)


def _rank(sheet: CalamineSheet, options: ReadOptions, vocabulary: Vocabulary) -> int:
    """Sheets of equal rank are equally likely to be the data. 0 is a sheet with no table."""
    sample = list(islice(filled_rows(_rows(sheet)), SAMPLE_ROWS))
    header = find_header(sample, vocabulary, options.columns)
    if header.position + 1 >= len(sample):
        return 0
    if not header.likeness:
        return 1
    # A sheet of notes may list the column names one to a row, below a header of its own.
    above = (len(filled_positions(cells)) for _, cells in sample[: header.position])
    return 3 if header.likeness > 1 or header.filled > max([2, *above]) else 2


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    if sheet.start is None:
        return
    # A cell that is merged downwards stands for each of its rows, but only the first one stores it.
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        if bottom > top and 0 <= left - sheet.start[1] < sheet.width:
            merged.setdefault(top, []).append((left - sheet.start[1], bottom))
    carried: dict[int, tuple[int, str]] = {}
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for index, row in enumerate(rows):
        cells = [cell if type(cell) is str else _text(cell) for cell in row]
        if max(map(len, cells), default=0) > limits.CELL_CHARACTERS:
            raise cell_too_long()
        for column, (bottom, text) in carried.items():
            if index <= bottom:
                cells[column] = text
        for column, bottom in merged.get(index, ()):
            carried[column] = bottom, cells[column]
        yield index + 1, cells


def _with_zeros(rows: Iterator[Row], padded: dict[int, dict[int, int]]) -> Iterator[Row]:
    """The id 007 is often the number 7, in a format that shows its zeros."""
    for number, cells in rows:
        for at, widths in padded.items():
            if number in widths and 0 <= at < len(cells) and cells[at].isdecimal():
                cells[at] = cells[at].zfill(widths[number])
        yield number, cells


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, float):
        # A spreadsheet shows 15 digits, so that 0.1 + 0.2 is 0.3. A longer id keeps all that it has.
        exact = cell.is_integer() and abs(cell) <= 2**53
        return str(int(cell)) if exact else format(Decimal(f"{cell:.15g}"), "f")
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell)
