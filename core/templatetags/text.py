"""`{% load text %}`: users' values as HTML."""

from django import template
from django.utils.safestring import SafeString

from core.answers import answer_of
from core.passages import passages_of
from core.text import Addresses, render_raw, render_reasoning, render_value
from core.text.inline import render_inline
from core.text.passages import render_passages
from core.values import Value

register = template.Library()


@register.filter
def rich(value: Value, addresses: Addresses | None = None) -> SafeString:
    return SafeString(render_value(value, addresses))


@register.filter
def inline(words: str) -> SafeString:
    """A few words that are quoted from an output."""
    return SafeString(render_inline(words))


@register.filter
def answer(output: Value) -> Value:
    return answer_of(output)


@register.filter
def reasoning(text: str | None) -> SafeString:
    return SafeString(render_reasoning(text) if text else "")


@register.filter
def raw(value: Value, addresses: Addresses | None = None) -> SafeString:
    return SafeString(render_raw(value, addresses))


@register.filter(name="passages")
def folded_passages(stored: Value) -> SafeString:
    return SafeString(render_passages(passages_of(stored)))
