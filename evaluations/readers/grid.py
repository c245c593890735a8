"""Finding the table in rows of text, which may have a title, gaps and ragged ends."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, dropwhile, islice
from typing import NamedTuple

from core import limits
from evaluations.readers.cells import composed
from evaluations.readers.columns import Vocabulary
from evaluations.readers.problems import Fault, OverLimit, Problems
from evaluations.readers.rows import ReadOptions
from evaluations.readers.table import ABSENT, Row, Table

SAMPLE_ROWS = 100


class Header(NamedTuple):
    """The likeliest header in a sample. The greater of two is the better."""

    likeness: int
    filled: int
    position: int


def filled_rows(rows: Iterator[Row]) -> Iterator[Row]:
    """Leave out empty rows, and hold the limits of rows and columns."""
    for row in rows:
        number, cells = row
        if number > limits.ROWS + SAMPLE_ROWS:
            raise too_many_rows()
        if len(cells) > limits.COLUMNS:
            if any(cells[limits.COLUMNS :]):
                raise too_many_columns()
            del cells[limits.COLUMNS :]
        if cells and (cells[0].strip() or any(map(str.strip, cells))):
            yield row


def too_many_rows() -> OverLimit:
    return OverLimit(f"has more than the limit of {limits.ROWS:,} rows")


def too_many_columns() -> OverLimit:
    return OverLimit(f"has more than the limit of {limits.COLUMNS:,} columns")


def filled_positions(cells: Sequence[str]) -> list[int]:
    return [at for at, cell in enumerate(cells) if cell.strip()]


def find_header(sample: Sequence[Row], vocabulary: Vocabulary, renamed: Mapping[str, str]) -> Header:
    """The first row that is no title. Data may hold any word, and a note may stand beside it."""
    filled = [filled_positions(cells) for _, cells in sample]
    best = None
    for position, (number, cells) in enumerate(sample):
        if not filled[position]:
            continue
        row = Header(vocabulary.likeness(cells, renamed), len(filled[position]), position)
        if best is None:
            best = row
            continue
        above = filled[best.position]
        is_wider = row.filled > best.filled and filled[position][-1] > above[-1]
        if row.likeness > max(best.likeness, 1):
            is_better = is_wider or not best.likeness
        elif row.likeness < best.likeness:
            is_better = False
        elif (
            row.likeness > best.likeness
            and position == best.position + 1
            and number > sample[best.position][0] + 1
        ):
            is_better = row.filled >= best.filled
        else:
            is_better = _is_title(
                above, filled[position], filled[position + 1 :], row.likeness > best.likeness
            )
        best = row if is_better else best
    return best or Header(0, 0, 0)


def _is_title(above: list[int], row: list[int], below: list[list[int]], names_a_column: bool) -> bool:
    """Whether `row` heads columns that `above` leaves bare. A header may leave its index column so."""
    bare = {at for at in row if at > above[0]}.difference(above)
    if len(above) == 1 and len(row) > 1 and (bare or names_a_column or above[0] > 1):
        return names_a_column or not below or any(len(cells) > 1 for cells in below)
    in_use = sum(not bare.isdisjoint(cells) for cells in below)
    is_narrow = len(above) <= max(2, len(row) // 2) or (names_a_column and len(bare) > 1)
    return len(row) > len(above) and is_narrow and 2 * in_use > len(below)


def grid_table(
    rows: Iterator[Row], vocabulary: Vocabulary, options: ReadOptions, problems: Problems
) -> Table:
    chosen = options.header_row
    rows = dropwhile(lambda row: row[0] < (chosen or 0), filled_rows(rows))
    sample = list(islice(rows, SAMPLE_ROWS))
    if chosen and not (sample and sample[0][0] == chosen):
        raise Fault(f"has nothing in row {chosen}, so that row cannot be the header")
    if not sample:
        raise Fault("is empty")
    position = 0 if chosen else find_header(sample, vocabulary, options.columns).position
    header_row, header = sample[position]
    del sample[: position + 1]
    notes = [f"Took row {header_row} as the header, and ignored the rows above it."] if position else []
    headers = [composed(cell) for cell in header]
    unnamed = [str(at + 1) for at, name in enumerate(headers) if not name and _has_text(sample, at)]
    if unnamed:
        notes.append(f"Ignored these columns, which have no header: {', '.join(unnamed)}.")
    body = _even_rows(header, sample, rows, problems)
    return Table(headers, body, problems, header_row=header_row, sample=sample, notes=notes)


def _has_text(sample: Sequence[Row], at: int) -> bool:
    return any(at < len(cells) and cells[at].strip() for _, cells in sample)


def _even_rows(
    header: list[str], sample: list[Row], rest: Iterator[Row], problems: Problems
) -> Iterator[Row]:
    width = len(header)
    # Empty cells past the last column are padding, unless that column is often empty: then an unquoted
    # separator may have pushed it out, and every cell before it is in the wrong place.
    may_be_shifted = any(len(cells) == width and not cells[-1] for _, cells in sample)
    with problems.at():
        for count, (number, cells) in enumerate(chain(sample, rest), 1):
            if count > limits.ROWS:
                raise too_many_rows()
            if len(cells) > width:
                if may_be_shifted or any(map(str.strip, cells[width:])):
                    cause = f"has {len(cells)} cells, but the header has {width}"
                    problems.add(number, Fault(f"{cause}. Put quotes around text that holds the separator"))
                    continue
                cells = cells[:width]
            # Files that were joined end to end repeat their header.
            if cells != header:
                yield number, cells + [ABSENT] * (width + 1 - len(cells))
