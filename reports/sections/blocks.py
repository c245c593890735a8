"""What a section is made of. The page, the terminal and Markdown each draw these in their own way."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple, TypeAlias

from core.figures import NOT_MEASURED, Interval, span
from evaluations.scoring.bounds import Outcome

Tone = Literal["", "missing", "best", "ahead", "behind", "pass", "fail", "indeterminate"]


class Cell(NamedTuple):
    """A figure, and under it the interval or the denominator without which it should not be read."""

    text: str
    notes: tuple[str, ...] = ()
    tone: Tone = ""
    link: str = ""
    """Where a page leads from it."""


class Column(NamedTuple):
    title: str
    cells: list[Cell]
    note: str = ""
    group: str = ""
    numeric: bool = True


@dataclass(frozen=True)
class Table:
    """The first column names the rows."""

    title: str
    columns: list[Column]
    notes: tuple[str, ...] = ()
    kind: Literal["", "summary", "matrix"] = ""

    @property
    def rows(self) -> list[list[tuple[Column, Cell]]]:
        cells = zip(*(column.cells for column in self.columns), strict=True)
        return [list(zip(self.columns, row, strict=True)) for row in cells]

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each heading over several columns and its width; empty if the table has none."""
        runs = [(name, len(list(run))) for name, run in groupby(column.group for column in self.columns)]
        return runs if any(name for name, _ in runs) else []

    def compact(self) -> "Table":
        """For narrow places: a column in which nothing was measured becomes a word in a note."""
        empty = [column for column in self.columns if set(column.cells) == {MISSING}]
        if not empty or len(empty) == len(self.columns) - 1:
            return self
        note = f"Not measured: {', '.join(column.title.lower() for column in empty)}."
        return Table(
            self.title, [column for column in self.columns if column not in empty], (*self.notes, note)
        )


class Heading(NamedTuple):
    text: str
    level: int = 2


class Bullets(NamedTuple):
    items: list[str]


class Fold(NamedTuple):
    """Detail that most readers do not need: its gist shows, and its blocks are there on request."""

    title: str
    gist: str
    blocks: list[Table | Bullets | str]


class More(NamedTuple):
    """Blocks that a page hides behind a link."""

    link: str
    blocks: Sequence["PageBlock"]


class Drawn(NamedTuple):
    """What only a page shows. Its template, in `templates/reports/`, gets `data`."""

    template: str
    data: object = None


Block: TypeAlias = Heading | Bullets | Table | Fold | str
PageBlock: TypeAlias = Block | More | Drawn

MISSING = Cell(NOT_MEASURED, tone="missing")


def measured(columns: Iterable[Column]) -> list[Column]:
    return [column for column in columns if set(column.cells) != {MISSING}]


def figure(
    value: float | None,
    write: Callable[[float], str],
    *notes: str,
    interval: Interval | None = None,
    tone: Tone = "",
) -> Cell:
    if value is None:
        return MISSING
    return Cell(write(value), tuple(filter(None, [interval and span(interval, write), *notes])), tone)


def names(title: str, texts: list[str]) -> Column:
    return Column(title, [Cell(text) for text in texts], numeric=False)


def counts(title: str, numbers: list[int], note: str = "") -> Column:
    return Column(title, [Cell(f"{number:,}") for number in numbers], note)


def outcome(result: Outcome | None, *notes: str) -> Cell:
    return Cell(result, notes, result) if result else MISSING
