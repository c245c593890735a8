"""Checking one cell as a value, a label or a list of tags. Each check raises `Fault`."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any, Self, TypeVar

from core import limits
from core.passages import checked_passages
from core.spelt_values import as_list
from core.values import Value
from evaluations.readers.problems import Fault, OverLimit, quote
from evaluations.readers.table import ABSENT

T = TypeVar("T")

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_TAG_SEPARATOR = re.compile(r"[,;|\n]")


class Spelt(float):
    """A JSON number that remembers how it was written: the ids 1.1 and 1.10 are two cases."""

    __slots__ = ("spelling",)
    spelling: str

    def __new__(cls, spelling: str) -> Self:
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number


def cell_too_long(column: str | None = None) -> OverLimit:
    return OverLimit(f"has a text longer than the limit of {limits.CELL_CHARACTERS:,} characters", column)


def too_deep(column: str | None = None) -> OverLimit:
    return OverLimit(f"is nested deeper than the limit of {limits.NESTING} levels", column)


def is_blank(cell: object) -> bool:
    """pandas writes NaN for whatever is missing."""
    if isinstance(cell, str):
        return not cell or cell.isspace()
    return cell is ABSENT or cell is None or (isinstance(cell, float) and math.isnan(cell))


def checked_text(text: str, column: str | None = None) -> str:
    if len(text) > limits.CELL_CHARACTERS:
        raise cell_too_long(column)
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError as error:
            half = ascii(text[error.start])
            raise Fault(f"holds half of a character, the lone surrogate {half}", column) from None
    return text


def checked_value(cell: Any, column: str | None = None, depth: int = 0) -> Value:
    """A plain copy of a JSON value that can be stored and sent on as JSON."""
    if isinstance(cell, str):
        return checked_text(cell, column)
    if cell is None or isinstance(cell, int):
        return cell
    if isinstance(cell, float):
        if not math.isfinite(cell):
            raise Fault("holds NaN or an infinite number, which JSON does not allow", column)
        return float(cell)
    if depth >= limits.NESTING:
        raise too_deep(column)
    if isinstance(cell, dict):
        return {
            checked_text(key, column): checked_value(item, column, depth + 1) for key, item in cell.items()
        }
    return [checked_value(item, column, depth + 1) for item in cell]


def passages(cell: object, column: str) -> Value:
    try:
        return None if is_blank(cell) else checked_passages(checked_value(cell, column))
    except ValueError as error:
        raise Fault(str(error), column) from None


def label(cell: object, column: str, most_characters: int) -> str | None:
    """Text for a database column, without the spaces around it, or `None` for a blank cell."""
    if is_blank(cell):
        return None
    if isinstance(cell, str):
        text = checked_text(cell, column).strip()
    elif isinstance(cell, bool) or not isinstance(cell, int | float):
        raise Fault("must be text or a number", column)
    else:
        number = checked_value(cell, column)
        text = cell.spelling if isinstance(cell, Spelt) else str(number)
    if len(text) > most_characters:
        raise Fault(f"is longer than the limit of {most_characters:,} characters", column)
    if "\x00" in text:
        raise Fault("holds a NUL character", column)
    return text


def name(cell: object, column: str) -> str | None:
    """A candidate's, a reviewer's or a judge's name."""
    text = label(cell, column, limits.NAME_CHARACTERS)
    if text and _CONTROL.search(text):
        raise Fault(f"the name {quote(text)} holds a line break or a control character", column)
    return text and composed(text)


def composed(name: str) -> str:
    """An accent may be stored with its letter or after it, and nobody can see which."""
    return unicodedata.normalize("NFC", name.strip())


def check_candidate_count(count: int) -> None:
    if count > limits.CANDIDATES:
        raise OverLimit(f"has more than the limit of {limits.CANDIDATES} candidates")


def question(cell: object, column: str) -> str | None:
    text = label(cell, column, limits.QUESTION_CHARACTERS)
    return text and composed(" ".join(text.split()))


def check_question_count(count: int, most: int, column: str | None = None) -> None:
    if count > most:
        cause = f"has more than the limit of {most} different questions"
        raise OverLimit(f"{cause}. If it holds the cases' inputs, rename or remove it", column)


def case_id(cell: object, column: str) -> str | None:
    return label(cell, column, limits.ID_CHARACTERS)


def tags(cell: Any, column: str) -> tuple[str, ...] | None:
    if is_blank(cell):
        return None
    items = as_list(cell)
    if items is None:
        items = [*_TAG_SEPARATOR.split(cell)] if isinstance(cell, str) else [cell]
    return distinct_tags([label(item, column, limits.NAME_CHARACTERS) for item in items], column)


def distinct_tags(found: Iterable[str | None], column: str) -> tuple[str, ...]:
    distinct = tuple(dict.fromkeys(tag for tag in found if tag))
    if len(distinct) > limits.TAGS:
        raise Fault(f"has more than the limit of {limits.TAGS} tags", column)
    return distinct


def remembered(check: Callable[[object, str], T], column: str) -> Callable[[object], T]:
    """Check each distinct text of a column once, and keep one copy of it however many rows repeat it."""
    seen: dict[str, T] = {}

    def read(cell: object) -> T:
        if type(cell) is not str:
            return check(cell, column) if cell is not ABSENT else absent
        if cell not in seen:
            seen[cell] = check(cell, column)
        return seen[cell]

    absent = check(ABSENT, column)
    return read
