"""What every format is turned into: headers and numbered rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from evaluations.readers.problems import Fault, Problems

ABSENT: Any = object()
"""A cell that is not there at all: a key that an object lacks, or the end of a short row."""

Row = tuple[int, list[Any]]
"""The number that the user's spreadsheet or editor shows, and the cells."""


@dataclass
class Table:
    headers: list[str]
    rows: Iterator[Row]
    """Read once. Each row has a cell per header, then one `ABSENT`, so index -1 reads a missing column."""
    problems: Problems
    header_row: int | None = None
    """`None` when the rows are JSON objects. Otherwise every cell is text."""
    sample: Sequence[Row] = ()
    """The first rows of a grid, as they were written."""
    separator: str | None = None
    notes: list[str] = field(default_factory=list)
    unsaved: dict[int, list[int]] = field(default_factory=dict)
    """For a workbook's columns, the rows where a formula has no saved value."""
    sources: dict[int, int] = field(default_factory=dict)
    """For a column that `--map` made, the position of the one that it was taken from."""

    @property
    def is_grid(self) -> bool:
        return self.header_row is not None

    def refuse_unsaved(self, positions: Iterable[int]) -> None:
        """Such a cell reads as empty, which would pass for an empty reply."""
        cause = "is a formula with no saved value. Open the workbook in a spreadsheet, and save it again"
        for at in positions:
            for number in self.unsaved.get(self.sources.get(at, at), ()):
                if number > (self.header_row or 0):
                    self.problems.add(number, Fault(cause, self.headers[at]))
        self.problems.raise_any()
