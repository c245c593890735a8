"""The report as plain text. Rich is not used: importing it would slow every `evenhand eval`."""

import shutil
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby, zip_longest
from typing import NamedTuple

from reports.rendering.control_codes import visible
from reports.rendering.outline import plain_blocks
from reports.schema import Report
from reports.sections.blocks import Block, Bullets, Column, Fold, Heading, Table

GAP = "  "
PROSE_WIDTH = 100


class _Drawn(NamedTuple):
    """A column's heading, its rule and its cells, each as lines."""

    rows: list[list[str]]
    width: int
    numeric: bool


def render_terminal(report: Report, width: int | None = None, *, full: bool = False) -> str:
    """Without `full`, each fold is only its gist."""
    return render_blocks(plain_blocks(report) if full else _folded(plain_blocks(report)), width)


def render_blocks(blocks: Iterable[Block], width: int | None = None) -> str:
    width = width or shutil.get_terminal_size((160, 24)).columns
    return "\n\n".join(_block(block, width) for block in blocks)


def _folded(blocks: Iterable[Block]) -> Iterator[Block]:
    for are_folds, run in groupby(blocks, lambda block: isinstance(block, Fold)):
        if not are_folds:
            yield from run
        elif gists := [f"{one.title}: {one.gist}" for one in run if isinstance(one, Fold) and one.gist]:
            yield Bullets(gists)


def _block(block: Block, width: int) -> str:
    if isinstance(block, Fold):
        parts: list[Block] = [Heading(block.title), block.gist, *block.blocks]
        return "\n\n".join(_block(part, width) for part in parts if part)
    if isinstance(block, Heading):
        text = visible(block.text)
        return f"{text}\n{('=' if block.level == 1 else '-') * min(_width(text), width)}"
    if isinstance(block, Bullets):
        return "\n".join(_wrap(item, width, bullet="- ") for item in block.items)
    if isinstance(block, Table):
        block = block.compact()
        notes = [_wrap(" ".join(block.notes), width)] if block.notes else []
        return "\n\n".join([*_table(block, width), *notes])
    return _wrap(block, width)


def _wrap(text: str, width: int, bullet: str = "") -> str:
    return textwrap.fill(
        visible(text),
        min(width, PROSE_WIDTH),
        initial_indent=bullet,
        subsequent_indent=" " * len(bullet),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _table(table: Table, width: int) -> list[str]:
    """Headings wrap only if the table then needs fewer parts."""
    ways = (
        _parts([_column(column, _heading(column, wrapped=wrapped)) for column in table.columns], width)
        for wrapped in (False, True)
    )
    return ["\n".join(_lines(part)) for part in min(ways, key=len)]


def _parts(columns: list[_Drawn], width: int) -> list[list[_Drawn]]:
    """Columns that do not fit go on in a further part, under the same row names."""
    first, *rest = columns
    parts = [[first]]
    for column in rest:
        if len(parts[-1]) > 1 and _span([*parts[-1], column]) > width:
            parts.append([first])
        parts[-1].append(column)
    return parts


def _heading(column: Column, *, wrapped: bool) -> list[str]:
    lines = [visible(text) for text in (column.title, column.note) if text]
    if not wrapped:
        return lines
    room = max([1, *(_width(text) for cell in column.cells for text in (cell.text, *cell.notes))])
    return [part for line in lines for part in textwrap.wrap(line, room, break_long_words=False)]


def _column(column: Column, heading: list[str]) -> _Drawn:
    cells = [[visible(text) for text in (cell.text, *cell.notes)] for cell in column.cells]
    width = max((_width(text) for lines in (heading, *cells) for text in lines), default=0)
    return _Drawn([heading, ["-" * width], *cells], width, column.numeric)


def _span(columns: Iterable[_Drawn]) -> int:
    return sum(column.width + len(GAP) for column in columns) - len(GAP)


def _lines(columns: list[_Drawn]) -> Iterator[str]:
    for row in zip(*(column.rows for column in columns), strict=True):
        for texts in zip_longest(*row, fillvalue=""):
            yield GAP.join(map(_padded, texts, columns)).rstrip()


def _padded(text: str, column: _Drawn) -> str:
    space = " " * (column.width - _width(text))
    return space + text if column.numeric else text + space


def _width(text: str) -> int:
    """In terminal cells: East Asian letters take two, and combining marks none."""
    return sum(
        0
        if unicodedata.category(one) in ("Mn", "Me", "Cf")
        else 1 + (unicodedata.east_asian_width(one) in "WF")
        for one in text
    )
