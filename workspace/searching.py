"""What the dashboard and the explorer share: filters from a page's address and text search."""

import re
from itertools import product
from typing import Annotated, TypeVar, get_origin

from django.db.models import Q
from django.http import HttpRequest
from pydantic import BaseModel, StringConstraints
from pydantic_core import to_json

from core import limits
from core.schema import Text, parse
from workspace.dashboard.tags import read_tags

M = TypeVar("M", bound=BaseModel)

Words = Annotated[Text, StringConstraints(strip_whitespace=True, max_length=limits.ID_CHARACTERS)]

# What may follow a backslash in stored JSON, as in `\n`.
_ESCAPE_LETTERS = "bfnrtu"


def filters_in(request: HttpRequest, model: type[M]) -> M:
    """A form sends its empty controls too, and an address may carry parameters that are not filters."""
    given: dict[str, object] = {}
    for name, field in model.model_fields.items():
        if values := [value for value in request.GET.getlist(name) if value.strip()]:
            given[name] = values if get_origin(field.annotation) is list else values[-1]
    # A page's field has several on one line, where an address repeats `tag`.
    if "tag" in model.model_fields and (typed := read_tags(request.GET.get("tags", ""))):
        given["tag"] = [*filter(str.strip, request.GET.getlist("tag")), *typed]
    return parse(model, given)


def text_holds(column: str, words: str) -> Q:
    """In any letter case. SQLite's quick `LIKE` knows the cases of ASCII letters only."""
    plain = "".join(one if one.isascii() or len(_forms(one)) == 1 else "\0" for one in words)
    if plain == words:
        return Q(**{f"{column}__icontains": words})
    # It still rules most rows out before the slow pattern: by a part that it can compare, or by the start.
    part = max(plain.split("\0"), key=len)
    likely = [part] if len(part) > 1 else ["".join(start) for start in product(*map(_forms, words[:2]))]
    quick = Q(*((f"{column}__icontains", one) for one in likely), _connector=Q.OR)
    return quick & Q(**{f"{column}__regex": _in_any_case(words)})


def json_holds(column: str, words: str) -> Q:
    """As `text_holds`, for a column that stores a value as JSON."""
    stored = to_json(words).decode()[1:-1]
    found = text_holds(column, stored)
    if stored[0].lower() in _ESCAPE_LETTERS:
        # A line break before "ever" is stored as `\never`, which must not be found as "never".
        unescaped = Q(**{f"{column}__regex": rf"(^|[^\\])(\\\\)*{_in_any_case(stored)}"})
        found &= ~Q(**{f"{column}__contains": f"\\{stored[0].lower()}"}) | unescaped
    return found


def _in_any_case(words: str) -> str:
    return "".join(f"[{forms}]" if forms[1:] else re.escape(forms) for forms in map(_forms, words))


def _forms(character: str) -> str:
    """The character in each letter case in which it is still one character."""
    return "".join(
        sorted({one for one in (character, character.lower(), character.upper()) if len(one) == 1})
    )
