"""Lists and objects that are spelt out in a text, as a spreadsheet's cell or a tool's result holds them."""

import ast
import re

from pydantic_core import from_json

from core.media import KEY, media_in
from core.values import Value

_QUOTED = r"""(?:'(?:[^'\\\n\0]|\\[\\'nrt])*+'|"(?:[^"\\\n\0]|\\[\\"nrt])*+")"""
# pandas saves a list as Python prints it, and an array without the commas.
_PRINTED_LIST = rf"\[{_QUOTED}(?:(?:,|\n)? {_QUOTED})*+\]"


def parsed(value: Value) -> Value:
    """The object or list that a text spells out, and any other value as it is."""
    if not isinstance(value, str) or not value.lstrip().startswith(("{", "[")):
        return value
    try:
        found: Value = from_json(value, allow_inf_nan=False)
    except ValueError:
        return value
    # Text never stands for a stored file. To name one, it must have the key, as it is or with escapes.
    return value if (KEY in value or "\\u00" in value) and media_in(found) else found


def as_list(value: Value) -> list[Value] | None:
    """The list that a value is or spells out."""
    found = parsed(value)
    if isinstance(found, str) and found.startswith("[") and re.fullmatch(_PRINTED_LIST, found):
        return [ast.literal_eval(one) for one in re.findall(_QUOTED, found)]
    return found if isinstance(found, list) else None
