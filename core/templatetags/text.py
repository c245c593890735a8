"""`{% load text %}`: users' values as HTML."""

from django import template
from django.utils.safestring import SafeString

from core.text import Addresses, render_output, render_raw, render_value
from core.values import Value

register = template.Library()


@register.filter
def rich(value: Value, addresses: Addresses | None = None) -> SafeString:
    return SafeString(render_value(value, addresses))


@register.simple_tag
def rich_output(
    output: Value, addresses: Addresses | None = None, reasoning: str | None = None
) -> SafeString:
    return SafeString(render_output(output, addresses, reasoning))


@register.filter
def raw(value: Value, addresses: Addresses | None = None) -> SafeString:
    return SafeString(render_raw(value, addresses))
