"""CSV and TSV."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, count, islice
from typing import NamedTuple

from core import limits
from evaluations.readers.cells import cell_too_long
from evaluations.readers.columns import Vocabulary
from evaluations.readers.decoding import text_chunks, text_lines
from evaluations.readers.grid import SAMPLE_ROWS, Header, find_header, grid_table
from evaluations.readers.problems import Fault, Problems
from evaluations.readers.rows import ReadOptions, Source
from evaluations.readers.table import Row, Table

_SEPARATORS = ",;\t|"
_QUOTED = re.compile(r'"[^"]*"?')
_SEP_LINE = re.compile(r'"?sep=([^\w"\r\n])"?[,;\t]*\s*', re.IGNORECASE)


class _Dialect(NamedTuple):
    separator: str
    spaced: bool
    """Typed by hand, with a space after every separator."""


def delimited_table(
    source: Source, options: ReadOptions, vocabulary: Vocabulary, problems: Problems
) -> Table:
    # The module has one limit for the whole process, and its default is below a long output.
    csv.field_size_limit(limits.CELL_CHARACTERS)
    lines = text_lines(text_chunks(source, options.encoding))
    head = list(islice(lines, SAMPLE_ROWS + min(options.header_row or 0, limits.COLUMNS)))
    separators = _SEPARATORS
    if head and (declared := _SEP_LINE.fullmatch(head[0])):
        separators = declared[1]
        del head[0]
    if head and "\x00" in head[0]:
        raise Fault("is not UTF-8 text. Save it as UTF-8, or name its encoding, as in --encoding utf-16le")
    trials = [_try_separator(head, separator, vocabulary, options) for separator in separators]
    _, dialect = max(trials, key=lambda trial: (trial[0].likeness, -trial[0].position, trial[0].filled))
    table = grid_table(_rows(chain(head, lines), dialect, problems), vocabulary, options, problems)
    table.separator = dialect.separator
    return table


def _try_separator(
    head: list[str], separator: str, vocabulary: Vocabulary, options: ReadOptions
) -> tuple[Header, _Dialect]:
    """The right separator is the one that brings out the known headers."""
    sample: list[Row] = []
    reader = csv.reader(head, delimiter=separator)
    start = 0
    with suppress(csv.Error):
        for cells in reader:
            if any(cells):
                sample.append((start, cells[: limits.COLUMNS]))
            start = reader.line_num
    header = find_header(sample, vocabulary, options.columns)
    top = [head[start] for start, _ in sample[header.position : header.position + 2]]
    spaced = separator != " " and all(_is_spaced(line, separator) for line in top)
    return header if header.likeness else header._replace(position=0), _Dialect(separator, spaced)


def _is_spaced(line: str, separator: str) -> bool:
    """Whether every unquoted cell but the first starts with a space."""
    _, *cells = _QUOTED.sub("", line).rstrip("\r\n").split(separator, limits.COLUMNS)
    return any(cells) and all(cell.startswith(" ") for cell in cells if cell)


def _rows(lines: Iterator[str], dialect: _Dialect, problems: Problems) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=dialect.separator, skipinitialspace=dialect.spaced, strict=True)
    numbers = count(1)
    try:
        yield from zip(numbers, reader, strict=False)
    except csv.Error as error:
        raise problems.fatal(next(numbers) - 1, _explain(error)) from None


def _explain(error: csv.Error) -> Fault:
    if "field limit" in str(error):
        fault = cell_too_long()
        fault.cause += ", or opens a quote that is never closed"
        return fault
    if "end of data" in str(error):
        return Fault("opens a quote that is never closed")
    return Fault(
        "has a quote that is not closed, or text after a closing quote. "
        'Inside a quoted cell, write each quote twice ("")'
    )
