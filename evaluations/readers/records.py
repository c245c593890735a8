"""JSON objects as a table. Whatever can be made into objects with the known keys can be imported."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from core import limits
from evaluations.readers.cells import checked_text, composed
from evaluations.readers.columns import OUTPUTS, VOTES, fold
from evaluations.readers.grid import too_many_columns, too_many_rows
from evaluations.readers.problems import Fault, Problems, quote_all
from evaluations.readers.table import ABSENT, Row, Table

Records = Iterable[tuple[int, Any]]

_KEPT_RECORDS = 20_000
_KNOWN = frozenset(OUTPUTS.names + VOTES.names)


def records_table(name: str, read: Callable[[], Records]) -> Table:
    """Any object may bring a new key, so `read` is called once for the headers and again for the rows.

    That keeps a large file out of memory. A small one is read only once.
    """
    problems = Problems(name)
    columns = _Columns()
    kept: list[tuple[int, Any]] = []
    count = 0
    for count, (number, record) in enumerate(read(), 1):
        try:
            if count > limits.ROWS:
                raise too_many_rows()
            if not isinstance(record, dict):
                raise Fault('is not an object, such as {"id": "1", …}')
            if not record.keys() <= columns.positions.keys():
                columns.add(record)
        except Fault as fault:
            problems.add(number, fault)
        if count <= _KEPT_RECORDS:
            kept.append((number, record))
    problems.raise_any()
    if not columns.headers:
        raise problems.fatal(None, Fault("is empty"))
    return Table(columns.headers, columns.rows(kept if count == len(kept) else read(), problems), problems)


class _Columns:
    """The keys of all the objects. `ID` in one object and `id` in another are one column."""

    def __init__(self) -> None:
        self.headers: list[str] = []
        self.positions: dict[str, int] = {}
        self._by_meaning: dict[str, int] = {}

    def add(self, keys: Iterable[str]) -> None:
        for key in keys:
            header = composed(checked_text(key))
            meaning = fold(header) if fold(header) in _KNOWN - {"a", "b"} else header
            self.positions[key] = self._by_meaning.setdefault(meaning, len(self.headers))
            if self.positions[key] == len(self.headers):
                self.headers.append(header)
            if len(self.positions) > limits.COLUMNS:
                raise too_many_columns()

    def rows(self, records: Records, problems: Problems) -> Iterator[Row]:
        positions = self.positions
        empty = [ABSENT] * (len(self.headers) + 1)
        for number, record in records:
            cells = empty.copy()
            for key, value in record.items():
                at = positions[key]
                if cells[at] is not ABSENT:
                    twins = quote_all(other for other in record if positions[other] == at)
                    problems.add(number, Fault(f"has one key twice, as {twins}"))
                cells[at] = value
            if record:
                yield number, cells
