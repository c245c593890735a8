"""The columns that the page offers: a table's own, and the fields inside them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

from core.media import without_media
from core.values import as_text
from evaluations.readers.columns import OUTPUTS, detail_of
from evaluations.readers.paths import paths_inside, value_at, with_paths
from evaluations.readers.table import ABSENT, Table
from workspace.pages.uploading.roles import DETAIL, IGNORED, ROLES, guess_roles

_EXAMPLE_ROWS = 2
_EXAMPLE_CHARACTERS = 90
_PATHS_OFFERED = 20
# Passages are imported whole, so their fields must not be listed as "Not imported".
_IN_PASSAGES = ("context.0.", "sources.0.")


class Column(NamedTuple):
    position: int
    header: str
    """Or a dotted path, if the position is past the table's own columns."""
    examples: list[str]
    role: str
    choices: dict[str, str]


def offered_columns(
    table: Table,
    kind: str,
    *,
    chosen: Mapping[int, str] | None,
    earlier: Mapping[str, str],
    typed_paths: Sequence[str],
    is_one_of_several: bool,
) -> list[Column]:
    """Each with the role that was chosen for its position or, if none were, a guess."""
    first_rows = list(islice(table.rows, _EXAMPLE_ROWS))
    table.rows = chain(first_rows, table.rows)
    rows = [cells for _, cells in first_rows]
    inside = (path for path in paths_inside(table.headers, rows) if not path.startswith(_IN_PASSAGES))
    found = islice(inside, _PATHS_OFFERED)
    paths = [path for path in dict.fromkeys([*found, *typed_paths]) if path not in table.headers]
    rows = [[*cells[:-1], *(value_at(table.headers, cells, path) for path in paths)] for cells in rows]
    if chosen is None:
        chosen = dict(enumerate(guess_roles(table.headers, kind, earlier, paths, several=is_one_of_several)))
    columns = []
    for at, header in enumerate([*table.headers, *paths]):
        choices = {role: text for role, text in ROLES[kind].items() if role != DETAIL or detail_of(header)}
        role = chosen[at] if chosen.get(at) in choices else IGNORED
        columns.append(Column(at, header, [_example(cells[at]) for cells in rows], role, choices))
    return [column for column in columns if column.header]


def with_only(table: Table, used: Sequence[Column]) -> Table:
    """A column without a header is never read, whatever the file calls it."""
    width = len(table.headers)
    own = {column.position: column.header for column in used}
    paths = [column.header for column in used if column.position >= width]
    table = with_paths(table, OUTPUTS, {path: path for path in paths}).table
    return replace(table, headers=[*(own.get(at, "") for at in range(width)), *paths])


def _example(cell: Any) -> str:
    text = "" if cell is ABSENT or cell is None else as_text(without_media(cell))
    # The cell is not checked yet, and JSON can hold half of a surrogate pair.
    short = text[:_EXAMPLE_CHARACTERS].encode(errors="replace").decode()
    return short + "…" * (len(text) > _EXAMPLE_CHARACTERS)
