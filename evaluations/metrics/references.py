"""What a reference asks for: one answer, or any of several."""

import ast
import re

from core.answers import calls_of, final_answer, is_plain
from core.answers.conversation import parsed
from core.values import Value

# A spreadsheet holds a list as JSON or, from pandas, as Python writes it.
_QUOTED = r"""(?:'(?:[^'\\\n\0]|\\[\\'nrt])*+'|"(?:[^"\\\n\0]|\\[\\"nrt])*+")"""
_PYTHON_LIST = re.compile(rf"\[{_QUOTED}(?:, {_QUOTED})*+\]")


def is_one_text(reference: Value) -> bool:
    """At a glance, as for nearly every reference."""
    return type(reference) is str and reference[:1] != "[" and is_plain(reference)


def said(value: Value) -> Value:
    """What a metric compares. A turn that has no words is its calls, without their ids."""
    answer = final_answer(value)
    if answer == "" and (calls := calls_of(value)):
        return [{"name": call.name, "arguments": call.arguments} for call in calls]
    return answer


def accepted(reference: Value, output: Value) -> list[Value]:
    """A list of texts is several right answers, unless the output is a list too, and so an attempt at it."""
    listed = _as_list(reference)
    if not listed or not all(isinstance(one, str) for one in listed):
        return [reference]
    if _as_list(output) is not None:
        return [reference, *(one for one in listed if _as_list(one) is not None)]
    return listed


def _as_list(value: Value) -> list[Value] | None:
    found = parsed(value)
    if isinstance(found, str) and _PYTHON_LIST.fullmatch(found):
        found = ast.literal_eval(found)
    return found if isinstance(found, list) else None
