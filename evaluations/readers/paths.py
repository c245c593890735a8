"""The columns that `--map` makes: what lies at a dotted path, and a column under a name of the user's."""

import ast
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from core.media import as_media
from core.values import dig
from evaluations.readers.cells import is_blank
from evaluations.readers.columns import DETAIL_COLUMNS, Layout, Vocabulary, fold, path_starts
from evaluations.readers.json_text import JsonStream
from evaluations.readers.problems import Fault, quote, quote_all
from evaluations.readers.table import ABSENT, Row, Table

_POSITION = re.compile(r"-?[0-9]{1,9}")
_LEVELS_OFFERED = 4
_REFUSALS_BEFORE_GIVING_UP = 5
_LONGEST_LITERAL = 200_000


class Mapped(NamedTuple):
    table: Table
    renamed: dict[str, str]
    """From known names to the new table's headers."""
    named: list[str]
    """The headers that the user made up."""


class _Path(NamedTuple):
    text: str
    at: int
    steps: list[str]


def with_paths(table: Table, vocabulary: Vocabulary, renamed: Mapping[str, str]) -> Mapped:
    """A column that a path leads into is used up, so that the rest of what it holds is never imported."""
    folded = [fold(header) for header in table.headers]
    known = {name: text for name, text in renamed.items() if fold(name) in vocabulary.names}
    named = [name.strip() for name in renamed if name not in known]
    paths = {
        text if name in known else name.strip(): _find(table, folded, name, text)
        for name, text in renamed.items()
        if name not in known or fold(text) not in folded
    }
    if not paths:
        return Mapped(table, known, [])
    kept = {*map(fold, known.values()), *(set(vocabulary.names) - set(map(fold, known)))}
    roots = {path.at for path in paths.values()}
    headers = [
        "" if header in paths or (at in roots and not _stays(folded[at], kept, known)) else header
        for at, header in enumerate(table.headers)
    ]
    sources = {len(headers) + n: path.at for n, path in enumerate(paths.values())}
    rows = _rows(table, list(paths.values()))
    table = replace(table, headers=headers + list(paths), rows=rows, sources=table.sources | sources)
    return Mapped(table, known, named)


def paths_inside(headers: Sequence[str], rows: Sequence[list[Any]]) -> Iterator[str]:
    """The paths to the fields of objects in these rows, each once."""
    seen = set()
    for cells in rows:
        for header, cell in zip(headers, cells, strict=False):
            if header and fold(header) not in DETAIL_COLUMNS:
                for path in _leaves(_parsed(cell), header, _LEVELS_OFFERED):
                    if path != header and path not in seen:
                        seen.add(path)
                        yield path


def _leaves(value: Any, path: str, levels: int) -> Iterator[str]:
    if not levels or as_media(value) or dig(value, 0, "role"):
        yield path
    elif isinstance(value, dict):
        for key, item in value.items():
            if key.isprintable() and key == key.strip():
                yield from _leaves(item, f"{path}.{key}", levels - 1)
    elif isinstance(dig(value, 0), dict):
        yield from _leaves(value[0], f"{path}.0", levels - 1)
    else:
        yield path


def value_at(headers: Sequence[str], cells: list[Any], path: str) -> Any:
    for header, steps in path_starts(path):
        if header in headers:
            return _follow(cells[headers.index(header)], steps)
    return ABSENT


def _stays(header: str, kept: set[str], known: Mapping[str, str]) -> bool:
    """`--map id=input.number` leaves the input in place, but `--map new=output.text` takes the output."""
    return header in kept and (header != "output" or header in map(fold, known.values()))


def _find(table: Table, folded: list[str], name: str, text: str) -> _Path:
    for header, steps in path_starts(text):
        if header in table.headers:
            return _Path(text, table.headers.index(header), steps)
        if header and fold(header) in folded:
            return _Path(text, folded.index(fold(header)), steps)
    raise Layout(table.headers, {}).missing(quote(text), name)


def _rows(table: Table, paths: list[_Path]) -> Iterator[Row]:
    unmet = {path.text: path for path in paths if path.steps}
    roots = {path.at for path in paths if path.steps}
    example: dict[int, Any] = {}
    for number, cells in table.rows:
        held = {at: _parsed(cells[at]) for at in roots}
        found = [_follow(held[path.at], path.steps) if path.steps else cells[path.at] for path in paths]
        if unmet:
            example = held | {at: value for at, value in example.items() if not is_blank(value)}
            for path, value in zip(paths, found, strict=True):
                if value is not ABSENT and not is_blank(held.get(path.at)):
                    unmet.pop(path.text, None)
        yield number, [*cells[:-1], *found, ABSENT]
        # Enough rows have been refused for want of it to say what is wrong with them all.
        if unmet and len(table.problems.found) > _REFUSALS_BEFORE_GIVING_UP:
            break
    for path in unmet.values() if example else ():
        table.problems.found.clear()
        raise table.problems.fatal(None, _not_found(path, table.headers[path.at], example[path.at]))


def _not_found(path: _Path, header: str, value: Any) -> Fault:
    reached = [header]
    for step in path.steps:
        if is_blank(inner := _follow(value, [step])):
            break
        value, reached = inner, [*reached, step]
    holds = f"has the keys {quote_all(value)}" if isinstance(value, dict) else f"is {quote(value)}"
    return Fault(f"has nothing at {quote(path.text)}; {quote('.'.join(reached))} {holds}")


def _follow(value: Any, steps: list[str]) -> Any:
    """A call that failed leaves null in place of its whole result."""
    at = 0
    while at < len(steps):
        value = _parsed(value)
        if is_blank(value):
            return ABSENT if value is ABSENT else None
        if isinstance(value, list) and _POSITION.fullmatch(steps[at]):
            place = int(steps[at])
            value, at = value[place] if -len(value) <= place < len(value) else ABSENT, at + 1
        elif isinstance(value, dict):
            # A key may have dots of its own.
            ends = (end for end in range(at + 1, len(steps) + 1) if ".".join(steps[at:end]) in value)
            end = next(ends, 0)
            value, at = (value[".".join(steps[at:end])], end) if end else (ABSENT, at + 1)
        else:
            return ABSENT
    return value


def _parsed(cell: Any) -> Any:
    """A spreadsheet holds an object as JSON text or, if pandas wrote it, as Python would print it."""
    if not (isinstance(cell, str) and cell.lstrip().startswith(("{", "["))):
        return cell
    try:
        stream = JsonStream(iter([cell]), len(cell))
        value = stream.value()
        stream.expect_end()
    except Fault:
        return _literal(cell) if len(cell) <= _LONGEST_LITERAL else cell
    return value


def _literal(text: str) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _from_node(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return text


def _from_node(node: ast.expr | None) -> Any:
    """Only what JSON could hold."""
    match node:
        case ast.Dict():
            pairs = zip(node.keys, node.values, strict=True)
            return {str(_from_node(key)): _from_node(item) for key, item in pairs}
        case ast.List() | ast.Tuple():
            return [_from_node(item) for item in node.elts]
        case ast.Name(id="nan"):
            return None
        case ast.Constant(value=str() | int() | float() | None as value):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
    raise ValueError
