"""What a reference asks for: one answer, or any of several."""

from core.answers import calls_of, final_answer, is_plain
from core.spelt_values import as_list
from core.values import Value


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
    listed = as_list(reference)
    if not listed or not all(isinstance(one, str) for one in listed):
        return [reference]
    if as_list(output) is not None:
        return [reference, *(one for one in listed if as_list(one) is not None)]
    return listed
